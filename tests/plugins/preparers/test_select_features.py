"""Tests which features are dropped, and their scores."""

import numpy as np
import pytest
from sklearn.feature_selection import f_classif

from tests.plugins.preparers.samples import FRAME, after
from tests.support import blobs, run, step


def test_selection_drops_constants_then_copies_then_the_weak():
    frame = FRAME.assign(same=1.5, twin=-2 * FRAME["spent"] + 1)
    result = run(frame, step("select_features", keep=2, by="anova", max_correlation=0.99), target="left")
    verdicts = result.outcomes[0].fitted.state.columns
    assert list(result.last.columns) == ["id", "visits", "spent", "joined", "left"]
    assert (verdicts["same"].outcome, verdicts["twin"].outcome) == ("constant", "correlated")
    for name in ("age", "spent", "card"):
        rows = frame.dropna(subset=name)
        assert verdicts[name].score == pytest.approx(f_classif(rows[[name]], rows["left"])[0][0])


def test_mutual_information_finds_a_link_that_leaves_the_means_alone():
    frame = blobs([400, 400], columns=4, apart=0)
    frame["x2"] *= np.where(frame["label"] == "a", 1, 6)
    assert list(after(step("select_features", keep=1), frame=frame, target="label")) == ["x2", "label"]
