"""A worksheet's rows as XML. Each cell has its type, so text never becomes a formula or a link."""

import datetime
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ...numerics.arrays import Flags
from ...numerics.cell_text import as_text
from ...numerics.parallel import in_parallel, slices
from ...numerics.progress import Progress
from ..cell_places import column_letters
from ..columns.dates.number_dates import SPREADSHEET_DAYS_AT_1970

_CELLS_AT_ONCE = 100_000
_MILLISECONDS_A_DAY = 86_400_000
_UNUSUAL = "[&<>\\x00-\\x08\\x0b-\\x1f\ufffe\uffff]|_x"
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
"""XML cannot hold these letters, so they are spelled as _x000B_. So is the _ of text that looks like that."""
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def rows_as_xml(
    table: pa.Table, header_style: int, styles: Sequence[int], progress: Progress, hidden: Flags | None = None
) -> Iterator[memoryview]:
    """The header, and then the rows, a block at a time. Style 0 is the plain one."""
    letters = [column_letters(position) for position in range(table.num_columns)]

    def block(part: slice) -> memoryview:
        rows = pa.array(np.arange(part.start + 2, part.stop + 2)).cast(arrow.TEXT)
        cells = (
            _joined(f'<c r="{column}', rows, *_contents(values[part].combine_chunks(), style))
            for column, values, style in zip(letters, table.columns, styles, strict=True)
        )
        end = (
            '">'
            if hidden is None
            else pc.if_else(hidden[part], arrow.text('" hidden="1">'), arrow.text('">'))
        )
        return arrow.raw_bytes(_joined('<row r="', rows, end, *cells, "</row>", gaps="replace")).data

    names = _contents(pa.array(table.column_names, arrow.TEXT), header_style)
    yield memoryview(b'<row r="1">')
    yield arrow.raw_bytes(_joined('<c r="', pa.array(letters, arrow.TEXT), "1", *names)).data
    yield memoryview(b"</row>")
    parts = slices(table.num_rows, max(200, _CELLS_AT_ONCE // table.num_columns))
    yield from in_parallel(block, parts, progress)


def most_bytes(table: pa.Table) -> int:
    """That `rows_as_xml` can give."""
    text = sum(column.nbytes for column in table.columns if arrow.is_text(column))
    return 100 * (table.num_rows + 1) * (table.num_columns + 1) + 7 * text


def _contents(values: pa.Array, style: int) -> list[str | pa.Array]:
    """What follows each cell's place."""
    opening = f'" s="{style}"' if style else '"'
    if arrow.is_text(values):
        text = _escaped(values)
        is_padded = pc.not_equal(pc.utf8_trim_whitespace(text), text)
        start = pc.if_else(is_padded, arrow.text(' xml:space="preserve">'), arrow.text(">"))
        return [f'{opening} t="inlineStr"><is><t', start, text, "</t></is></c>"]
    if pa.types.is_boolean(values.type):
        return [f'{opening} t="b"><v>', arrow.as_ones_and_zeros(values).cast(arrow.TEXT), "</v></c>"]
    numbers = _as_days(values) if pa.types.is_temporal(values.type) else values
    contents: list[str | pa.Array] = [f"{opening}><v>", numbers.cast(arrow.TEXT), "</v></c>"]
    if (early := are_too_early(values)).any():
        return [pc.if_else(early, _joined(*_contents(as_text(values), style)), _joined(*contents))]
    return contents


def are_too_early(values: pa.Array) -> Flags:
    """Spreadsheets disagree about the days before March 1900, so those are written as text."""
    if not (pa.types.is_date(values.type) or pa.types.is_timestamp(values.type)):
        return np.zeros(0, bool)
    return arrow.flags(pc.less(values.cast(pa.date32(), safe=False), datetime.date(1900, 3, 1)))


def _escaped(text: pa.Array) -> pa.Array:
    if not (is_unusual := arrow.matches(text, _UNUSUAL)).any():
        return text
    unusual = text.filter(is_unusual).dictionary_encode()
    spelled = [
        _UNWRITABLE.sub(lambda letter: f"_x{ord(letter[0]):04X}_", one).translate(_ENTITIES)
        for one in unusual.dictionary.to_pylist()
    ]
    return pc.replace_with_mask(text, is_unusual, pa.array(spelled, text.type).take(unusual.indices))


def _as_days(times: pa.Array) -> pa.Array:
    """A worksheet counts them from the end of 1899."""
    is_span = pa.types.is_duration(times.type)
    counted = times.cast(pa.duration("ms") if is_span else pa.timestamp("ms")).cast(pa.int64())
    days, rest = np.divmod(arrow.floats(counted), _MILLISECONDS_A_DAY)
    return pa.array(
        days + (0 if is_span else SPREADSHEET_DAYS_AT_1970) + rest / _MILLISECONDS_A_DAY, from_pandas=True
    )


def _joined(*parts: str | pa.Array, gaps: str = "emit_null") -> pa.Array:
    texts = [arrow.text(part) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*texts, arrow.text(""), null_handling=gaps)
