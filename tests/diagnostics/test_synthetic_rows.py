import numpy as np
import pandas as pd
import pytest

from balancer_gui.diagnostics.synthetic_rows import check_synthetic_rows
from tests.support import GYM, blobs, real_table, run, step


def standing_out(*arguments, **settings):
    return {
        str(finding.topic): str(finding.text)
        for finding in check_synthetic_rows(run(*arguments, **settings)).standing_out
    }


def test_on_telco_only_voting_shifts_the_categories():
    path = real_table("telco_churn.csv")
    assert not {"Category rates", "Combinations"} & standing_out(path, step("smote")).keys()
    voted = check_synthetic_rows(run(path, step("smote", categories="vote")))
    assert {"Category rates", "Combinations"} <= {str(finding.topic) for finding in voted.standing_out}
    assert any(figure.column == "PaymentMethod" and figure.stands_out for figure in voted.figures)


def test_default_smote_is_quiet_and_voting_loses_a_rare_value():
    frame = blobs([1500, 300], apart=4).assign(rare=np.arange(1800) % 5 == 0)
    frame = frame.assign(x0=frame["x0"] * 100, x1=frame["x1"] * 100)
    assert standing_out(frame, step("smote"), target="label") == {}
    noisy = frame.assign(**{f"n{j}": np.random.default_rng(j).normal(size=1800) for j in range(8)})
    assert (
        "'rare'"
        in standing_out(noisy, step("smote", categories="vote", k=15), target="label")["Category rates"]
    )


def test_copies_stand_out_as_duplicates():
    assert standing_out(GYM, step("random_over"))["Duplicates"].startswith("1,600 of 1,600 new rows (100.0%)")


def test_rows_grown_into_another_class_stand_out():
    frame = pd.DataFrame({"x": [*np.linspace(1, 99, 60), 0.0, 100.0], "class": ["a"] * 60 + ["b"] * 2})
    found = standing_out(frame, step("smote"))
    assert {"Surroundings", "Spreads"} <= found.keys()


def test_a_later_step_that_undoes_the_amount_stands_out():
    assert "where 200 were asked" in standing_out(blobs([200, 40]), step("smote"), step("enn"))["Class sizes"]


def test_a_copy_is_at_home_however_many_rows_of_another_class_it_ties_with():
    frame = pd.DataFrame({"colour": ["red", "blue"] * 30, "class": ["a"] * 48 + ["b"] * 12})
    assert "Surroundings" not in standing_out(frame, step("smote"))


@pytest.mark.parametrize("method", ["smote", "random_over"])
@pytest.mark.parametrize("columns", [2, 8, 30])
def test_new_rows_of_noise_stand_out_however_near_their_parents_are(method, columns):
    assert "Surroundings" in standing_out(blobs([270, 30], columns, apart=0), step(method))
    assert "Surroundings" not in standing_out(blobs([270, 30], columns, apart=7), step(method))


def test_each_class_that_misses_its_size_gets_a_sentence():
    text = standing_out(blobs([100] + [30] * 8, apart=0.5), step("smote"), step("enn"))["Class sizes"]
    assert text.count("where 100 were asked.") == 6
    assert text.endswith("more classes.")
