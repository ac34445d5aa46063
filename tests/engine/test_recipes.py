import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import balancer_gui
from balancer_gui import BalancerWarning, Recipe, Refusal
from balancer_gui.engine.recipes.recipe_file import SavedRecipe
from tests.release.pinned import assert_same_recipe
from tests.support import DATA, GYM, TWO_CLASSES, blobs, built_ins

FORMAT_1 = DATA / "recipe-format-1.json"
NUMERIC = ["age", "months", "visits_a_month", "distance_km", "spent"]


def recipe_of(*methods, **fields):
    return Recipe({"format_version": 1, "steps": [{"method": method} for method in methods], **fields})


@pytest.fixture
def fitted(balancer, tmp_path):
    """Fits steps on a table's text, and returns a function that applies them to another's."""

    def fit(text, *flags):
        (tmp_path / "old.csv").write_text(text, "utf-8")
        balancer(
            "run",
            tmp_path / "old.csv",
            "-o",
            tmp_path / "o.csv",
            "--save-recipe",
            tmp_path / "r.json",
            *flags,
        )

        def apply(new, *more, status=0):
            (tmp_path / "new.csv").write_text(new, "utf-8")
            ran = balancer(
                "apply",
                tmp_path / "r.json",
                tmp_path / "new.csv",
                "-o",
                tmp_path / "a.csv",
                *more,
                status=status,
            )
            return None if status else (tmp_path / "a.csv").read_text("utf-8"), ran.err

        return apply

    return fit


