"""A fitted recipe is applied to other rows, and inverted."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from balancer_gui import BalancerWarning, Recipe, Refusal
from tests.support import GYM, built_ins

NUMERIC = ["age", "months", "visits_a_month", "distance_km", "spent"]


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
            with pytest.raises(Refusal, match=rf"Step 1, .*\({entry.id}\), cannot be reversed"):
                run.recipe.apply(run.rows, inverse=True)
        elif method.inverse_is_exact():
            back = run.recipe.apply(run.rows, inverse=True)
            pd.testing.assert_frame_equal(back[NUMERIC], frame[NUMERIC].astype(float), check_exact=True)
        else:
            with pytest.warns(BalancerWarning) as warned:
                run.recipe.apply(run.rows, inverse=True)
            assert any("are approximate" in str(warning.message) for warning in warned)


def test_new_values_use_the_old_range_and_those_outside_it_are_counted(fitted):
    written, printed = fitted("x,class\n10,a\n20,b\n30,a\n", "--step", "min_max")("note,x\nNA,20\n007,40\n")
    assert written == "x,note\n0.5,NA\n1.5,007\n"
    assert "Column 'x' has 1 value outside the training range, 10 to 30." in printed


def test_an_export_goes_back_to_its_source_text(fitted, tmp_path):
    source = "id,n,price\n001,3,29.85\n002,,0.1\n003,72,1889.5\n004,0,0\n"
    apply = fitted(source, "--step", "mean_variance", "--step", "min_max")
    assert apply((tmp_path / "o.csv").read_text(), "--inverse")[0] == source


def test_a_missing_or_unreadable_column_is_named(fitted):
    apply = fitted("size,y\n10,1.5\n20,2\n", "--step", "min_max")
    assert "no column 'size'. Did you mean 'Sizes'?" in apply("Sizes,y\n1,2\n", status=1)[1]
    assert "'Size' is read as the recipe's 'size'" in apply("Size,y\n1,2\n")[1]
    assert "'Size' and 'SIZE' cannot be matched" in apply("Size,SIZE,y\n1,1,2\n", status=1)[1]
    assert "'size' contains text such as 'big'" in apply("size,y\nbig,2\n3,4\n5,6\n", status=1)[1]


def test_the_recipes_decimal_mark_settles_only_what_a_file_leaves_open(fitted):
    apply = fitted("x;k\n0,5;a\n2000,5;b\n", "--step", "min_max")
    assert apply("x;k\n1.000;a\n")[0] == "x,k\n0.49975,a\n"
    assert apply("x,k\n1000.5,a\n")[0] == "x,k\n0.5,a\n"
    assert "Choose the decimal mark" in apply("x,k\n1.000,a\n", status=1)[1]


def test_labels_that_look_like_numbers_pass_through_as_spelled(fitted):
    apply = fitted("code,x\n" + "1.10,1\n1.1,5\nX,2\nY,3\n" * 3, "--step", "min_max", "--no-target")
    assert apply("code,x\n1.10,3\n1.1,5\n")[0] == "code,x\n1.10,0.5\n1.1,1\n"


def test_a_saved_decimal_mark_that_a_file_contradicts_is_asked_about(fitted, balancer, tmp_path):
    apply = fitted("x;y\n0,5;0,25\n2000,5;0,75\n", "--step", "min_max", "--decimal", "comma")
    assert (
        "set to use a decimal comma, but row 2 contains '0.825'" in apply("x,y\n1.525,0.825\n", status=1)[1]
    )
    balancer("run", tmp_path / "new.csv", "--recipe", tmp_path / "r.json", "-o", tmp_path / "b.csv", status=1)
    assert apply("x,y\n1000.5,0.5\n", "--decimal", "point")[0] == "x,y\n0.5,0.5\n"


def test_import_settings_that_do_not_fit_another_file_give_way_with_a_note(fitted):
    apply = fitted("Title\n\nx;k\n10;a\n30;b\n", "--step", "min_max", "--header-row", "3", "--separator", ";")
    written, printed = apply("x,k\n20,a\n25,b\n15,b\n")
    assert written == "x,k\n0.5,a\n0.75,b\n0.25,b\n"
    assert "the settings were detected automatically" in printed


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
