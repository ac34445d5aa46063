"""The Distributions tab shows its four kinds of chart, and compares normalisers."""

import json

import numpy as np
import pytest

from balancer_gui.ui.plots.printout import Printout
from tests.support import DATA, GYM, blobs
from tests.ui.analyst import cells


@pytest.fixture
def two_classes(analyst):
    analyst.press("Two classes")
    return analyst


def test_histograms_set_real_against_new(two_classes):
    view = two_classes.tab(two_classes.space.distributions)
    two_classes.pick(view.column, "Y")
    assert [(s.part, s.counts.sum()) for s in view.shown.histograms[1].series] == [
        ("real", 12),
        ("real", 8),
        ("new", 8),
    ]
    header, _, second, *_ = cells(view.summary)
    figures = dict(zip(header, second, strict=True))
    wanted = {"Class": "B", "n": "8", "Mean": "43.12", "SD": "18.11", "Median": "40.00", "Max": "65.00"}
    assert {title: figures[title] for title in wanted} == wanted


def test_compare_normalisers_shows_the_nine_published_columns(analyst):
    analyst.open(DATA / "five-values.csv")
    view = analyst.tab(analyst.space.distributions)
    analyst.click(view.compare)
    shown = np.array([[float(cell or "nan") for cell in row] for row in cells(view.gallery.values)[1:]]).T
    cases = json.loads((DATA / "normaliser-figures.json").read_text())
    cases = [case for case in cases if np.ravel(case["input"]).tolist() == [-1, 0, 1000, 1005, 2000]]
    assert len(cases) == 9
    for case in cases:
        assert np.isclose(shown, np.ravel(case["expected"]), rtol=1e-5, atol=1e-6).all(axis=1).any(), case[
            "id"
        ]
    analyst.press("Use Binning (equal frequency), keeps zero")
    assert analyst.result.last.real.number_matrix()[:, 0].tolist() == [-0.25, 0, 0.25, 0.5, 0.75]


def test_the_search_finds_each_chart_and_it_is_the_one_to_save(analyst):
    analyst.open(GYM)
    view = analyst.space.distributions
    menu = analyst.space.recipe.menu
    for words, chart, title in (
        ("box plot", view.boxes, "Median"),
        ("correlation", view.correlations, "age"),
        ("class rate", view.rates, "Rate"),
        ("heat map", view.correlations, "age"),
        ("crosstab", view.rates, "Rate"),
    ):
        analyst.menu("Find a step")
        menu.search.setText(words)
        menu.search.returnPressed.emit()
        analyst.settle()
        saved = []
        analyst.space.with_picture(saved.append)
        analyst.settle()
        assert saved == [chart], words
        assert chart.isVisible()
        assert title in cells(view.summary)[0]


def test_the_class_of_the_rate_can_be_picked(analyst, tmp_path):
    blobs([50, 30, 20]).to_csv(path := tmp_path / "three.csv", index=False)
    analyst.open(path)
    view = analyst.tab(analyst.space.distributions)
    assert not view.rate_class.isVisible()
    analyst.pick(view.chart, "Class rate")
    assert cells(view.summary)[-1][:4] == ["All rows", "100", "20", "20.0%"]
    analyst.pick(view.rate_class, "b")
    assert cells(view.summary)[-1][:4] == ["All rows", "100", "30", "30.0%"]


@pytest.mark.slow
@pytest.mark.parametrize("title", ["Class rate", "Box plots", "Correlations"])
def test_awkward_columns_are_drawn_for_print_with_their_names_as_text(analyst, tmp_path, title):
    frame = blobs([40, 20]).rename(columns={"x0": "<b>x</b>", "x1": "A very long name 😀 " * 9})
    frame["huge"] = np.tile([1.7e308, -1.7e308, 0.5, np.inf, np.nan, 1e300], 10)
    frame["same"] = 0.1
    frame.to_csv(path := tmp_path / "awkward.csv", index=False)
    analyst.open(path)
    analyst.add("random_over")
    view = analyst.tab(analyst.space.distributions)
    analyst.pick(view.chart, title)
    for centimetres in (8.5, 25):
        drawing = Printout(view.picture, "svg", centimetres).finish().encoded().decode()
        assert "&lt;b&gt;x&lt;/b&gt;" in drawing
        assert "nan" not in drawing
