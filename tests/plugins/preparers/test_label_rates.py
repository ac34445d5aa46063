"""Tests target and frequency encoding against pandas, and that target encoding leaks nothing."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from balancer_gui.edits.model_ready import model_ready, obstacles
from balancer_gui.engine.output.export import Extras, held_out_output
from balancer_gui.engine.recipes.spec import HoldOut
from tests.support import answer, built_ins, exported, run, step, told

ENCODE = step("target_encode", ("shop",))
ORDERS = {
    "alone": [ENCODE],
    "smote after": [ENCODE, step("smote")],
    "smote before": [step("smote"), ENCODE],
    "copies before": [step("random_over"), ENCODE],
}


def shops(seed=0, rows=300, labels=40, shares=(0.8, 0.2), missing=0.0):
    """The shop says nothing about the class."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=rows),
            "shop": [f"shop {number}" for number in rng.integers(labels, size=rows)],
            "y": rng.choice(list("abc")[: len(shares)], rows, p=shares),
        }
    )
    return frame.mask(rng.random(frame.shape) < [0, missing, missing])


def ran(frame, *steps, **settings):
    columns = {"shop": {"kind": "category", "role": "feature"}}
    result = run(frame, *steps, **{"target": "y", "columns": columns} | settings)
    result.require_complete()
    return result


def rates_in_pandas(learned, rows, name, overall):
    learned = learned.dropna(subset="y")
    hits = (learned["y"] == name).groupby(learned["shop"].fillna("")).agg(["sum", "size"])
    rates = (hits["sum"] + 10 * overall) / (hits["size"] + 10)
    return rows["shop"].fillna("").map(rates).fillna(overall).to_numpy()


@pytest.mark.parametrize("seed", range(6))
def test_training_rows_get_the_other_folds_rates_and_test_rows_those_of_all(seed):
    shares = [(0.8, 0.2), (0.2, 0.6, 0.2)][seed % 2]
    frame = shops(seed, labels=20 + 20 * seed, shares=shares, missing=0.1)
    result = ran(frame, ENCODE, hold_out=HoldOut(), seed=seed)
    training = frame.iloc[result.last.real.ids]
    folds = result.outcomes[0].fitted.cross_fit.folds[training.index]
    got = exported(result, provenance=False)
    got_test = held_out_output(result, Extras()).table.to_pandas()
    names = ["b", "ac"][seed % 2]
    assert list(got) == ["x", *(f"shop_{name}_rate" for name in names), "y"]
    for name in names:
        overall = (training["y"].dropna() == name).mean()
        wanted = rates_in_pandas(training, frame.iloc[result.last.test.ids], name, overall)
        np.testing.assert_allclose(got_test[f"shop_{name}_rate"], wanted)
        for fold in range(5):
            wanted = rates_in_pandas(training[folds != fold], training[folds == fold], name, overall)
            np.testing.assert_allclose(got[f"shop_{name}_rate"][folds == fold], wanted)


@pytest.mark.parametrize("seed", range(4))
def test_frequencies_are_the_shares_of_the_real_training_rows(seed):
    frame = shops(seed, labels=30 + 40 * seed, missing=0.1)
    result = ran(frame, step("smote"), step("frequency_encode"), hold_out=HoldOut())
    labels = frame["shop"].fillna("")
    shares = labels[result.last.real.ids].value_counts(normalize=True)
    for rows in (result.last.real, result.last.test):
        np.testing.assert_allclose(rows.numbers["shop_frequency"], labels[rows.ids].map(shares).fillna(0))


@pytest.mark.parametrize("steps", ORDERS.values(), ids=ORDERS)
def test_noise_scores_at_chance_on_the_training_rows(steps):
    frame = shops(rows=3000, labels=600)
    assert roc_auc_score(frame["y"], (frame["y"] == "b").groupby(frame["shop"]).transform("mean")) > 0.75
    got = exported(ran(frame, *steps))
    assert roc_auc_score(got["y"], got["shop_b_rate"]) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("order", ["alone", "smote after", "smote before"])
def test_noise_scores_at_chance_in_an_evaluation(order):
    found = answer(ran(shops(rows=1500, labels=300), *ORDERS[order]))
    scores = [candidate["roc_auc"] for candidate in found["candidates"]]
    assert scores
    assert scores == pytest.approx([0.5] * len(scores), abs=0.06)


def test_a_voted_label_is_rated_without_the_neighbour_that_had_it():
    """A vote favours labels that several rows of the class have, so some signal is in the label itself."""
    got = exported(ran(shops(rows=3000, labels=600), step("smote", categories="vote"), ENCODE))
    assert roc_auc_score(got["y"], got["shop_b_rate"]) < 0.6


def test_a_copy_gets_its_source_rows_value():
    last = ran(shops(), *ORDERS["copies before"]).last
    values = last.real.numbers["shop_b_rate"]
    np.testing.assert_array_equal(
        last.new.numbers["shop_b_rate"], values[last.lineage.ancestors(last.new.ids)]
    )


def test_duplicate_rows_do_not_reveal_each_others_class():
    once = shops(rows=2000, labels=600)
    got = exported(ran(pd.concat([once, once], ignore_index=True), ENCODE))
    assert roc_auc_score(got["y"], got["shop_b_rate"]) == pytest.approx(0.5, abs=0.05)


def test_rows_that_differ_only_in_their_class_do_not_reveal_it():
    got = exported(ran(shops(rows=3000, labels=600).drop(columns="x"), ENCODE))
    assert roc_auc_score(got["y"], got["shop_b_rate"]) == pytest.approx(0.5, abs=0.05)


def test_encoding_the_column_that_groups_the_rows_is_noted():
    result = ran(shops(), ENCODE, group="shop")
    assert len(set(result.last.real.numbers["shop_b_rate"])) == 1
    assert "all get the same value" in told(result)


def test_it_needs_a_target():
    (outcome,) = run(shops(), ENCODE, guess_target=False).outcomes
    assert "Choose a target, or use frequency encoding" in outcome.error.english


@pytest.mark.parametrize(
    ("labels", "target", "method"),
    [(30, "y", "one_hot"), (31, "y", "target_encode"), (31, None, "frequency_encode")],
)
def test_model_ready_encodes_many_labels_in_one_column(labels, target, method):
    frame = shops(rows=600, labels=labels, missing=0.05)
    settings = {"target": target, "guess_target": False}
    steps = model_ready(ran(frame, **settings), built_ins()).steps
    result = ran(frame, *steps, **settings)
    [encoder] = [outcome for outcome in result.outcomes if "shop" in outcome.before.columns][-1:]
    assert encoder.step.adapter.method.id == method
    assert not obstacles(result)
    assert model_ready(result, built_ins()).steps == steps


def test_predictions_use_the_rates_and_name_the_original_column(balancer, tmp_path):
    frame = shops(rows=800)
    frame["y"] = frame["y"].mask(frame["shop"].str.endswith("1"), "b")
    frame.to_csv(table := tmp_path / "shops.csv", index=False)
    steps = ("--step", "target_encode", "--step", "mark_missing", "--step", "robust", "column=x")
    balancer("train", table, "--target", "y", "--allow", "leak", *steps, "-o", tmp_path / "shops.model")
    balancer("predict", tmp_path / "shops.model", table, "-o", tmp_path / "out.csv", "--reasons", 1)
    reasons = pd.read_csv(tmp_path / "out.csv").filter(like="reason").iloc[:, 0]
    assert reasons[frame["shop"] == "shop 11"].str.contains("shop 11").all()
