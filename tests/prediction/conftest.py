import pytest

from balancer_gui.engine.training import folds


@pytest.fixture(autouse=True)
def in_a_folder_with_one_repeat(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(folds, "_REPEATS", 1)
