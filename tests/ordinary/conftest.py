import json
import shutil

import pandas as pd
import pytest

from tests.support import DATA


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    """Commands run in a copy of the tables, and name them by their file names."""
    monkeypatch.chdir(shutil.copytree(DATA / "ordinary", tmp_path / "desk"))
    return tmp_path / "desk"


@pytest.fixture
def exported(command):
    """Run a line with `-o out.csv`, and return the export. Its `attrs` hold what the command printed."""

    def run(line, *more):
        printed = command(f"run {line}", *more, "-o", "out.csv").err
        table = pd.read_csv("out.csv")
        table.attrs["said"] = printed
        return table

    return run


@pytest.fixture
def inspected(command):
    def run(line, *more):
        found = json.loads(command(f"inspect --json {line}", *more).out)
        found["kinds"] = {column["name"]: column["kind"] for column in found["columns"]}
        found["roles"] = {column["name"]: column["role"] for column in found["columns"]}
        found["noted"] = {note["kind"] for note in found["note_data"]}
        return found

    return run
