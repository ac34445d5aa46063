"""The recipes, commands, pickles, plugins and kept work of release 0.2.0 give what they gave then."""

import json
import pickle
import re
import shlex
import shutil

import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

from balancer_gui import Recipe, api
from tests.release.pinned import RELEASE_0_2 as RELEASE
from tests.release.pinned import (
    assert_holds,
    assert_same_recipe,
    assert_same_rows,
    left_out_by,
    read_json,
    replay,
)
from tests.ui.conftest import start  # noqa: F401
from tests.wheels import plugin_wheel

MANIFEST = read_json(RELEASE / "manifest.json")
CASES = MANIFEST["cases"]
NAMES = read_json(RELEASE / "json" / "names.json")
PLUGIN = RELEASE / "plugin" / "outside_steps.py"
WINDOW = RELEASE / "window"
# A command without a recipe follows today's defaults, so only those that start from one are held to the rows.
COMMANDS = [(case, command) for case in CASES for command in CASES[case] if command != "saved_by"]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """Commands run in a copy, so that none can write over what is pinned."""
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "desk"))
    return tmp_path / "desk"


@pytest.mark.parametrize(("case", "command"), COMMANDS)
def test_a_recipe_gives_the_rows_that_it_gave(case, command, balancer, desk, plugin_folder):
    if case.startswith("plugin"):
        shutil.copy(PLUGIN, plugin_folder)
    left_out = left_out_by(CASES[case][command], read_json(RELEASE / "cases" / case / "recipe.json"))
    for name in replay(balancer, CASES[case][command]):
        assert_same_rows((desk / name).read_text("utf-8"), RELEASE / name, left_out=left_out)


@pytest.mark.parametrize("case", CASES)
def test_a_recipe_is_saved_again_with_all_its_values(case, tmp_path):
    pinned = RELEASE / "cases" / case / "recipe.json"
    Recipe.load(pinned).save(tmp_path / "again.json")
    assert_same_recipe(tmp_path / "again.json", pinned)


def test_the_cases_cover_every_method_that_the_release_added():
    used = {
        step["method"]
        for case in CASES
        for step in read_json(RELEASE / "cases" / case / "recipe.json")["steps"]
    }
    known, added = (
        read_json(folder / "json" / "methods.json")
        for folder in (RELEASE.with_name("release-0.1.0"), RELEASE)
    )
    assert used >= {method["id"] for method in added} - {method["id"] for method in known}


def test_a_built_in_method_does_not_run_in_place_of_an_absent_plugins(balancer, desk):
    ran = balancer(*shlex.split(CASES["plugin-format-1"]["rerun"])[1:], status=1)
    assert "'prowsyn' comes from a third party's plugin, which is missing" in ran.err


def test_a_plugins_model_and_file_format_still_work(balancer, desk, plugin_folder):
    shutil.copy(PLUGIN, plugin_folder)
    flags = ["--target", "paid", "--model", "bayes", "--repeats", "1", "--json"]
    assert json.loads(balancer("evaluate", "tables/loans.csv", *flags).out)["model"] == "bayes"
    assert "json_columns" in balancer("methods", "--formats").out


@pytest.mark.parametrize("name", MANIFEST["json"])
def test_json_output_holds_its_old_keys_and_values(name, balancer, desk):
    printed = balancer(*shlex.split(MANIFEST["json"][name])[1:]).out
    assert_holds(json.loads(printed), read_json(RELEASE / name), name)


def test_every_flag_and_name_is_still_there(balancer, capsys, monkeypatch):
    monkeypatch.setenv("PYTHON_COLORS", "0")
    assert set(NAMES["api"]) <= set(api.__all__)
    for command, flags in NAMES["flags"].items():
        with pytest.raises(SystemExit, match="0"):
            balancer(command, "--help")
        assert set(flags) <= set(re.findall(r"--?[\w-]+", capsys.readouterr().out))


@pytest.mark.filterwarnings("ignore::balancer_gui.BalancerWarning")
def test_a_pickled_recipe_runs_and_applies():
    recipe = pickle.loads((RELEASE / "python" / "recipe.pickle").read_bytes())
    run = recipe.run(pd.read_csv(RELEASE / "tables" / "loans.csv"))
    applied = recipe.apply(pd.read_csv(RELEASE / "tables" / "next-month.csv"))
    for rows, name in [(run.rows, "rows"), (run.test_rows, "test"), (applied, "applied")]:
        assert_same_rows(rows.to_csv(index=False), RELEASE / "python" / f"{name}.csv")


def test_the_window_reads_every_setting(own_home, request):
    old = read_json(shutil.copy(WINDOW / "settings.json", own_home / "settings.json"))
    read = request.getfixturevalue("start")().document.preferences.current.model_dump(mode="json")
    assert {key: read[key] for key in old} == old


def test_plugins_keep_their_files_and_states_when_another_is_added(
    balancer, own_home, plugin_folder, tmp_path
):
    (off,) = read_json(shutil.copy(WINDOW / "settings.json", own_home / "settings.json"))[
        "switched_off_plugins"
    ]
    (plugin_folder / off).write_text("1 / 0")
    shutil.copy(PLUGIN, plugin_folder)
    balancer("plugins", "add", plugin_wheel(tmp_path))
    listed = {plugin["name"]: plugin for plugin in json.loads(balancer("plugins", "list", "--json").out)}
    assert [listed[name]["enabled"] for name in (off, PLUGIN.name, "shifts")] == [False, True, True]
    assert "bayes" in listed[PLUGIN.name]["methods"]
    assert listed[off]["errors"] == []


def test_kept_work_gives_the_result_that_it_gave(own_home, request):
    (pinned,) = (WINDOW / "unfinished").glob("*.json")
    work = read_json(pinned)
    (own_home / "unfinished").mkdir()
    (own_home / "unfinished" / pinned.name).write_text(
        json.dumps(work | {"table": str(RELEASE / work["table"])})
    )
    analyst = request.getfixturevalue("start")()
    analyst.press("Continue")
    analyst.menu("Copy the table")
    text = QApplication.clipboard().text()
    assert_same_rows(text, WINDOW / "result.tsv", separator="\t", left_out=["loan", "customer", "signed"])
