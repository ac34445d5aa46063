"""Where Balancer knows the right result it gives it. Where it cannot know, it asks and writes nothing."""

import json
import shutil
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy.special import expit, logit
from scipy.stats import norm

from balancer_gui import Recipe, Refusal
from balancer_gui.engine.training.thresholds import Calibration
from balancer_plugins.formats.spss_weight import set_weight
from tests.support import blobs


def sizes(name, column="y"):
    return pd.read_csv(name, dtype=str, keep_default_na=False)[column].value_counts().to_dict()


def test_rows_are_ordered_by_the_instant(command):
    command("run zones-order.csv --order-by at --test-share 0.25 -o o.csv --test-output t.csv")
    assert sorted(pd.read_csv("t.csv")["true_order"]) == [f"n{number}" for number in range(30, 40)]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("([end]-[start])*24", [3, 1]),
        ("IF([end]>[start],1,0)", [1, 1]),
        ("(MAX([start],[end])-[start])*24", [3, 1]),
        ("HOUR([start])", [23, 0]),
        ("HOUR([end])", [9, 2]),
    ],
)
def test_times_are_compared_by_the_instant_and_read_by_the_clock(command, formula, expected):
    command(f"run zones-hours.csv --target y -o o.csv --step compute name=result formula={formula}")
    assert pd.read_csv("o.csv")["result"].tolist() == pytest.approx(expected)


def test_spellings_of_one_class_are_grown_as_one(command):
    command("run class-spellings.csv --step smote -o o.csv")
    assert sizes("o.csv") == {"no": 40, "yes": 40}
    command("run class-spellings.csv --spellings y=apart -o o.csv")
    assert set(sizes("o.csv")) == {"no", "yes", "Yes", "YES"}


@pytest.mark.parametrize(
    ("usual", "other"),
    [("New York", "new  york"), ("basic", "Basic."), ("hayır", "HAYIR"), ("İzmir", "izmir")],
)
@pytest.mark.filterwarnings("ignore::balancer_gui.BalancerWarning")
def test_spellings_are_one_label_in_any_category_and_in_the_next_file(command, usual, other):
    blobs([30, 10]).assign(kind=[usual] * 15 + [other] * 5 + ["rest"] * 20).to_csv("t.csv", index=False)
    command("run t.csv --target label -o o.csv --save-recipe r.json")
    assert sizes("o.csv", "kind") == {usual: 20, "rest": 20}
    blobs([3, 1]).assign(kind=other).to_csv("next.csv", index=False)
    command("apply r.json next.csv -o o.csv")
    assert sizes("o.csv", "kind") == {usual: 4}
    assert set(Recipe.load("r.json").apply(pd.read_csv("next.csv"))["kind"]) == {usual}


@pytest.mark.parametrize(("usual", "other"), [("Aa", "aa"), ("kır", "kir")])
def test_labels_whose_spelling_may_matter_are_a_question(command, usual, other):
    blobs([30, 10]).assign(kind=[usual] * 25 + [other] * 15).to_csv("t.csv", index=False)
    assert "Should they be merged?" in command("run t.csv --target label --step smote -o o.csv", status=1).err
    assert not Path("o.csv").exists()
    for answer, expected in [("merged", {usual: 40}), ("apart", {usual: 25, other: 15})]:
        command(f"run t.csv --target label --spellings kind={answer} -o o.csv")
        assert sizes("o.csv", "kind") == expected


@pytest.mark.parametrize("job", ["--step smote", "--model-ready", "--evaluate --repeats 1"])
def test_one_typing_slip_does_not_silently_cost_a_feature(command, job):
    Path("t.csv").write_text(Path("plain.csv").read_text().replace("88.15", "about 88", 1))
    assert "'about 88' in row 2" in command(f"run t.csv {job} -o o.csv", status=1).err
    assert not Path("o.csv").exists()
    command(f"run t.csv {job} -o o.csv --kind spent=number")
    assert pd.read_csv("o.csv")["spent"][1] == 97.48


@pytest.mark.parametrize("aside", ["--role spent=carried", "--step drop_columns column=spent"])
def test_a_slip_in_a_column_that_was_put_aside_is_no_question(command, aside):
    Path("t.csv").write_text(Path("plain.csv").read_text().replace("88.15", "about 88", 1))
    command(f"run t.csv {aside} --step smote -o o.csv")
    assert list(pd.read_csv("o.csv")) == ["age", "plan", "left"]


def test_a_recipe_knows_its_labels_in_a_guarded_export(command):
    blobs([30, 10]).assign(band=["-5 to 0", "0 to 5"] * 20).to_csv("t.csv", index=False)
    command("run t.csv --target label -o guarded.csv")
    assert "'-5 to 0" in Path("guarded.csv").read_text()
    command("run t.csv --target label --model-ready -o o.csv --save-recipe r.json")
    command("apply r.json guarded.csv -o again.csv")
    assert pd.read_csv("again.csv").equals(pd.read_csv("o.csv"))


