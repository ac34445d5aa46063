"""Reads a table or view of an SQLite database as a sheet."""

import sqlite3
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from balancer_gui.api import Context, FileFormat, Refusal, SheetInfo

from .sqlite_connection import read_only

_TEXT = pa.large_string()
_BYTES = pa.large_binary()
_CELLS_AT_ONCE = 200_000
_MOST_BYTES = 4 * 2**30
_CONTENTS = (
    r"SELECT name, type = 'view', rootpage FROM sqlite_master WHERE type IN ('table', 'view') "
    r"AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY rowid"
)


class Sqlite(FileFormat):
    """SQLite databases. Each table or view is a sheet, and the file is never changed."""

    id = "sqlite"
    title = "SQLite"
    rank = 4
    extensions = ("sqlite", "sqlite3", "db")
    signatures = (b"SQLite format 3\0",)

    def sheets(self, path: Path, context: Context) -> list[SheetInfo]:
        with read_only(path, context) as database:
            contents = database.execute(_CONTENTS).fetchall()
            if not contents:
                raise Refusal.of("empty_table", "The database has no tables. Choose another file.")
            # A virtual table, such as a search index, keeps its data in tables that are named after it.
            virtual = tuple(f"{name}_" for name, is_view, page in contents if not (is_view or page))
            return [
                SheetInfo(name, _size_of(database, name))
                if page and not name.startswith(virtual)
                else SheetInfo(name, secondary=True)
                for name, _, page in contents
            ]

    def read(self, path: Path, context: Context) -> pa.Table:
        name = self.sheets(path, context)[0].name if context.sheet is None else context.sheet
        with read_only(path, context) as database:
            try:
                table = _table_of(database, name)
            except _InvalidText:
                database.text_factory = partial(_decoded, encoding=context.encoding)
                table = _table_of(database, name)
        if not len(table):
            raise Refusal.of("empty_table", "The table {name!q} has no rows. Choose another one.", name=name)
        return table


class _InvalidText(Exception):
    """A cell is not UTF-8, which SQLite does not check."""


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _size_of(database: sqlite3.Connection, name: str) -> int:
    (rows,) = database.execute(f"SELECT count(*) FROM {_quoted(name)}").fetchone()
    (columns,) = database.execute("SELECT count(*) FROM pragma_table_info(?)", [name]).fetchone()
    return int(rows * columns)


def _table_of(database: sqlite3.Connection, name: str) -> pa.Table:
    # An index that covers all the columns would give the rows in another order.
    cursor = database.execute(f"SELECT * FROM {_quoted(name)} NOT INDEXED")
    names = [entry[0] for entry in cursor.description]
    columns: list[list[pa.Array]] = [[] for _ in names]
    size = 0
    while rows := _next_rows(cursor, _CELLS_AT_ONCE // len(names)):
        for chunks, cells in zip(columns, zip(*rows, strict=True), strict=True):
            chunks.append(_array_of(cells))
            size += max(chunks[-1].nbytes, 8 * len(rows))
        if size > _MOST_BYTES:
            raise Refusal.of(
                "file_too_large",
                "The rows of {name!q} take more than the limit of 4 GB. Choose a smaller table or view.",
                name=name,
            )
    return pa.table(list(map(_in_one_type, columns)), names=names)


def _next_rows(cursor: sqlite3.Cursor, count: int) -> list[Any]:
    try:
        return cursor.fetchmany(count)
    except sqlite3.OperationalError as error:
        if str(error).startswith("Could not decode"):
            raise _InvalidText from None
        raise


def _decoded(cell: bytes, encoding: str | None) -> str:
    for attempt in filter(None, ["utf-8", encoding]):
        with suppress(UnicodeError):
            return cell.decode(attempt)
    raise Refusal.of(
        "wrong_encoding",
        "The database contains text that is not valid Unicode, such as {cell!q}. "
        "Choose its encoding in the import settings.",
        flag="--encoding",
        cell=cell[:40].decode(errors="replace"),
    )


def _array_of(cells: tuple[Any, ...]) -> pa.Array:
    """Any cell may have any type. Empty text is missing, since importing a CSV file puts it among numbers."""
    types = set(map(type, cells)) - {type(None)}
    if str in types:
        cells = tuple(None if cell == "" else cell for cell in cells)
        types = set(map(type, cells)) - {type(None)}
    if not types:
        return pa.nulls(len(cells))
    if types <= {int, float}:
        with suppress(pa.ArrowInvalid):  # A float cannot hold every digit of a long integer.
            return pa.array(cells, pa.float64() if float in types else pa.int64())
    if types in ({str}, {bytes}):
        return pa.array(cells, _TEXT if str in types else _BYTES)
    return _as_text(cells)


def _in_one_type(chunks: list[pa.Array]) -> pa.ChunkedArray:
    types = {chunk.type for chunk in chunks} - {pa.null()}
    if len(types) < 2 or types == {pa.int64(), pa.float64()}:
        kind = pa.float64() if pa.float64() in types else next(iter(types), _TEXT)
        with suppress(pa.ArrowInvalid):
            return pa.chunked_array([chunk.cast(kind) for chunk in chunks], kind)
    return pa.chunked_array([_as_text(chunk.to_pylist()) for chunk in chunks], _TEXT)


def _as_text(cells: Any) -> pa.Array:
    def text_of(cell: Any) -> str:
        if isinstance(cell, float):
            return str(cell).removesuffix(".0")
        return cell.hex() if isinstance(cell, bytes) else str(cell)

    return pa.array([None if cell is None else text_of(cell) for cell in cells], _TEXT)
