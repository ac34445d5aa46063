import numpy as np
import pandas as pd
import pytest

from balancer_gui.diagnostics.class_overlap import class_overlaps
from balancer_gui.diagnostics.synthetic_rows import check_synthetic_rows
from balancer_gui.numerics.progress import SILENT
from tests.support import GYM, blobs, real_table, run, step


def standing_out(*arguments, **settings):
    return {
        str(finding.topic): str(finding.text)
        for finding in check_synthetic_rows(run(*arguments, **settings)).standing_out
    }


def test_on_telco_only_voting_shifts_the_categories():
    path = real_table("telco_churn.csv")
    assert not {"Category frequencies", "Category combinations"} & standing_out(path, step("smote")).keys()
    voted = check_synthetic_rows(run(path, step("smote", categories="vote")))
    assert {"Category frequencies", "Category combinations"} <= {
        str(finding.topic) for finding in voted.standing_out
    }
    assert any(figure.column == "PaymentMethod" and figure.stands_out for figure in voted.figures)


def test_default_smote_is_quiet_and_voting_loses_a_rare_value():
    frame = blobs([1500, 300], apart=4).assign(rare=np.arange(1800) % 5 == 0)
    frame = frame.assign(x0=frame["x0"] * 100, x1=frame["x1"] * 100)
    assert standing_out(frame, step("smote"), target="label") == {}
    noisy = frame.assign(**{f"n{j}": np.random.default_rng(j).normal(size=1800) for j in range(8)})
    assert (
        "'rare'"
        in standing_out(noisy, step("smote", categories="vote", k=15), target="label")["Category frequencies"]
    )


def test_copies_stand_out_as_duplicates():
    assert standing_out(GYM, step("random_over"))["Duplicate rows"].startswith(
        "1,600 of 1,600 added rows (100.0%)"
    )


def test_rows_grown_into_another_class_stand_out():
    frame = pd.DataFrame({"x": [*np.linspace(1, 99, 60), 0.0, 100.0], "class": ["a"] * 60 + ["b"] * 2})
    found = standing_out(frame, step("smote"))
    assert {"Class overlap", "Standard deviations"} <= found.keys()


def test_a_later_step_that_undoes_the_amount_stands_out():
    assert "you asked for 200" in standing_out(blobs([200, 40]), step("smote"), step("enn"))["Class sizes"]


def test_a_copy_is_at_home_however_many_rows_of_another_class_it_ties_with():
    frame = pd.DataFrame({"colour": ["red", "blue"] * 30, "class": ["a"] * 48 + ["b"] * 12})
    assert "Class overlap" not in standing_out(frame, step("smote"))


@pytest.mark.parametrize("method", ["smote", "random_over"])
@pytest.mark.parametrize("columns", [2, 8, 30])
@pytest.mark.parametrize("apart", [0, 1.5, 7])
def test_classes_that_overlap_anyway_give_no_warning(method, columns, apart):
    assert "Class overlap" not in standing_out(blobs([270, 30], columns, apart=apart), step(method))


@pytest.mark.parametrize("options", [{}, {"k": 1}])
@pytest.mark.parametrize("columns", [2, 8])
def test_real_rows_are_measured_in_the_same_way_as_synthetic_rows(options, columns):
    stage = run(blobs([2000, 600], columns), step("smote", **options)).last
    (overlap,) = class_overlaps(stage, stage.real, [1], SILENT)
    assert overlap.real > 0.5
    assert overlap.synthetic == pytest.approx(overlap.real, abs=0.08)


def islands(rows_in_each):
    """Return a class that forms ten tight groups, with rows of the other class in between."""
    rng = np.random.default_rng(0)
    rare = np.repeat(np.arange(10.0), rows_in_each) + rng.normal(0, 0.01, 10 * rows_in_each)
    common = rng.integers(9, size=600) + rng.uniform(0.1, 0.9, 600)
    return pd.DataFrame({"x": [*common, *rare], "label": ["a"] * 600 + ["b"] * len(rare)})


def test_synthetic_rows_between_the_groups_of_their_class_give_a_warning():
    frame = islands(rows_in_each=4)
    assert "'b', 0% of real rows" in standing_out(frame, step("smote", k=10), target="label")["Class overlap"]
    assert "Class overlap" not in standing_out(frame, step("smote", k=3), target="label")


def test_a_rare_class_is_not_hidden_by_the_many_synthetic_rows_of_another():
    far = pd.DataFrame({"x": np.linspace(50, 51, 40), "label": "c"})
    frame = pd.concat([islands(rows_in_each=4), far], ignore_index=True)
    smote = step("smote", k=10, amount={"b": 100, "c": 3000})
    text = standing_out(frame, smote, target="label")["Class overlap"]
    assert "'b'" in text
    assert "'c'" not in text


def test_a_large_difference_in_a_few_rows_could_be_chance():
    stage = run(blobs([12, 8], seed=3), step("smote", k=2)).last
    (overlap,) = class_overlaps(stage, stage.real, [1], SILENT)
    assert overlap.limit > overlap.real + 0.4


@pytest.mark.parametrize("name", ["pima.csv", "telco_churn.csv", "oil_spill.csv", "bank_additional.csv"])
def test_smote_gives_no_overlap_warning_on_a_public_table(name):
    assert "Class overlap" not in standing_out(real_table(name), step("smote"))


def test_each_class_that_misses_its_size_gets_a_sentence():
    text = standing_out(blobs([100] + [30] * 8, apart=0.5), step("smote"), step("enn"))["Class sizes"]
    assert text.count("you asked for 100.") == 6
    assert text.endswith("more classes.")
