"""A plugin crashes the real program in native code, and the next start recovers."""

import subprocess
import sys
import threading

import pytest
from PySide6.QtWidgets import QMessageBox

from balancer_gui.engine.plugins.discovery import discover
from balancer_gui.engine.plugins.faults import unwatch, watch
from balancer_gui.engine.preferences import Preferences
from tests.support import GYM, ROOT, TWO_CLASSES, counts

PLUGIN = """
import faulthandler

from balancer_gui.api import *

def crash():
    faulthandler._sigsegv()  # On Windows, ctypes would turn a bad address into an exception.

class Shaky(Resampler):
    id = "shaky"
    title = "Shaky"
    level: int = 0

    def resample(self, rows, context):
        if self.level == 7:
            crash()
        return Change()

@hookimpl
def balancer_resamplers():
    return [Shaky]
"""
READER = """
class Abc(FileFormat):
    id = "abc"
    title = "ABC"
    extensions = ("abc",)

    def read(self, path, context):
        crash()

@hookimpl
def balancer_formats():
    return [Abc]
"""
DAY = """
import gc, os, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from balancer_gui.ui.window import Window
from tests.ui.analyst import Analyst

gc.disable()
app, window = QApplication([]), Window()
window.show()
analyst = Analyst(window, None)
analyst.settle()
window.open(Path(sys.argv[1]))
analyst.settle()
analyst.add("smote")
analyst.add("shaky")
analyst.type(analyst.editor("level").box, sys.argv[2])
analyst.settle(fully=True)
os._exit(0)
"""


def dies(*arguments):
    """Run Python, which never closes its window. Return the process if it crashed."""
    ran = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert ran.returncode != 1, ran.stderr
    return ran if ran.returncode else None


@pytest.fixture
def shaky(plugin_folder):
    (path := plugin_folder / "shaky.py").write_text(PLUGIN)
    return path


def steps(analyst):
    return [(step.method, step.enabled) for step in analyst.result.recipe.steps]


def is_asked(analyst):
    return any(box.isVisible() for box in analyst.window.findChildren(QMessageBox))


@pytest.mark.slow
@pytest.mark.parametrize("answer", ["Switch off", pytest.param("Keep on", marks=pytest.mark.slow)])
def test_the_plugin_is_named_and_the_work_comes_back_to_the_last_keystroke(answer, shaky, start):
    assert dies("-c", DAY, TWO_CLASSES, "7")
    analyst = start()
    assert "while the plugin 'shaky.py' was running. Switch it off?" in analyst.message(answer)
    assert analyst.document.table_input.path == TWO_CLASSES
    assert steps(analyst) == [("smote", True), ("shaky", False)]
    assert analyst.result.recipe.steps[1].options == {"level": 7}
    assert counts(analyst.result) == {"A": 12, "B": 12}
    assert "Step 2 is switched off, because Balancer crashed while 'shaky.py' was running" in analyst.notes()
    assert ("shaky" in analyst.document.plugins.catalogue.entries) == (answer == "Keep on")
    analyst.window.close()
    assert Preferences.load().switched_off_plugins == (("shaky.py",) if answer == "Switch off" else ())
    analyst = start()
    assert not is_asked(analyst)
    analyst.open(TWO_CLASSES)
    assert steps(analyst) == [("smote", True), ("shaky", False)]


@pytest.mark.slow
def test_a_file_that_is_asked_for_waits_for_the_answer_and_the_other_work_is_safe(shaky, start):
    assert dies("-c", DAY, TWO_CLASSES, "7")
    analyst = start()
    analyst.window.open(GYM)
    analyst.settle()
    assert analyst.result is None
    analyst.message("Keep on")
    assert analyst.document.table_input.path == GYM
    analyst.open(TWO_CLASSES)
    assert steps(analyst) == [("smote", True), ("shaky", False)]


@pytest.mark.slow
def test_a_plugin_that_crashes_as_it_loads_is_not_loaded_before_the_answer(shaky, start):
    shaky.write_text(PLUGIN + "crash()")
    assert dies("-c", DAY, TWO_CLASSES, "0")
    analyst = start()
    assert "'shaky.py'" in analyst.message("Switch off")
    assert [plugin.name for plugin in analyst.document.plugins.catalogue.plugins if not plugin.enabled] == [
        "shaky.py"
    ]


@pytest.mark.slow
def test_a_plugin_that_had_finished_is_not_blamed(shaky, start):
    assert not dies("-c", DAY, TWO_CLASSES, "1")
    analyst = start()
    assert not is_asked(analyst)
    analyst.press("Continue")
    assert steps(analyst) == [("smote", True), ("shaky", True)]


@pytest.mark.slow
def test_the_command_line_shows_where_it_crashed(shaky, tmp_path):
    ran = dies(
        "-c",
        "from balancer_gui.cli import main; main()",
        "run",
        TWO_CLASSES,
        "-o",
        tmp_path / "o.csv",
        "--step",
        "shaky",
        "level=7",
    )
    assert 'shaky.py", line 7 in crash' in ran.stderr


@pytest.mark.slow
def test_after_a_crash_in_reading_a_file_the_table_before_it_comes_back(shaky, start, tmp_path):
    shaky.write_text(PLUGIN + READER)
    (bad := tmp_path / "bad.abc").write_text("x")
    assert dies(
        "-c",
        DAY.replace("os._exit(0)", f"window.open(Path({str(bad)!r})); analyst.settle()"),
        TWO_CLASSES,
        "1",
    )
    analyst = start()
    analyst.message("Keep on")
    assert analyst.document.table_input.path == TWO_CLASSES
    assert steps(analyst)[0] == ("smote", True)


def test_a_watcher_may_load_the_built_ins_on_another_thread_while_a_plugin_waits(shaky):
    """This happens when the work is being written in the background just then."""
    finished = []

    def watcher(_plugins):
        (thread := threading.Thread(target=discover, kwargs={"built_ins_only": True}, daemon=True)).start()
        thread.join(10)
        finished.append(not thread.is_alive())

    watch(watcher)
    try:
        discover(shaky.parent)
    finally:
        unwatch(watcher)
    assert finished == [True, True]
