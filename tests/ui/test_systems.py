"""These tests cover what the window does on one operating system only."""

import os
import subprocess
import sys

import pytest

from balancer_gui.ui.system_libraries import X11_PACKAGES
from tests.support import TWO_CLASSES
from tests.ui.whole_program import run_app

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere Qt needs nothing of the system")


@pytest.mark.slow
def test_a_file_from_finder_is_opened():
    script = """
        from PySide6.QtGui import QFileOpenEvent
        QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(os.environ["TABLE"]))
        wait_until(lambda: analyst.document.result)
        print(analyst.document.table_input.name, flush=True)
        analyst.window.close()
    """
    ran = run_app(script, TABLE=str(TWO_CLASSES))
    assert (ran.returncode, ran.stdout.strip()) == (0, "two-classes.csv"), ran.stderr


@pytest.mark.slow
@pytest.mark.skipif(os.name != "nt", reason="Elsewhere the tests have no display, and so no clipboard")
def test_what_was_copied_can_be_pasted_after_closing():
    copy = """
        analyst.settle()
        analyst.menu("Copy the table")
        analyst.window.close()
    """
    paste = "print(QApplication.clipboard().text(), flush=True); analyst.window.close()"
    assert run_app(copy, TWO_CLASSES, QT_QPA_PLATFORM="windows").returncode == 0
    pasted = run_app(paste, QT_QPA_PLATFORM="windows").stdout.split()
    assert pasted[:3] == TWO_CLASSES.read_text().splitlines()[0].split(",")


@on_linux
@pytest.mark.slow
@pytest.mark.parametrize(
    ("variables", "remedy"),
    [
        ({"DISPLAY": ":0"}, f"sudo apt-get install {' '.join(X11_PACKAGES)}"),
        ({}, "No display was found"),
        ({"QT_QPA_PLATFORM": "fancy"}, "'fancy', which Qt cannot use"),
    ],
)
def test_a_window_that_cannot_open_says_why(tmp_path, variables, remedy):
    (tmp_path / "libxcb-cursor.so.0").touch()  # Qt cannot load this, and so never looks for the display.
    unset = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    command = [sys.executable, "-c", "from balancer_gui.ui.app import main; main()"]
    env |= variables | {"LD_LIBRARY_PATH": str(tmp_path)}
    ran = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1), ran.stderr
    assert remedy in ran.stderr
