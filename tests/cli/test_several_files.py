"""Stacked files, and a test set that is a file or starts on a date."""

import json

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Predictor, Recipe
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.reports.methods_section import methods_section
from tests.support import built_ins, run


@pytest.fixture
def payments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "card_id": [f"C{row % 40:03d}" for row in range(360)],
            "paid": pd.date_range("2024-01-01", periods=360, freq="6h"),
            "net amount": rng.gamma(2, 20, 360).round(2),
            "fraud": np.where(rng.random(360) < 0.3, "yes", "no"),
        }
    )
    frame.to_csv("all.csv", index=False)
    frame[:120].to_csv("jan.csv", index=False)
    frame[120:240].to_csv("feb.csv", index=False, sep=";", decimal=",")
    frame[240:].rename(columns=str.upper).to_csv("mar.csv", index=False, sep="\t")
    return frame


def test_a_recipe_from_a_stack_applies_to_one_file(payments, command):
    command("run feb.csv jan.csv -o out.csv --step min_max --save-recipe r.json")
    assert list(pd.read_csv("out.csv")["_file"].unique()) == ["feb.csv", "jan.csv"]
    ran = command("apply r.json mar.csv -o new.csv")
    known = payments["net amount"][:240]
    expected = list((payments["net amount"][240:] - known.min()) / (known.max() - known.min()))
    assert list(pd.read_csv("new.csv")["net amount"]) == pytest.approx(expected)
    assert "_file" not in ran.err
    applied = Recipe.load("r.json").apply(payments[:240].rename(columns={"net amount": "Net_Amount"}))
    assert (applied["net amount"].min(), applied["net amount"].max()) == (0, 1)


def test_a_recipe_from_all_sheets_applies_to_all_sheets(payments, command):
    with pd.ExcelWriter("w.xlsx") as book:
        payments[:50].to_excel(book, sheet_name="A", index=False)
        payments[50:90].to_excel(book, sheet_name="B", index=False)
    command("run w.xlsx --all-sheets -o out.csv --model-ready --save-recipe r.json")
    assert "_file" not in pd.read_csv("out.csv")
    assert "Wrote 90 rows" in command("apply r.json w.xlsx -o new.csv").err
    assert "Wrote 120 rows" in command("apply r.json feb.csv -o new.csv").err


@pytest.mark.parametrize("victim", ["feb.csv", "mar.csv"])
def test_no_input_is_overwritten(victim, payments, command, tmp_path):
    before = (tmp_path / victim).read_bytes()
    command(f"run jan.csv feb.csv --test-file mar.csv -o {victim} --test-output t.csv", status=1)
    command(f"train jan.csv feb.csv --test-file mar.csv -o {victim}", status=1)
    assert (tmp_path / victim).read_bytes() == before


def test_a_test_file(payments, command):
    outputs = "-o out.csv --test-output t.csv"
    ran = command(f"run jan.csv --test-file mar.csv {outputs} --step min_max --save-recipe r.json")
    training, test = pd.read_csv("out.csv"), pd.read_csv("t.csv")
    assert list(test) == list(training) == list(payments)
    assert (training["net amount"].min(), training["net amount"].max()) == (0, 1)
    assert list(pd.to_datetime(test["paid"])) == list(payments["paid"][240:])
    assert "120 test rows have a value of 'card_id'" in ran.err
    assert "--test-file FILE" in command(f"run jan.csv --recipe r.json {outputs}", status=1).err
    command(f"run jan.csv --recipe r.json --test-file feb.csv {outputs}")
    payments[240:].drop(columns="fraud").to_csv("new.csv", index=False)
    ran = command(f"run jan.csv --test-file new.csv {outputs}", status=1)
    assert "'new.csv' has no values in the target column 'fraud'" in ran.err


def test_a_date_splits_all_rows_though_every_card_is_on_both_sides(payments, command):
    outputs = "-o out.csv --test-output t.csv"
    command(f"run jan.csv feb.csv mar.csv --test-from 2024-03-01 {outputs} --save-recipe r.json")
    assert (len(pd.read_csv("out.csv")), len(pd.read_csv("t.csv"))) == (240, 120)
    assert Recipe.load("r.json")._saved.recipe.order_by == "paid"
    command(f"run all.csv --recipe r.json {outputs}")
    assert pd.read_csv("t.csv")["paid"].min() == "2024-03-01 00:00:00"
    ran = command(f"run all.csv --test-from 2024-03-01 --group card_id {outputs}", status=1)
    assert "All groups in 'card_id' have rows before 2024-03-01" in ran.err
    assert "run from 2024-01-01" in command(f"run all.csv --test-from 2025-01-01 {outputs}", status=1).err
    payments.assign(due=payments["paid"]).to_csv("two.csv", index=False)
    assert "--order-by" in command(f"run two.csv --test-from 2024-03-01 {outputs}", status=1).err


def test_a_date_with_a_group_trains_on_nothing_from_that_day_on(payments):
    payments.loc[300:, "card_id"] = "new"
    payments.loc[359, "paid"] = pd.NaT
    result = run(payments, group="card_id", hold_out=HoldOut(start="2024-03-01"))
    assert list(result.first.real.ids) == list(range(240))
    assert list(result.first.test.ids) == list(range(300, 360))


@pytest.mark.parametrize("as_text", [False, True])
def test_a_day_starts_in_the_columns_own_time_zone(as_text, payments):
    paid = payments["paid"].dt.tz_localize("Asia/Tokyo")
    result = run(
        payments.assign(paid=paid.astype(str) if as_text else paid), hold_out=HoldOut(start="2024-03-01")
    )
    assert list(result.first.test.ids) == list(range(240, 360))
    text = " ".join(methods_section(result, built_ins(), None, None).paragraphs)
    assert "whose 'paid' was on or after 2024-03-01" in text


def test_with_several_time_zones_no_training_row_is_later_than_a_test_row(payments):
    paid = payments["paid"].astype(str) + "+01:00"
    paid[[0, 300]] = ["2024-02-29 20:00:00-05:00", "2024-03-01 05:00:00+09:00"]
    result = run(payments.assign(paid=paid), hold_out=HoldOut(start="2024-03-01"))
    assert set(result.first.test.ids) == {0, *range(240, 360)} - {300}


@pytest.mark.slow
@pytest.mark.parametrize("given", ["all.csv --test-from 2024-03-01", "jan.csv feb.csv --test-file mar.csv"])
def test_evaluate_train_and_predict(given, payments, command):
    found = json.loads(command(f"evaluate {given} --model linear --repeats 1 --on-test --json").out)
    assert found["test"]
    assert "including the test set" in command(f"train {given} --model linear --repeats 1 -o m.model").err
    command("predict m.model mar.csv -o risks.csv")
    predictor = Predictor.load("m.model")
    assert predictor._saved.facts.trained_rows == 360
    scored = predictor.predict(payments[240:].rename(columns=str.title))
    assert list(scored["_risk"]) == pytest.approx(list(pd.read_csv("risks.csv")["_risk"]), abs=1e-4)
