"""Weka's ARFF files, and KEEL's, which add a little to them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.formats.metadata import NO_METADATA, ColumnMetadata
from ...batches.batch import Kind
from ...messages import Note, Refusal, in_quotes, quoted
from ...numerics import arrow
from ...numerics.arrays import places_when_parted
from ...numerics.progress import Progress
from .. import limits
from ..columns.dates.java_dates import in_declared_format
from ..columns.names import free_name, usable_names
from ..columns.numbers import parse_numbers
from ..sheet import Cells, Sheet, Source
from .decoding import Text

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
    unlisted: str | None
    """Its value in a sparse row that does not list it."""
    metadata: ColumnMetadata = NO_METADATA
    date_format: str = ""


def read_arff(text: Text, source: Source, progress: Progress) -> Sheet:
    everything = re.split(r"\r\n|\r|\n", b"".join(text.blocks()).decode())
    lines = ((n, line) for n, raw in enumerate(everything, 1) if (line := raw.strip()) and line[0] != "%")
    attributes = _attributes(lines)
    weights: dict[int, str] = {}

    def parsed(number: int, line: str) -> list[str | None]:
        if "{" in line and (weight := _WEIGHT.search(line)):
            line = line[: weight.start()].rstrip().removesuffix(",").rstrip()
            weights[number] = weight[1]
        return _row(line, attributes, number)

    blocks, file_rows, width = [], list[int](), len(attributes)
    while numbered := list(islice(lines, max(_CELLS_AT_ONCE // width, 1))):
        progress(0.8 * numbered[0][0] / len(everything))
        blocks.append(_block(numbered, width, parsed))
        file_rows += [number for number, _ in numbered]
        if len(file_rows) * width > max(limits.RESULT_CELLS // 10, text.size):
            raise Refusal("Its sparse rows come to over 50 million cells. Leave out rows or attributes.")
    if not blocks:
        raise Refusal("It has no rows after @data. Export the table again from where it came from.")
    notes: list[Note] = list(text.notes)
    names = usable_names([attribute.name for attribute in attributes], notes)
    cells, columns = pa.concat_arrays(blocks), {}
    blocks.clear()
    for at, (name, attribute) in enumerate(zip(names, attributes, strict=True)):
        progress(0.8 + 0.2 * at / width)
        values = cells.take(np.arange(at, len(cells), width))
        columns[name] = _cells(replace(attribute, name=name), values, file_rows, notes)
    if weights:
        texts = pa.array([weights.get(row, "1") for row in file_rows], arrow.TEXT)
        name = free_name("_weight", columns, [])
        columns[name] = Cells(
            parse_numbers(texts, ".").values, typed=True, metadata=ColumnMetadata(is_weight=True)
        )
    source = replace(source, format="arff", encoding=text.encoding)
    return Sheet(source, columns, np.array(file_rows), tuple(notes))


def _attributes(lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    listed: dict[str, list[str | None]] = {}
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return [_with_role(attribute, listed) for attribute in attributes]
        if keel := re.match(r"@(input|output)s?\s(.*)", line, re.IGNORECASE):
            listed[keel[1].lower()] = _words(keel[2])
        elif not line.lower().startswith("@relation"):
            attributes.append(_attribute(line, number))
            limits.check_width(len(attributes))
    raise Refusal("It has no attributes followed by @data, so it is not a whole ARFF file. Get a fresh copy.")


def _attribute(line: str, number: int) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    name, declared = (_unquoted(match[1]) or "?", match[2]) if match else ("", "?")
    if declared.startswith("{") and "}" in declared:
        inside = declared[1 : declared.rindex("}")]
        labels = tuple(dict.fromkeys(filter(None, _values(inside) if "," in inside else _words(inside))))
        return _Attribute(name, "category", next(iter(labels), None), ColumnMetadata(categories=labels))
    if not (kind := _KINDS.get(re.split(r"\W", declared.lower())[0])):
        raise Refusal(
            f"Line {number}, {quoted([line])}, does not declare a numeric, nominal, string or date "
            "attribute. "
            "Correct it, or save the table as CSV."
        )
    date_format = next(iter(_words(declared[4:])), "") if kind == "date" else ""
    return _Attribute(name, kind, "0" if kind == "number" else None, date_format=date_format or "")


def _with_role(attribute: _Attribute, listed: dict[str, list[str | None]]) -> _Attribute:
    if attribute.name in listed.get("output", ()):
        return replace(attribute, metadata=replace(attribute.metadata, role="target"))
    if len(listed) == 2 and attribute.name not in listed["input"]:
        return replace(attribute, metadata=replace(attribute.metadata, role="carried"))
    return attribute


def _block(
    numbered: list[tuple[int, str]], width: int, parsed: Callable[[int, str], list[str | None]]
) -> pa.Array:
    """These lines' values, row after row. Plain lines are split all at once, and the others are `parsed`."""
    lines = pa.array([line for _, line in numbered], arrow.TEXT)
    split = pc.split_pattern(lines, ",")
    is_plain = arrow.matches(lines, _PLAIN_LINE) & (np.diff(split.offsets) == width)
    cells = pc.utf8_trim_whitespace((split if is_plain.all() else split.filter(is_plain)).flatten())
    gaps = arrow.flags(pc.is_in(cells, pa.array(_MISSING, arrow.TEXT)))
    cells = arrow.blanked(pc.ascii_trim(cells, "'\""), gaps)
    if is_plain.all():
        return cells
    others = [value for at in np.flatnonzero(~is_plain).tolist() for value in parsed(*numbered[at])]
    rows = places_when_parted(is_plain)
    return pa.concat_arrays([cells, pa.array(others, arrow.TEXT)]).take(
        (rows[:, None] * width + np.arange(width)).ravel()
    )


