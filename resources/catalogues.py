"""Keeps Balancer's translations in step with its text, checks them and compiles them.

    python resources/catalogues.py update [LANGUAGE]   adds new text to every catalogue, or starts one
    python resources/catalogues.py compile             checks them, and writes the files that Balancer reads

It needs Babel. Building or installing Balancer compiles the catalogues too.
"""

import re
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from string import Formatter

from babel.messages import Catalog, mofile, pofile

LOCALE = Path(__file__).parent / "balancer_resources" / "locale"
_FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*[a-z]")
_PRINTF = re.compile(r"%(?:\(\w+\))?[sr]\b")
"""argparse's own text has placeholders of this kind."""
_ACCESS_KEY = re.compile(r"&\w")


def catalogue_paths() -> list[Path]:
    return sorted(LOCALE.glob("*/LC_MESSAGES/balancer.po"))


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def write(path: Path, catalog: Catalog) -> None:
    for message in catalog:
        message.flags &= {"fuzzy"}  # Babel would take "5% of" for a format, and check it as one.
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        pofile.write_po(file, catalog, width=110, include_lineno=False, ignore_obsolete=True)


def update(languages: list[str]) -> None:
    from balancer_gui.extract_messages import extract

    template = extract()
    for path in {*catalogue_paths(), *(LOCALE / code / "LC_MESSAGES" / "balancer.po" for code in languages)}:
        catalog = (
            read(path) if path.exists() else Catalog(path.parents[1].name, project="Balancer", fuzzy=False)
        )
        catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
        write(path, catalog)


def compile_catalogues() -> None:
    for path in catalogue_paths():
        with path.with_suffix(".mo").open("wb") as file:
            mofile.write_mo(file, read(path))


def problems_in(catalog: Catalog) -> Iterator[str]:
    for message in catalog:
        translation = "" if message.fuzzy else str(message.string or "")
        if message.id and (problem := problem_with(str(message.id), translation)):
            yield f"{catalog.locale}: {message.id!r} {problem}"


def problem_with(template: str, translation: str) -> str:
    """Say what is wrong with a translation, or return "" if nothing is."""
    if not translation:
        return "has no translation"
    try:
        shown, plurals = _placeholders(translation)
    except ValueError as error:
        return f"has a malformed translation: {error}"
    wanted, allowed_plurals = _placeholders(template)
    if different := (shown ^ wanted) | (plurals - allowed_plurals):
        return f"and its translation differ in the placeholders {', '.join(sorted(different))}"
    if sorted(_PRINTF.findall(template)) != sorted(_PRINTF.findall(translation)):
        return "and its translation differ in the placeholders that start with %"
    if set(_FLAG.findall(template)) != set(_FLAG.findall(translation)):
        return "and its translation name different flags"
    if len(_ACCESS_KEY.findall(template)) != len(_ACCESS_KEY.findall(translation)):
        return "and its translation differ in the & that marks an access key"
    return ""


def _placeholders(template: str) -> tuple[set[str], set[str]]:
    """Return the values that a template shows, with their formats, and those that choose a plural form.

    A translation may change a value's capital letter or full stop, and need not have plural forms.
    """
    shown = set()
    plurals = set()
    for _, name, spec, conversion in Formatter().parse(template):
        if name is None:
            continue
        if conversion not in (None, "q", "l", "u", "c"):
            raise ValueError(f"!{conversion} is unknown")
        if spec and "|" in spec:
            inner, inner_plurals = _placeholders(spec)
            shown |= inner | ({f"{{{name}:#}}"} if "#" in spec else set())
            plurals |= inner_plurals | {f"{{{name}:|}}"}
        else:
            shown.add("{" + name + ("!q" if conversion == "q" else "") + (f":{spec}" if spec else "") + "}")
    return shown, plurals


def main() -> None:
    parser = ArgumentParser(description="Update, check and compile Balancer's translations.")
    parser.add_argument("action", choices=["update", "compile"])
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help="a new language's code, such as de")
    flags = parser.parse_args()
    if flags.action == "update":
        update(flags.languages)
    compile_catalogues()
    sys.exit("\n".join(line for path in catalogue_paths() for line in problems_in(read(path))) or None)


if __name__ == "__main__":
    main()
