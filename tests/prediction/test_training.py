"""A saved model must give what the trained one gave, explain it, and report an honest score."""

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Predictor
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.engine.training import classifier
from balancer_gui.engine.training.features import FeatureEncoder
from balancer_gui.messages import Refusal
from balancer_gui.prediction.prediction_text import drivers_of
from balancer_gui.prediction.reasons import column_contributions
from tests.members import STEPS, members
from tests.prediction.customers import customers, trained
from tests.support import built_ins, evaluated, run, step

STORABLE = [name for name, entry in built_ins().models.items() if entry.method.can_be_stored()]
QUICK = ("linear", "tree", "naive_bayes")
pytestmark = pytest.mark.filterwarnings("ignore::balancer_gui.BalancerWarning")


def encoded_by_hand(encoder, frame):
    """Encode the rows as the manual says, with pandas."""
    columns = [((frame[n.name] - n.mean) / n.sd).fillna(0) for n in encoder.numbers]
    for category in encoder.categories:
        cells = frame[category.name]
        columns += [cells.isna() if label is None else cells == label for label in category.labels]
    return np.column_stack(columns).astype(float)


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize(
    "model", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in STORABLE]
)
def test_a_model_file_agrees_with_the_fitted_estimator(model, class_count, monkeypatch, tmp_path):
    frame = customers(200)
    if class_count == 3:
        frame.loc[(frame["tenure"] > 35) & (frame.index % 2 == 0), "churn"] = "Paused"
    fitted = []
    own_stored = classifier.TrainedModel.stored
    monkeypatch.setattr(
        classifier.TrainedModel, "stored", lambda self, rows: fitted.append(self) or own_stored(self, rows)
    )
    saved = trained(frame, model=model, weighted=True, target="churn")
    saved.write(tmp_path / "m.model")
    new = customers(100, seed=1).drop(columns="churn")
    new.loc[::3, "contract"] = "weekly"
    new.loc[::4, ["tenure", "contract"]] = None
    expected = fitted[0].probabilities(encoded_by_hand(saved.facts.encoder, new))
    out = Predictor.load(tmp_path / "m.model").predict(new)
    if class_count == 2:
        assert out["_risk"].to_numpy() == pytest.approx(saved.facts.decision.risks(expected), abs=1e-9)
    else:
        assert out.filter(like="_probability").to_numpy() == pytest.approx(expected, abs=1e-9)


def test_a_columns_flags_are_summed_and_all_columns_add_up_to_the_raw_score():
    saved = trained(customers(), step("one_hot"), model="tree", target="churn")
    assert {column.name for column in saved.facts.inputs} == {"tenure", "age", "contract", "town"}
    features = np.random.default_rng(0).normal(size=(50, saved.model.feature_count))
    classes = np.ones(50, int)
    total = column_contributions(saved, features, classes).sum(axis=1) + saved.model.baselines(classes)
    assert total == pytest.approx(saved.model.raw_scores(features, classes))


def test_the_columns_that_matter_drive_the_predictions():
    facts = trained(customers(1500), step("smote"), target="churn").facts
    assert {column.name for column in drivers_of(facts)[:2]} == {"tenure", "contract"}
    assert max(abs(c.importance) for c in facts.inputs if c.name in ("age", "town")) < 0.03


def test_a_trees_conditions_select_the_rows_that_it_counts():
    frame = customers().dropna()
    lines = trained(frame, step("mean_variance"), step("one_hot"), model="tree", target="churn").facts.tree
    assert len(lines) > 6
    path = [frame]
    for line in lines[1:]:
        rows = path[line.depth - 1]
        compare = {"<=": "le", ">": "gt", "is": "eq", "is not": "ne"}[line.relation]
        path[line.depth :] = [rows[getattr(rows[line.column], compare)(line.value)]]
        assert line.counts == tuple((path[-1]["churn"] == name).sum() for name in ("No", "Yes"))


@pytest.mark.parametrize("name", [name for name in STEPS if name != "make_target"])
def test_a_model_can_follow_any_preparer(name):
    saved = trained(members(), STEPS[name], target="left")
    out = Predictor(saved).predict(members(1).drop(columns="left"), reasons=1)
    assert len(out) == len(members())
    assert set(out["_predicted"]) == {"gone", "stays"}


@pytest.mark.parametrize("hold_out", [None, HoldOut()])
def test_training_without_a_target_is_refused(hold_out):
    with pytest.raises(Refusal, match="needs a target"):
        trained(customers(), step("min_max"), guess_target=False, hold_out=hold_out)


def merchants(rows, signal, seed=0):
    rng = np.random.default_rng(seed)
    merchant = rng.integers(150, size=rows)
    is_fraud = rng.random(rows) < np.where(signal & (merchant % 10 == 0), 0.7, 0.1)
    names = [f"shop {chr(97 + n // 26)}{chr(97 + n % 26)}" for n in merchant]
    return pd.DataFrame({"shop": names, "x": rng.normal(size=rows), "fraud": np.where(is_fraud, "yes", "no")})


@pytest.mark.slow
def test_a_column_of_many_labels_helps_if_it_has_signal_and_scores_chance_if_not():
    def roc_auc(signal, seed=0):
        result = run(merchants(3000, signal, seed), target="fraud")
        assert "shop" in result.last.category_names
        return evaluated(result).baseline.mean("roc_auc")

    assert roc_auc(True) > 0.65
    assert np.mean([roc_auc(False, seed) for seed in range(8)]) == pytest.approx(0.5, abs=0.03)


def test_a_training_rows_class_rate_does_not_depend_on_its_own_class():
    frame = merchants(3000, False)
    changed = frame.copy()
    changed.loc[0, "fraud"] = "yes" if frame["fraud"][0] == "no" else "no"
    rates = []
    for table in (frame, changed):
        stage = run(table, target="fraud").last
        encoder = FeatureEncoder.fit(stage, np.arange(2))
        rates.append(encoder.encode_for_training(stage, stage.real, np.arange(2))[:, -1])
    assert rates[0][0] == rates[1][0]
    assert (rates[0] != rates[1]).any()
