"""Tests merging labels, and coding them as numbers."""

import pandas as pd
import pytest

from balancer_gui.engine.recipes.spec import HoldOut
from tests.plugins.preparers.samples import FRAME
from tests.support import blobs, counts, exported, run, step


@pytest.mark.parametrize(
    ("cells", "labels", "wanted"),
    [
        ([1, 2, 3], {"2": 1}, [1, 1, 3]),
        ([1, 2, 3], {"2": "2.5"}, [1, 2.5, 3]),
        ([1, 2, 3], {"2": "007"}, ["1", "007", "3"]),
        ([1.0, 2.0, 2.5], {"2": "1"}, [1, 1, 2.5]),
        ([True, False, True], {"true": "false"}, [False] * 3),
        ([True, False, True], {"True": "yes"}, ["yes", "false", "yes"]),
        (["a", "b", "c"], {"a": "b", "b": "a", "c": ""}, ["b", "a", None]),
    ],
    ids=str,
)
def test_recoded_cells_keep_their_type_where_they_can(cells, labels, wanted):
    result = run(
        pd.DataFrame({"x": cells, "y": list("aab")}), step("recode", ("x",), labels=labels), target="y"
    )
    assert repr(result.last.columns["x"].base.values.to_pylist()) == repr(
        [float(cell) for cell in wanted] if 2.5 in wanted else wanted
    )


def test_merged_classes_are_the_ones_that_are_held_out_and_balanced():
    frame = blobs([80, 30, 4, 3, 3])
    merge = step("recode", ("label",), labels=dict.fromkeys("cde", "other"))
    result = run(frame, merge, step("smote"), hold_out=HoldOut())
    assert counts(result) == {"a": 64, "b": 64, "other": 64}
    assert result.last.test.class_counts(3).tolist() == [16, 6, 2]


def test_coding_the_target_leaves_the_classes_their_names():
    code = step("ordinal", ("left",), order=["stays", "gone"])
    result = run(FRAME, code, step("smote", amount={"gone": 200}), target="left")
    assert counts(result)["gone"] == 200 == exported(result)["left"].sum()


@pytest.mark.parametrize("between", [(), (step("min_max"),)], ids=["at once", "after scaling"])
def test_a_code_is_never_interpolated(between):
    table = exported(run(FRAME, step("ordinal", ("town",)), *between, step("smote"), target="left"))
    new, real = (set(rows["town"].dropna()) for _, rows in table.groupby(table["_origin"] == "real"))
    assert new == real
    assert len(real) == 4
