"""Starting does not wait for libraries that are not needed yet."""

import subprocess
import sys

import pytest


def test_starting_waits_for_no_slow_library():
    script = "import sys, balancer_gui.ui.window, balancer_gui.cli.exit_status; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"pandas", "pyqtgraph", "sklearn"}.isdisjoint(loaded.split())


@pytest.mark.parametrize("entry", ["cli import start as main", "ui.app import main"])
@pytest.mark.parametrize("flag", ["--version", "--help"])
def test_help_waits_for_no_library_at_all(entry, flag):
    script = (
        f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); from balancer_gui.{entry}; main()"
    )
    said = subprocess.run(
        [sys.executable, "-c", script, flag], capture_output=True, text=True, check=True
    ).stdout
    assert {"argparse", "numpy", "pyarrow", "pydantic", "PySide6"} & set(said.split()) == {"argparse"}
