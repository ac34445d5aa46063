"""Writing a file with a plugin's format. It is given codes again, where the table shows labels."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.array_checks import MalformedResult
from ...api.formats.file_format import LabelledTable
from ...api.formats.metadata import Code, ColumnMetadata, Measure
from ...api.formats.scratch import scratch_folder
from ...batches.batch import Kind
from ...messages import Note
from ...numerics import arrow
from ...numerics.cell_text import as_text
from ...numerics.progress import Progress
from ..columns.codebook import Codebook, declared_missing
from ..formats import PluginFormat
from .declared_labels import as_dictionary
from .output import Output


def write_with(
    plugin: PluginFormat, ending: str, output: Output, stream: IO[bytes], progress: Progress
) -> list[Note]:
    notes: list[Note] = []
    if not plugin.method.keeps_codes:
        bare: dict[str, object] = {"value_labels": {}, "missing_values": (), "missing_ranges": ()}
        books = {name: Codebook(book.but(**bare).metadata) for name, book in output.codebooks.items()}
        output = replace(output, codebooks=books)
    else:
        output = replace(
            output, codebooks={name: _with_ranks_as_codes(output, name) for name in output.codebooks}
        )
    columns = {name: _as_in_a_file(output, name, notes) for name in output.table.column_names}
    data = LabelledTable(
        pa.table({name: values for name, (values, _) in columns.items()}),
        {name: about for name, (_, about) in columns.items()},
    )
    with scratch_folder() as folder:
        path = folder / f"table.{ending}"
        with plugin.called(notes, progress) as context:
            plugin.method.write(data, path, context)
            if not path.is_file():
                raise MalformedResult("write left no file at the path that it was given")
        with path.open("rb") as written:
            shutil.copyfileobj(written, stream)
    return notes


def _as_in_a_file(output: Output, name: str, notes: list[Note]) -> tuple[pa.Array, ColumnMetadata]:
    book, values = output.codebook(name), _plain(output.table[name].combine_chunks())
    about = replace(book.metadata, measure=book.metadata.measure or _measure_of(output.kinds[name], book))
    book = replace(book, metadata=about)
    if book.codes and arrow.is_text(values):
        values, about = _coded(values, book, output.labels.get(name, ()))
    if declared_missing(values, about).any():
        template = (
            "Column {columns} now holds real values that were codes for missing, "
            "so its gaps are written without their codes."
        )
        notes.append(Note.of("missing_codes_dropped", template, "warning", columns=[name]))
        codes = [code for code in about.value_labels if isinstance(code, str) == arrow.is_text(values)]
        gone = declared_missing(pa.array(codes, arrow.TEXT if arrow.is_text(values) else pa.float64()), about)
        labels = {
            code: about.value_labels[code] for code, is_gone in zip(codes, gone, strict=True) if not is_gone
        }
        return values, replace(about, value_labels=labels, missing_values=(), missing_ranges=())
    if book.missing is not None and arrow.is_text(book.missing) == arrow.is_text(values):
        gaps = arrow.flags(pc.is_null(values, nan_is_null=True))
        if not arrow.is_text(values) and values.type != book.missing.type:
            values = pa.array(arrow.floats_as_shown(values), mask=gaps)
        values = pc.if_else(gaps, book.missing.cast(values.type, safe=False), values)
    return values, about


def _measure_of(kind: Kind, book: Codebook) -> Measure:
    if book.shown_kind(kind) == "ordinal":
        return "ordinal"
    return "nominal" if kind in ("category", "text") else "scale"


def _with_ranks_as_codes(output: Output, name: str) -> Codebook:
    """Statistics packages sort text by the alphabet, so an ordinal column keeps its order only as codes."""
    book = output.codebook(name)
    if (
        book.codes
        or book.missing is not None
        or not (book.metadata.ordered and arrow.is_text(output.table[name]))
    ):
        return book
    labels: dict[Code, str] = dict(enumerate(map(str, book.metadata.categories), 1))
    return replace(book.but(value_labels=labels), codes={label: code for code, label in labels.items()})


def _plain(values: pa.Array) -> pa.Array:
    """Numbers, true and false, dates, times or text."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return _plain(values.dictionary_decode())
    has_a_date = pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and not kind.tz)
    is_plain = arrow.is_numeric(values) or pa.types.is_boolean(kind) or has_a_date or pa.types.is_time(kind)
    return values if is_plain else as_text(values)


def _coded(values: pa.Array, book: Codebook, known: tuple[str, ...]) -> tuple[pa.Array, ColumnMetadata]:
    """A label that a step made gets the next free code."""
    about, labelled = book.metadata, as_dictionary(pa.chunked_array([values]), known)
    codes, labels = dict(book.codes), dict(about.value_labels)
    numbers = [code for code in codes.values() if not isinstance(code, str)]
    free = (code for code in _free_codes(numbers, about) if code not in labels)
    for label in labelled.dictionary.to_pylist():
        if label not in codes:
            codes[label] = next(free) if numbers else label
            labels |= {codes[label]: label} if numbers else {}
    in_order: list[Code] = [codes[label] for label in labelled.dictionary.to_pylist()]
    kind = pa.int64() if all(isinstance(code, int) for code in codes.values()) else pa.float64()
    coded = pa.array(in_order, kind if numbers else arrow.TEXT).take(labelled.indices)
    return coded, replace(about, value_labels=labels, categories=())


def _free_codes(taken: list[float], about: ColumnMetadata) -> Iterator[int]:
    """Upwards from the greatest, or downwards from the least if all that is above means missing."""
    taken = [code for code in taken if abs(code) < 1e15]
    high, low = int(max(taken, default=0)) + 1, int(min(taken, default=0)) - 1
    near = np.concatenate([high + np.arange(10_000), low - np.arange(10_000)])
    return chain(near[~declared_missing(pa.array(near), about)].tolist(), count(high + 10_000))
