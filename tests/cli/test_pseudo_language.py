"""In the pseudo-language, the command line and its report show no English, and store the same."""

import html
import json
import re
import zipfile

import pytest

from balancer_gui.languages import using_language
from tests import pseudo_language
from tests.pseudo_language import english_words, greek_table
from tests.support import built_ins

STEPS = (
    "--step drop_outliers --step fill_missing --step smote --step enn --step min_max --step one_hot "
    "--test-share 0.2"
)


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return greek_table(tmp_path).name


@pytest.fixture
def translated(command):
    def run(line, *more, status=0):
        with using_language(pseudo_language.install()):
            return command(line, *more, status=status)

    return run


def without_flags(text):
    """A note ends with the flags that settle it, which are the same in every language."""
    return re.sub(r"(--[\w-]+|\w+=)[^\]]*\]|balancer:", "", text)


@pytest.mark.slow
def test_notes_and_scores_are_translated(table, translated):
    ran = translated(f"run {table} -o α.xlsx --one-workbook {STEPS} --model-ready")
    evaluated = translated(f"evaluate {table} {STEPS} --on-test --repeats 1")
    assert ran.err.count("[ŵáŕñíñğ: ") >= 3
    assert english_words(without_flags(ran.err + evaluated.err) + evaluated.out) == []


@pytest.mark.parametrize(
    "line",
    [
        "inspect ω.csv",
        "inspect {table} --target ω",
        "inspect {table} --header-row ω",
        "run {table} -o α.ω",
        "run {table} -o α.csv --step ω",
        "run {table} -o α.csv --step smote k=0",
        "run {table} -o α.csv --step smote amount=ω",
        "run {table} -o α.csv --step min_max column=ω",
        "run {table} -o α.csv --step min_max column=πόλη",
        "run {table} -o α.csv --step compute name=ω formula=[ηλικία]+",
        "run {table} -o α.csv --step compute name=ω formula=[πόλη]*2",
        "run {table} -o α.csv --test-share 0.2",
        "apply {table} {table} -o α.csv",
        "evaluate {table} --no-target",
    ],
)
def test_refusals_are_translated(table, translated, line):
    refusal = translated(line.format(table=table), status=1).err
    assert set(english_words(without_flags(refusal))) <= set(re.findall(r"\w+", line))


def test_the_help_of_every_method_is_translated():
    language = pseudo_language.install()
    catalogue = built_ins()
    for entry in (*catalogue.entries.values(), *catalogue.models.values()):
        texts = [entry.title, entry.summary]
        for option in entry.options:
            texts += [option.title, option.help, option.blank, *option.choice_titles]
        assert english_words(" ".join(text.in_language(language) for text in texts)) == []


@pytest.mark.slow
def test_the_report_is_translated(table, translated, tmp_path):
    translated(
        f"run {table} -o α.csv --test-output β.csv {STEPS} --report γ.html --evaluate --on-test --repeats 1"
    )
    page = (tmp_path / "γ.html").read_text(encoding="utf-8")
    citations = re.findall(r'<p class="reference">([^<(]*)', page)
    authors = set(english_words(" ".join(citations))) - {"et", "al"}
    page = re.sub(r'<p class="reference">[^<]*</p>', "", page)
    page = re.sub(r"<(style|pre)\b.*?</\1>", "", page, flags=re.DOTALL)
    descriptions = re.findall(r'alt="(.*?)"', page)
    text = html.unescape(" ".join([re.sub(r"<[^>]*>", " ", page), *descriptions]))
    assert citations
    assert len(text) > 3000
    options = r"\w+=\w+"  # The table of steps spells them as the command line does.
    assert set(english_words(re.sub(options, "", text))) - authors == {"Python", "NumPy", "SciPy"}


def test_what_is_stored_is_the_same_in_every_language(table, command, translated, tmp_path):
    def stored(run):
        line = f"run {table} -o α.xlsx --one-workbook {STEPS} --provenance --save-recipe α.json --json"
        printed = [run(line + " --evaluate --repeats 1").out, run(f"inspect {table} --json").out]
        with zipfile.ZipFile(tmp_path / "α.xlsx") as workbook:
            sheets = {name: workbook.read(name) for name in workbook.namelist() if name.startswith("xl/")}
        return [
            *map(json.loads, printed),
            run("methods --json").out,
            sheets,
            (tmp_path / "α.json").read_bytes(),
        ]

    assert stored(translated) == stored(command)
