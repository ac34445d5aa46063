"""The process dies in the middle of writing."""

import subprocess
import sys

import pytest

from tests.support import GYM

DYING = """
import os, sys
from balancer_gui.cli import main

calls, sync = [], os.fsync
os.fsync = lambda file: os._exit(9) if len(calls) == int(sys.argv[1]) else (calls.append(1), sync(file))
main(sys.argv[2:])
"""


@pytest.mark.slow
@pytest.mark.parametrize(("files_done", "victim"), [(0, "out.csv"), (1, "r.json")], ids=["export", "save"])
def test_the_earlier_file_is_whole_and_the_next_run_works(balancer, tmp_path, files_done, victim):
    arguments = ["run", GYM, "-o", tmp_path / "out.csv", "--save-recipe", tmp_path / "r.json"]
    balancer(*arguments)
    earlier = (tmp_path / victim).read_bytes()
    arguments += ["--step", "min_max"]
    assert subprocess.run([sys.executable, "-c", DYING, str(files_done), *arguments]).returncode == 9
    assert (tmp_path / victim).read_bytes() == earlier
    balancer(*arguments)
    assert (tmp_path / victim).read_bytes() != earlier
