"""Nothing is lost, and nothing hangs."""

import json
import os
import socket
import sys

import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from balancer_gui.tables.writing import workbook_writer
from balancer_gui.ui import workers
from balancer_gui.ui.dialogs import error_dialog
from tests.support import GYM, TWO_CLASSES, counts
from tests.ui.analyst import wait_until
from tests.ui.whole_program import run_app

pytestmark = pytest.mark.slow

TROUBLE = """
import pathlib, time
from typing import Literal
from balancer_gui.api import Change, Resampler, hookimpl

class Trouble(Resampler):
    id = "trouble"
    title = "Trouble"

    def resample(self, rows, context):
        while not pathlib.Path(__file__).with_name("release").exists():
            {body}
        return Change()

@hookimpl
def balancer_resamplers():
    return [Trouble]
"""


@pytest.fixture
def troubled(start, plugin_folder):
    def begin(body):
        (plugin_folder / "trouble.py").write_text(TROUBLE.format(body=body))
        analyst = start()
        analyst.press("Two classes")
        analyst.add("trouble", wait=False)
        return analyst

    yield begin
    (plugin_folder / "release").touch()


def test_cancel_stops_a_step_and_keeps_the_last_picture(troubled):
    analyst = troubled("context.progress(0.5); time.sleep(0.01)")
    progress_indicator = analyst.window.status.progress_indicator
    wait_until(lambda: progress_indicator.isVisible() and progress_indicator.task_label.text() == "Trouble…")
    assert len(analyst.points()) == 28
    analyst.click(progress_indicator.cancel_button)
    assert analyst.document.recipe == analyst.result.recipe
    assert [step.method for step in analyst.document.recipe.steps] == ["smote"]


def test_a_plugin_that_runs_out_of_memory_fails_only_its_step(troubled):
    analyst = troubled("bytearray(2**60)")
    assert "Trouble: The computer ran out of memory" in analyst.notes()
    assert counts(analyst.result) == {"A": 12, "B": 16}


def test_beside_a_plugin_that_never_returns_the_window_saves_and_goes_on(troubled, monkeypatch, tmp_path):
    monkeypatch.setattr(workers, "_ABANDON_AFTER_MS", 200)
    analyst = troubled("time.sleep(0.01)")
    analyst.will_choose(tmp_path / "r.json")
    analyst.menu("Save the recipe", wait=False)
    wait_until(lambda: analyst.window.writer.worker.idle)
    assert [step["method"] for step in json.loads((tmp_path / "r.json").read_text())["steps"]] == [
        "smote",
        "trouble",
    ]
    assert analyst.document.worker.busy
    analyst.dialog(QMessageBox).close()
    analyst.use_step_menu(1, "Remove")
    analyst.type(analyst.editor("amount").percentage.box, 50)
    assert counts(analyst.result) == {"A": 12, "B": 12}


def test_the_program_ends_mid_run_and_its_work_is_offered_back(start, plugin_folder, tmp_path):
    (plugin_folder / "trouble.py").write_text(TROUBLE.format(body="pass"))
    (tmp_path / "t.csv").write_bytes(TWO_CLASSES.read_bytes())
    script = """
        analyst.settle()
        analyst.add("trouble", wait=False)
        wait_until(analyst.window.status.progress_indicator.isVisible)
        analyst.window.close()
    """
    ran = run_app(script, tmp_path / "t.csv")
    assert ran.returncode == 0, ran.stderr
    (plugin_folder / "release").touch()
    analyst = start()
    analyst.press("Continue")
    assert [step.method for step in analyst.result.recipe.steps] == ["trouble"]


def test_qt_is_never_imported_on_a_worker():
    """It would crash one start in twenty-five."""
    script = """
        import threading
        def watch(event, arguments):
            if event == "import" and threading.current_thread() is not threading.main_thread():
                print(arguments[0], flush=True)
        sys.addaudithook(watch)
        analyst.settle(fully=True)
        analyst.press("Two classes")
        analyst.settle(fully=True)
        analyst.window.close()
    """
    ran = run_app(script)
    assert ran.returncode == 0, ran.stderr
    packages = {name.partition(".")[0] for name in ran.stdout.split()}
    assert "scipy" in packages
    assert not packages & {"PySide6", "pyqtgraph"}


def test_steps_are_offered_back_though_another_table_was_opened_since(start, tmp_path):
    analyst = start()
    for name in ("first.csv", "second.csv"):
        (tmp_path / name).write_bytes(TWO_CLASSES.read_bytes())
    analyst.open(tmp_path / "first.csv")
    analyst.add("smote")
    analyst.settle(fully=True)
    analyst.open(tmp_path / "second.csv")
    analyst.window.close()
    analyst = start()
    analyst.press("Continue")
    assert (analyst.result.source.name, counts(analyst.result)) == ("first.csv", {"A": 12, "B": 12})


