"""Writes a file through a format plugin, turning value labels back into codes for formats such as SPSS's."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, compress, count
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.array_checks import MalformedResult
from ...api.file_format import Code, ColumnMetadata, LabelledTable, Measure
from ...api.scratch_folders import scratch_folder
from ...batches.batch import Kind
from ...messages import Message, Note
from ...numerics import arrow
from ...numerics.cell_text import as_text
from ...numerics.progress import Progress
from ..columns.codebook import Codebook, declared_missing
from ..formats import PluginFormat
from .declared_labels import as_dictionary
from .output import Output


def write_with_plugin(
    plugin: PluginFormat, ending: str, output: Output, stream: IO[bytes], progress: Progress
) -> list[Note]:
    notes: list[Note] = []
    if plugin.method.keeps_codes:
        codebooks = {name: _with_ranks_as_codes(output, name) for name in output.codebooks}
    else:
        bare: dict[str, object] = {"value_labels": {}, "missing_values": (), "missing_ranges": ()}
        codebooks = {name: Codebook(output.codebook(name).but(**bare).metadata) for name in output.codebooks}
    output = replace(output, codebooks=codebooks)
    columns = {name: _stored_column(output, name, notes) for name in output.table.column_names}
    table = pa.table({name: values for name, (values, _) in columns.items()})
    data = LabelledTable(table, {name: metadata for name, (_, metadata) in columns.items()})
    with scratch_folder() as folder:
        path = folder / f"table.{ending}"
        with plugin.calling(notes, progress) as context:
            plugin.method.write(data, path, context)
            if not path.is_file():
                raise MalformedResult("write left no file at the path that it was given")
        with path.open("rb") as written:
            shutil.copyfileobj(written, stream)
    return notes


def _stored_column(output: Output, name: str, notes: list[Note]) -> tuple[pa.Array, ColumnMetadata]:
    """Return the column as the file will store it, with codes for its labels and its missing values."""
    values = _in_plain_type(output.table[name].combine_chunks())
    codebook = output.codebook(name)
    measure = codebook.metadata.measure or _measure_of(output.kinds[name], codebook)
    metadata = replace(codebook.metadata, measure=measure)
    if codebook.codes and arrow.is_text(values):
        values, metadata = _labels_to_codes(values, codebook, metadata, output.labels.get(name, ()))
    if declared_missing(values, metadata).any():
        template = Message(
            "Some valid values in column {columns} now equal its codes for missing values. "
            "Its missing values are therefore written without codes."
        )
        notes.append(Note.of("missing_codes_dropped", template, "warning", columns=[name]))
        codes = [code for code in metadata.value_labels if isinstance(code, str) == arrow.is_text(values)]
        stored = pa.array(codes, arrow.TEXT if arrow.is_text(values) else pa.float64())
        kept = compress(codes, ~declared_missing(stored, metadata))
        labels = {code: metadata.value_labels[code] for code in kept}
        return values, replace(metadata, value_labels=labels, missing_values=(), missing_ranges=())
    if codebook.missing is not None and arrow.is_text(codebook.missing) == arrow.is_text(values):
        is_missing = arrow.flags(pc.is_null(values, nan_is_null=True))
        if not arrow.is_text(values) and values.type != codebook.missing.type:
            values = pa.array(arrow.floats_as_shown(values), mask=is_missing)
        values = pc.if_else(is_missing, codebook.missing.cast(values.type, safe=False), values)
    return values, metadata


def _measure_of(kind: Kind, codebook: Codebook) -> Measure:
    if codebook.shown_kind(kind) == "ordinal":
        return "ordinal"
    return "nominal" if kind in ("category", "text") else "scale"


def _with_ranks_as_codes(output: Output, name: str) -> Codebook:
    """Give an ordinal column's labels the codes 1, 2, 3, since statistics packages sort text by alphabet."""
    codebook = output.codebook(name)
    is_ordered_text = codebook.metadata.ordered and arrow.is_text(output.table[name])
    if codebook.codes or codebook.missing is not None or not is_ordered_text:
        return codebook
    labels: dict[Code, str] = dict(enumerate(map(str, codebook.metadata.categories), 1))
    return replace(codebook.but(value_labels=labels), codes={label: code for code, label in labels.items()})


def _in_plain_type(values: pa.Array) -> pa.Array:
    """Return the values as numbers, booleans, dates, times or text."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return _in_plain_type(values.dictionary_decode())
    has_a_date = pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and not kind.tz)
    is_plain = arrow.is_numeric(values) or pa.types.is_boolean(kind) or has_a_date or pa.types.is_time(kind)
    return values if is_plain else as_text(values)


def _labels_to_codes(
    values: pa.Array, codebook: Codebook, metadata: ColumnMetadata, known: tuple[str, ...]
) -> tuple[pa.Array, ColumnMetadata]:
    """Replace each label with its code. A label that a step made gets the next free code."""
    labelled = as_dictionary(pa.chunked_array([values]), known)
    codes = dict(codebook.codes)
    labels = dict(metadata.value_labels)
    numbers = [code for code in codes.values() if not isinstance(code, str)]
    free = (code for code in _free_codes(numbers, metadata) if code not in labels)
    for label in labelled.dictionary.to_pylist():
        if label not in codes:
            codes[label] = next(free) if numbers else label
            labels |= {codes[label]: label} if numbers else {}
    in_order: list[Code] = [codes[label] for label in labelled.dictionary.to_pylist()]
    kind = pa.int64() if all(isinstance(code, int) for code in codes.values()) else pa.float64()
    coded = pa.array(in_order, kind if numbers else arrow.TEXT).take(labelled.indices)
    return coded, replace(metadata, value_labels=labels, categories=())


def _free_codes(taken: list[float], metadata: ColumnMetadata) -> Iterator[int]:
    """Count up from the greatest code, or down from the least if everything above means missing."""
    taken = [code for code in taken if abs(code) < 1e15]
    high = int(max(taken, default=0)) + 1
    low = int(min(taken, default=0)) - 1
    near = np.concatenate([high + np.arange(10_000), low - np.arange(10_000)])
    return chain(near[~declared_missing(pa.array(near), metadata)].tolist(), count(high + 10_000))
