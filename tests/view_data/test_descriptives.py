"""These tests hold the descriptive statistics and the row flow to pandas and scipy."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.numerics.summary import summary_of
from balancer_gui.view_data.descriptives import descriptives_of
from balancer_gui.view_data.row_flow import row_flow
from tests.prediction.customers import customers
from tests.support import exported, run, step


def texts(table):
    return [list(map(str, line)) for line in table]


@given(st.integers(0, 10**6), st.integers(3, 60), st.sampled_from([1e-200, 1e-3, 1, 1e200]))
def test_a_summary_agrees_with_pandas_and_scipy(seed, count, scale):
    rng = np.random.default_rng(seed)
    values = np.append(rng.lognormal(size=count).round(1) - 2, -5)
    summary = summary_of(rng.permutation([*values * scale, np.nan, np.inf, -np.inf]))
    assert (summary.n, summary.missing) == (count + 1, 3)
    expected = pd.Series(values).describe()[["mean", "std", "min", "25%", "50%", "75%", "max"]]
    assert np.array(summary[2:-1]) / scale == pytest.approx(expected.to_numpy(), abs=1e-12)
    assert summary.skewness == pytest.approx(stats.skew(values, bias=False), abs=1e-12)


def test_figures_that_the_values_do_not_determine_are_missing():
    assert summary_of(np.array([np.nan]))[:2] == (0, 1)
    assert math.isnan(summary_of(np.array([4.0])).sd)
    assert math.isnan(summary_of(np.array([4.0, 5])).skewness)
    constant = summary_of(np.full(7, 0.1))
    assert (constant.mean, constant.sd, math.isnan(constant.skewness)) == (0.1, 0, True)


def test_before_is_the_whole_table_and_after_keeps_synthetic_rows_apart():
    frame = customers()
    result = run(frame, step("smote"), step("min_max"), hold_out=HoldOut())
    after = exported(result)
    subsets = {
        ("before", "real"): frame,
        ("after", "real"): after[after["_origin"] == "real"],
        ("after", "synthetic"): after[after["_origin"] != "real"],
    }
    found = descriptives_of(result)
    assert len(found.numbers) == len(found.categories) == 6
    for figures in (*found.numbers, *found.categories):
        rows = subsets[figures.subset.moment, figures.subset.origin]
        for at, (name, _) in enumerate(figures.subset.classes):
            values = rows[figures.column.name][(rows["churn"] == str(name)) | (str(name) == "All")]
            if figures in found.numbers:
                expected = [values.count(), values.isna().sum(), *values.describe().iloc[1:], values.skew()]
                assert list(figures.summaries[at]) == pytest.approx(expected)
            else:
                counts = [(values == label).sum() for label in figures.labels]
                assert figures.counts[at] == [*counts, values.isna().sum()]


def test_the_tables_are_laid_out_for_a_paper():
    frame = pd.DataFrame({"x": [1.5, 2.5, 4.5, 8.5, None, 3.5], "c": [*"aabb", None, "a"], "y": [*"nnnnyy"]})
    found = descriptives_of(run(frame, target="y"))
    assert texts(found.number_table())[:3] == [
        ["Variable", "Class", "n", "Missing", "Mean", "SD", "Min", "Q1", "Median", "Q3", "Max", "Skewness"],
        ["x", "n", "4", "0", "4.25", "3.10", "1.50", "2.25", "3.50", "5.50", "8.50", "1.14"],
        ["", "y", "1", "1", "3.50", "–", "3.50", "3.50", "3.50", "3.50", "3.50", "–"],
    ]
    assert texts(found.category_table()) == [
        ["Variable", "Category", "n", "y", "All"],
        ["c", "a", "2 (50.0%)", "1 (100.0%)", "3 (60.0%)"],
        ["", "b", "2 (50.0%)", "0 (0.0%)", "2 (40.0%)"],
        ["", "(missing)", "0", "1", "1"],
    ]


def test_a_renamed_column_stays_in_its_place_and_a_table_needs_no_target():
    result = run(
        customers().drop(columns="churn"), step("rename", names={"tenure": "months"}), guess_target=False
    )
    names = [figures.column.name for figures in descriptives_of(result).numbers]
    assert names == ["tenure", "months", "age", "age"]
    assert len(descriptives_of(result, columns=["months"]).number_table()) == 3


@pytest.mark.parametrize("hold_out", [None, HoldOut()])
def test_the_row_flow_adds_up_to_the_exported_rows(hold_out):
    frame = customers()
    steps = (step("drop_gaps", ("age",)), step("smote"), step("enn"), step("drop_gaps", ("town",)))
    result = run(frame, *steps, hold_out=hold_out)
    header, *lines, last = texts(row_flow(result))
    counts = np.array([[int(cell) for cell in line[1:]] for line in lines])
    assert counts[0].tolist() == [*frame["churn"].value_counts()[header[1:3]], 400]
    assert counts[1, -1] == -frame["age"].isna().sum()
    sizes = exported(result)["churn"].value_counts()[header[1:3]]
    assert counts.sum(axis=0).tolist() == list(map(int, last[1:])) == [*sizes, sizes.sum()]
    assert any(line[0] == "Added by SMOTE" for line in lines)
    tested = [-count[-1] for line, count in zip(lines, counts, strict=True) if "test set" in line[0]]
    assert sum(tested) == len(result.last.test)
