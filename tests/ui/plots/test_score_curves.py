"""The ROC curve on show is scikit-learn's, on the out-of-fold predictions."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from balancer_gui.evaluation.scores import Scores
from tests.support import blobs

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("sizes", [(300, 60), (120, 60, 40)], ids=["two classes", "three classes"])
def test_the_roc_curve_is_the_mean_of_the_folds_curves(analyst, tmp_path, monkeypatch, sizes):
    seen = {}
    scores_of = Scores.of

    def record(predictions, scored):
        seen[scores := scores_of(predictions, scored)] = (predictions, scored)
        return scores

    monkeypatch.setattr(Scores, "of", record)
    blobs(sizes, apart=1).to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    view = analyst.tab(analyst.space.evaluation)
    view.start(compare=False)
    analyst.settle()
    x, y = view.pages.curves.roc.lines[0].getData()
    pairs = [
        (predictions.truth == label, predictions.probabilities[:, label])
        for predictions, scored in map(seen.get, view.pages.evaluation.baseline.folds)
        for label in scored
    ]
    expected = np.mean([np.interp(x[1:], *roc_curve(*pair)[:2]) for pair in pairs], axis=0)
    assert (x[0], y[0]) == (0, 0)
    assert y[1:] == pytest.approx(expected)
    assert np.trapezoid(y, x) == pytest.approx(np.mean([roc_auc_score(*pair) for pair in pairs]), abs=0.005)
    if len(sizes) == 2:
        (false_positive_rate,), (sensitivity,) = view.pages.curves.roc.points.getData()
        assert sensitivity == pytest.approx(np.interp(false_positive_rate, x, y), abs=0.06)
