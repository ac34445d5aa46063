"""Reads a column in which the analyst chose some values to mean missing, as if those cells were empty."""

import unicodedata
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ...numerics.arrays import Flags
from ...numerics.cell_text import as_text
from ..settings import ColumnChoice, DateOrder, DecimalMark
from ..sheet import Cells, Sheet
from .codebook import Codebook
from .column_notes import DecimalHint, other_mark
from .column_reader import ColumnReader
from .dates.date_formats import day_of
from .numbers import looks_like_number, parse_numbers, worth_parsing
from .source_column import SourceColumn

_MIDNIGHTS = (" 00:00:00", "T00:00:00", " 00:00")


class MissingValueReader(ColumnReader):
    """Empties the chosen words at once, and the chosen numbers once a first reading shows that '0,0' is 0."""

    def __init__(
        self, name: str, cells: Cells, choice: ColumnChoice, sheet: Sheet, codebook: Codebook
    ) -> None:
        self._words_found: set[str] = set()
        self._is_word = np.zeros(len(cells.values), bool)
        if arrow.is_text(cells.values):
            for value in choice.missing:
                words = [label for label in _labels_for(value, choice) if not looks_like_number(label)]
                if words and (found := _spelled_as(cells.values, words)).any():
                    self._is_word |= found
                    self._words_found.add(value)
            cells = _blanked(cells, self._is_word)
            if cells.typed and not cells.declared and not all(map(looks_like_number, choice.missing)):
                cells = _untyped_if_numbers(cells, choice)
        super().__init__(name, cells, choice, sheet, codebook)

    def read(self, hint: DecimalHint | None) -> SourceColumn:
        column = super().read(hint)
        is_missing = np.zeros_like(self._is_word)
        notes = []
        unmatched = []
        for value in self.choice.missing:
            found = self._cells_holding(value, column)
            if (percent := self._cells_holding_percent(value, column) & ~found).any() and found.any():
                notes.append(self.notes.missing_both_ways(value))
            is_missing |= found | percent
            if not (found.any() or percent.any() or value in self._words_found):
                unmatched.append(value)
        if is_missing.any() or self.choice.merges:
            column = self._read_without(is_missing, column.decimal, hint)
        if count := int(np.count_nonzero(is_missing | self._is_word)):
            notes.insert(0, self.notes.made_missing(self.choice.missing, count))
        if unmatched:
            notes.append(self.notes.missing_not_found(unmatched))
        if declared := column.codebook.metadata.categories:
            kept = tuple(label for label in declared if label not in self.choice.missing)
            column = replace(column, codebook=column.codebook.but(categories=kept))
        return replace(column, notes=(*notes, *column.notes))

    def _cells_holding(self, value: str, column: SourceColumn) -> Flags:
        """Find the cells that hold the value, either as they were saved or as they are read."""
        found = np.zeros_like(self._is_word)
        for label in _labels_for(value, self.choice):
            if not arrow.is_numeric(self.cells.values):
                found |= _spelled_as(self.cells.values, [label])
            if arrow.is_numeric(column.values):
                found |= _equal_to(column.values, label, column.decimal)
        return found

    def _cells_holding_percent(self, value: str, column: SourceColumn) -> Flags:
        """Find the cells such as '5%' for the value 5, though they are read as 0.05."""
        if not (self.numbers and self.numbers.unit == "%" and arrow.is_numeric(column.values)):
            return np.zeros_like(self._is_word)
        has_sign = arrow.matches(self.cells.values, "%")
        return has_sign & _equal_to(column.values, f"{value}%", column.decimal)

    def _read_without(
        self, is_missing: Flags, mark: DecimalMark | None, hint: DecimalHint | None
    ) -> SourceColumn:
        cells = _blanked(self.cells, is_missing)
        if cells.as_saved and not (arrow.floats(cells.values) % 1 > 0).any():
            # Only the text tells whether the rest are integers.
            cells = _blanked(cells.as_saved(), is_missing)
        merges = {old: new for old, new in self.choice.merges.items() if new not in self.choice.missing}
        choice = self.choice.but(merges=merges)
        reader = ColumnReader(self.name, cells, choice, self.sheet, self.codebook)
        if reader.numbers and reader.numbers.ambiguous_cell and mark and hint is None:
            # The cells that proved the decimal mark are gone, and what they proved still holds.
            reader = ColumnReader(self.name, cells, choice.but(decimal=mark), self.sheet, self.codebook)
        return reader.read(hint)


