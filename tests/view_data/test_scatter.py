import re

import numpy as np
import pytest

from balancer_gui.messages import Message
from balancer_gui.numerics.progress import SILENT
from balancer_gui.view_data.scatter import axes
from balancer_gui.view_data.scatter.frame import FrameMaker
from balancer_gui.view_data.scatter.layers import Layer, Rect
from balancer_gui.view_data.scatter.scene import SceneMaker, ViewSettings
from tests.support import blobs, run, step


@pytest.mark.parametrize("offset", [0, 1e9])
def test_density_equals_a_plain_histogram(offset):
    x, y = np.random.default_rng(0).normal(size=(2, 300_000)) + offset
    view = Rect(offset - 1, offset + 2, offset - 0.5, offset + 1)
    (raster,) = (
        FrameMaker().frame([Layer(0, "real", np.arange(len(x)), x, y, view)], view, (192, 96), SILENT).rasters
    )
    expected = np.histogram2d(y, x, (48, 96), (view[2:], view[:2]))[0]
    assert np.abs(raster.counts - expected).sum() <= 4  # A point on a border may round either way.
    assert ((raster.rows >= 0) == (raster.counts > 0)).all()


def test_rows_that_cannot_be_drawn_are_counted():
    frame = blobs([20, 10])
    frame.loc[:2, "x0"] = [np.nan, np.inf, 1.7e308]
    scene = SceneMaker().make(run(frame), ViewSettings())
    assert sum(map(len, scene.pictures[1].layers)) == 27
    assert "3 rows" in scene.caption.english


def test_many_classes_keep_the_largest_and_smallest_apart():
    scene = SceneMaker().make(run(blobs(range(30, 14, -1)), step("smote"), target="label"), ViewSettings())
    assert scene.groups.names == (*"abcde", *"mnop", Message("7 other classes"))
    assert {layer.group for layer in scene.pictures[1].layers} == set(range(10))


def test_a_target_whose_classes_are_renamed_after_balancing_can_be_an_axis():
    result = run(blobs([20, 10]), step("smote"), step("recode", ("label",), labels={"b": "rare"}))
    after = SceneMaker().make(result, ViewSettings(axes=("x0", "label"))).pictures[1]
    places = np.rint(np.concatenate([layer.y for layer in after.layers])).astype(int)
    assert (after.axes[1].ticks, np.bincount(places).tolist()) == (("a", "rare"), [20, 20])


def test_a_class_that_was_removed_before_the_others_were_renamed_has_an_empty_tick():
    steps = [step("remove_rows", where='[label] = "c"'), step("smote"), step("ordinal", ("label",))]
    after = SceneMaker().make(run(blobs([20, 10, 8]), *steps), ViewSettings(axes=("x0", "label"))).pictures[1]
    assert after.axes[1].ticks[:3] == ("0", "1", "")


def test_the_best_pair_of_many_columns_is_that_of_scoring_each(monkeypatch):
    stage = run(blobs([80, 30, 20], columns=300, apart=4)).first
    quick = axes.best_pair(stage)
    monkeypatch.setattr(axes, "_best_columns", lambda _classes, columns: columns.tolist())
    assert quick == axes.best_pair(stage)


def test_the_caption_is_short_and_the_full_caption_says_the_rest():
    frame = blobs([400, 10])
    frame.loc[:2, "x0"] = np.nan
    result = run(frame.assign(x1=frame["x1"] * 100), step("min_max"), target="label")
    scene = SceneMaker().make(result, ViewSettings(boundary=True))
    assert len(scene.caption.english.split()) <= 15
    assert "3 rows" in scene.caption.english
    assert "larger scale" in scene.full_caption.english
    assert "'b' is drawn on top" in scene.full_caption.english


@pytest.mark.parametrize(
    ("method", "row", "expected"),
    [
        ("smote", 30, r"SMOTE added row \d+\. It comes from row \d+ and row \d+\."),
        ("random_over", 30, r".* added row \d+\. It is a copy of row \d+\."),
        ("smote", 0, r"Row \d is a real row\. .*"),
    ],
)
def test_the_caption_says_where_a_selected_row_came_from(method, row, expected):
    scene = SceneMaker().make(run(blobs([20, 10]), step(method)), ViewSettings(selection=np.array([row])))
    assert re.fullmatch(expected, scene.caption.english)
    assert len(scene.caption.english.split()) <= 15


def test_components_with_the_same_share_of_variance_but_other_weights_are_different_axes():
    """Rows keep their cached places for as long as the axes are equal."""

    def first_component(frame):
        settings = ViewSettings(axes=(axes.Derived.FIRST_COMPONENT, "x0"))
        return SceneMaker().make(run(frame), settings).pictures[1].axes[0]

    frame = blobs([20, 10])
    original = first_component(frame)
    mirrored = first_component(frame.assign(x1=-frame["x1"]))
    assert original.title == mirrored.title
    assert original != mirrored
    assert original == first_component(frame)
