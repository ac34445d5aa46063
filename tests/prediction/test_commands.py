"""These tests train models and score files with them, from the command line."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from tests.prediction.customers import customers
from tests.support import blobs
from tests.tables.opening import small_parts


@pytest.fixture
def new(command):
    """Train m.model, and return the rows of new.csv with the class that the file leaves out."""
    customers().to_csv("t.csv", index=False)
    command("train t.csv -o m.model --target churn --step smote --step min_max --step one_hot --miss-cost 3")
    frame = customers(300, seed=1)
    frame.drop(columns="churn").to_csv("new.csv", index=False)
    return frame


def test_every_row_gets_its_id_a_risk_and_a_class_in_file_order(command, new):
    command("predict m.model new.csv -o out.csv")
    out = pd.read_csv("out.csv")
    assert list(out) == ["customer_id", "_risk", "_predicted"]
    assert out["customer_id"].tolist() == new["customer_id"].tolist()
    assert (out["_predicted"] == "Yes").tolist() == (out["_risk"] >= 1 / 4).tolist()
    assert average_precision_score(new["churn"] == "Yes", out["_risk"]) > 0.6
    # SMOTE made the classes equal, and the calibration undoes that.
    assert out["_risk"].mean() == pytest.approx((new["churn"] == "Yes").mean(), abs=0.05)


def test_the_top_rows_are_ranked_and_their_reasons_are_in_original_units(command, new):
    command("predict m.model new.csv -o all.csv")
    command("predict m.model new.csv -o top.xlsx --top 20 --reasons 2 --keep tenure")
    top = pd.read_excel("top.xlsx", engine="calamine")
    assert list(top) == ["customer_id", "tenure", "_rank", "_risk", "_predicted", "_reason_1", "_reason_2"]
    assert top["customer_id"].tolist() == pd.read_csv("all.csv").nlargest(20, "_risk")["customer_id"].tolist()
    assert top["_rank"].tolist() == list(range(1, 21))
    assert top["tenure"].tolist() == new.set_index("customer_id")["tenure"][top["customer_id"]].tolist()
    typical = int(customers()["tenure"].quantile(0.5, interpolation="lower"))
    for _, row in top.iterrows():
        expected = {"contract is monthly", f"tenure is {row['tenure']} (typically {typical})"}
        assert {row["_reason_1"], row["_reason_2"]} == expected


@pytest.mark.parametrize("flags", ["--reasons 2", "--top 25 --reasons 2", "--top 1000"])
def test_a_file_that_is_streamed_gives_the_same_predictions(command, new, monkeypatch, flags):
    command(f"predict m.model new.csv -o whole.csv {flags}")
    small_parts(monkeypatch, 2000)
    command(f"predict m.model new.csv -o parts.csv {flags}")
    pd.testing.assert_frame_equal(pd.read_csv("parts.csv"), pd.read_csv("whole.csv"), atol=1e-12)


def test_a_file_as_people_save_it_gives_the_same_risks(command, new):
    command("predict m.model new.csv -o clean.csv")
    drifted = new.assign(contract=new["contract"].str.upper(), note="x").iloc[:, ::-1]
    drifted.to_csv("drifted.csv", index=False, sep=";", decimal=",", encoding="utf-8-sig")
    command("predict m.model drifted.csv -o out.csv")
    assert pd.read_csv("out.csv")["_risk"].tolist() == pd.read_csv("clean.csv")["_risk"].tolist()


def test_an_id_is_written_even_if_a_step_drops_it(command, new):
    command("train t.csv -o d.model --target churn --step drop_columns column=customer_id column=age")
    new.drop(columns=["churn", "age"]).to_csv("fewer.csv", index=False)
    command("predict d.model fewer.csv -o out.csv")
    assert list(pd.read_csv("out.csv")) == ["customer_id", "_risk", "_predicted"]


def test_a_submission_has_only_the_id_and_the_risk(command, new):
    new.assign(seen="2024-01-31")[["seen", *new.columns[:-1]]].to_csv("dated.csv", index=False)
    command("predict m.model dated.csv -o out.csv --only-risk")
    assert list(pd.read_csv("out.csv")) == ["customer_id", "_risk"]


def test_a_file_with_the_target_is_scored_against_it(command, new):
    new.to_csv("known.csv", index=False)
    printed = json.loads(command("predict m.model known.csv -o out.csv --json").out)
    out = pd.read_csv("out.csv")
    assert "churn" not in out
    assert printed["scores"]["pr_auc"] == pytest.approx(
        average_precision_score(new["churn"] == "Yes", out["_risk"])
    )


def test_rows_without_a_class_are_scored_and_not_trained_on(command):
    frame = customers()
    frame.loc[350:, "churn"] = None
    frame.to_csv("t.csv", index=False)
    assert json.loads(command("train t.csv -o m.model --target churn --json").out)["rows"] == 350
    command("predict m.model t.csv -o out.csv --only-unlabelled")
    assert pd.read_csv("out.csv")["customer_id"].tolist() == frame["customer_id"][350:].tolist()


def test_rows_that_differ_much_are_pointed_out_and_like_rows_are_not(command, new):
    assert "differ much" not in command("predict m.model new.csv -o out.csv").err
    new.assign(tenure=new["tenure"] // 4).to_csv("young.csv", index=False)
    assert "In 'tenure', the new rows differ much" in command("predict m.model young.csv -o out.csv").err


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda frame: frame.drop(columns="contract"), "'contract'"),
        (lambda frame: frame.assign(tenure="long"), "'tenure' contains text, but it had numbers"),
    ],
)
def test_a_file_that_the_model_cannot_use_is_refused(command, new, change, said):
    change(new).to_csv("bad.csv", index=False)
    assert said in command("predict m.model bad.csv -o out.csv", status=1).err
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(
    "line",
    ["predict m.model new.csv -o new.csv", "predict m.model new.csv -o m.model", "train t.csv -o t.csv"],
)
def test_no_input_is_written_over(command, new, line):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    command(line, status=1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_leak_stops_training_until_it_is_answered(command):
    frame = customers()
    frame.assign(closed=(frame["churn"] == "Yes") * 7.5 + frame["tenure"] / 100).to_csv("t.csv", index=False)
    assert "--allow leak" in command("train t.csv -o m.model --target churn", status=1).err
    assert not Path("m.model").exists()
    command("train t.csv -o m.model --target churn --allow leak")


def test_a_share_of_rows_sets_the_threshold(command):
    customers(1500).to_csv("t.csv", index=False)
    customers(3000, seed=1).to_csv("new.csv", index=False)
    command("train t.csv -o m.model --target churn --flag-share 5%")
    assert json.loads(command("predict m.model new.csv -o o.csv --json").out)["flagged"] == pytest.approx(
        150, abs=40
    )


def test_several_classes_get_a_probability_each(command):
    blobs([60, 40, 30], apart=1).to_csv("t.csv", index=False)
    command("train t.csv -o m.model --target label")
    command("predict m.model t.csv -o out.csv --reasons 1")
    out = pd.read_csv("out.csv")
    shares = out[[f"_probability_{name}" for name in "abc"]]
    assert shares.sum(axis=1).to_numpy() == pytest.approx(1)
    assert out["_predicted"].tolist() == np.array(list("abc"))[shares.to_numpy().argmax(axis=1)].tolist()
    assert "only with two classes" in command("predict m.model t.csv -o out.csv --top 5", status=1).err


def test_a_model_that_would_store_rows_is_refused_at_once(command):
    assert "cannot be saved" in command("train absent.csv -o m.model --model neighbours", status=1).err


def test_text_that_a_spreadsheet_would_run_stays_text(command):
    frame = customers().rename(columns={"contract": "=1+1"})
    frame.to_csv("t.csv", index=False)
    command("train t.csv -o m.model --target churn")
    command("predict m.model t.csv -o out.csv --top 5 --reasons 2")
    assert "'=1+1 is monthly" in pd.read_csv("out.csv")[["_reason_1", "_reason_2"]].to_numpy()


@pytest.mark.slow
def test_models_are_compared_with_and_without_balancing(command):
    customers(200).to_csv("t.csv", index=False)
    printed = json.loads(command("evaluate t.csv --target churn --step smote --compare-models --json").out)
    pairs = [(row["model"], row["balanced"]) for row in printed["models"]]
    assert {("svm", True), ("svm", False), ("tree", True), ("linear", False)} <= set(pairs)