def _labels_for(value: str, choice: ColumnChoice) -> list[str]:
    """Return the value and the labels that are merged into it."""
    return [value, *(old for old, new in choice.merges.items() if new == value)]


def _blanked(cells: Cells, is_missing: Flags) -> Cells:
    return replace(cells, values=arrow.with_nulls(cells.values, is_missing))


def _untyped_if_numbers(cells: Cells, choice: ColumnChoice) -> Cells:
    """Untype text that is all numbers, since Parquet and pandas store them as text if one cell is a word."""
    values = pc.utf8_trim_whitespace(cells.values)
    values = arrow.with_nulls(values, arrow.matches(values, "^$"))
    if choice.kind in ("text", "date") or not worth_parsing(values):
        return cells
    numbers = parse_numbers(values, choice.decimal)
    return Cells(values) if numbers.count and not len(numbers.unparsed) and not numbers.code else cells


def _spelled_as(values: pa.Array, labels: Collection[str]) -> Flags:
    spellings = {spelling for label in labels for spelling in _spellings_of(label)}
    if pa.types.is_temporal(values.type):
        for label in labels:
            days = {day for order in get_args(DateOrder) if (day := day_of(label, order))}
            if len(days) == 1:
                spellings |= _spellings_of(days.pop().isoformat())
    if pa.types.is_boolean(values.type):
        spellings |= {word for digit, word in (("0", "false"), ("1", "true")) if digit in spellings}
    elif pa.types.is_timestamp(values.type) and values.type.tz:
        spelled = arrow.flags(pc.is_in(as_text(values), pa.array(spellings, arrow.TEXT)))
        return spelled | _spelled_as(pc.local_timestamp(values), labels)
    return arrow.flags(pc.is_in(pc.utf8_trim_whitespace(as_text(values)), pa.array(spellings, arrow.TEXT)))


def _spellings_of(label: str) -> set[str]:
    """Return the ways in which other programs write the label: True as true, or a day as its midnight."""
    label = label.strip()
    if label.lower() in ("true", "false"):
        return {label, label.lower(), label.upper(), label.title()}
    spellings = {label, unicodedata.normalize("NFC", label), unicodedata.normalize("NFD", label)}
    if label[:1].isdigit():
        day = next((label.removesuffix(end) for end in _MIDNIGHTS if label.endswith(end)), label)
        spellings |= {day, *(day + end for end in _MIDNIGHTS)}
    return spellings


def _equal_to(numbers: pa.Array, label: str, mark: DecimalMark | None) -> Flags:
    """Match the label as a number. A point is read as in the window, and a comma as in the column."""
    first: DecimalMark = (mark or ".") if "," in label else "."
    for decimal in (first, other_mark(first)):
        if (wanted := parse_numbers(pa.array([label.strip()], arrow.TEXT), decimal)).count:
            if not pa.types.is_integer(numbers.type):
                number = arrow.floats(wanted.values)[0]
                with np.errstate(over="ignore"):
                    rounded = np.float32(number) if numbers.type == pa.float32() else number
                return (arrow.floats(numbers) == rounded) & (np.isinf(rounded) == np.isinf(number))
            with suppress(pa.ArrowInvalid):  # It is a fraction, or too large for the column's type.
                return arrow.flags(pc.equal(numbers, wanted.values.cast(numbers.type)[0]))
            break
    return np.zeros(len(numbers), bool)