@pytest.mark.slow
def test_every_normaliser_applied_in_a_new_process_gives_the_exported_values(balancer, tmp_path):
    methods = [entry.id for entry in built_ins().of_kind("normaliser")]
    for method in methods:
        flags = ("--step", "smote", "--step", method, "--save-recipe", tmp_path / f"{method}.json")
        balancer("run", GYM, "-o", tmp_path / f"{method}.parquet", *flags)
    script = (
        "import sys; from balancer_gui.cli import main\n"
        "for m in sys.argv[2:]: assert not main(['apply', m + '.json', sys.argv[1], '-o', "
        "m + '-applied.parquet'])\n"
        "assert 'PySide6' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, GYM, *methods], cwd=tmp_path, check=True)
    for method in methods:
        exported, applied = (pd.read_parquet(tmp_path / f"{method}{end}.parquet") for end in ("", "-applied"))
        pd.testing.assert_frame_equal(
            applied[list(exported)], exported[:2000], check_exact=True, check_dtype=False, obj=method
        )


@pytest.mark.parametrize("entry", built_ins().of_kind("normaliser"), ids=lambda entry: entry.id)
def test_an_inverse_is_as_exact_as_it_claims_or_is_refused_by_name(entry):
    frame = pd.read_csv(GYM)
    for options in [{}, *({o.name: not o.default} for o in entry.options if o.type == "boolean")]:
        method = entry.configured(options)
        run = Recipe({"format_version": 1, "steps": [{"method": entry.id, "options": options}]}).run(frame)
        if not method.has_inverse():
            with pytest.raises(Refusal, match=rf"Step 1, .*\({entry.id}\), has no inverse"):
                run.recipe.apply(run.rows, inverse=True)
        elif method.inverse_is_exact():
            back = run.recipe.apply(run.rows, inverse=True)
            pd.testing.assert_frame_equal(back[NUMERIC], frame[NUMERIC].astype(float), check_exact=True)
        else:
            with pytest.warns(BalancerWarning) as warned:
                run.recipe.apply(run.rows, inverse=True)
            assert any("only roughly" in str(warning.message) for warning in warned)


def test_new_values_use_the_old_range_and_those_outside_it_are_counted(fitted):
    written, told = fitted("x,class\n10,a\n20,b\n30,a\n", "--step", "min_max")("note,x\nNA,20\n007,40\n")
    assert written == "x,note\n0.5,NA\n1.5,007\n"
    assert "Column 'x': 1 value is outside the fitted range, 10 to 30." in told


def test_an_export_goes_back_to_its_source_text(fitted, tmp_path):
    source = "id,n,price\n001,3,29.85\n002,,0.1\n003,72,1889.5\n004,0,0\n"
    apply = fitted(source, "--step", "mean_variance", "--step", "min_max")
    assert apply((tmp_path / "o.csv").read_text(), "--inverse")[0] == source


def test_a_missing_or_unreadable_column_is_named(fitted):
    apply = fitted("size,y\n10,1.5\n20,2\n", "--step", "min_max")
    assert "no column 'size'. Did you mean 'Size'?" in apply("Size,y\n1,2\n", status=1)[1]
    assert "'size' holds text such as 'big'" in apply("size,y\nbig,2\n3,4\n5,6\n", status=1)[1]


def test_the_recipes_decimal_mark_settles_only_what_a_file_leaves_open(fitted):
    apply = fitted("x;k\n0,5;a\n2000,5;b\n", "--step", "min_max")
    assert apply("x;k\n1.000;a\n")[0] == "x,k\n0.49975,a\n"
    assert apply("x,k\n1000.5,a\n")[0] == "x,k\n0.5,a\n"
    assert "choose the decimal mark" in apply("x,k\n1.000,a\n", status=1)[1]


def test_a_recipe_keeps_kinds_and_roles_that_another_file_would_not_suggest(balancer, tmp_path):
    (tmp_path / "old.csv").write_text("calls,x,class\n0,1.5,a\n4,2.5,b\n1,3.5,a\n0,1,b\n9,2,a\n")
    (tmp_path / "new.csv").write_text("calls,x,class\n0,1,a\n1,2,b\n1,3,a\n0,4,b\n1,5,a\n")
    balancer(
        "run",
        tmp_path / "old.csv",
        "-o",
        tmp_path / "o.csv",
        "--step",
        "mean_variance",
        "--save-recipe",
        tmp_path / "r.json",
    )
    balancer("run", tmp_path / "new.csv", "-o", tmp_path / "o.csv", "--recipe", tmp_path / "r.json")
    written = pd.read_csv(tmp_path / "o.csv")[["calls", "x"]]
    assert np.allclose([written.mean(), written.std(ddof=0)], [[0, 0], [1, 1]])


def test_a_format_1_recipe_opens_whole_runs_and_applies(balancer, tmp_path):
    SavedRecipe.read(FORMAT_1).write(tmp_path / "again.json")
    assert_same_recipe(tmp_path / "again.json", FORMAT_1)
    # It was fitted when repairs cost a column its wholeness, and Tomek links saw SMOTE's fractions.
    unrounded = ("--kind", "age=number", "--kind", "visits_a_month=number")
    flags = ("--recipe", FORMAT_1, "--test-output", tmp_path / "test.parquet", *unrounded)
    balancer("run", GYM, "-o", tmp_path / "train.parquet", "--provenance", *flags)
    balancer("apply", FORMAT_1, GYM, "-o", tmp_path / "all.parquet")
    test, everyone = (pd.read_parquet(tmp_path / f"{name}.parquet") for name in ("test", "all"))
    assert np.allclose(everyone[NUMERIC].iloc[test["_row"] - 1], test[NUMERIC], atol=1e-6, equal_nan=True)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "damaged or cut short at line"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: "[]", "not a Balancer recipe"),
        (lambda text: text.replace('"format_version": 3', '"format_version": 4'), "Update Balancer"),
        (lambda text: text.replace('"seed": 0', '"seed": "x"'), "seed cannot be x"),
        (
            lambda text: text.replace('"min_max"', '"their_method"'),
            "The method 'their_method' comes from the plugin 'built-in-normalisers'",
        ),
        (lambda text: '{"format_version": 2, "steps": [7]}', "It is damaged"),
        (lambda text: '{"format_version": 1, "found": []}', "It is damaged"),
        (lambda text: text.replace('"minimum"', '"least"'), "damaged fitted numbers"),
        (lambda text: text + " " * 2**26, "limit of 50 MB"),
    ],
)
def test_a_bad_recipe_says_why_and_is_left_as_it_is(fitted, tmp_path, damage, cause):
    apply = fitted("x\n10\n30\n", "--step", "min_max")
    (tmp_path / "r.json").write_text(damaged := damage((tmp_path / "r.json").read_text()))
    assert cause in apply("x\n1\n", status=1)[1]
    assert (tmp_path / "r.json").read_text() == damaged
    assert not (tmp_path / "a.csv").exists()


def test_a_recipe_resaved_by_notepad_still_opens(fitted, tmp_path):
    apply = fitted("yaş\n10\n30\n", "--step", "min_max")
    text = (tmp_path / "r.json").read_text("utf-8")
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "r.json").write_text(text, encoding, newline="\r\n")
        assert apply("yaş\n20\n")[0] == "yaş\n0.5\n"


def test_a_frame_gives_what_the_command_line_gives(balancer, tmp_path):
    flags = (
        "--step",
        "smote",
        "--step",
        "min_max",
        "--test-share",
        "0.2",
        "--test-output",
        tmp_path / "test.parquet",
    )
    balancer(
        "run", TWO_CLASSES, "-o", tmp_path / "train.parquet", *flags, "--save-recipe", tmp_path / "r.json"
    )
    run = Recipe.load(tmp_path / "r.json").run(pd.read_csv(TWO_CLASSES))
    pd.testing.assert_frame_equal(run.rows, pd.read_parquet(tmp_path / "train.parquet"), check_exact=True)
    pd.testing.assert_frame_equal(run.test_rows, pd.read_parquet(tmp_path / "test.parquet"), check_exact=True)


