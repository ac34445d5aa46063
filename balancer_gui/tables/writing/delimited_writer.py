"""Writes a table as CSV or TSV, with an apostrophe before text that a spreadsheet would run as a formula."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...messages import Message, Note
from ...numerics import arrow
from ...numerics.cell_text import as_text, only_whole_floats
from ...numerics.parallel import in_parallel
from ...numerics.progress import SILENT, Progress
from .output import Dialect, Output

_CELLS_AT_ONCE = 400_000
_MANY_COLUMNS = 100
"""With more columns, a block is so short that it is faster to format all its numbers in one call."""
_FORMULA = r"^[\s]*[=+\-@]|^[\t\r]"
_NUMBER = r"[+-]? ?[$€£₺¥]?[\d.,][\d.,' \x{a0}\x{202f}]*(?:[eE][+-]?\d+)?(?: ?(?:[$€£₺¥%]|TL))?"
_PHONE_NUMBER = r"\+(?:[ ./()-]{0,2}\d){7,15}"
_HARMLESS = rf"^ *(?:{_NUMBER}|{_PHONE_NUMBER}|[+/-]+|[=@]) *$"


def write_delimited(output: Output, stream: IO[bytes], dialect: Dialect, progress: Progress) -> list[Note]:
    names = output.table.column_names
    columns = zip(names, output.table.columns, strict=True)
    point_zero = {name for name, column in columns if only_whole_floats(column)}
    return write_delimited_parts([output.table], names, point_zero, stream, dialect, progress)


def write_delimited_parts(
    parts: Iterable[pa.Table],
    names: list[str],
    point_zero: Collection[str],
    stream: IO[bytes],
    dialect: Dialect,
    progress: Progress = SILENT,
) -> list[Note]:
    """Write chunks of rows, restarting `progress` for each. `point_zero` columns are whole floats, as 1.0."""
    guarded_columns: set[str] = set()
    special = rf'["\r\n,;\t|\x{ord(dialect.separator):02x}]'

    def format_cells(name: str, values: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(values.type) and len(values.dictionary) <= len(values):
            return format_cells(name, values.dictionary).take(values.indices)
        text = as_text(values, dialect.decimal, point_zero=name in point_zero)
        if arrow.is_numeric(values):
            plain = dialect.separator in ",;\t|" and dialect.separator != dialect.decimal
            return text if plain else _quoted_where(text, rf"\x{ord(dialect.separator):02x}")
        if not dialect.exact_text and (guarded := escape_formulas(text)) is not text:
            guarded_columns.add(name)
            text = guarded
        return _quoted_where(text, special)

    stream.write(b"\xef\xbb\xbf" if dialect.byte_order_mark else b"")
    header = format_cells("", pa.array(names, arrow.TEXT)).to_pylist()
    stream.write(f"{dialect.separator.join(header)}\n".encode())
    # Alone on its line, an empty cell would be an empty line, which most programs skip.
    missing = '""' if len(names) == 1 else ""
    for part in parts:
        stream.writelines(encode_rows(part, format_cells, point_zero, dialect.separator, missing, progress))
    return [_formulas_note(guarded_columns)] if guarded_columns else []


def escape_formulas(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run. Without any, return the same array."""
    if not (formulas := arrow.matches(cells, _FORMULA)).any():
        return cells
    formulas = formulas & ~arrow.matches(cells, _HARMLESS)
    return pc.if_else(formulas, concatenate("'", cells), cells) if formulas.any() else cells


def _formulas_note(names: set[str]) -> Note:
    """Name the columns whose text got an apostrophe. An empty name stands for the header."""
    if names == {""}:
        template = Message(
            "Some text in the header looks like a formula. "
            "It is written with an apostrophe in front, so that a spreadsheet does not run it."
        )
    elif "" in names:
        template = Message(
            "Some text in the header and in {columns:column|columns} {columns} looks like a formula. "
            "It is written with an apostrophe in front, so that a spreadsheet does not run it."
        )
    else:
        template = Message(
            "Some text in {columns:column|columns} {columns} looks like a formula. "
            "It is written with an apostrophe in front, so that a spreadsheet does not run it."
        )
    return Note.of("formulas_guarded", template, columns=sorted(names - {""}), flag="--exact-text")


def encode_rows(
    table: pa.Table,
    format_cells: Callable[[str, pa.Array], pa.Array],
    special: Collection[str],
    separator: str,
    missing: str,
    progress: Progress,
) -> Iterator[memoryview]:
    """Yield the rows as UTF-8, a block at a time. `format_cells(name, values)` gives a column's text.

    The text of numbers must not depend on their column's name, except in the `special` columns.
    """
    names = table.column_names
    groups = defaultdict[str | int, list[int]](list)
    for position, (name, column) in enumerate(zip(names, table.columns, strict=True)):
        can_join = len(names) > _MANY_COLUMNS and arrow.is_numeric(column) and name not in special
        groups[str(column.type) if can_join else position].append(position)

    def block(batch: pa.RecordBatch) -> memoryview:
        texts: dict[int, pa.Array] = {}
        for group in groups.values():
            format_group = partial(format_cells, names[group[0]])
            if len(group) == 1:
                texts[group[0]] = format_group(batch.column(group[0]))
                continue
            joined = pa.concat_arrays(batch.select(group).columns)
            texts |= _joined_neighbours(joined, group, format_group, separator, missing)
        columns = [texts[position] for position in sorted(texts)]
        columns[-1] = concatenate(columns[-1].fill_null(missing), "\n")
        rows = pc.binary_join_element_wise(
            *columns, arrow.text(separator), null_handling="replace", null_replacement=missing
        )
        return arrow.raw_bytes(rows).data

    return in_parallel(block, table.to_batches(max(100, _CELLS_AT_ONCE // table.num_columns)), progress)


def _joined_neighbours(
    cells: pa.Array,
    positions: list[int],
    format_cells: Callable[[pa.Array], pa.Array],
    separator: str,
    missing: str,
) -> dict[int, pa.Array]:
    """Return the text of each run of adjacent columns, by the position of the run's first column.

    `cells` holds the columns at these `positions`, end to end.
    """
    rows = len(cells) // len(positions)
    firsts = np.flatnonzero(np.diff(positions, prepend=-2) > 1)
    widths = np.diff(firsts, append=len(positions))
    by_column = np.arange(len(cells)).reshape(len(positions), rows)
    order = np.concatenate([run.T.ravel() for run in np.split(by_column, firsts[1:])])
    text = format_cells(cells.take(order))
    text = text.fill_null(missing) if text.null_count else text
    ends = np.append(0, np.repeat(widths, rows).cumsum())
    runs = pc.binary_join(pa.LargeListArray.from_arrays(ends, text), arrow.text(separator))
    return dict(
        zip((positions[first] for first in firsts), arrow.split_evenly(runs, len(firsts)), strict=True)
    )


def _quoted_where(text: pa.Array, pattern: str) -> pa.Array:
    if not (needed := arrow.matches(text, pattern)).any():
        return text
    return pc.if_else(needed, concatenate('"', pc.replace_substring(text, '"', '""'), '"'), text)


def concatenate(*parts: str | pa.Array, null_handling: str = "emit_null") -> pa.Array:
    """Join strings and columns of text, row by row."""
    texts = [arrow.text(part) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*texts, arrow.text(""), null_handling=null_handling)
