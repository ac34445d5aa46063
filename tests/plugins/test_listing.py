"""Tests how the built-in methods present themselves in lists, searches and steps."""

import re

import pytest

from tests.support import built_ins

ENTRIES = built_ins().entries
USUAL = {
    *("smote", "random_over", "random_under", "smote_tomek", "smote_enn"),
    *("min_max", "mean_variance", "robust", "log_mean_variance", "quantile"),
    *("fill_missing", "fill_categories", "drop_gaps", "drop_duplicates", "drop_columns", "remove_rows"),
    "one_hot",
}


def methods_with_a_word(start):
    def words(entry):
        names = [entry.id, entry.title.english, *entry.method.also_called]
        return re.findall(r"[a-z]+", " ".join(names).lower())

    return {entry.id for entry in ENTRIES.values() if any(word.startswith(start) for word in words(entry))}


@pytest.mark.parametrize(
    "entry", [*ENTRIES.values(), *built_ins().models.values()], ids=lambda entry: entry.id
)
def test_the_title_and_description_each_fit_on_a_line(entry):
    assert len(entry.title.english) <= 32
    assert re.fullmatch(r"[^.]{10,44}\.", entry.description.english)
    assert entry.summary.english != entry.description.english


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_a_new_step_shows_at_most_two_options(entry):
    assert entry.method.main_options is not None
    assert len(set(entry.main_options) - entry.method().idle_options()) <= 2


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_a_formula_or_a_mapping_is_never_folded(entry):
    needed = {option.name for option in entry.options if option.type in ("formula", "mapping")}
    assert needed <= set(entry.main_options)


def test_only_the_usual_methods_are_in_the_first_lists():
    assert {entry.id for entry in ENTRIES.values() if not entry.method.rarely_needed} == USUAL


@pytest.mark.parametrize(
    ("word", "methods"),
    [
        ("impute", {"fill_missing", "fill_categories", "fill_predicted"}),
        ("dummy", {"one_hot"}),
        ("standardise", {"mean_variance"}),
        ("oversample", {"smote", "random_over"}),
        ("winsorise", {"clip"}),
        ("recode", {"recode"}),
        ("filter", {"remove_rows"}),
        ("log", {"log_mean_variance"}),
        ("join", {"join"}),
        ("stack", set()),
    ],
)
def test_a_known_word_names_only_the_methods_that_it_suits(word, methods):
    assert methods_with_a_word(word) == methods
