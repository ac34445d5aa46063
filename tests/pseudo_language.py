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

import numpy as np
import pandas as pd
from babel.messages import Catalog, mofile

from balancer_gui.extract_messages import extract
from balancer_gui.languages import add_catalogue, set_language

LANGUAGE = "bg"
"""It borrows Bulgarian's code, so that the text that Qt supplies has no Latin letters either."""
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
def templates():
    """Return every text of Balancer's own that needs a translation."""
    return {message.id for message in extract() if message.id}


@cache
def install():
    """Compile the catalogue, and return the code of its language."""
    catalog = Catalog(locale=LANGUAGE, fuzzy=False)
    for template in templates():
        catalog.add(template, pseudo_translation(template))
    folder = Path(tempfile.mkdtemp(prefix="pseudo-language-"))
    (folder / LANGUAGE / "LC_MESSAGES").mkdir(parents=True)
    with (folder / LANGUAGE / "LC_MESSAGES" / "pseudo.mo").open("wb") as file:
        mofile.write_mo(file, catalog)
    add_catalogue(folder, "pseudo")
    return LANGUAGE


def english_words(text):
    """Return the words that have no accent. Tests name their columns in Greek, so any is a leak."""
    return re.findall(r"(?<![\w./\\-])[A-Za-z]{2,}(?![\w/\\-])", text)


def greek_table(folder):
    """Write a table with no Latin letter, and with enough faults to bring up many notes."""
    rng = np.random.default_rng(0)
    rows = 240
    age = rng.integers(18, 80, rows)
    frame = pd.DataFrame(
        {
            "κωδικός": [f"Π{number:03}" for number in range(rows)],
            "ημέρα": np.datetime64("2021-01-01") + rng.integers(0, 700, rows),
            "ηλικία": age,
            "ποσό": np.where(rng.random(rows) < 0.05, np.nan, rng.lognormal(8, 1, rows).round(2)),
            "βάρος": np.where(rng.random(rows) < 0.05, -999, rng.normal(70, 9, rows).round(1)),
            "σταθερά": 1,
            "πόλη": rng.choice(["Βόλος", "Άρτα", "Δράμα", "?"], rows, p=[0.4, 0.3, 0.27, 0.03]),
            "κλάση": np.where(age + rng.normal(0, 12, rows) > 66, "έφυγε", "έμεινε"),
        }
    )
    path = folder / "πίνακας.csv"
    path.write_text("Πελάτες\n\n" + frame.to_csv(index=False, lineterminator="\n"), encoding="utf-8")
    return path


if __name__ == "__main__":
    from balancer_gui.ui.app import main

    set_language(install())
    main()
