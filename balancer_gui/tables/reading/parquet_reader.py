"""Reads Parquet files, whole or in chunks of rows, and makes a `Sheet` of any Arrow table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...api.file_format import NO_METADATA, ColumnMetadata
from ...messages import Message, Note, Refusal
from ...numerics import arrow
from ...numerics.progress import OnProgress, Progress
from .. import limits
from ..columns.names import usable_names
from ..sheet import Cells, Sheet, Source

ENCRYPTED_PARQUET = Message("The Parquet file is encrypted. Ask for a copy without encryption.")
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def read_parquet(data: bytes, source: Source, progress: Progress) -> Sheet:
    with _opened(pa.BufferReader(data)) as file:
        rows = file.metadata.num_rows
        if rows * len(file.schema_arrow) > limits.RESULT_CELLS:
            raise Refusal.of(
                "too_many_cells",
                "The table has more than 500 million cells, which is the limit. "
                "Split it into smaller files, or remove some rows or columns.",
            )
        batches: list[pa.RecordBatch] = []
        for batch in file.iter_batches(2**18):
            progress(sum(map(len, batches)) / max(rows, 1))
            batch.validate(full=True)
            batches.append(batch)
        table = _with_named_index(pa.Table.from_batches(batches, file.schema_arrow), file, 0)
        sheet = sheet_from_arrow(table, replace(source, format="parquet"))
    return replace(sheet, columns={name: bytes_as_text(cells) for name, cells in sheet.columns.items()})


def bytes_as_text(cells: Cells) -> Cells:
    """Take bytes as text if they are UTF-8 with no control characters, as older writers do not mark text."""
    if "binary" not in str(cells.values.type) or pa.types.is_nested(cells.values.type):
        return cells
    try:
        text = cells.values.cast(pa.large_binary()).cast(arrow.TEXT)
    except pa.ArrowException:
        return cells
    return cells if arrow.matches(text, r"[\x00-\x08\x0e-\x1f]").any() else replace(cells, values=text)


def parquet_shape(path: Path) -> tuple[int, int]:
    with _opened(path) as file:
        return file.metadata.num_rows, len(file.schema_arrow)


def parquet_parts(path: Path, source: Source, rows: int, progress: OnProgress) -> Iterator[Sheet]:
    done = 0
    with _opened(path, buffer_size=2**16, pre_buffer=False) as file:
        for batch in file.iter_batches(rows):
            batch.validate(full=True)
            table = _with_named_index(pa.Table.from_batches([batch]), file, done)
            sheet = sheet_from_arrow(table, replace(source, format="parquet"))
            progress((done + len(sheet)) / file.metadata.num_rows)
            yield replace(sheet, file_rows=sheet.file_rows + done)
            done += len(sheet)


@contextmanager
def _opened(source: Path | pa.BufferReader, **options: Any) -> Iterator[Any]:
    """Yield the `ParquetFile`. Any failure to read it inside the block becomes a refusal."""
    import pyarrow.parquet  # It is slow to import, and many runs never need it.

    try:
        # In nanoseconds, the timestamps of Spark and Hive would wrap around after the year 2262.
        with pyarrow.parquet.ParquetFile(source, coerce_int96_timestamp_unit="us", **options) as file:
            limits.check_width(len(file.schema_arrow))
            yield file
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if "crypt" in str(error):
            raise Refusal.of("encrypted_file", ENCRYPTED_PARQUET) from None
        template = Message("The Parquet file is damaged or incomplete. Get a new copy of the file.")
        raise Refusal.of("damaged_file", template) from None


def _with_named_index(table: pa.Table, file: Any, rows_above: int) -> pa.Table:
    """Add the column for a named index of evenly spaced IDs, which pandas saves only as a description."""
    try:
        (index,) = file.schema_arrow.pandas_metadata["index_columns"]
        name = index["name"]
        ids = range(index["start"], index["stop"], index["step"])
        if name is None or name in table.column_names or len(ids) != file.metadata.num_rows:
            return table
        part = ids[rows_above : rows_above + len(table)]
        return table.add_column(0, str(name), pa.array(np.arange(part.start, part.stop, part.step)))
    except (TypeError, KeyError, ValueError, OverflowError):  # The file has no such description.
        return table


def sheet_from_arrow(table: pa.Table, source: Source) -> Sheet:
    if not table.num_rows or not table.num_columns:
        raise Refusal.of(
            "empty_table", "The file has no rows. Export the table again from the program that made it."
        )
    notes: list[Note] = []
    names = usable_names(table.column_names, notes)
    columns = {name: _cells(column) for name, column in zip(names, table.columns, strict=True)}
    return Sheet(source, columns, np.arange(1, table.num_rows + 1), tuple(notes))


def _cells(column: pa.ChunkedArray) -> Cells:
    is_category = pa.types.is_dictionary(column.type)
    value_type = column.type.value_type if is_category else column.type
    if value_type in _TEXT_TYPES:
        value_type = arrow.TEXT
    elif pa.types.is_float16(value_type):
        value_type = pa.float32()
    metadata = _declared_labels(column) if is_category and value_type == arrow.TEXT else NO_METADATA
    column = column.cast(value_type)
    values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return Cells(values, typed=True, declared="category" if is_category else None, metadata=metadata)


def _declared_labels(column: pa.ChunkedArray) -> ColumnMetadata:
    labels = pa.chunked_array([chunk.dictionary for chunk in column.chunks]).cast(arrow.TEXT).unique()
    return ColumnMetadata(categories=tuple(labels.drop_null().to_pylist()), ordered=column.type.ordered)
