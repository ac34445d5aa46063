"""The process is ended in the middle of writing."""

import os
import subprocess
import sys

import pytest

from tests.support import GYM

DYING = """
import os, signal, sys
from balancer_gui.cli import main

calls, sync, way = [], os.fsync, sys.argv[1]
if way == "terminated":
    vars(os).pop("O_TMPFILE", None)
die = (lambda: os._exit(9)) if way == "killed" else lambda: signal.raise_signal(signal.SIGTERM)
os.fsync = lambda file: die() if calls else (calls.append(1), sync(file))
sys.exit(main(sys.argv[2:]))
"""


@pytest.mark.slow
@pytest.mark.parametrize(("way", "status"), [("killed", 9), ("terminated", 143)])
def test_the_earlier_files_are_whole_and_the_next_run_works(balancer, tmp_path, way, status):
    def held():
        return {path.name: path.read_bytes() for path in tmp_path.glob("*" if leaves_nothing else "[!.]*")}

    leaves_nothing = way == "terminated" or hasattr(os, "O_TMPFILE")
    arguments = ["run", GYM, "-o", tmp_path / "out.csv", "--save-recipe", tmp_path / "r.json"]
    balancer(*arguments)
    earlier = held()
    arguments += ["--step", "min_max"]
    assert subprocess.run([sys.executable, "-c", DYING, way, *arguments]).returncode == status
    assert held() == earlier
    balancer(*arguments)
    assert all(data != earlier[name] for name, data in held().items())
