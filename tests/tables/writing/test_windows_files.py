"""Windows' rules for the names of files, and for files that are open."""

import os
from contextlib import contextmanager

import pytest

from balancer_gui.tables.formats import writable
from balancer_gui.tables.writing.atomic_files import windows_name_problem
from tests.support import TWO_CLASSES, built_ins, run

on_windows = pytest.mark.skipif(os.name != "nt", reason="Only Windows has this rule")
FORBIDDEN = ["con.csv", "NUL.csv", "aux .xlsx", "com1.csv.gz", "LPT².csv", "10:30.csv", "why?.csv", "a*.csv"]


@contextmanager
def open_in_excel(path):
    """Others may read it, and no more."""
    import _winapi

    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    share_reading = 1
    handle = _winapi.CreateFile(str(path), access, share_reading, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


def test_the_names_that_windows_forbids():
    assert [name for name in (*FORBIDDEN, "prn", "a.csv.", "a.csv ") if not windows_name_problem(name)] == []
    allowed = ["console.csv", "con-1.csv", "my.con.csv", "com10.csv", ".csv", "müşteri (2) 50%.csv"]
    assert list(filter(windows_name_problem, allowed)) == []


@on_windows
@pytest.mark.parametrize("name", FORBIDDEN)
@pytest.mark.parametrize("flag", ["-o", "--save-recipe"])
def test_such_a_name_is_refused(balancer, tmp_path, flag, name):
    ran = balancer("run", TWO_CLASSES, "-o", tmp_path / "out.csv", flag, tmp_path / name, status=1)
    assert "Windows" in ran.err
    assert list(tmp_path.iterdir()) == []


@on_windows
@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_file_that_excel_has_open_is_read_but_not_replaced(balancer, tmp_path, ending):
    held = tmp_path / f"held.{ending}"
    other = tmp_path / "other.csv"
    balancer("run", TWO_CLASSES, "-o", held)
    earlier = held.read_bytes()
    with open_in_excel(held):
        flags = ["-o", other, "--test-share", 0.3, "--test-output", held]
        assert "The file is open in another program" in balancer("run", TWO_CLASSES, *flags, status=1).err
        assert list(tmp_path.iterdir()) == [held]
        balancer("run", held, "-o", other)
    assert held.read_bytes() == earlier
    assert len(other.read_text().splitlines()) == len(TWO_CLASSES.read_text().splitlines())


@on_windows
@pytest.mark.parametrize("ending", writable(built_ins().formats))
def test_an_open_table_does_not_keep_excel_from_saving_it(balancer, tmp_path, ending):
    balancer("run", TWO_CLASSES, "-o", source := tmp_path / f"t.{ending}")
    result = run(source)
    source.unlink()
    assert result.last.counts.sum() == len(TWO_CLASSES.read_text().splitlines()) - 1
