"""Writing tables to files of each format."""

import errno
import os
import threading

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancer_gui.messages import Refusal
from balancer_gui.numerics import arrow
from balancer_gui.tables.writing import (
    Dialect,
    Output,
    atomic_files,
    clipboard_text,
    delimited_writer,
    write_files,
)
from tests.tables.opening import opened, values

TEXT = st.text("aş,;\t\n\"'\\%{}=? ", max_size=6).map(lambda inner: f"a{inner}z")
ROWS = st.tuples(st.floats(allow_nan=False, allow_infinity=False), st.integers(-(10**14), 10**14), TEXT)


def output_of(**columns):
    return Output(pa.table(columns), dict.fromkeys(columns, "text"))


def texts(*cells):
    return Output(pa.table({"t": cells}), {"t": "text"})


@pytest.mark.parametrize("ending", ["csv", "arff"])
def test_many_columns_are_written_as_few_are(ending, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    kinds = [[0.5, None, 2.0], [1.0, 2.0, None], [1, None, 3], [1e12, np.inf, np.nan], ["a,b", None, "=1"]]
    columns = {"double": pa.array(kinds[1]), "int64": pa.array(kinds[4])}
    columns |= {f"x{j}": pa.array(kinds[rng.integers(5)]) for j in range(40)}
    columns = {
        name: cells.cast(arrow.TEXT) if arrow.is_text(cells) else cells for name, cells in columns.items()
    }
    written = []
    for many in (1, 100):
        monkeypatch.setattr(delimited_writer, "_MANY_COLUMNS", many)
        notes = write_files({(path := tmp_path / f"t.{ending}"): output_of(**columns)}, Dialect(";", ","))
        written.append((path.read_text(), [note.text for note in notes]))
    assert written[0] == written[1]


def test_a_disk_that_fails_early_in_a_long_export_is_not_forgotten(tmp_path, monkeypatch):
    def fail_aside(_descriptor):
        if threading.current_thread().name.startswith("balancer-disk"):
            raise OSError(errno.ENOSPC, "No space")

    monkeypatch.setattr(atomic_files, "_SYNC_BYTES", 10)
    monkeypatch.setattr(os, "fsync", fail_aside)
    with pytest.raises(Refusal) as refusal:
        write_files({tmp_path / "t.csv": output_of(a=list(range(100)))}, Dialect())
    assert refusal.value.kind == "disk_full"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", ["csv", "tsv", "csv.gz", "xlsx", "parquet", "arff"])
@settings(max_examples=12)
@given(rows=st.lists(ROWS, min_size=1, max_size=8))
def test_round_trip(tmp_path, ending, rows):
    columns = dict(zip("xnt", map(list, zip((0.5, 2, "a"), *rows, strict=True)), strict=True))
    output = Output(pa.table(columns), {"x": "number", "n": "integer", "t": "text"})
    write_files({tmp_path / f"t.{ending}": output}, Dialect())
    assert values(opened(tmp_path / f"t.{ending}")) == columns


def test_formulas(tmp_path):
    output = texts("=1+1", "-5", "@a")
    path = tmp_path / "t.csv"
    assert write_files({path: output}, Dialect(exact_text=True)) == []
    assert path.read_text() == "t\n=1+1\n-5\n@a\n"
    write_files({path: output, tmp_path / "t.xlsx": output}, Dialect())
    assert path.read_text("utf-8-sig") == clipboard_text(output, Dialect())[0] == "t\n'=1+1\n-5\n'@a\n"
    assert values(opened(tmp_path / "t.xlsx", header_row=1)) == {"t": ["=1+1", "-5", "@a"]}


@pytest.mark.parametrize("cells", [["a" * 32_768], [float("inf")], pa.nulls(2**20, pa.int8())], ids=range(3))
def test_a_refused_export_leaves_every_file(tmp_path, cells):
    paths = [tmp_path / "t.csv", tmp_path / "t.xlsx"]
    for path in paths:
        path.write_text("earlier")
    with pytest.raises(Refusal, match="CSV or Parquet instead"):
        write_files(
            dict.fromkeys(paths, texts("a")) | {paths[1]: Output(pa.table({"t": cells}), {"t": "text"})},
            Dialect(),
        )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"] * 2


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "arff"])
def test_a_cancelled_export_leaves_the_earlier_file(tmp_path, ending):
    class Cancelling:
        def part(self, *_):
            return self

        def __call__(self, *_):
            raise KeyboardInterrupt

    (path := tmp_path / f"t.{ending}").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_files({path: texts("a")}, Dialect(), progress=Cancelling())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_never_over_the_source(tmp_path, balancer):
    (path := tmp_path / "t.csv").write_text("x;y\n1,5;a\n")
    balancer("run", path, "-o", path, status=1)
    assert path.read_text() == "x;y\n1,5;a\n"
