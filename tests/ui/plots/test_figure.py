"""A saved picture shows what the window shows."""

import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.support import GYM, blobs

pytestmark = pytest.mark.slow


def plots(analyst):
    return analyst.space.scatter.figure.plots


def marks_in(path):
    """Return the markers' places on the page, in the order in which they are drawn."""
    places = []
    for group in ET.parse(path).iterfind(".//{*}g[@transform]"):
        *_, left, top = map(float, group.get("transform")[7:-1].split(","))
        places += [(left + float(use.get("x")), top + float(use.get("y"))) for use in group.findall("{*}use")]
    return np.array(places)


def test_a_picture_asked_for_from_another_tab_shows_the_present_table(two_classes, tmp_path):
    two_classes.tab(two_classes.space.table)
    two_classes.open(GYM)
    two_classes.save_plot(tmp_path / "p.svg")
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
    analyst.save_plot(tmp_path / "p.svg")
    drawn = marks_in(tmp_path / "p.svg")
    points = np.column_stack(plots(analyst)[1].markers.getData()) - offset
    drawn = drawn[drawn[:, 0] > 302][: len(points)]  # The page is 605 wide, and the selection comes last.
    for direction, sign in enumerate((1, -1)):
        slope, start = np.polyfit(points[:, direction], drawn[:, direction], 1)
        assert drawn[:, direction] == pytest.approx(start + slope * points[:, direction], abs=0.05)
        assert 150 < sign * slope * np.ptp(plots(analyst)[1].box.viewRange()[direction]) < 300

    analyst.tab(analyst.space.distributions)
    analyst.save_plot(tmp_path / "h.svg")
    for name in ("p.svg", "h.svg"):
        for group in ET.parse(tmp_path / name).iterfind(".//{*}g[@transform]"):
            if len(group) and group.get("stroke") != "none":
                a, b, c, d, *_ = map(float, group.get("transform")[7:-1].split(","))
                assert np.hypot([a, c], [b, d]) == pytest.approx(1), "Some viewers would scale this stroke."


def test_the_zoom_and_the_hidden_classes_are_kept(analyst, tmp_path):
    blobs((60, 30)).to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    analyst.click_legend("b")
    for _ in range(3):
        analyst.press_key(plots(analyst)[1], Qt.Key.Key_Plus)
    analyst.save_plot(tmp_path / "p.svg")
    in_view = plots(analyst)[1].view.holds(*analyst.points().T).sum()
    assert 0 < in_view <= len(marks_in(tmp_path / "p.svg")) <= in_view + 3 < 60
    words = {text.strip() for text in ET.parse(tmp_path / "p.svg").getroot().itertext()}
    assert words & {"label:", "a", "b"} == {"label:", "a"}
