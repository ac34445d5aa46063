"""What keeps the source easy to find one's way in."""

import re
import subprocess
import sys
from collections import Counter

import pytest

from tests.support import ROOT

SOURCES = sorted((ROOT / "balancer_gui").rglob("*.py"))


def repeated(names):
    return sorted(name for name, count in Counter(names).items() if count > 1)


def test_no_two_files_or_classes_share_a_name():
    assert repeated(path.name for path in SOURCES if path.name != "__init__.py") == []
    text = "".join(path.read_text("utf-8") for path in SOURCES)
    assert repeated(re.findall(r"^ *class (\w+)[(:]", text, re.MULTILINE)) == []


def test_no_folder_is_a_heap():
    sizes = Counter(path.parent for path in SOURCES if path.name != "__init__.py")
    assert [folder for folder, size in sizes.items() if size > 14] == []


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
