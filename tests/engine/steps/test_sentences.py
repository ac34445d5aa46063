"""A step's line in the list starts with its method, and names or counts its columns."""

import pytest

from tests.support import blobs, run, step

FRAME = blobs([30, 10])[["x0", "x1", "label"]].assign(x2=lambda frame: frame["x0"] ** 2)


def sentence_of(one_step, frame=FRAME):
    return run(frame, one_step, target="label").outcomes[0].sentence.english


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (("x0",), "Min-max: 'x0'"),
        (("x0", "x1", "x0"), "Min-max: 'x0' and 'x1'"),
        (("x0", "x1", "x2"), "Min-max: 3 columns"),
    ],
)
@pytest.mark.parametrize("enabled", [True, False])
def test_one_or_two_columns_are_named_and_more_are_counted(columns, expected, enabled):
    assert sentence_of(step("min_max").but(columns=columns, enabled=enabled)) == expected


def test_default_columns_are_counted_once_the_step_has_run():
    assert sentence_of(step("min_max")) == "Min-max: 3 columns"
    assert sentence_of(step("min_max").but(enabled=False)) == "Min-max: all numeric features"


def test_long_names_that_start_alike_stay_apart():
    names = {"x0": f"{'answer ' * 9}first", "x1": f"{'answer ' * 9}last"}
    sentence = sentence_of(step("min_max"), FRAME.drop(columns="x2").rename(columns=names))
    assert "first' and '" in sentence
    assert sentence.endswith("last'")
    assert len(sentence) < 80


@pytest.mark.parametrize(
    ("method", "options", "ending"),
    [
        ("smote", {}, "SMOTE: add 20 rows"),
        ("smote", {"amount": 0.1}, "SMOTE: no change"),
        ("random_under", {}, ": remove 20 rows"),
        ("resize", {}, ": add 10 rows, remove 10"),
    ],
)
def test_a_balancing_step_counts_its_rows(method, options, ending):
    assert sentence_of(step(method, **options)).endswith(ending)
