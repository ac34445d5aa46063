"""The files of one export are put in place together, or none is."""

import errno
import os
import pathlib
import time
from types import SimpleNamespace

import pytest

from balancer_gui.tables.writing import atomic_files
from balancer_gui.tables.writing.atomic_files import Draft
from tests.support import TWO_CLASSES

NAMES = ["train.csv", "test.csv", "r.json"]


@pytest.fixture(params=["as it comes", "no unnamed files", "no links"])
def export(request, balancer, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "Not permitted")

    if request.param == "no unnamed files":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    if request.param == "no links":
        monkeypatch.setattr(os, "link", refuse)
    train, test, recipe = (tmp_path / name for name in NAMES)
    flags = ["-o", train, "--test-share", 0.3, "--test-output", test, "--save-recipe", recipe]
    return lambda seed, status=0: balancer("run", TWO_CLASSES, *flags, "--seed", seed, status=status)


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("locked", NAMES)
def test_a_locked_file_leaves_all_as_they_were(export, tmp_path, monkeypatch, locked):
    def replace(path, target, plain=pathlib.Path.replace):
        if target.name == locked:
            raise PermissionError(errno.EACCES, "In use")
        return plain(path, target)

    pauses = []
    monkeypatch.setattr(atomic_files, "time", SimpleNamespace(time=time.time, sleep=pauses.append))
    for has_earlier_files in (False, True):
        if has_earlier_files:
            export(1)
        before = held(tmp_path)
        with monkeypatch.context() as patch:
            patch.setattr(pathlib.Path, "replace", replace)
            assert f"{locked}'. The file is open in another program" in export(2, status=1).err
        assert held(tmp_path) == before
        assert 1 < sum(pauses) < 2  # It gave up only after waiting for the file.
        pauses.clear()
    export(2)
    assert [name for name, data in held(tmp_path).items() if data == before[name]] == []


@pytest.mark.parametrize(
    ("fault", "status"), [(OSError(errno.ENOSPC, "Full"), 1), (KeyboardInterrupt(), 130)]
)
@pytest.mark.parametrize("moment", ["finish", "replace"])
def test_a_fault_at_the_last_file_leaves_all_as_they_were(
    export, tmp_path, monkeypatch, moment, fault, status
):
    def failing(draft, plain=getattr(Draft, moment)):  # noqa: B008
        plain(draft)
        if draft.path.name == "r.json":
            raise fault

    export(1)
    before = held(tmp_path)
    monkeypatch.setattr(Draft, moment, failing)
    export(2, status=status)
    assert held(tmp_path) == before


def test_an_old_draft_is_cleared_away_and_one_in_use_is_not(export, tmp_path):
    for name in (".train.csv.0123abcd.part", ".train.csv.4567abcd.part", ".mine.part"):
        (tmp_path / name).touch()
        if "4567" not in name:
            os.utime(tmp_path / name, (0, 0))
    export(1)
    assert set(held(tmp_path)) == {*NAMES, ".train.csv.4567abcd.part", ".mine.part"}
