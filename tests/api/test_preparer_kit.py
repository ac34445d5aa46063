"""The kit passes a sound preparer, and names the rule that a faulty one breaks."""

import numpy as np
import pytest

from balancer_gui.api import Edit, NewColumn, Preparer, check_method


def preparer(transform, **declared):
    body = {"id": "p", "title": "P", "transform": lambda self, batch, state, context: transform(batch)}
    return type("P", (Preparer,), body | declared | {"__module__": __name__})()


def first(batch):
    return batch.columns[0]


def test_a_sound_one_passes():
    check_method(preparer(lambda batch: Edit(add=[NewColumn("twice", 2 * first(batch).numbers)])))
    check_method(preparer(lambda batch: Edit(remove=first(batch).gaps), removes_rows=True))


@pytest.mark.parametrize(
    ("transform", "fault"),
    [
        (lambda b: Edit(add=[NewColumn("rank", np.arange(b.rows))]), "row by row"),
        (lambda b: Edit(add=[NewColumn(label, first(b).gaps) for label in first(b).counts]), "same columns"),
        (lambda b: Edit(add=[NewColumn("short", [1])]), "has 1 values for 60 rows"),
        (lambda b: Edit(remove=first(b).gaps), "`removes_rows`"),
        (lambda b: Edit(drop=["label"]), "which it was not given"),
        (lambda b: Edit(add=[NewColumn("x", ["a"] * b.rows, kind="number")]), "should hold numbers"),
        (lambda b: Edit(add=[NewColumn("top", [first(b).cells[0].as_py()] * b.rows)]), "IndexError"),
        (lambda b: None, "not an Edit"),
    ],
)
def test_a_faulty_one_is_told_why(transform, fault):
    with pytest.raises(AssertionError, match=fault):
        check_method(preparer(transform))