def test_a_model_ready_recipe_leaves_out_unseen_columns_unless_they_are_allowed(command):
    command("run plain.csv --model-ready -o train.csv --save-recipe r.json")
    features = list(pd.read_csv("train.csv"))
    for flag, others in [("", []), ("--allow columns_unseen", ["member_id", "joined"])]:
        command(f"apply r.json members.csv -o o.csv {flag}")
        assert list(pd.read_csv("o.csv")) == [*features, *others]


def test_a_question_mark_in_the_target_is_missing(command):
    command("run class-question-mark.csv --step smote -o o.csv")
    assert sizes("o.csv") == {"no": 45, "yes": 45, "": 3}


@pytest.mark.parametrize("labels", ["3 2", "3.0 2"])
def test_numeric_labels_are_merged(command, labels):
    command(f"run numeric-labels.csv --target grade --merge grade {labels} -o o.csv")
    assert sizes("o.csv", "grade") == {"1": 18, "2": 12}


def test_outliers_are_found_within_each_class(command):
    rows = pd.read_csv("large-frauds.csv")
    numbers = rows.groupby("fraud")[["amount", "hour"]]
    low, high = (numbers.transform("quantile", share) for share in (0.25, 0.75))
    values = rows[["amount", "hour"]]
    reach = 1.5 * (high - low)
    expected = rows[((values >= low - reach) & (values <= high + reach)).all(axis=1)]
    command("run large-frauds.csv --step drop_outliers -o o.csv")
    assert pd.read_csv("o.csv").equals(expected.reset_index(drop=True))
    assert sizes("o.csv", "fraud")["yes"] == 10


def test_rows_with_different_ids_are_not_duplicates(command):
    rows = pd.read_csv("alike-customers.csv")
    pd.concat([rows, rows[:3]]).to_csv("twice.csv", index=False)
    for table in ("alike-customers.csv", "twice.csv"):
        command(f"run {table} --step drop_duplicates -o o.csv")
        assert pd.read_csv("o.csv").equals(rows)
    for steps in ("--model-ready", "--step drop_columns column=customer_id"):
        command(f"run alike-customers.csv {steps} --step drop_duplicates -o o.csv")
        assert len(pd.read_csv("o.csv")) == 100
    command("run alike-customers.csv --step drop_duplicates column=sex column=kids -o o.csv")
    assert len(pd.read_csv("o.csv")) == 12


@pytest.mark.parametrize(
    ("yes", "no"), [("yes", "no"), ("TRUE", "FALSE"), ("Evet", "Hayır"), ("doğru", "yanlış")]
)
def test_yes_is_one_even_where_it_is_common(command, yes, no):
    rows = pd.read_csv("mostly-yes.csv")
    words = rows["survived"].map({"yes": yes, "no": no})
    rows.assign(insured=words[::-1].to_numpy(), survived=words).to_csv("t.csv", index=False)
    command("run t.csv --target survived --model-ready -o o.csv")
    written = pd.read_csv("o.csv")
    is_yes = (words == yes).astype(int).tolist()
    assert written["survived"].tolist() == is_yes
    assert written[f"insured_{yes}"].tolist() == is_yes[::-1]


@pytest.mark.parametrize(("table", "weights"), [("weighted.sav", "wt"), ("weighted.arff", "_weight")])
def test_weights_are_carried_and_ask_before_balancing_or_evaluating(command, table, weights):
    roles = {
        column["name"]: column["role"]
        for column in json.loads(command(f"inspect {table} --json").out)["columns"]
    }
    assert roles[weights] == "carried"
    for line in (f"run {table} --step random_over -o o.csv", f"evaluate {table}"):
        assert f"weighted by '{weights}'" in command(line, status=1).err
    assert not Path("o.csv").exists()


def test_weights_survive_export(command):
    command("run weighted.arff -o o.arff")
    assert Path("o.arff").read_text().split("@data")[1].split() == [
        *("1,a,{50}", "2,a,{1}", "3,a,{1}", "4,b,{7}", "5,b,{1}")
    ]
    command("run weighted.arff -o o.csv")
    assert pd.read_csv("o.csv")["_weight"].tolist() == [50, 1, 1, 7, 1]
    command("run weighted.sav --model-ready -o o.sav")
    assert pyreadstat.read_sav("o.sav")[0]["wt"].equals(pyreadstat.read_sav("weighted.sav")[0]["wt"])
    assert "weighted by 'wt'" in command("inspect o.sav").err


@pytest.mark.parametrize(("width", "record"), [(3, 2), (40, 6), (600, 77)])
def test_the_weight_is_found_behind_text_of_any_width(command, width, record):
    """SPSS names it by its record, and text has one for every eight bytes of each of its segments."""
    rows = pd.DataFrame({"note": "x" * width, "wt": [1.5, 2.5] * 5, "y": ["a", "b"] * 5})
    pyreadstat.write_sav(rows, "t.sav")
    set_weight(Path("t.sav"), 1)
    assert struct.unpack_from("i", Path("t.sav").read_bytes(), 76) == (record,)
    command("run t.sav -o o.sav")
    assert "weighted by 'wt'" in command("inspect o.sav").err


