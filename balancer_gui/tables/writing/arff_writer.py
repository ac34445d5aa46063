"""Weka's ARFF."""

from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from ...api.notes import Note
from ...numerics import arrow
from ...numerics.cell_text import as_text, only_whole_floats
from ...numerics.progress import Progress
from .delimited_writer import lines
from .output import Output

_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def write_arff(output: Output, stream: IO[bytes], progress: Progress) -> list[Note]:
    table, notes = output.with_true_dates()
    point_zero = {name: only_whole_floats(table[name]) for name in table.column_names}

    def cells(name: str, values: pa.Array) -> pa.Array:
        written = as_text(values, point_zero=point_zero[name])
        return (
            pc.replace_substring(written, "inf", "Infinity") if arrow.is_numeric(values) else _quoted(written)
        )

    stream.write(b"@relation balanced\n\n")
    for name, column in zip(table.column_names, table.columns, strict=True):
        if output.kinds[name] == "category":
            levels = pc.unique(column).drop_null()
            declared = (
                "{"
                + ",".join(cells(name, levels.take(pc.sort_indices(levels))).drop_null().to_pylist())
                + "}"
            )
        elif pa.types.is_date(column.type):
            declared = "date yyyy-MM-dd"
        elif column.type == pa.timestamp("s"):
            declared = "date 'yyyy-MM-dd HH:mm:ss'"
        else:
            declared = "numeric" if arrow.is_numeric(column) else "string"
        stream.write(f"@attribute {_quoted(pa.array([name], arrow.TEXT))[0]} {declared}\n".encode())
    stream.write(b"\n@data\n")
    for block in lines(table, cells, ",", "?", progress):
        stream.write(block)
    return notes


def _quoted(written: pa.Array) -> pa.Array:
    escaped = written
    for character, escape in _ESCAPES.items():
        escaped = pc.replace_substring(escaped, character, escape)
    quote = arrow.text("'")
    in_quotes = pc.binary_join_element_wise(quote, escaped, quote, arrow.text(""))
    return pc.if_else(arrow.matches(written, r"^[\pL\pN_.+-]+$"), written, in_quotes)
