"""CSV and TSV."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from ...messages import Note
from ...numerics import arrow
from ...numerics.cell_text import as_text, only_whole_floats
from ...numerics.parallel import in_parallel
from ...numerics.progress import SILENT, Progress
from .output import Dialect, Output

_CELLS_AT_ONCE = 400_000
_MANY_COLUMNS = 100
"""With more, a block is so short that its numbers are best spelled in one call."""
_FORMULA = r"^[\s]*[=+\-@]|^[\t\r]"
_NUMBER = r"[+-]? ?[$€£₺¥]?[\d.,][\d.,' \x{a0}\x{202f}]*(?:[eE][+-]?\d+)?(?: ?(?:[$€£₺¥%]|TL))?"
_PHONE_NUMBER = r"\+(?:[ ./()-]{0,2}\d){7,15}"
_HARMLESS = rf"^ *(?:{_NUMBER}|{_PHONE_NUMBER}|[+/-]+|[=@]) *$"
_GUARDED = {
    "header": "Text in the header would run as a formula in a spreadsheet, so it has an apostrophe in front.",
    "columns": "Text in {columns} would run as a formula in a spreadsheet, so it has an apostrophe in front.",
    "both": "Text in the header and {columns} would run as a formula in a spreadsheet, "
    "so it has an apostrophe in front.",
}


def write_delimited(output: Output, stream: IO[bytes], dialect: Dialect, progress: Progress) -> list[Note]:
    names = output.table.column_names
    point_zero = {
        name for name, one in zip(names, output.table.columns, strict=True) if only_whole_floats(one)
    }
    return write_delimited_parts([output.table], names, point_zero, stream, dialect, progress)


def write_delimited_parts(
    parts: Iterable[pa.Table],
    names: list[str],
    point_zero: Collection[str],
    stream: IO[bytes],
    dialect: Dialect,
    progress: Progress = SILENT,
) -> list[Note]:
    """The `point_zero` columns hold only whole floats. `progress` is of each part."""
    risky: set[str] = set()
    special = rf'["\r\n,;\t|\x{ord(dialect.separator):02x}]'

    def cells(name: str, values: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(values.type) and len(values.dictionary) <= len(values):
            return cells(name, values.dictionary).take(values.indices)
        written = as_text(values, dialect.decimal, point_zero=name in point_zero)
        if arrow.is_numeric(values):
            plain = dialect.separator in ",;\t|" and dialect.separator != dialect.decimal
            return written if plain else _quoted_where(written, rf"\x{ord(dialect.separator):02x}")
        if not dialect.exact_text and (guarded := with_formulas_guarded(written)) is not written:
            risky.add(name)
            written = guarded
        return _quoted_where(written, special)

    stream.write(b"\xef\xbb\xbf" if dialect.byte_order_mark else b"")
    header = cells("", pa.array(names, arrow.TEXT)).to_pylist()
    stream.write(f"{dialect.separator.join(header)}\n".encode())
    # Alone on its line, an empty cell would be an empty line, which most programs skip.
    missing = '""' if len(names) == 1 else ""
    for part in parts:
        for block in lines(part, cells, point_zero, dialect.separator, missing, progress):
            stream.write(block)
    return _formula_notes(risky)


def with_formulas_guarded(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run. Without any, return the same array."""
    if not (formulas := arrow.matches(cells, _FORMULA)).any():
        return cells
    formulas = formulas & ~arrow.matches(cells, _HARMLESS)
    return pc.if_else(formulas, _joined(arrow.text("'"), cells), cells) if formulas.any() else cells


def _formula_notes(risky: set[str]) -> list[Note]:
    """Among the `risky` columns, an empty name stands for the header."""
    if not risky:
        return []
    columns = sorted(risky - {""})
    place = "both" if columns and "" in risky else "columns" if columns else "header"
    return [Note.of("formulas_guarded", _GUARDED[place], columns=columns, flag="--exact-text")]


def lines(
    table: pa.Table,
    cells: Callable[[str, pa.Array], pa.Array],
    special: Collection[str],
    separator: str,
    missing: str,
    progress: Progress,
) -> Iterator[memoryview]:
    """The table's rows as UTF-8, a block at a time, with `cells(name, values)` giving each column's text.

    But for the `special` columns, the text of numbers must not depend on their column's name.
    """
    names, alike = table.column_names, defaultdict[str | int, list[int]](list)
    for position, (name, column) in enumerate(zip(names, table.columns, strict=True)):
        can_join = len(names) > _MANY_COLUMNS and arrow.is_numeric(column) and name not in special
        alike[str(column.type) if can_join else position].append(position)

    def block(batch: pa.RecordBatch) -> memoryview:
        columns = batch.columns
        for first, *others in alike.values():
            joined = pa.concat_arrays([columns[at] for at in (first, *others)]) if others else columns[first]
            written = arrow.cut_up(cells(names[first], joined), 1 + len(others))
            for at, text in zip((first, *others), written, strict=True):
                columns[at] = text
        columns[-1] = _joined(columns[-1].fill_null(missing), arrow.text("\n"))
        rows = pc.binary_join_element_wise(
            *columns, arrow.text(separator), null_handling="replace", null_replacement=missing
        )
        return arrow.raw_bytes(rows).data

    return in_parallel(block, table.to_batches(max(100, _CELLS_AT_ONCE // table.num_columns)), progress)


def _quoted_where(written: pa.Array, pattern: str) -> pa.Array:
    if not (needed := arrow.matches(written, pattern)).any():
        return written
    quote = arrow.text('"')
    return pc.if_else(needed, _joined(quote, pc.replace_substring(written, '"', '""'), quote), written)


def _joined(*parts: pa.Array | pa.Scalar) -> pa.Array:
    return pc.binary_join_element_wise(*parts, arrow.text(""))
