"""SQLite databases open as sheets, whatever their names and cells, and stay as they were."""

import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from balancer_gui.api import Context, check_method
from balancer_gui.messages import Refusal
from balancer_gui.numerics.progress import Cancelled, Progress
from balancer_gui.tables.reading.table_input import TableInput
from balancer_gui.tables.settings import ALL_SHEETS, Reading
from balancer_gui.tables.table import TableMaker, TableSettings
from balancer_plugins.formats import sqlite, sqlite_connection
from tests.support import built_ins

ROWS = "CREATE TABLE t(x, y); INSERT INTO t VALUES (2, 'b'), (1, 'a');"


@pytest.fixture
def database(tmp_path):
    def make(script, name="d.sqlite"):
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            connection.executescript(script)
        return tmp_path / name

    return make


def opened(path, progress=None, **reading):
    return TableInput(path).read(Reading(**reading), progress or Progress(), built_ins().formats)


def cells(path, **reading):
    table = TableMaker(opened(path, **reading)).make(TableSettings(guess_target=False))
    return {name: column.values.to_pylist() for name, column in table.columns.items()}


def test_tables_and_views_are_sheets(database):
    path = database(
        f"CREATE TABLE empty(x); {ROWS} CREATE INDEX i ON t(x, y);"
        "CREATE VIEW v AS SELECT x FROM t WHERE x > 1;"
        "CREATE TABLE u(x INTEGER PRIMARY KEY AUTOINCREMENT, y); INSERT INTO u VALUES (3, 'c');"
    )
    source = opened(path).source
    assert (source.sheet, source.sheets) == ("t", ("empty", "t", "v", "u"))
    assert cells(path, sheet="v") == {"x": [2]}
    assert cells(path, sheet=ALL_SHEETS)["x"] == [2, 1, 3]
    with pytest.raises(Refusal, match="'empty' has no rows"):
        opened(path, sheet="empty")
    check_method(sqlite.Sqlite(), path)


def test_names_stay_data(database):
    name = 'a"; DROP TABLE t; --'
    path = database(
        f"""{ROWS} CREATE TABLE "a""; DROP TABLE t; --"("it's ""x"" [cm]", "b; c");"""
        """INSERT INTO "a""; DROP TABLE t; --" VALUES (5, 6);""",
        "ş 100%41 #1 &mode=rw.db",
    )
    assert cells(path, sheet=name) == {'it\'s "x" [cm]': [5], "b; c": [6]}
    assert cells(path, sheet="t")["x"] == [2, 1]
    with pytest.raises(Refusal, match="no sheet named"):
        opened(path, sheet="t WHERE 0")


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_it_is_read_only_and_leaves_no_files(mode, database, tmp_path):
    path = database(f"PRAGMA journal_mode = {mode}; {ROWS}")
    before = path.read_bytes()
    assert cells(path)["x"] == [2, 1]
    with (
        sqlite_connection.read_only(path, Context()) as connection,
        pytest.raises(sqlite3.OperationalError, match="readonly"),
    ):
        connection.execute("DELETE FROM t")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before


def test_rows_in_the_log_are_read(database, tmp_path):
    path = database(f"PRAGMA journal_mode = wal; {ROWS}")
    (copies := tmp_path / "copies").mkdir()
    with closing(sqlite3.connect(path)) as writer:
        writer.executescript("INSERT INTO t VALUES (3, 'c');")
        assert cells(path)["x"] == [2, 1, 3]
        for name in ("d.sqlite", "d.sqlite-wal"):
            shutil.copy(tmp_path / name, copies)
    assert cells(copies / "d.sqlite")["x"] == [2, 1, 3]
    assert len(list(copies.iterdir())) == 2


@pytest.mark.parametrize("at_once", [6, 1000])
def test_cells_of_any_type(at_once, database, monkeypatch):
    monkeypatch.setattr(sqlite, "_CELLS_AT_ONCE", at_once)
    path = database(
        "CREATE TABLE t(long, number, mixed, blob, text, both); INSERT INTO t VALUES"
        "(9223372036854775807, 1, 'a', x'00ff', '1.5', 9007199254740993), (NULL, 2.5, 7, NULL, '2', 0.5),"
        "(-5, '', x'01', x'', NULL, 'x');".replace("both", "wide")
    )
    assert cells(path) == {
        "long": [2**63 - 1, None, -5],
        "number": [1, 2.5, None],
        "mixed": ["a", "7", "01"],
        "blob": [b"\0\xff", None, b""],
        "text": [1.5, 2, None],
        "wide": ["9007199254740993", "0.5", "x"],
    }


def test_invalid_text_needs_an_encoding(database):
    path = database("CREATE TABLE t(x); INSERT INTO t VALUES (CAST(x'4bf66c6e' AS TEXT)), ('ş');")
    with pytest.raises(Refusal, match="not valid Unicode"):
        opened(path)
    assert cells(path, encoding="cp1252") == {"x": ["Köln", "ş"]}


def test_files_that_cannot_be_read(database, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite_connection, "_SECONDS_TO_WAIT", 0.01)
    (tmp_path / "thumbs.db").write_bytes(b"something else" * 50)
    (tmp_path / "cut.db").write_bytes(database(ROWS).read_bytes()[:3000])
    with closing(sqlite3.connect(tmp_path / "d.sqlite")) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        for path, words in [
            (tmp_path / "d.sqlite", "Another program is writing"),
            (tmp_path / "thumbs.db", "not an SQLite database"),
            (tmp_path / "cut.db", "damaged or incomplete"),
            (database("", "none.db"), "has no tables"),
            (database("CREATE VIEW v AS SELECT * FROM gone;", "view.db"), "no such table"),
        ]:
            with pytest.raises(Refusal, match=f"Cannot open '{path.name}'.*{words}"):
                opened(path)


@pytest.mark.parametrize("wanted", ["x", "max(x)"])
def test_a_view_that_never_ends_can_be_cancelled(wanted, database):
    endless = f"WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT {wanted} FROM n"
    path = database(f"CREATE VIEW v AS {endless};")
    end = time.monotonic() + 0.05

    def report(share, label):
        if time.monotonic() > end:
            raise Cancelled

    with pytest.raises(Cancelled):
        opened(path, Progress(report))