def test_after_a_crash_even_a_pasted_table_is_offered_back(start, own_home):
    script = f"""
        QApplication.clipboard().setText({TWO_CLASSES.read_text()!r})
        analyst.menu("Paste a table")
        analyst.add("smote")
        analyst.settle(fully=True)
        os._exit(9)
    """
    assert run_app(script).returncode == 9
    analyst = start()
    analyst.press("Continue")
    analyst.settle(fully=True)
    assert counts(analyst.result) == {"A": 12, "B": 12}
    assert not start().buttons("Continue")  # It belongs to a live window now.
    analyst.window.close()
    analyst.message("Don't save")
    assert not list((own_home / "unfinished").glob("*.json"))


def test_the_source_changes_and_vanishes_while_open(analyst, tmp_path):
    (source := tmp_path / "t.csv").write_bytes(TWO_CLASSES.read_bytes())
    analyst.open(source)
    source.write_text("X,Y,LABEL\n1,2,A\n2,3,B\n3,5,A\n")
    analyst.add("smote")
    assert counts(analyst.result) == {"A": 12, "B": 12}
    analyst.menu("Reload the file")
    assert counts(analyst.result) == {"A": 2, "B": 2}
    source.unlink()
    analyst.menu("Reload the file")
    assert "was not found" in analyst.message()
    analyst.export(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().count("\n") == 5


@pytest.mark.parametrize(
    ("call", "fault", "cause"),
    [
        ("fsync", OSError(28, "No space"), "disk is full"),
        ("replace", PermissionError(13, "Locked"), "open in another program"),
    ],
)
def test_a_full_disk_or_a_locked_file_leaves_the_earlier_export(
    analyst, monkeypatch, tmp_path, call, fault, cause
):
    def fail(*_):
        raise fault

    (tmp_path / "out.csv").write_text("earlier")
    analyst.press("Two classes")
    monkeypatch.setattr(os, call, fail)
    analyst.export(tmp_path / "out.csv")
    analyst.message("Replace")
    assert cause in analyst.message()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "earlier")]
    assert counts(analyst.result) == {"A": 12, "B": 16}


def test_closing_during_an_export_asks_and_leaves_no_part_of_a_file(analyst, tmp_path, monkeypatch):
    begun = []
    rows = workbook_writer.sheet_as_xml
    monkeypatch.setattr(workbook_writer, "sheet_as_xml", lambda *given: begun.append(1) or rows(*given))
    analyst.open(GYM)
    analyst.add("smote")
    analyst.pick(analyst.editor("amount").form, "Percentage of each class")
    analyst.type(analyst.editor("amount").percentage.box, 200_000)
    analyst.export(tmp_path / "out.xlsx", wait=False)
    wait_until(lambda: begun)
    analyst.window.close()
    assert "still being saved" in analyst.message("Close anyway")
    assert not analyst.window.isVisible()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\x00\xff{",
        b'{"theme": 3, "recent_files": 7}',
        b'{"layout": {"window": "x\\u00e9", "side": "AAAA"}}',
    ],
)
def test_corrupt_settings_do_not_stop_the_window(start, own_home, content):
    (own_home / "settings.json").write_bytes(content)
    (own_home / "unfinished").mkdir()
    (own_home / "unfinished" / "x.json").write_bytes(content)
    analyst = start()
    analyst.press("Two classes")
    assert len(analyst.points()) == 28


def test_an_unexpected_error_gets_a_dialog_and_a_log_entry(analyst, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(error_dialog.log, "handlers", [])
    error_dialog.install_exception_hook()
    analyst.press("Two classes")
    monkeypatch.setattr("balancer_gui.engine.job.Job.run", lambda *_: 1 / 0)
    analyst.add("min_max")
    (box,) = [w for w in QApplication.topLevelWidgets() if isinstance(w, QMessageBox) and w.isVisible()]
    analyst.press("Copy details", box)
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert "ZeroDivisionError" in error_dialog.log_file().read_text()
    assert analyst.document.recipe == analyst.result.recipe
    error_dialog.log.handlers[0].close()


def test_a_whole_job_opens_no_socket(start, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr(socket.socket, "__init__", lambda *_, **__: opened.append(True))
    analyst = start()
    analyst.press("Two classes")
    analyst.click(analyst.tab(analyst.space.evaluation).evaluate)
    analyst.will_choose(tmp_path / "r.html")
    analyst.save_report()
    analyst.export(tmp_path / "out.parquet")
    assert {file.name for file in tmp_path.iterdir()} == {"r.html", "out.parquet"}
    assert not opened
    assert "PySide6.QtNetwork" not in sys.modules
