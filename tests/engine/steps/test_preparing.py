"""Steps that change the columns, all the way to the plots, the checks, the evaluation and the export."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import OneHotEncoder

from balancer_gui import BalancerWarning, Recipe, Refusal
from balancer_gui.diagnostics.synthetic_rows import check_synthetic_rows
from balancer_gui.engine.plugins.discovery import discover
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.evaluation.evaluate import evaluate
from balancer_gui.evaluation.evaluation_json import as_json
from balancer_gui.view_data.distributions import distributions_of
from balancer_gui.view_data.scatter.scene import SceneMaker, ViewSettings
from tests.support import blobs, built_ins, exported, run, step


@pytest.fixture
def towns():
    frame = blobs([90, 30])
    rng = np.random.default_rng(1)
    town = rng.choice(["Van", "Bolu", "Ordu"], len(frame))
    columns = {"id": [f"c{n // 2}" for n in range(len(frame))], "town": town}
    return pd.DataFrame(columns | dict(frame) | {"plan": rng.choice(["free", "paid"], len(frame))})[
        ["id", "x0", "town", "x1", "plan", "label"]
    ]


def fitted(frame, *steps, **settings):
    saved = {"format_version": 2, "steps": [each.model_dump() for each in steps], **settings}
    return Recipe(saved).run(frame).recipe


@pytest.mark.parametrize("drop", ["none", "first", "if_binary"])
def test_one_hot_agrees_with_scikit_learn(towns, drop):
    rows = exported(run(towns, step("one_hot", ("town", "plan"), drop=drop)), provenance=False)
    peer = OneHotEncoder(drop=None if drop == "none" else drop, sparse_output=False)
    flags = peer.set_output(transform="pandas").fit_transform(towns[["town", "plan"]])
    of_town, of_plan = ([name for name in flags if name.startswith(start)] for start in ("town", "plan"))
    assert list(rows) == ["id", "x0", *of_town, "x1", *of_plan, "label"]
    np.testing.assert_array_equal(rows[flags.columns], flags)


def test_the_rarest_labels_share_a_flag():
    frame = pd.DataFrame({"c": list("aaaabbbcd") * 3, "label": list("xyx") * 9})
    rows = exported(run(frame, step("one_hot", max_levels=3), target="label"), provenance=False)
    assert rows.drop(columns="label").sum().to_dict() == {"c_a": 12, "c_b": 9, "c_other": 6}


def test_an_unseen_label_gives_zeros_and_a_missing_one_stays_missing(towns):
    recipe = fitted(towns, step("one_hot", ("town",)))
    with pytest.warns(BalancerWarning, match="1 row has a category that is not in the training rows"):
        rows = recipe.apply(pd.DataFrame({"town": ["Van", "Rize", None]}, index=[7, 8, 9]))
    assert rows.loc[[7, 8]].to_numpy().tolist() == [[0, 0, 1], [0, 0, 0]]
    assert rows.loc[9].isna().all()


def test_labels_match_however_pandas_has_typed_them(balancer, tmp_path):
    (tmp_path / "t.csv").write_text("rooms,ok,label\n" + "1,True,a\n2,False,b\n3,True,a\n" * 4)
    flags = ["--kind", "rooms=category", "--step", "one_hot", "--save-recipe", tmp_path / "r.json"]
    balancer("run", tmp_path / "t.csv", "-o", tmp_path / "o.csv", *flags)
    rows = Recipe.load(tmp_path / "r.json").apply(pd.DataFrame({"rooms": [2.0], "ok": [True]}))
    assert rows.iloc[0].to_dict() == {"rooms_1": 0, "rooms_2": 1, "rooms_3": 0, "ok_False": 0, "ok_True": 1}


@pytest.mark.parametrize("categories", ["copy", "vote"])
def test_flags_are_one_category_to_a_resampler_whatever_the_order(towns, categories):
    encode = step("one_hot", ("town", "plan"))
    smote = step("smote", categories=categories)
    before = exported(run(towns, encode, smote))
    after = exported(run(towns, smote, encode))
    pd.testing.assert_frame_equal(before, after)
    assert (before.filter(like="town_").sum(axis=1) == 1).all()


def test_scaled_flags_are_not_interpolated(towns):
    flags = ("town_Bolu", "town_Ordu", "town_Van")
    rows = exported(run(towns, step("one_hot", ("town",)), step("mean_variance", flags), step("smote")))
    assert len(rows) == 180
    assert len(rows[list(flags)].drop_duplicates()) == 3


def test_a_dropped_column_takes_no_part_and_need_not_be_in_another_file(towns):
    steps = step("drop_columns", ("x1", "id")), step("smote"), step("min_max")
    expected = exported(run(towns.drop(columns=["x1", "id"]), *steps[1:]))
    pd.testing.assert_frame_equal(exported(run(towns, *steps)), expected)
    for recipe in (fitted(towns, *steps), fitted(towns, steps[2], steps[0])):
        assert list(recipe.apply(towns[["plan", "x0"]])) == ["x0", "plan"]
        back = recipe.apply(recipe.apply(towns), inverse=True)
        np.testing.assert_allclose(back["x0"], towns["x0"])


def test_the_inverse_brings_labels_back(towns):
    recipe = fitted(towns, step("one_hot", ("town", "plan"), drop="first"), step("min_max"))
    pd.testing.assert_frame_equal(recipe.apply(recipe.apply(towns), inverse=True), towns)


def test_rows_can_be_grouped_by_a_dropped_column(towns):
    grouped = {"hold_out": HoldOut(), "group": "id"}
    result = run(towns, step("drop_columns", ("id",)), **grouped)
    assert result.head == 1
    assert result.last.test.ids.tolist() == run(towns, **grouped).last.test.ids.tolist()


def test_a_label_only_in_held_out_rows_gets_no_flag(towns):
    held_out = run(towns, hold_out=HoldOut()).last.test.ids
    changed = towns.assign(town=towns["town"].mask(towns.index.isin(held_out), "Rize"))
    plain, other = (
        run(table, step("one_hot"), step("smote"), hold_out=HoldOut()) for table in (towns, changed)
    )
    pd.testing.assert_frame_equal(exported(plain), exported(other))
    (note,) = [note for note in other.notes if note.kind == "unseen_labels"]
    assert (note.among, note.columns, note.values["count"]) == ("test", ("town",), len(held_out))


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([step("drop_columns", ("twon",))], "no column 'twon'. Did you mean 'town'"),
        ([step("drop_columns")], "Choose at least one"),
        ([step("drop_columns", ("label",))], "'label' is the target"),
        (
            [step("one_hot", ("town",)), step("min_max", ("town",))],
            "'town' was removed in step 1 (One-hot encoding (dummies))",
        ),
        ([step("one_hot", ("plan",))], "'plan_free' would be used twice"),
    ],
)
def test_a_bad_step_says_why_and_changes_nothing(towns, steps, message):
    outcome = run(towns.assign(plan_free=0.5), *steps, target="label").outcomes[-1]
    assert message in outcome.error.english
    assert outcome.after is outcome.before


@pytest.mark.slow
def test_plots_checks_and_evaluation_follow_the_columns(towns):
    result = run(towns, step("drop_columns", ("x1",)), step("one_hot", ("town",)), step("smote"))
    scene = SceneMaker().make(result, ViewSettings())
    assert set(scene.choices) <= set(result.last.columns)
    assert {"x1", "town", "town_Van"} <= set(scene.offered)
    scene = SceneMaker().make(result, ViewSettings(axes=("x1", "town_Van")))
    assert [sum(map(len, picture.layers)) for picture in scene.pictures] == [120, 120]
    assert scene.pictures[1].axes[0].title.english == "x1 (not in this table)"
    histogram = distributions_of(result, None, "town_Van").histograms[-1]
    assert sum(series.counts[1] for series in histogram.series) == exported(result)["town_Van"].sum()
    assert {figure.column for figure in check_synthetic_rows(result).figures} == {
        "x0",
        "plan",
        "town_Bolu",
        "town_Ordu",
        "town_Van",
    }
    plain = run(towns.drop(columns="x1"), step("one_hot", ("town",)), step("smote"))
    assert as_json(evaluate(result, built_ins())) == as_json(evaluate(plain, built_ins()))


def test_with_every_feature_dropped_there_is_nothing_to_evaluate(towns):
    result = run(towns, step("smote"), step("drop_columns", ("id", "x0", "x1", "town", "plan")))
    assert check_synthetic_rows(result).figures == ()
    with pytest.raises(Refusal, match="no feature"):
        evaluate(result, built_ins())


def test_originals_follow_a_column_past_a_preparer(towns, balancer, tmp_path):
    towns.to_csv(tmp_path / "t.csv", index=False)
    steps = [
        "--step",
        "min_max",
        "--step",
        "drop_columns",
        "column=x1",
        "--step",
        "one_hot",
        "--step",
        "smote",
    ]
    balancer(
        "run",
        tmp_path / "t.csv",
        "-o",
        tmp_path / "o.csv",
        "--keep-originals",
        *steps,
        "--report",
        tmp_path / "r.html",
    )
    rows = pd.read_csv(tmp_path / "o.csv")
    assert [name for name in rows if name.endswith("_original")] == ["x0_original"]
    np.testing.assert_allclose(rows["x0_original"], towns["x0"].min() + rows["x0"] * np.ptp(towns["x0"]))
    assert "The analysis left out" in (tmp_path / "r.html").read_text()


def test_a_resamplers_plugin_is_not_needed_to_apply(towns, tmp_path):
    recipe = fitted(towns, step("smote"), step("min_max"))
    recipe.save(tmp_path / "r.json")
    saved = json.loads((tmp_path / "r.json").read_text())
    saved["steps"][0]["method"] = "not_installed"
    pd.testing.assert_frame_equal(Recipe(saved).apply(towns), recipe.apply(towns))
    saved["steps"][1]["method"] = "not_installed_either"
    with pytest.raises(Refusal, match="not_installed_either"):
        Recipe(saved).apply(towns)


@pytest.mark.parametrize(
    ("labels", "other"),
    [
        (["r", "g"], [" g ", "r"]),
        ([True, False], ["False", "TRUE"]),
        (["2020-01-02", "2020-01-01"], pd.to_datetime(["2020-01-01", "2020-01-02"])),
    ],
)
def test_labels_match_across_sources(labels, other):
    recipe = fitted(pd.DataFrame({"c": labels * 3}), step("one_hot", ("c",)))
    assert recipe.apply(pd.DataFrame({"c": other})).to_numpy().tolist() == [[1, 0], [0, 1]]


def test_padded_labels_in_a_frame_are_merged_and_empty_ones_are_missing(towns):
    recipe = fitted(towns, step("one_hot", ("town",)), columns={"town": {"merges": {"Van": "Bolu"}}})
    rows = recipe.apply(pd.DataFrame({"town": [" Van", ""]}))
    assert rows.iloc[0].to_dict() == {"town_Bolu": 1, "town_Ordu": 0}
    assert rows.iloc[1].isna().all()


def test_a_merge_that_cannot_be_made_is_not_silent(towns):
    result = run(towns.assign(n=[1, 2, 3] * 40), columns={"n": {"kind": "category", "merges": {"7": "1"}}})
    assert [note.columns for note in result.notes if note.kind == "merge_not_found"] == [("n",)]


def test_the_inverse_restores_numbers_and_counts_the_rare_labels_that_it_cannot():
    frame = pd.DataFrame({"n": [7, 7, 7, 8, 8, 9, 10], "same": "x"})
    recipe = fitted(frame, step("one_hot", ("n", "same"), max_levels=3, drop="first"), guess_target=False)
    with pytest.warns(BalancerWarning, match="2 missing values, because the rare categories"):
        back = recipe.apply(recipe.apply(frame), inverse=True)
    assert back["n"].dropna().tolist() == [7, 7, 7, 8, 8]


def test_the_inverse_does_without_a_dropped_flag(towns):
    recipe = fitted(towns, step("one_hot", ("town",)), step("drop_columns", ("town_Van",)), step("min_max"))
    back = recipe.apply(recipe.apply(towns), inverse=True)
    assert list(back.filter(like="town")) == ["town_Bolu", "town_Ordu"]
    np.testing.assert_allclose(back["x0"], towns["x0"])


def test_a_fold_does_without_the_flag_of_a_label_that_it_has_not_seen(towns):
    towns.loc[0, "town"] = "Rize"
    steps = step("one_hot", ("town",)), step("drop_columns", ("town_Rize",)), step("smote")
    assert evaluate(run(towns, *steps), built_ins()).candidates[1].mean("roc_auc") > 0.7


def test_a_frames_column_of_mixed_types_can_be_dropped(towns):
    mixed = towns.assign(id=["a", 1] * 60)
    assert list(fitted(towns, step("drop_columns", ("id",))).apply(mixed)) == list(towns)[1:]


def test_a_plugin_from_before_a_built_in_keeps_its_id(plugin_folder):
    (plugin_folder / "mine.py").write_text(
        "from balancer_gui.api import hookimpl\n"
        "from balancer_plugins.normalisers import MinMax\n"
        "class Mine(MinMax):\n    id = 'one_hot'\n"
        "@hookimpl\ndef balancer_normalisers():\n    return [Mine]\n"
    )
    catalogue = discover(plugin_folder)
    assert catalogue.entry("one_hot").plugin == "mine.py"
    assert "One-hot encoding (dummies) is replaced" in catalogue.notes[0].text
