"""Writing one file from parts, of which only one need be in memory."""

import shlex
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from ...api.errors import Refusal
from ...api.notes import Note
from ...numerics.progress import Progress
from .. import arrow
from .delimited_writer import write_delimited
from .file_writer import format_for, opened, write_files
from .output import Dialect, Output
from .parquet_writer import parquet_writer


def write_parts(
    path: Path, parts: Iterator[Output], dialect: Dialect, sources: Collection[Path], progress: Progress
) -> list[Note]:
    """`progress` is only for a file that has to be written in one go."""
    form, ahead = format_for(path), list(islice(parts, 2))
    kinds, schema, is_whole = ahead[0].kinds, ahead[0].table.schema, len(ahead) == 1
    parts, notes = chain((ahead.pop(0) for _ in range(len(ahead))), parts), []
    if is_whole or form in ("xlsx", "arff"):
        table = pa.concat_tables([_in_types(part.table, schema) for part in parts])
        return write_files({path: Output(table, kinds)}, dialect, sources, progress)
    with opened(path, sources) as stream:
        if form == "parquet":
            with parquet_writer(stream, schema) as writer:
                for part in parts:
                    writer.write_table(_in_types(part.table, schema))
        else:
            for done, part in enumerate(parts):
                notes += write_delimited(part, stream, dialect.for_format(form), Progress(), header=not done)
    return list(dict.fromkeys(notes))


def _in_types(table: pa.Table, schema: pa.Schema) -> pa.Table:
    for position, field in enumerate(schema):
        try:
            exact = not (pa.types.is_floating(field.type) and arrow.is_numeric(table[position]))
            table = table.set_column(position, field, table[position].cast(field.type, safe=exact))
        except pa.ArrowException:
            raise Refusal(
                f"Column '{field.name}' begins with whole numbers and goes on with fractions, "
                "and this format "
                f"needs one type. Say so in advance, with --kind {shlex.quote(f'{field.name}=number')}."
            ) from None
    return table
