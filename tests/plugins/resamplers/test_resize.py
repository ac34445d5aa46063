"""Tests that resizing reaches the sizes that were asked for."""

import numpy as np
import pandas as pd
import pytest

from balancer_gui.api import Sizes
from tests.plugins.resamplers.samples import new_rows
from tests.support import (
    blobs,
    counts,
    evaluated,
    run,
    step,
    told,
)


@pytest.mark.parametrize(
    ("size", "expected"),
    [("mean", [20, 20, 20]), (15, [15, 15, 15]), ("100", [100] * 3), ('{"a": 9, "c": 8}', [9, 15, 8])],
)
@pytest.mark.parametrize(("grow_with", "origin"), [("smote", "synthetic"), ("copies", "copy")])
def test_resize_reaches_the_counts_from_both_sides(size, expected, grow_with, origin):
    result = run(blobs([40, 15, 6]), step("resize", size=size, grow_with=grow_with))
    assert list(counts(result).values()) == expected
    assert len(result.last.real) == np.minimum(expected, [40, 15, 6]).sum()
    assert set(new_rows(result)["_origin"]) == {origin}


def test_resize_copies_whole_rows_of_a_table_of_texts():
    frame = pd.DataFrame(
        {"text": [f"a remark of some words, {n}" for n in range(40)], "label": list("aaab") * 10}
    )
    result = run(frame, step("resize"), target="label")
    assert counts(result) == {"a": 20, "b": 20}
    assert new_rows(result)["text"].isin(frame.query("label == 'b'")["text"]).all()
    assert "Rows were copied" in told(result)


def test_folds_get_their_share_of_a_size(monkeypatch):
    asked, of = [], Sizes.of
    monkeypatch.setattr(Sizes, "of", lambda size, rows: asked.append(size.root) or of(size, rows))
    evaluated(run(blobs([80, 20]), step("resize", size=50), step("resize", size={"a": 30})))
    assert asked[:2] == [50, {"a": 30}]
    assert {str(size) for size in asked[2:]} == {"40", "{'a': 24}"}
