"""Collects the text of Balancer, or of a plugin, into a gettext template for translators.

    python -m balancer_gui.extract_messages -o balancer.pot
    python -m balancer_gui.extract_messages my_methods -o my_methods.pot

It needs Babel, which comes with the extra `translate`.
"""

import ast
import inspect
import re
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, get_args, get_origin

import jinja2
import jinja2.ext
from babel.messages import Catalog, pofile

from .api.method import Method, Purpose, State
from .engine.plugins.catalogue import docstring_paragraphs
from .engine.plugins.options import field_title, options_of

OWN_PACKAGES = ("balancer_gui", "balancer_plugins", "balancer_resources")

_TEMPLATE_POSITIONS = {
    "Message": 0,
    "tr": 0,
    "_": 0,
    "translate": 0,
    "Refusal": 0,
    "warn": 0,
    "plain": 0,
    "note": 1,
    "of": 1,
}
"""For each function that takes a template, this gives the position of that argument."""


def extract(modules: Sequence[str] = OWN_PACKAGES) -> Catalog:
    catalog = Catalog(project=modules[0], fuzzy=False)
    for module in modules:
        for path, name in _files_of(module):
            for line, template in _templates_in_file(path, name):
                if re.search(r"[A-Za-z&%]", re.sub(r"\{[^{}|]*\}", "", template)):
                    message = catalog.add(template, locations=[(name, line)])
                    message.flags.clear()  # Babel would take "5% of" for a format, and check it as one.
    return catalog


def template_arguments(call: ast.Call) -> Iterator[ast.expr]:
    """Yield the arguments of this call that are templates. Both branches of a conditional count."""
    name = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
    position = _TEMPLATE_POSITIONS.get(name)
    if position is None or (position == 1 and call.args and not _may_be_kind(call)):
        return
    waiting = call.args[position : position + 1]
    waiting += [keyword.value for keyword in call.keywords if keyword.arg == "merged"]
    while waiting:
        argument = waiting.pop()
        if isinstance(argument, ast.IfExp):
            waiting += [argument.body, argument.orelse]
        else:
            yield argument


def _may_be_kind(call: ast.Call) -> bool:
    """Tell a note's or a refusal's `of(kind, template)` from the many other methods called `of`."""
    owner = ast.unparse(call.func)
    return owner.endswith(("Note.of", "Refusal.of", ".note")) or isinstance(call.args[0], ast.Constant)


def _files_of(module: str) -> Iterator[tuple[Path, str]]:
    """Yield each source file of a module or a package, with its path from the import root."""
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise SystemExit(f"Cannot find the module '{module}'. Install it, or run this in its folder.")
    origin = Path(spec.origin)
    paths = sorted(origin.parent.rglob("*")) if spec.submodule_search_locations else [origin]
    root = origin.parents[module.count(".") + bool(spec.submodule_search_locations)]
    for path in paths:
        if path.suffix in (".py", ".html") and path.stem != "__main__":
            yield path, path.relative_to(root).as_posix()


def _templates_in_file(path: Path, name: str) -> Iterator[tuple[int, str]]:
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".html":
        for line, _, arguments in jinja2.ext.extract_from_ast(jinja2.Environment().parse(source), ["tr"]):
            yield line, (arguments[0] if isinstance(arguments, tuple) else arguments) or ""
        return
    tree = ast.parse(source)
    for call in ast.walk(tree):
        for argument in template_arguments(call) if isinstance(call, ast.Call) else ():
            if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                yield argument.lineno, argument.value
    # Methods declare their text as plain strings, and some of it is derived, so their classes are asked.
    if name.startswith(("balancer_gui/api/", "balancer_plugins/")) or not name.startswith(OWN_PACKAGES):
        module = import_module(name.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                yield from ((node.lineno, text) for text in _declared_text(getattr(module, node.name)))


def _declared_text(declared: type) -> Iterator[str]:
    if declared is Purpose:
        yield from (purpose.value for purpose in Purpose)
    if issubclass(declared, State):
        for name, field in declared.model_fields.items():
            yield field_title(name).template
            yield from map(str, get_args(field.annotation)) if get_origin(field.annotation) is Literal else ()
    if issubclass(declared, Method) and hasattr(declared, "id") and not inspect.isabstract(declared):
        yield from docstring_paragraphs(declared)
        yield from (getattr(declared, name, "") for name in ("title", "source", "default_columns_title"))
        yield ", ".join(declared.also_called)
        for option in options_of(declared):
            labels = (option.title, option.help, option.blank, *option.choice_titles)
            yield from (label.template for label in labels)


def main() -> None:
    parser = ArgumentParser(description="Collect the text of Balancer, or of a plugin, for translators.")
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="a plugin's module or package")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the .pot file to write")
    options = parser.parse_args()
    catalog = extract(options.modules or OWN_PACKAGES)
    with options.output.open("wb") as file:
        pofile.write_po(file, catalog, width=110)


if __name__ == "__main__":
    main()
