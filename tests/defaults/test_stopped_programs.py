"""Programs that start at once, or are killed, do no harm."""

import importlib
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from balancer_gui.api import scratch_folder
from balancer_gui.engine.plugins.discovery import discover

KILLED_WHILE_EXPORTING = """
import os
import pyreadstat
from balancer_gui.cli import main

def write_and_die(*arguments, write=pyreadstat.write_sav, **options):
    write(*arguments, **options)
    os._exit(9)

pyreadstat.write_sav = write_and_die
main(["run", "salaries.csv", "-o", "o.sav"])
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.slow
def test_the_rows_of_a_killed_export_are_removed_at_the_next_start(command, temporary):
    variables = os.environ | {"TMPDIR": str(temporary)}
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_EXPORTING], env=variables).returncode == 9
    assert any(b"user0@ex" in file.read_bytes() for file in temporary.rglob("*") if file.is_file())
    command("methods")
    assert list(temporary.iterdir()) == []


@pytest.mark.usefixtures("temporary")
def test_the_files_of_an_export_that_still_runs_are_left_alone(command):
    with scratch_folder() as folder:
        (folder / "rows").write_text("1,2")
        command("methods")
        assert (folder / "rows").read_text() == "1,2"


def test_two_threads_never_refresh_the_import_caches_at_once(monkeypatch, plugin_folder):
    inside = []
    most = []

    def invalidate_caches():
        inside.append(None)
        time.sleep(0.05)
        most.append(len(inside))
        inside.pop()

    monkeypatch.setattr(importlib, "invalidate_caches", invalidate_caches)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(discover, [plugin_folder] * 3))
    assert most == [1, 1, 1]
