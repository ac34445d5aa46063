"""Weka's ARFF files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ...api.errors import Refusal
from ...api.notes import Note
from ...api.phrases import in_quotes, quoted
from ...api.preparing.batch import Kind
from ...numerics import arrow
from ...numerics.progress import Progress
from .. import limits
from ..columns.names import usable_names
from ..columns.numbers import parse_numbers
from ..sheet import Cells, Sheet, Source
from .decoding import Text

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,%]*)\s*(,|%.*|$)")
_SPARSE_VALUE = re.compile(rf"\s*(\d{{1,9}})\s+({_QUOTED}|[^,]*)\s*(?:,|$)")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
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
    unlisted: str | None
    """Its value in a sparse row that does not list it."""


def read_arff(text: Text, source: Source, progress: Progress) -> Sheet:
    everything = re.split(r"\r\n|\r|\n", b"".join(text.blocks()).decode())
    lines = ((n, line) for n, raw in enumerate(everything, 1) if (line := raw.strip()) and line[0] != "%")
    attributes = _attributes(lines)
    rows: list[list[str | None]] = []
    file_rows = []
    for number, line in lines:
        if not len(rows) % 2000:
            progress(number / len(everything))
        row = _sparse_row(line, attributes, number) if line[0] == "{" else _values(line)
        if len(row) != len(attributes):
            raise Refusal(
                f"Line {number} has {len(row)} values, but {len(attributes)} attributes are declared. "
                "Put quotes around any value that holds a comma, and remove any row weights."
            )
        rows.append(row)
        file_rows.append(number)
    if not rows:
        raise Refusal("It has no rows after @data. Export the table again from where it came from.")
    notes: list[Note] = list(text.notes)
    names = usable_names([attribute.name for attribute in attributes], notes)
    columns = [
        _cells(a, values, file_rows) for a, values in zip(attributes, zip(*rows, strict=True), strict=True)
    ]
    source = replace(source, format="arff", encoding=text.encoding)
    return Sheet(source, dict(zip(names, columns, strict=True)), np.array(file_rows), tuple(notes))


def _attributes(lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if line.lower().startswith("@relation"):
            continue
        match = _ATTRIBUTE.fullmatch(line)
        name, declared = (_unquoted(match[1]) or "?", match[2]) if match else ("", "?")
        if declared.startswith("{") and "}" in declared:
            attributes.append(_Attribute(name, "category", _values(declared[1 : declared.rindex("}")])[0]))
        elif kind := _KINDS.get(re.split(r"\W", declared.lower())[0]):
            attributes.append(_Attribute(name, kind, "0" if kind == "number" else None))
        else:
            raise Refusal(
                f"Line {number}, {quoted([line])}, does not declare a numeric, nominal, "
                "string or date attribute. "
                "Correct it, or save the table as CSV."
            )
        limits.check_width(len(attributes))
    raise Refusal("It has no attributes followed by @data, so it is not a whole ARFF file. Get a fresh copy.")


def _values(line: str) -> list[str | None]:
    values, position = [], 0
    while match := _VALUE.match(line, position):
        values.append(_unquoted(match[1].strip()))
        if match[2] != ",":
            break
        position = match.end()
    return values


def _sparse_row(line: str, attributes: list[_Attribute], number: int) -> list[str | None]:
    row, inside, position = [attribute.unlisted for attribute in attributes], line[1:-1].strip(), 0
    while (match := _SPARSE_VALUE.match(inside, position)) and int(match[1]) < len(row):
        row[int(match[1])], position = _unquoted(match[2].strip()), match.end()
    if position < len(inside) or not line.endswith("}") or re.search(r"\}\s*,\s*\{[\d.]+$", inside):
        raise Refusal(
            f"Line {number} is not a sparse row such as {{0 1.5, 3 yes}}. "
            "Correct it, and remove any row weights."
        )
    return row


def _unquoted(value: str) -> str | None:
    if re.fullmatch(_QUOTED, value):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
    return None if value in ("?", "") else value


def _cells(attribute: _Attribute, values: tuple[str | None, ...], file_rows: list[int]) -> Cells:
    cells = pa.array(values, arrow.TEXT)
    if attribute.kind != "number":
        return Cells(cells, typed=True, declared=attribute.kind)
    numbers = parse_numbers(cells, ".")
    if len(numbers.strays):
        stray = numbers.strays[0]
        raise Refusal(
            f"Line {file_rows[stray]} has {quoted([cells[stray].as_py()])} for {in_quotes(attribute.name)}, "
            "which is "
            "declared as a number. Correct it, or write ? for a missing value."
        )
    return Cells(cells if numbers.code else numbers.values, typed=True)
