"""Writes a table, whole or in chunks of rows, as a Parquet file that keeps the order of declared labels."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import IO

import pyarrow as pa

from ...messages import Note
from ...numerics import arrow
from ...numerics.parallel import slices
from ...numerics.progress import Progress
from ..columns.codebook import Codebook
from .declared_labels import as_dictionary
from .output import Output


def write_parquet(output: Output, stream: IO[bytes], progress: Progress) -> list[Note]:
    table = with_declared_labels(output.table, output.codebooks)
    rows = max(table.num_rows, 1)  # An empty table still gives its columns.

    def parts() -> Iterator[pa.Table]:
        for part in slices(rows, _group_rows(table)):
            progress(part.start / rows)
            yield table[part]

    write_parquet_parts(parts(), stream)
    return []


def with_declared_labels(table: pa.Table, codebooks: Mapping[str, Codebook]) -> pa.Table:
    """Store the labels that the source declared as a dictionary, in their order."""
    for name, book in codebooks.items():
        if book.metadata.categories and arrow.is_text(table[name]):
            labelled = as_dictionary(table[name], book.metadata.categories, book.metadata.ordered)
            table = table.set_column(table.schema.get_field_index(name), name, labelled)
    return table


def write_parquet_parts(parts: Iterator[pa.Table], stream: IO[bytes]) -> None:
    """Write row groups of one size, whatever the sizes of the chunks that come in."""
    first = next(parts)
    pending = first[:0]
    size = _group_rows(first)
    # Trying a dictionary on measurements only wastes time.
    repeating = [field.name for field in first.schema if not pa.types.is_floating(field.type)]
    import pyarrow.parquet  # It is slow to import, and many runs never need it.

    with pyarrow.parquet.ParquetWriter(stream, first.schema, use_dictionary=repeating) as writer:
        for part in chain([first], parts):
            pending = pa.concat_tables([pending, part]) if len(pending) else part
            while len(pending) >= size:
                writer.write_table(pending[:size])
                pending = pending[size:]
        if len(pending):
            writer.write_table(pending)


def _group_rows(table: pa.Table) -> int:
    return max(10_000, 4_000_000 // table.num_columns)
