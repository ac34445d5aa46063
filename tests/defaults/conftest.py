import shutil

import pytest

from tests.support import DEFAULTS


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    """Commands run in a copy of the tables, and name them by their file names."""
    monkeypatch.chdir(shutil.copytree(DEFAULTS, tmp_path / "desk"))
    return tmp_path / "desk"
