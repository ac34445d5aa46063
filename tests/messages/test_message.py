"""Messages keep their template and values, and become text in whichever language is asked for."""

import pickle

import numpy as np
import pytest
from babel.messages import Catalog, mofile

from balancer_gui import languages
from balancer_gui.languages import add_catalogue, using_language
from balancer_gui.messages import Message, Note, Refusal, ShortList, english, tr


@pytest.mark.parametrize(
    ("template", "value", "text"),
    [
        ("{v}", 12345, "12,345"),
        ("{v}", np.int64(12345), "12,345"),
        ("{v}", True, "True"),
        ("{v:d}", 12345, "12345"),
        ("{v:.3g}", 3.14159, "3.14"),
        ("{v:.4r}", 1700000434.0, "1,700,000,434"),
        ("{v:.4r}", -9999.7, "-10,000"),
        ("{v:.4r}", 2.94321, "2.943"),
        ("{v:.4r}", 3e200, "3e+200"),
        ("{v:.5t}", "abcdefg", "abcd…"),
        ("{v!q}", "a", "'a'"),
        ("{v!q}", "a" * 100, "'" + "a" * 59 + "…'"),
        ("{v!l}", ["Random forest", "SMOTE"], "random forest and SMOTE"),
        ("{v!u}", "number", "Number"),
        ("{v!c}!", Message("It is odd."), "It is odd!"),
        ("{v}", [4, 9, 1200], "4, 9 and 1200"),
        ("{v!q}", ("a", "b"), "'a' and 'b'"),
        ("{v}", list(range(1, 2001)), "1, 2, 3, 4, 5, 6 and 1,994 more"),
        ("{v}", ShortList.of(np.arange(1, 9)), "1, 2, 3, 4, 5, 6 and 2 more"),
        ("{v}", ShortList.of(["a", "b", "c"], conjunction="or"), "a, b or c"),
        ("{v:# row|# rows}", 0, "0 rows"),
        ("{v:# row|# rows}", 1, "1 row"),
        ("{v:# row|# rows}", np.int64(1), "1 row"),
        ("{v:# row|# rows}", np.int64(2000), "2,000 rows"),
        ("{v:row|rows} {v}", [7], "row 7"),
        ("{{v}} is {v}", 1, "{v} is 1"),
    ],
)
def test_a_template_is_filled(template, value, text):
    assert tr(template, v=value) == text


def test_a_wrong_placeholder_fails_where_the_message_is_made():
    with pytest.raises(KeyError):
        Message("{rows} rows", count=2)


@pytest.fixture
def catalogue(tmp_path, monkeypatch):
    """Return a function that installs translations, and gives the path of their compiled file."""
    monkeypatch.setattr(languages, "_catalogues", [])

    def install(language, translations):
        catalog = Catalog(locale=language, fuzzy=False)
        for template, translation in translations.items():
            catalog.add(template, translation)
        path = tmp_path / language / "LC_MESSAGES" / "test.mo"
        path.parent.mkdir(parents=True)
        with path.open("wb") as file:
            mofile.write_mo(file, catalog)
        add_catalogue(tmp_path, "test")
        return path

    yield install
    languages._translations.cache_clear()


def test_a_message_and_those_inside_it_follow_the_language_and_names_do_not(catalogue):
    catalogue(
        "tr",
        {
            "{step} removed {names!q}.": "{names!q} sütunlarını {step} kaldırdı.",
            "Drop": "Atma",
            "{first} and {last}": "{first} ve {last}",
            "Done.": "Bitti.",
        },
    )
    removed = Message("{step} removed {names!q}.", step=Message("Drop"), names=["Drop", "age"])
    message = Message.join([removed, "", Message("Done."), Message("Not translated.")])
    with using_language("tr"):
        assert str(message) == "'Drop' ve 'age' sütunlarını Atma kaldırdı. Bitti. Not translated."
        assert english(message) == "Drop removed 'Drop' and 'age'. Done. Not translated."
    assert str(message) == english(message)


def test_plural_forms_follow_the_languages_own_rule(catalogue):
    catalogue("pl", {"{n:# row|# rows}": "{n:# wiersz|# wiersze|# wierszy}"})
    with using_language("pl"):
        shown = [tr("{n:# row|# rows}", n=count) for count in (1, 3, 5, 22)]
    assert shown == ["1 wiersz", "3 wiersze", "5 wierszy", "22 wiersze"]


def test_a_wrong_translation_or_a_damaged_catalogue_gives_english(catalogue):
    catalogue("tr", {"{n} rows": "{sayı} satır"})
    catalogue("de", {"{n} rows": "{n} Zeilen"}).write_bytes(b"\xde\x12\x04\x95 cut")
    assert [Message("{n} rows", n=2).in_language(language) for language in ("tr", "de")] == ["2 rows"] * 2


def test_a_notes_json_is_english_in_any_language(catalogue):
    catalogue("tr", {"Column {columns} is empty.": "{columns} sütunu boş."})
    note = Note.of("empty", "Column {columns} is empty.", columns=["age"])
    with using_language("tr"):
        assert (note.text, note.to_json()["text"]) == ("'age' sütunu boş.", "Column 'age' is empty.")


def test_a_refusal_keeps_its_kind_and_values_between_processes():
    refusal = pickle.loads(pickle.dumps(Refusal.of("too_few", "It has {n} rows.", n=2, flag="--x")))
    assert (refusal.kind, refusal.message.values) == ("too_few", {"n": 2})
    assert refusal.with_flags() == "It has 2 rows. [--x]"


def test_a_plugins_plain_refusal_is_taken_literally():
    refusal = Refusal("Give {a} or {b}.")
    assert (refusal.kind, str(refusal.message)) == ("plain", "Give {a} or {b}.")