def test_a_frames_types_and_every_digit_survive_and_it_is_not_touched():
    frame = blobs([20, 6]).assign(
        id=9007199254740993 + 2 * np.arange(26),
        flag=np.arange(26) % 2 == 0,
        size=pd.Categorical(["s", "l"] * 13, ["s", "m", "l"], ordered=True),
        day=pd.date_range("2024-01-01", periods=26, tz="UTC"),
        small=np.linspace(0, 1, 26, dtype=np.float32),
    )
    before = frame.copy()
    rows = recipe_of("smote", target="label").run(frame, provenance=True).rows.iloc[:, :-4]
    rows.loc[:, "x0"] = rows["x0"]
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(rows[:26], frame.astype({"id": "Int64"}), check_exact=True)
    assert rows[26:][["id", "day"]].isna().all(axis=None)


def test_applying_keeps_the_index_and_warns_of_values_out_of_range():
    recipe = pickle.loads(pickle.dumps(recipe_of("min_max").run(pd.DataFrame({0: [10, 20, 30]})).recipe))
    new = pd.DataFrame({"who": [object(), None], 0: [20, 40]}, index=["p", "q"])
    with pytest.warns(BalancerWarning, match="1 value is outside"):
        pd.testing.assert_frame_equal(
            recipe.apply(new), pd.Series([0.5, 1.5], new.index).to_frame(0).join(new["who"])
        )
    assert new[0].tolist() == [20, 40]
    assert recipe.apply(new[:0])[0].dtype == float


def test_an_unfitted_recipe_cannot_be_applied():
    with pytest.raises(balancer_gui.Refusal, match="no fitted numbers"):
        recipe_of("min_max").apply(blobs([3]))


def test_labels_that_look_like_numbers_pass_through_as_spelled(fitted):
    apply = fitted("code,x\n" + "1.10,1\n1.1,5\nX,2\nY,3\n" * 3, "--step", "min_max", "--no-target")
    assert apply("code,x\n1.10,3\n1.1,5\n")[0] == "code,x\n1.10,0.5\n1.1,1\n"


def test_a_saved_decimal_mark_that_a_file_contradicts_is_asked_about(fitted, balancer, tmp_path):
    apply = fitted("x;y\n0,5;0,25\n2000,5;0,75\n", "--step", "min_max", "--decimal", "comma")
    assert "set to a decimal comma, but is written with a point" in apply("x,y\n1.525,0.825\n", status=1)[1]
    balancer("run", tmp_path / "new.csv", "--recipe", tmp_path / "r.json", "-o", tmp_path / "b.csv", status=1)
    assert apply("x,y\n1000.5,0.5\n", "--decimal", "point")[0] == "x,y\n0.5,0.5\n"


def test_import_settings_that_do_not_fit_another_file_give_way_with_a_note(fitted):
    apply = fitted("Title\n\nx;k\n10;a\n30;b\n", "--step", "min_max", "--header-row", "3", "--separator", ";")
    written, told = apply("x,k\n20,a\n25,b\n15,b\n")
    assert written == "x,k\n0.5,a\n0.75,b\n0.25,b\n"
    assert "found afresh" in told


def test_a_frame_is_applied_with_the_recipes_column_choices_and_may_hold_bins():
    frame = blobs([12, 6]).assign(a=[*map(str, range(17)), "oops"], band=lambda f: pd.cut(f["x0"], 3))
    run = recipe_of("min_max", "smote", target="label", columns={"a": {"kind": "number"}}).run(frame)
    pd.testing.assert_series_equal(run.rows["band"][:18], frame["band"])
    with pytest.warns(BalancerWarning, match="'oops' in row 18"):
        pd.testing.assert_series_equal(run.recipe.apply(frame)["a"], run.rows["a"][:18])


def test_the_inverse_forgives_another_systems_last_digit():
    frame = pd.DataFrame({"cost": [153.0, 283.0, 399.0, 414.0, 29.85, 897.0], "label": list("aaabbb")})
    steps = [{"method": "power", "options": {"family": "box_cox"}}]
    recipe = Recipe({"format_version": 1, "target": "label", "steps": steps}).run(frame).recipe
    scaled = recipe.apply(frame)
    for way in (-np.inf, np.inf):
        elsewhere = scaled.assign(cost=np.nextafter(scaled["cost"], way))
        back = recipe.apply(elsewhere, inverse=True)["cost"]
        assert back.drop(4).tolist() == frame["cost"].drop(4).tolist()
        # There, the curve magnifies it into the 15th digit.
        assert back[4] == pytest.approx(29.85, rel=1e-14)
