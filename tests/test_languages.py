"""The catalogues are complete, the language is chosen rightly, and nothing that is stored depends on it."""

import gettext
import json
import re
import subprocess
import sys

import pandas as pd
import pytest

from balancer_gui import language_choice, languages
from balancer_gui.engine.plugins.method_search import fit_of_method
from balancer_gui.engine.preferences import Preferences
from balancer_gui.languages import available_languages, current_language, using_language
from balancer_gui.messages import Message
from resources import catalogues
from tests.pseudo_language import templates
from tests.support import GYM, built_ins


@pytest.mark.parametrize("path", catalogues.catalogue_paths(), ids=lambda path: path.parents[1].name)
def test_a_catalogue_translates_every_message_with_its_placeholders(path):
    catalog = catalogues.read(path)
    translations = {message.id: message.string for message in catalog if message.id}
    assert translations.keys() == templates(), "Run: python resources/catalogues.py update"
    assert list(catalogues.problems_in(catalog)) == []
    with path.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    assert {key: compiled.gettext(key) for key in translations} == translations, "Compile the catalogues"


@pytest.mark.parametrize(
    ("translation", "is_right"),
    [
        ("{name!q}: {n:# satır|# satır}, {mean:.2f} --fast &A", True),
        ("{mean:.2f} {name!q} {n:#|#} --fast &B", True),
        ("", False),
        ("{ad!q}: {n:# satır|# satır}, {mean:.2f} --fast &A", False),
        ("{name}: {n:# satır|# satır}, {mean:.2f} --fast &A", False),
        ("{name!q}: {n:satır|satır}, {mean:.2f} --fast &A", False),
        ("{name!q}: {n:# satır|# satır}, {mean} --fast &A", False),
        ("{name!q}: {n:# satır|# satır}, {mean:.2f} {name:a|b} --fast &A", False),
        ("{name!q}: {n:# satır|# satır}, {mean:.2f --fast &A", False),
        ("{name!q}: {n:# satır|# satır}, {mean:.2f} --hızlı &A", False),
        ("{name!q}: {n:# satır|# satır}, {mean:.2f} --fast", False),
        ("{name!q}: {n:# satır|# satır}, {mean:.2f} --fast &A %s", False),
    ],
)
def test_the_check_finds_a_missing_translation_or_a_wrong_placeholder(translation, is_right):
    template = "{name!q} {n:has|have} {n:# row|# rows}, {mean:.2f} --fast &A"
    assert (catalogues.problem_with(template, translation) == "") == is_right


def test_turkish_attaches_no_suffix_to_a_placeholder():
    catalog = catalogues.read(catalogues.LOCALE / "tr" / "LC_MESSAGES" / "balancer.po")
    suffixed = re.compile(r"\{[^{}|]*\}['’]?[a-zçğıöşü]")
    assert [
        one.string for one in catalog if suffixed.search(one.string) and not suffixed.search(one.id)
    ] == []


def test_turkish_has_its_own_numbers_and_its_own_letter_i():
    message = Message(
        "{n} {mean:.1f} {share:+.1%} {a!l} {b!l} {c!u}",
        n=12345,
        mean=0.5,
        share=0.125,
        a="İki",
        b="Işık",
        c="iz",
    )
    with using_language("tr"):
        assert str(message) == "12.345 0,5 +%12,5 iki ışık İz"
    assert str(message).startswith("12,345 0.5 +12.5% ")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has a setting instead of these variables")
@pytest.mark.parametrize(
    ("variables", "saved", "wanted"),
    [
        ({"LANG": "tr_TR.UTF-8"}, "", "tr"),
        ({"LANG": "tr_TR.UTF-8", "LC_MESSAGES": "en_GB"}, "", "en"),
        ({"LANG": "de_DE", "LANGUAGE": "de:tr:en"}, "", "tr"),
        ({"LANG": "de_DE"}, "", "en"),
        ({}, "", "en"),
        ({"LANG": "tr_TR"}, "en", "en"),
        ({"LANG": "en_US"}, "tr", "tr"),
        ({"LANG": "tr_TR"}, "xx", "tr"),
        ({"LANG": "tr_TR", "BALANCER_LANGUAGE": "en"}, "tr", "en"),
    ],
)
def test_the_variable_comes_before_the_setting_and_that_before_the_system(
    variables, saved, wanted, monkeypatch
):
    monkeypatch.setattr("argparse._", gettext.gettext)
    for name in ("BALANCER_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    Preferences(language=saved).save()
    language_choice.start_in_chosen_language()
    assert current_language() == wanted


def test_the_command_lines_help_and_errors_are_translated(monkeypatch):
    monkeypatch.delenv("BALANCER_LANGUAGE")
    Preferences(language="tr").save()
    script = "from balancer_gui.cli import start; start()"
    for words, wanted in (
        (["run", "--help"], "seçenekler:"),
        (["run"], "hata: şu argümanlar gerekli"),
    ):
        ran = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, encoding="utf-8")
        assert (ran.stdout + ran.stderr).startswith("kullanım: balancer run")
        assert wanted in ran.stdout + ran.stderr


@pytest.mark.parametrize(
    ("search", "method"),
    [
        ("rastgele aşırı", "random_over"),
        ("RASTGELE ASIRI", "random_over"),
        ("random oversampling", "random_over"),
        ("kukla", "one_hot"),
        ("dummy", "one_hot"),
        ("standartlaştır", "mean_variance"),
        ("AYKIRI", "drop_outliers"),
        ("değer atama", "fill_missing"),
    ],
)
def test_the_search_knows_turkish_and_english_names(search, method):
    with using_language("tr"):
        fits = {entry.id: fit_of_method(search, entry) for entry in built_ins().entries.values()}
    assert fits[method] == max(fits.values()) > 2


@pytest.mark.slow
def test_recipes_models_and_exports_are_the_same_in_every_language(command, tmp_path, monkeypatch):
    steps = "--target left --step compute name=year formula=YEAR([joined]) --step fill_missing"
    steps += " --step smote --step binning column=spent"
    made = {}
    for language in available_languages():
        (folder := tmp_path / language).mkdir()
        monkeypatch.chdir(folder)
        monkeypatch.setattr(languages, "_program_language", language)
        pd.read_csv(GYM).to_csv("gym.csv", index=False)
        run = f"run gym.csv {steps} --provenance --test-share 0.2"
        command(f"{run} -o out.csv --test-output test.csv --save-recipe r.json --model-ready")
        command(f"{run} -o out.xlsx --one-workbook")
        command(f"describe gym.csv {steps} -o described.csv")
        printed = command(f"train gym.csv {steps} -o m.model --json --repeats 1").out
        command("predict m.model gym.csv -o scored.csv --reasons 3")
        sheets = pd.read_excel("out.xlsx", sheet_name=None, engine="calamine")
        made[language] = {file.name: file.read_bytes() for file in folder.iterdir()}
        made[language]["out.xlsx"] = {name: sheet.to_csv() for name, sheet in sheets.items()}
        made[language]["printed"] = json.loads(printed)
    assert [name for name, content in made["en"].items() if made["tr"][name] != content] == []
