"""The Distributions tab shows histograms, and compares normalisers."""

import json

import numpy as np
import pytest

from tests.support import DATA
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
    assert cells(view.summary)[2] == [
        "Before",
        "B",
        "Real rows",
        "8",
        "0",
        "43.125",
        "16.944",
        "20",
        "40",
        "65",
    ]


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