@pytest.fixture
def model_ready(command):
    command("run drift-train.csv --step min_max --model-ready -o train.csv --save-recipe r.json")


@pytest.mark.usefixtures("model_ready")
@pytest.mark.parametrize(("table", "column"), [("drift-yes-no.csv", "vip"), ("drift-infinite.csv", "spent")])
def test_a_model_ready_recipe_refuses_what_is_no_finite_number(command, table, column):
    assert f"Column '{column}'" in command(f"apply r.json {table} -o o.csv", status=1).err
    assert not Path("o.csv").exists()
    frame = pd.read_csv(table, dtype={"id": str, "branch": str})
    with pytest.raises(Refusal, match=f"Column '{column}'"):
        Recipe.load("r.json").apply(frame)


@pytest.mark.usefixtures("model_ready")
@pytest.mark.parametrize(
    ("table", "column", "answer", "value"),
    [
        ("drift-percent.csv", "rate", "--percent rate=yes", (0.05 - 0.03) / (0.28 - 0.03)),
        (
            "drift-decimal-comma.csv",
            "spent",
            "--decimal spent=comma",
            (123.456 - 860.49) / (3275.02 - 860.49),
        ),
    ],
)
def test_values_on_another_scale_are_a_question(command, table, column, answer, value):
    printed = command(f"apply r.json {table} -o o.csv", status=1).err
    assert f"Column '{column}'" in printed
    assert answer in printed
    assert not Path("o.csv").exists()
    command(f"apply r.json {table} -o o.csv {answer}")
    assert pd.read_csv("o.csv")[column][0] == pytest.approx(value)


@pytest.mark.parametrize("method", ["smote", "rose"])
def test_every_recipe_names_a_missing_feature_and_keeps_the_training_order(command, method):
    command(f"run plain.csv --step {method} --step min_max -o o.csv --save-recipe r.json")
    pd.read_csv("plain-without-plan.csv")[["left", "spent", "age"]].to_csv("turned.csv", index=False)
    for table in ("plain-without-plan.csv", "turned.csv"):
        assert (
            "warning: The file does not have the feature 'plan'"
            in command(f"apply r.json {table} -o o.csv").err
        )
        assert list(pd.read_csv("o.csv")) == ["age", "spent", "left"]


def test_a_recipe_runs_each_step_with_its_own_plugin_or_not_at_all(command, plugin_folder):
    def distinct_rows(line):
        command(f"run plain.csv -o o.csv {line}")
        return len(pd.read_csv("o.csv").drop_duplicates())

    assert distinct_rows("--step rose --save-recipe built-in.json") == 170
    shutil.copy("own_rose.py", plugin_folder)
    assert distinct_rows("--step rose --save-recipe own.json") == 100  # The plugin makes exact copies.
    assert distinct_rows("--recipe built-in.json") == 170
    (plugin_folder / "own_rose.py").unlink()
    assert "the plugin 'own_rose.py'" in command("run plain.csv --recipe own.json -o o.csv", status=1).err


def test_a_third_party_keeps_even_the_id_of_the_oldest_built_in(command, plugin_folder):
    (plugin_folder / "mine.py").write_text(Path("own_rose.py").read_text().replace('"rose"', '"smote"'))
    command("run plain.csv --step smote -o o.csv")
    assert len(pd.read_csv("o.csv").drop_duplicates()) == 100


def test_a_least_recall_counts_each_rare_row_once(command):
    """Of 12 rows, only a threshold at the lowest catches a new one nine times in ten: 12 / 13 of the time."""
    rng = np.random.default_rng(0)
    rare = np.array([1.0, *np.linspace(3, 5, 11)])
    table = pd.DataFrame({"x": np.r_[rng.normal(size=240), rare], "y": ["no"] * 240 + ["yes"] * 12})
    table.to_csv("t.csv", index=False)
    found = json.loads(command("evaluate t.csv --min-recall 0.9 --json").out)
    assert found["candidates"][0]["cut_off"]["raw_value"] < 0.05, "The second lowest row scores over 0.3."


def test_new_rows_get_the_least_recall_that_was_asked_for():
    rng = np.random.default_rng(0)
    recalls = []
    is_rare = np.tile(np.arange(112) < 12, 5)
    for _ in range(400):
        scores = np.tile(rng.normal(size=112), 5) + 2 * is_rare + rng.normal(0, 0.05, len(is_rare))
        _, answer = Calibration.of(expit(scores), is_rare, repeats=5).limit(1, min_recall=0.9)
        recalls.append(norm.sf(logit(answer), loc=2))
    assert np.mean(recalls) == pytest.approx(12 / 13, abs=0.015)