def _row(line: str, attributes: list[_Attribute], number: int) -> list[str | None]:
    """Weka parts values at spaces too. Many files leave a label's spaces unquoted, so commas come first."""
    row = _sparse_row(line, attributes, number) if line.startswith("{") else _values(line)
    if len(row) < len(attributes) and len(words := _words(line)) == len(attributes):
        declared = [attribute.metadata.categories for attribute in attributes]
        if all(not labels or word in (None, *labels) for word, labels in zip(words, declared, strict=True)):
            return words
    if len(row) == len(attributes) + 1 and _LAST_COMMA.search(line):
        row.pop()
    if len(row) != len(attributes):
        raise Refusal(
            f"Line {number} has {len(row)} values, but {len(attributes)} attributes are declared. "
            "Put quotes around any value that holds a comma."
        )
    return row


def _words(line: str) -> list[str | None]:
    return [_unquoted(word) for word in _WORD.findall(line) if not word.startswith("%")]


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
    if position < len(inside) or not line.endswith("}"):
        raise Refusal(f"Line {number} is not a sparse row such as {{0 1.5, 3 yes}}. Correct it.")
    return row


def _unquoted(value: str) -> str | None:
    if re.fullmatch(_QUOTED, value):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
    return None if value in _MISSING else value


def _cells(attribute: _Attribute, cells: pa.Array, file_rows: list[int], notes: list[Note]) -> Cells:
    if attribute.date_format:
        cells = in_declared_format(attribute.name, cells, attribute.date_format, notes)
    if attribute.kind != "number":
        return Cells(cells, typed=True, declared=attribute.kind, metadata=attribute.metadata)
    numbers = parse_numbers(cells, ".")
    if len(numbers.strays):
        stray = numbers.strays[0]
        raise Refusal(
            f"Line {file_rows[stray]} has {quoted([cells[stray].as_py()])} for {in_quotes(attribute.name)}, "
            "which is "
            "declared as a number. Correct it, or write ? for a missing value."
        )
    return Cells(cells if numbers.code else numbers.values, typed=True, metadata=attribute.metadata)
