"""A saved picture shows what the window shows."""

import xml.etree.ElementTree as ET

import numpy as np
import pytest

from tests.support import GYM, blobs


def plots(analyst):
    return analyst.space.scatter.figure.plots


def test_a_picture_asked_for_from_another_tab_shows_the_present_table(two_classes, tmp_path):
    two_classes.tab(two_classes.space.table)
    two_classes.open(GYM)
    two_classes.will_choose(tmp_path / "p.svg")
    two_classes.menu("Save the plot")
    assert "visits_a_month" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize("offset", [0, 10**9])
def test_an_svg_drawing_has_each_mark_where_the_window_has_it(analyst, tmp_path, offset):
    table = blobs((30, 10))
    table[["x0", "x1"]] += offset
    table.to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    analyst.add("smote")
    analyst.click(analyst.space.scatter.boundary)
    analyst.click_point(*analyst.points(part="new")[0])
    analyst.will_choose(tmp_path / "p.svg", tmp_path / "h.svg")
    analyst.menu("Save the plot")
    drawing = ET.parse(tmp_path / "p.svg")
    after = plots(analyst)[1]
    drawn = np.array([[float(use.get("x")), float(use.get("y"))] for use in drawing.iterfind(".//{*}use")])
    for point in analyst.points():
        seen = analyst.pixel(*point) + after.pos()
        assert np.abs(drawn - seen.toTuple()).max(axis=1).min() <= 1

    analyst.tab(analyst.space.distributions)
    analyst.menu("Save the plot")
    for name in ("p.svg", "h.svg"):
        for group in ET.parse(tmp_path / name).iterfind(".//{*}g[@transform]"):
            if len(group) and group.get("stroke") != "none":
                a, b, c, d, *_ = map(float, group.get("transform")[7:-1].split(","))
                assert np.hypot([a, c], [b, d]) == pytest.approx(1), "Some viewers would scale this stroke."
