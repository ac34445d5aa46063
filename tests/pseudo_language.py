"""A made-up language that shows which text bypasses the catalogue, and which is cut off when it grows.

Every template is put in brackets, its letters get accents, and it becomes 40% longer.
To see the window in it:

    python -m tests.pseudo_language [FILE]
"""

import re
import string
import tempfile
from functools import cache
from pathlib import Path

from babel.messages import Catalog, mofile

from balancer_gui.extract_messages import extract
from balancer_gui.languages import add_catalogue, set_language

LANGUAGE = "eo"
_ACCENTS = str.maketrans(string.ascii_letters, "áƀçďéƒğĥíĵķľṁñóṗɋŕşťúṽŵẋýžÁƁÇĎÉƑĞĤÍĴĶĽṀÑÓṖɊŔŞŤÚṼŴẊÝŽ")


def _accented(template):
    pieces = []
    for literal, name, spec, conversion in string.Formatter().parse(template):
        pieces.append(literal.translate(_ACCENTS).replace("{", "{{").replace("}", "}}"))
        if name is not None:
            spec = _accented(spec) if "|" in spec else spec
            pieces.append("{" + name + (f"!{conversion}" if conversion else "") + (spec and f":{spec}") + "}")
    return "".join(pieces)


def pseudo_translation(template):
    has_placeholder = re.search(r"\{\w+[!:}]", template)
    text = _accented(template) if has_placeholder else template.translate(_ACCENTS)
    length = round(0.4 * len(re.sub(r"\{[^{}|]*\}", "", template))) - 2
    return f"[{text}{(' ééééé' * length)[: max(length, 0)].rstrip()}]"


@cache
def install():
    """Compile the catalogue, and return the code of its language."""
    catalog = Catalog(locale=LANGUAGE, fuzzy=False)
    for message in extract():
        if message.id:
            catalog.add(message.id, pseudo_translation(message.id))
    folder = Path(tempfile.mkdtemp(prefix="pseudo-language-"))
    (folder / LANGUAGE / "LC_MESSAGES").mkdir(parents=True)
    with (folder / LANGUAGE / "LC_MESSAGES" / "pseudo.mo").open("wb") as file:
        mofile.write_mo(file, catalog)
    add_catalogue(folder, "pseudo")
    return LANGUAGE


def english_words(text):
    """Return the words that have no accent. Tests name their columns in Greek, so any is a leak."""
    return re.findall(r"(?<![\w.-])[A-Za-z]{2,}(?![\w-])", text)


if __name__ == "__main__":
    from balancer_gui.ui.app import main

    set_language(install())
    main()
