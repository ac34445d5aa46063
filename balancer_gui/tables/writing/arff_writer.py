"""Weka's ARFF."""

from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from ...messages import MOST_LISTED, Note, command_line
from ...numerics import arrow
from ...numerics.cell_text import as_text, only_whole_floats
from ...numerics.progress import Progress
from .declared_labels import as_dictionary
from .delimited_writer import lines
from .output import Output

_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_WEIGHTS = Note.of("instance_weights", "The weights are written as Weka's own, in braces after each row.")


def write_arff(output: Output, stream: IO[bytes], progress: Progress) -> list[Note]:
    table, notes = output.table, list[Note]()
    point_zero = {name: only_whole_floats(table[name]) for name in table.column_names}

    def cells(name: str, values: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(values.type):
            return cells(name, values.dictionary).take(values.indices)
        written = as_text(values, point_zero=point_zero[name])
        if name == output.weights:  # A row with no class has no weight, and needs none.
            return pc.binary_join_element_wise(
                arrow.text("{"), written.fill_null("1"), arrow.text("}"), arrow.text("")
            )
        return (
            pc.replace_substring(written, "inf", "Infinity") if arrow.is_numeric(values) else _quoted(written)
        )

    stream.write(b"@relation balanced\n\n")
    columns, texts = dict(zip(table.column_names, table.columns, strict=True)), []
    spelled = dict(zip(columns, _quoted(pa.array(list(columns), arrow.TEXT)).to_pylist(), strict=True))
    for name, column in list(columns.items()):
        if name == output.weights:
            columns[name] = columns.pop(name)
            notes.append(_WEIGHTS)
            continue
        if output.kinds[name] == "category":
            known = output.labels.get(name)
            columns[name] = as_dictionary(column, known or output.codebook(name).metadata.categories)
            labels = cells(name, columns[name].dictionary).to_pylist()
            declared = "{" + ",".join(labels) + "}"
            if known is not None and len(labels) > len(known):
                notes.append(_unseen(name, columns[name].dictionary[len(known) :].to_pylist()))
        elif pa.types.is_date(column.type):
            declared = "date yyyy-MM-dd"
        elif column.type == pa.timestamp("s"):
            declared = "date 'yyyy-MM-dd HH:mm:ss'"
        else:
            declared = "numeric" if arrow.is_numeric(column) else "string"
        texts += [name] if declared == "string" else []
        stream.write(f"@attribute {spelled[name]} {declared}\n".encode())
    attributes = [name for name in columns if name != output.weights]
    if output.target and output.target in attributes[:-1]:
        template = (
            "Weka takes the last attribute for the class. Choose {columns} there, or give it -c {place}."
        )
        place = str(attributes.index(output.target) + 1)
        notes.append(Note.of("class_not_last", template, columns=[output.target], place=place))
    stream.write(b"\n@data\n")
    special = {name for name in columns if point_zero[name] or name == output.weights}
    for block in lines(pa.table(columns), cells, special, ",", "?", progress):
        stream.write(block)
    return [*notes, _strings(texts)] if texts else notes


def _unseen(name: str, labels: list[str]) -> Note:
    return Note.of(
        "header_differs",
        "Column {columns} has {labels!q}, which the training table lacked. "
        "So the two ARFF headers differ, and "
        "Weka will offer to map them.",
        "warning",
        columns=[name],
        merged="{notes} columns have labels that the training table lacked: {columns}. "
        "So the two ARFF headers "
        "differ, and Weka will offer to map them.",
        labels=tuple(labels),
    )


def _strings(names: list[str]) -> Note:
    return Note.of(
        "string_attributes",
        "{columns} {columns:is|are} text, which most of Weka's classifiers refuse. "
        "Drop {columns:it|them} here, or remove {columns:it|them} in Weka.",
        columns=names,
        flag=command_line("--step", "drop_columns", *(f"column={name}" for name in names[:MOST_LISTED])),
    )


def _quoted(written: pa.Array) -> pa.Array:
    escaped = written
    for character, escape in _ESCAPES.items():
        escaped = pc.replace_substring(escaped, character, escape)
    quote = arrow.text("'")
    in_quotes = pc.binary_join_element_wise(quote, escaped, quote, arrow.text(""))
    return pc.if_else(arrow.matches(written, arrow.narrowed(r"^[\pL\pN_.+-]+$", written)), written, in_quotes)
