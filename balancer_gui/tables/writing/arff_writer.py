"""Writes a table in Weka's ARFF format, with notes on whatever Weka will find awkward in it."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from ...messages import MOST_LISTED, Note, command_line
from ...numerics import arrow
from ...numerics.cell_text import as_text, only_whole_floats
from ...numerics.progress import Progress
from .declared_labels import as_dictionary
from .delimited_writer import concatenate, encode_rows
from .output import Output

_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_WEIGHTS = Note.of(
    "instance_weights", "The weights are written as Weka instance weights, in braces after each row."
)


def write_arff(output: Output, stream: IO[bytes], progress: Progress) -> list[Note]:
    columns = dict(zip(output.table.column_names, output.table.columns, strict=True))
    point_zero = {name for name, column in columns.items() if only_whole_floats(column)}

    def format_cells(name: str, values: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(values.type):
            return format_cells(name, values.dictionary).take(values.indices)
        text = as_text(values, point_zero=name in point_zero)
        if name == output.weights:  # A row with no class has no weight, and needs none.
            return concatenate("{", text.fill_null("1"), "}")
        return pc.replace_substring(text, "inf", "Infinity") if arrow.is_numeric(values) else _quoted(text)

    stream.write(b"@relation balanced\n\n")
    notes = []
    types = {}
    for name, quoted_name in zip(list(columns), _quoted(pa.array(list(columns), arrow.TEXT)), strict=True):
        if name == output.weights:
            columns[name] = columns.pop(name)  # The weight comes last in a row.
            notes.append(_WEIGHTS)
            continue
        if output.kinds[name] == "category":
            known = output.labels.get(name)
            columns[name] = as_dictionary(columns[name], known or output.codebook(name).metadata.categories)
            labels = columns[name].dictionary
            types[name] = "{" + ",".join(format_cells(name, labels).to_pylist()) + "}"
            if known is not None and len(labels) > len(known):
                notes.append(_unseen_labels_note(name, labels[len(known) :].to_pylist()))
        else:
            types[name] = _attribute_type(columns[name])
        stream.write(f"@attribute {quoted_name.as_py()} {types[name]}\n".encode())
    stream.write(b"\n@data\n")
    special = point_zero | ({output.weights} if output.weights else set())
    stream.writelines(encode_rows(pa.table(columns), format_cells, special, ",", "?", progress))
    return [*notes, *_attribute_notes(types, output.target)]


def _attribute_type(column: pa.ChunkedArray) -> str:
    if pa.types.is_date(column.type):
        return "date yyyy-MM-dd"
    if column.type == pa.timestamp("s"):
        return "date 'yyyy-MM-dd HH:mm:ss'"
    return "numeric" if arrow.is_numeric(column) else "string"


def _unseen_labels_note(name: str, labels: list[str]) -> Note:
    return Note.of(
        "header_differs",
        "Column {columns} has the {labels:category|categories} {labels!q}, which {labels:was|were} not in "
        "the training table. The two ARFF headers are therefore different, and Weka will offer to map them.",
        "warning",
        columns=[name],
        merged="{notes} columns have categories that were not in the training table: {columns}. "
        "The two ARFF headers are therefore different, and Weka will offer to map them.",
        labels=tuple(labels),
    )


def _attribute_notes(types: dict[str, str], target: str | None) -> Iterator[Note]:
    if target and target in list(types)[:-1]:
        yield Note.of(
            "class_not_last",
            "By default, Weka uses the last attribute as the class. "
            "In Weka, choose {columns} as the class, or use the option -c {place:d}.",
            columns=[target],
            place=list(types).index(target) + 1,
        )
    if names := [name for name in types if types[name] == "string"]:
        yield Note.of(
            "string_attributes",
            "{columns:Column|Columns} {columns} {columns:contains|contain} text, "
            "which most Weka classifiers cannot use. Remove {columns:it|them} before you export, or in Weka.",
            columns=names,
            flag=command_line("--step", "drop_columns", *(f"column={name}" for name in names[:MOST_LISTED])),
        )


def _quoted(text: pa.Array) -> pa.Array:
    escaped = text
    for character, escape in _ESCAPES.items():
        escaped = pc.replace_substring(escaped, character, escape)
    is_plain = arrow.matches(text, arrow.ascii_pattern(r"^[\pL\pN_.+-]+$", text))
    return pc.if_else(is_plain, text, concatenate("'", escaped, "'"))
