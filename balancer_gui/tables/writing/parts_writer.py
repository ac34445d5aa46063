"""Writes one file from a table that comes in chunks of rows ("parts"), just as the whole table would give it.

How a column is written depends on all of its values, so the chunks wait in a temporary file until the last.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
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
from .file_writer import check_fits, format_for, open_for_writing, write_files
from .output import Dialect, Output, unconverted_dates_notes
from .parquet_writer import with_declared_labels, write_parquet_parts

_NARROWEST_FIRST: tuple[Kind, ...] = ("category", "integer", "number", "date", "text")


def write_parts(
    path: Path,
    parts: Iterator[Output],
    dialect: Dialect,
    sources: Collection[Path],
    progress: Progress,
    formats: Formats = (),
) -> list[Note]:
    """Write chunks that have the same columns, in any types. `progress` starts after the last chunk."""
    file_format = format_for(path, formats)
    ahead = list(islice(parts, 2))
    if len(ahead) == 1:
        return write_files({path: ahead[0]}, dialect, sources, progress, formats)
    with Spool() as spool:
        columns = {name: _SpooledColumn(spool) for name in ahead[0].table.column_names}
        first = ahead[0].take(np.empty(0, np.intp))
        lengths = []
        for part in chain((ahead.pop(0) for _ in range(len(ahead))), parts):  # Popping frees their memory.
            lengths.append(part.table.num_rows)
            check_fits(path, sum(lengths), len(columns), formats)
            for name, column in columns.items():
                column.append(part.table[name].combine_chunks(), part.kinds[name])

        def tables(progress: Progress) -> Iterator[pa.Table]:
            for done, arrays in enumerate(zip(*map(_SpooledColumn.parts, columns.values()), strict=True)):
                progress(done / len(lengths))
                yield pa.table(list(arrays), list(columns))
            progress(1)  # This is the last chance to cancel.

        if isinstance(file_format, PluginFormat) or file_format in ("xlsx", "arff"):
            table = pa.concat_tables(tables(progress.part(0, 0.1)))
            kinds = {name: column.kind for name, column in columns.items()}
            output = replace(first, table=table, kinds=kinds)
            return write_files({path: output}, dialect, sources, progress.part(0.1, 1), formats)
        notes: list[Note] = []
        with open_for_writing(path, sources) as stream:
            if file_format == "parquet":
                for name, column in columns.items():
                    if not column.convert_dates(first.date_orders.get(name)):
                        notes += unconverted_dates_notes(name, next(column.parts()))
                labelled = (with_declared_labels(table, first.codebooks) for table in tables(progress))
                write_parquet_parts(labelled, stream)
            else:
                point_zero = {name for name, column in columns.items() if column.only_whole_floats()}
                dialect = dialect.for_format(file_format)
                notes = write_delimited_parts(tables(progress), list(columns), point_zero, stream, dialect)
    return merged(notes)


def joined_parts(parts: Sequence[Output]) -> Output:
    """Join a few small chunks in memory, each column in a type that holds all its values."""
    if len(parts) == 1:
        return parts[0]
    with Spool() as spool:
        columns = {name: _SpooledColumn(spool) for name in parts[0].table.column_names}
        for part in parts:
            for name, column in columns.items():
                column.append(part.table[name].combine_chunks(), part.kinds[name])
        table = pa.table({name: pa.concat_arrays(list(column.parts())) for name, column in columns.items()})
    kinds = {name: column.kind for name, column in columns.items()}
    return replace(parts[0].take(np.empty(0, np.intp)), table=table, kinds=kinds)


class _SpooledColumn:
    """A column on disk, whose chunks come back in one type that holds them all. Empty chunks do not count."""

    def __init__(self, spool: Spool) -> None:
        self._array = spool.new_array()
        self._is_empty = True
        self._type = pa.null()
        self._parse_dates: Callable[[pa.Array], pa.Array] | None = None
        self.kind: Kind = "category"

    def append(self, values: pa.Array, kind: Kind) -> None:
        self._array.append(values)
        has_values = values.null_count < len(values)
        if self._is_empty and (has_values or self._type == pa.null()):
            self._type = values.type
            self.kind = kind
        if has_values:
            self._is_empty = False
            self._type = _common_type(self._type, values.type)
            self.kind = max(self.kind, kind, key=_NARROWEST_FIRST.index)

    def parts(self) -> Iterator[pa.Array]:
        parts = map(partial(_cast, dtype=self._type), self._array.chunks())
        return map(self._parse_dates, parts) if self._parse_dates else parts

    def only_whole_floats(self) -> bool:
        return pa.types.is_floating(self._type) and all(map(only_whole_floats, self.parts()))

    def convert_dates(self, order: DateOrder | None) -> bool:
        """Make dates held as text come back as typed dates. Return False if that would need a guess."""
        if self.kind != "date" or pa.types.is_temporal(self._type):
            return True
        self._parse_dates = date_converter(self.parts, order)
        return self._parse_dates is not None


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second:
        return first
    plain = [dtype.value_type if pa.types.is_dictionary(dtype) else dtype for dtype in (first, second)]
    try:
        schemas = [pa.schema({"values": dtype}) for dtype in plain]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return arrow.TEXT


def _cast(values: pa.Array, dtype: pa.DataType) -> pa.Array:
    if values.type == dtype:
        return values
    if values.null_count == len(values):
        return pa.nulls(len(values), dtype)
    if dtype == arrow.TEXT:
        return as_text(values)
    if dtype == pa.float64() and arrow.is_numeric(values):
        return arrow.with_nulls(pa.array(arrow.floats(values)), arrow.flags(values.is_null()))
    return values.cast(dtype)
