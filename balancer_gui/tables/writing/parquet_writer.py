"""Parquet."""

from typing import IO

import pyarrow as pa
import pyarrow.parquet

from ...api.notes import Note
from ...numerics.parallel import slices
from ...numerics.progress import Progress
from .output import Output


def write_parquet(output: Output, stream: IO[bytes], progress: Progress) -> list[Note]:
    table, notes = output.with_true_dates()
    with parquet_writer(stream, table.schema) as writer:
        for part in slices(table.num_rows, max(10_000, 4_000_000 // table.num_columns)):
            progress(part.start / table.num_rows)
            writer.write_table(table[part])
    return notes


def parquet_writer(stream: IO[bytes], schema: pa.Schema) -> pyarrow.parquet.ParquetWriter:
    # Trying a dictionary on measurements only wastes time.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    return pyarrow.parquet.ParquetWriter(stream, schema, use_dictionary=repeating)
