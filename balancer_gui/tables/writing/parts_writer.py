"""Writing one file from parts. It is the file that the whole table would give.

How a column is written depends on all of its values, so the parts wait in a temporary file until the last.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...batches.batch import Kind
from ...messages import Note, merged
from ...numerics import arrow
from ...numerics.cell_text import as_text, only_whole_floats
from ...numerics.progress import Progress
from ..columns.dates.text_dates import date_converter
from ..formats import Formats, PluginFormat
from ..settings import DateOrder
from ..spool import Spool
from .delimited_writer import write_delimited_parts
from .file_writer import format_for, opened, write_files
from .output import Dialect, Output, unconverted_dates
from .parquet_writer import with_declared_labels, write_parquet_parts
from .workbook_writer import check_shape

_NARROWEST_FIRST: tuple[Kind, ...] = ("category", "integer", "number", "date", "text")


def write_parts(
    path: Path,
    parts: Iterator[Output],
    dialect: Dialect,
    sources: Collection[Path],
    progress: Progress,
    formats: Formats = (),
) -> list[Note]:
    """The parts have the same columns, but may differ in their types. `progress` starts after the last."""
    form, ahead = format_for(path, formats), list(islice(parts, 2))
    if len(ahead) == 1:
        return write_files({path: ahead[0]}, dialect, sources, progress, formats)
    with Spool() as spool:
        columns = {name: _WaitingColumn(spool) for name in ahead[0].table.column_names}
        lengths, first = [], ahead[0].take(np.empty(0, np.intp))
        for part in chain((ahead.pop(0) for _ in range(len(ahead))), parts):
            lengths.append(part.table.num_rows)
            if form == "xlsx":
                check_shape(sum(lengths), len(columns))
            for name, column in columns.items():
                column.append(part.table[name].combine_chunks(), part.kinds[name])

        def tables(progress: Progress) -> Iterator[pa.Table]:
            for position in range(len(lengths)):
                progress(position / len(lengths))
                yield pa.table({name: column.part(position) for name, column in columns.items()})
            progress(1)  # The last chance to cancel.

        if isinstance(form, PluginFormat) or form in ("xlsx", "arff"):
            table = pa.concat_tables(tables(progress.part(0, 0.1)))
            output = replace(
                first, table=table, kinds={name: column.kind for name, column in columns.items()}
            )
            return write_files({path: output}, dialect, sources, progress.part(0.1, 1), formats)
        with opened(path, sources) as stream:
            if form == "parquet":
                notes = [
                    note
                    for name, column in columns.items()
                    if not column.settle_dates(first.date_orders.get(name))
                    for note in unconverted_dates(name, column.part(0))
                ]
                write_parquet_parts(
                    (with_declared_labels(part, first.codebooks) for part in tables(progress)), stream
                )
            else:
                point_zero = {name for name, column in columns.items() if column.only_whole_floats()}
                notes = write_delimited_parts(
                    tables(progress), list(columns), point_zero, stream, dialect.for_format(form)
                )
    return merged(notes)


class _WaitingColumn:
    """Its parts come back in one type that holds them all. An empty part has no say in it."""

    def __init__(self, spool: Spool) -> None:
        self._array = spool.new_array()
        self._count, self._is_empty = 0, True
        self._type = pa.null()
        self._parse_dates: Callable[[pa.Array], pa.Array] | None = None
        self.kind: Kind = "category"

    def append(self, values: pa.Array, kind: Kind) -> None:
        self._array.append(values)
        self._count += 1
        if values.null_count < len(values):
            if self._is_empty:
                self._type, self.kind, self._is_empty = values.type, kind, False
            self._type = _common_type(self._type, values.type)
            self.kind = max(self.kind, kind, key=_NARROWEST_FIRST.index)
        elif self._is_empty and self._type == pa.null():
            self._type, self.kind = values.type, kind

    def part(self, position: int) -> pa.Array:
        values = _in_type(self._array.chunk(position), self._type)
        return self._parse_dates(values) if self._parse_dates else values

    def only_whole_floats(self) -> bool:
        return pa.types.is_floating(self._type) and all(map(only_whole_floats, self._parts()))

    def settle_dates(self, order: DateOrder | None) -> bool:
        """From now on, dates held as text come back as true dates. False if that would need a guess."""
        if self.kind != "date" or pa.types.is_temporal(self._type):
            return True
        self._parse_dates = date_converter(self._parts, order)
        return self._parse_dates is not None

    def _parts(self) -> Iterator[pa.Array]:
        return map(self.part, range(self._count))


def _common_type(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    if one == other:
        return one
    plain = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in (one, other)]
    try:
        schemas = [pa.schema({"values": kind}) for kind in plain]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return arrow.TEXT


def _in_type(values: pa.Array, kind: pa.DataType) -> pa.Array:
    if values.type == kind:
        return values
    if values.null_count == len(values):
        return pa.nulls(len(values), kind)
    if kind == arrow.TEXT:
        return as_text(values)
    if kind == pa.float64() and arrow.is_numeric(values):
        return arrow.blanked(pa.array(arrow.floats(values)), arrow.flags(values.is_null()))
    return values.cast(kind)
