"""Reads Weka's ARFF files, dense or sparse, and KEEL's files, which add input and output roles to ARFF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.file_format import NO_METADATA, ColumnMetadata
from ...batches.batch import Kind
from ...messages import Message, Note, Refusal, in_quotes
from ...numerics import arrow
from ...numerics.arrays import partition_positions
from ...numerics.progress import Progress
from .. import limits
from ..columns.dates.java_dates import in_declared_format
from ..columns.names import unused_name, usable_names
from ..columns.numbers import parse_numbers
from ..sheet import Cells, Sheet, Source
from .decoding import DecodedText

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,%]*)\s*(,|%.*|$)")
_SPARSE_VALUE = re.compile(rf"\s*(\d{{1,9}})\s+({_QUOTED}|[^,]*)\s*(?:,|$)")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_WORD = re.compile(rf"{_QUOTED}|%.*|[^\s,%]+")
_WEIGHT = re.compile(r"(?<=[\s,}])\{ *((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?) *\}\s*(?:%[^'\"]*)?$")
_PLAIN_VALUE = r"""(?: *(?:'[^'"\\,{]*'|"[^'"\\,{]*") *|[^'",%{]*)"""
_PLAIN_LINE = rf"^{_PLAIN_VALUE}(?:,{_PLAIN_VALUE})*$"
_LAST_COMMA = re.compile(r",\s*(?:%[^'\"]*)?$")
_MISSING = ("?", "", "<null>")
_CELLS_AT_ONCE = 50_000
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS: dict[str, Kind] = {
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "string": "text",
    "date": "date",
}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: Kind
    sparse_default: str | None
    """This is its value in a sparse row that does not list it."""
    metadata: ColumnMetadata = NO_METADATA
    date_format: str = ""


def read_arff(text: DecodedText, source: Source, progress: Progress) -> Sheet:
    all_lines = re.split(r"\r\n|\r|\n", b"".join(text.blocks()).decode())
    lines = ((n, line) for n, raw in enumerate(all_lines, 1) if (line := raw.strip()) and line[0] != "%")
    attributes = _parse_header(lines)
    width = len(attributes)
    weights: dict[int, str] = {}
    blocks = []
    file_rows: list[int] = []
    while numbered := list(islice(lines, max(_CELLS_AT_ONCE // width, 1))):
        progress(0.8 * numbered[0][0] / len(all_lines))
        blocks.append(_parse_block(numbered, attributes, weights))
        file_rows += [number for number, _ in numbered]
        if len(file_rows) * width > max(limits.RESULT_CELLS // 10, text.approximate_size):
            raise Refusal.of(
                "too_many_cells",
                "The sparse rows expand to more than 50 million cells. "
                "Remove some rows or attributes from the file.",
            )
    if not blocks:
        raise Refusal.of(
            "empty_table",
            "The file has no rows after @data. Export the table again from the program that made it.",
        )
    notes = list(text.notes)
    names = usable_names([attribute.name for attribute in attributes], notes)
    cells = pa.concat_arrays(blocks)
    blocks.clear()
    columns = {}
    for position, (name, attribute) in enumerate(zip(names, attributes, strict=True)):
        progress(0.8 + 0.2 * position / width)
        values = cells.take(np.arange(position, len(cells), width))
        columns[name] = _typed_cells(replace(attribute, name=name), values, file_rows, notes)
    if weights:
        values = parse_numbers(pa.array([weights.get(row, "1") for row in file_rows], arrow.TEXT), ".").values
        name = unused_name("_weight", columns, [])
        columns[name] = Cells(values, typed=True, metadata=ColumnMetadata(is_weight=True))
    source = replace(source, format="arff", encoding=text.encoding)
    return Sheet(source, columns, np.array(file_rows), tuple(notes))


def _parse_header(lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    keel_roles: dict[str, list[str | None]] = {}
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return [_with_role(attribute, keel_roles) for attribute in attributes]
        if keel := re.match(r"@(input|output)s?\s(.*)", line, re.IGNORECASE):
            keel_roles[keel[1].lower()] = _words(keel[2])
        elif not line.lower().startswith("@relation"):
            attributes.append(_parse_attribute(line, number))
            limits.check_width(len(attributes))
    raise Refusal.of(
        "damaged_file",
        "The ARFF file is incomplete, because its attributes or its @data line are missing. "
        "Get a new copy of the file.",
    )


def _parse_attribute(line: str, number: int) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    name = (_unquoted(match[1]) or "?") if match else ""
    declared = match[2] if match else "?"
    if declared.startswith("{") and "}" in declared:
        inside = declared[1 : declared.rindex("}")]
        labels = tuple(dict.fromkeys(filter(None, _values(inside) if "," in inside else _words(inside))))
        return _Attribute(name, "category", next(iter(labels), None), ColumnMetadata(categories=labels))
    if not (kind := _KINDS.get(re.split(r"\W", declared.lower())[0])):
        raise Refusal.of(
            "invalid_arff_attribute",
            "Line {line:d} does not declare a numeric, nominal, string or date attribute: {text!q}. "
            "Correct the line, or save the table as CSV.",
            line=number,
            text=line,
        )
    date_format = next(iter(_words(declared[4:])), "") if kind == "date" else ""
    return _Attribute(name, kind, "0" if kind == "number" else None, date_format=date_format or "")


def _with_role(attribute: _Attribute, keel_roles: dict[str, list[str | None]]) -> _Attribute:
    if attribute.name in keel_roles.get("output", ()):
        return replace(attribute, metadata=replace(attribute.metadata, role="target"))
    if len(keel_roles) == 2 and attribute.name not in keel_roles["input"]:
        return replace(attribute, metadata=replace(attribute.metadata, role="carried"))
    return attribute


def _parse_block(
    numbered: list[tuple[int, str]], attributes: list[_Attribute], weights: dict[int, str]
) -> pa.Array:
    """Return these lines' values, row after row, and put any row's weight into `weights`."""
    width = len(attributes)
    lines = pa.array([line for _, line in numbered], arrow.TEXT)
    split = pc.split_pattern(lines, ",")  # For speed, the plain lines are split all at once.
    is_plain = arrow.matches(lines, _PLAIN_LINE) & (np.diff(split.offsets) == width)
    cells = pc.utf8_trim_whitespace((split if is_plain.all() else split.filter(is_plain)).flatten())
    is_missing = arrow.flags(pc.is_in(cells, pa.array(_MISSING, arrow.TEXT)))
    cells = arrow.with_nulls(pc.ascii_trim(cells, "'\""), is_missing)
    if is_plain.all():
        return cells
    others = []
    for number, line in compress(numbered, (~is_plain).tolist()):
        if "{" in line and (weight := _WEIGHT.search(line)):
            line = line[: weight.start()].rstrip().removesuffix(",").rstrip()
            weights[number] = weight[1]
        others += _parse_row(line, attributes, number)
    order = (partition_positions(is_plain)[:, None] * width + np.arange(width)).ravel()
    return pa.concat_arrays([cells, pa.array(others, arrow.TEXT)]).take(order)


def _parse_row(line: str, attributes: list[_Attribute], number: int) -> list[str | None]:
    """Split a line at commas, or failing that at spaces as Weka does. Many labels hold unquoted spaces."""
    row = _parse_sparse_row(line, attributes, number) if line.startswith("{") else _values(line)
    if len(row) < len(attributes) and len(words := _words(line)) == len(attributes):
        declared = [attribute.metadata.categories for attribute in attributes]
        if all(not labels or word in (None, *labels) for word, labels in zip(words, declared, strict=True)):
            return words
    if len(row) == len(attributes) + 1 and _LAST_COMMA.search(line):
        row.pop()
    if len(row) != len(attributes):
        raise Refusal.of(
            "wrong_row_width",
            "Line {line:d} has {count:# value|# values}, but the file declares "
            "{expected:# attribute|# attributes}. Put quotes around any value that contains a comma.",
            line=number,
            count=len(row),
            expected=len(attributes),
        )
    return row


def _words(line: str) -> list[str | None]:
    return [_unquoted(word) for word in _WORD.findall(line) if not word.startswith("%")]


def _values(line: str) -> list[str | None]:
    values = []
    position = 0
    while match := _VALUE.match(line, position):
        values.append(_unquoted(match[1].strip()))
        if match[2] != ",":
            break
        position = match.end()
    return values


def _parse_sparse_row(line: str, attributes: list[_Attribute], number: int) -> list[str | None]:
    row = [attribute.sparse_default for attribute in attributes]
    inside = line[1:-1].strip()
    position = 0
    while (match := _SPARSE_VALUE.match(inside, position)) and int(match[1]) < len(row):
        row[int(match[1])] = _unquoted(match[2].strip())
        position = match.end()
    if position < len(inside) or not line.endswith("}"):
        template = Message("Line {line:d} is not a valid sparse row. Write it in the form {{0 1.5, 3 yes}}.")
        raise Refusal.of("invalid_sparse_row", template, line=number)
    return row


def _unquoted(value: str) -> str | None:
    if re.fullmatch(_QUOTED, value):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
    return None if value in _MISSING else value


def _typed_cells(attribute: _Attribute, cells: pa.Array, file_rows: list[int], notes: list[Note]) -> Cells:
    if attribute.date_format:
        cells = in_declared_format(attribute.name, cells, attribute.date_format, notes)
    if attribute.kind != "number":
        return Cells(cells, typed=True, declared=attribute.kind, metadata=attribute.metadata)
    numbers = parse_numbers(cells, ".")
    if len(numbers.unparsed):
        raise Refusal.of(
            "not_a_number",
            "Column {column} is declared as numeric, but line {line:d} has the value {value!q}. "
            "Correct the value, or write ? if it is missing.",
            line=file_rows[numbers.unparsed[0]],
            value=cells[numbers.unparsed[0]].as_py(),
            column=in_quotes(attribute.name),
        )
    return Cells(cells if numbers.code else numbers.values, typed=True, metadata=attribute.metadata)
