"""The settings and the unfinished work that release 0.1.0 left behind open whole."""

import json
import shutil

import pytest
from PySide6.QtWidgets import QApplication

from tests.release.pinned import PLUGIN, RELEASE, assert_same_recipe, assert_same_rows, read_json
from tests.ui.conftest import start  # noqa: F401

WINDOW = RELEASE / "window"


@pytest.fixture
def open_window(request):
    return request.getfixturevalue("start")


@pytest.fixture
def settings(own_home):
    return shutil.copy(WINDOW / "settings.json", own_home / "settings.json")


def test_the_window_reads_every_setting_and_keeps_it(settings, open_window):
    old = read_json(settings)
    analyst = open_window()
    read = analyst.document.preferences.current.model_dump(mode="json")
    assert {key: read[key] for key in old} == old
    analyst.window.close()
    saved = read_json(settings)
    old["layout"]["window"] = saved["layout"]["window"]  # Its place on this screen.
    assert {key: saved[key] for key in old} == old


def test_the_command_line_follows_the_settings(settings, balancer, plugin_folder, tmp_path):
    shutil.copy(PLUGIN, plugin_folder)
    assert "sparse_first" not in balancer("methods").out
    balancer(
        "run", RELEASE / "tables/trees.csv", "-o", tmp_path / "o.csv", "--save-recipe", tmp_path / "r.json"
    )
    assert read_json(tmp_path / "r.json")["reading"]["code_page"] == "cp1250"


def leave_behind(kind, home):
    """The pinned path is relative, so the copy is pointed at where the table now is."""
    (pinned,) = (WINDOW / kind).glob("*.json")
    work = read_json(pinned)
    work["table"] = work["table"] and str(RELEASE / work["table"])
    (home / "unfinished").mkdir()
    (home / "unfinished" / pinned.name).write_text(json.dumps(work))


def test_unfinished_work_on_a_file_is_taken_up(own_home, open_window, tmp_path):
    leave_behind("unfinished-file", own_home)
    analyst = open_window()
    analyst.press("Continue")
    analyst.will_choose(tmp_path / "r.json")
    analyst.menu("Save the recipe")
    assert_same_recipe(tmp_path / "r.json", RELEASE / "cases" / "scaled-then-smote" / "recipe.json")


def test_unfinished_work_on_a_pasted_table_is_taken_up(own_home, open_window):
    leave_behind("unfinished-pasted", own_home)
    analyst = open_window()
    analyst.press("Continue")
    analyst.menu("Copy the table")
    assert_same_rows(
        QApplication.clipboard().text(),
        WINDOW / "pasted-result.tsv",
        separator="\t",
        added=["_row", "_origin", "_parent_1", "_parent_2"],
    )
