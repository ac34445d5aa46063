"""Converts or refuses the arguments of a formula's function, and lets it report rows that have a problem."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..batches.batch import Column
from ..messages import Message, Refusal
from ..numerics import arrow
from ..numerics.arrays import MISSING_CODE, Flags, Ints
from ..numerics.cell_text import as_text
from .mistakes import FormulaMistake, Place
from .nodes import Node
from .operands import Operand, boolean_operand, date_operand, fits_int64, flags_by_row, int64_of

_KIND_NAMES = {
    "number": Message("a number"),
    "boolean": Message("true or false"),
    "text": Message("text"),
    "date": Message("a date"),
    "label": Message("a category"),
}
_TYPE_A_NUMBER = Message("Type a number with a decimal point, or a column name in square brackets.")
COMPARE_IT = Message("Compare it with a value, using =, < or >.")
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?$"
_LONGEST_PLAIN = 20


@dataclass(frozen=True, eq=False)
class Call:
    """One call of a function or an operator. Its methods convert the arguments, or refuse them."""

    formula: str
    nodes: Sequence[Node]
    operands: Sequence[Operand]
    constant: Sequence[bool]
    """This says, for each argument, whether it is free of columns."""
    codes: Ints | None
    """If the operands hold a category's levels, this is each row's level."""
    live_rows: Callable[[int | None], Flags]
    """It gives the live rows: those that the IFs around this call, or around one argument, send here."""
    note: Callable[[str, int], None]

    def __len__(self) -> int:
        return len(self.operands)

    def report(self, problem: str, where: Flags) -> None:
        """Note a problem, and count the live rows that have it."""
        if where.any() and (count := np.count_nonzero(self._rows(where))):
            self.note(problem, int(count))

    def mistake(self, index: int, kind: str, template: Message, /, **values: Any) -> FormulaMistake:
        """Return a mistake in one argument. The template may name its `{place}` and its `{value_kind}`."""
        place = Place(self.formula, self.nodes[index].start, self.nodes[index].end)
        return place.mistake(kind, template, value_kind=_KIND_NAMES[self.operands[index].kind], **values)

    def not_a_condition(self, index: int) -> FormulaMistake:
        template = Message("In the formula, {place} is {value_kind}, but a condition is needed. {remedy}")
        return self.mistake(index, "formula_condition_needed", template, remedy=COMPARE_IT)

    def is_empty_text(self, index: int) -> bool:
        return self.nodes[index].value == ""

    def number(self, index: int, remedy: Message | None = None) -> Operand:
        """Return the argument as numbers. Booleans serve as they are."""
        operand = self.operands[index]
        example = None
        if operand.kind in ("number", "boolean"):
            return operand
        if operand.kind == "label":
            numbers = label_numbers(operand)
            if (example := self.example(index, numbers.missing & ~operand.missing)) is None:
                return numbers
            template = Message(
                "In the formula, {place} contains text such as {example!q}, but a number is needed. {remedy}"
            )
            remedy = remedy or Message('Compare it with text, as in = "old", or convert it with VALUE.')
        elif operand.kind == "date":
            template = Message("In the formula, {place} is a date, but a number is needed. {remedy}")
            remedy = Message("Convert it with YEAR, MONTH or DAYS.")
        else:
            if self.nodes[index].kind != "literal":
                remedy = remedy or Message("Convert it with VALUE.")
            elif not (numbers := parse_numbers(operand.data)).missing[0]:
                return numbers
            template = Message("In the formula, {place} is text, but a number is needed. {remedy}")
        remedy = remedy or _TYPE_A_NUMBER
        raise self.mistake(index, "formula_number_needed", template, example=example, remedy=remedy)

    def numbers(self) -> list[Operand]:
        return [self.number(index) for index in range(len(self))]

    def boolean(self, index: int) -> Operand:
        operand = self.operands[index]
        if operand.kind == "boolean":
            return operand
        if operand.kind in ("text", "date"):
            raise self.not_a_condition(index)
        number = self.number(index, COMPARE_IT)
        return boolean_operand(number.floats != 0, number.missing)

    def text(self, index: int) -> Operand:
        operand = self.operands[index]
        if operand.kind == "text":
            return operand
        if operand.kind == "number":
            return Operand("text", _format_numbers(operand))
        if operand.kind == "boolean":
            return Operand("text", pc.if_else(operand.to_arrow(), arrow.text("TRUE"), arrow.text("FALSE")))
        if operand.kind == "label":
            values = operand.data
        else:
            values = operand.to_arrow() if operand.column is None else operand.column.cells
        if pa.types.is_timestamp(values.type):
            return Operand("text", pc.replace_substring_regex(as_text(values), " 00:00:00$", ""))
        return Operand("text", as_text(values))

    def date(self, index: int, *, or_time: bool = False) -> Operand:
        operand = self.operands[index]
        if operand.kind in ("date", "label") and operand.column is not None:
            return self._column_dates(index, operand.column, or_time)
        if operand.kind == "date":
            return operand
        if (moment := iso_datetime(self.nodes[index])) is None:
            template = Message(
                "In the formula, {place} is {value_kind}, but a date is needed. "
                'Use a date column, or a date in quotes, such as "2020-01-31".'
            )
            raise self.mistake(index, "formula_date_needed", template)
        offset = moment.utcoffset()
        offsets = None if offset is None else pa.array([offset], pa.duration("us"))
        return date_operand(pa.array([moment.replace(tzinfo=None)], pa.timestamp("us")), offsets)

    def dates(self) -> list[Operand]:
        return [self.date(index) for index in range(len(self))]

    def _column_dates(self, index: int, column: Column, or_time: bool) -> Operand:
        with at_place(self.formula, self.nodes[index]):
            dates = column.dates
            offsets = column.utc_offsets
        if pa.types.is_duration(dates.type) or (pa.types.is_time(dates.type) and not or_time):
            template = Message(
                "In the formula, {place} contains times without dates. Choose a column that contains dates."
            )
            raise self.mistake(index, "formula_date_needed", template)
        if self.codes is not None:
            row_of_level = np.full(len(self.operands[index]), MISSING_CODE)
            row_of_level[self.codes] = np.arange(len(self.codes))
            dates = arrow.take_or_null(dates, row_of_level)
            offsets = None if offsets is None else arrow.take_or_null(offsets, row_of_level)
        return date_operand(dates, offsets)

    def example(self, index: int, where: Flags) -> str | None:
        """Return the argument's first value in a live row among `where`, if there is one."""
        if not where.any() or not (rows := self._rows(where, index)).any():
            return None
        row = int(rows.argmax())
        position = row if self.codes is None else int(self.codes[row])
        return as_text(self.operands[index].data)[position].as_py()

    def _rows(self, where: Flags, index: int | None = None) -> Flags:
        if self.codes is not None and len(where) > 1:
            where = flags_by_row(where, self.codes)
        return self.live_rows(index) & where


def iso_datetime(node: Node) -> datetime | None:
    if isinstance(node.value, str) and re.match(r"\d{4}-\d\d-\d\d($|[ T])", node.value):
        with suppress(ValueError):
            return datetime.fromisoformat(node.value)
    return None


@contextmanager
def at_place(formula: str, node: Node) -> Iterator[None]:
    """Add the place in the formula to a refusal that a column raises."""
    try:
        yield
    except Refusal as refusal:
        place = Place(formula, node.start, node.end)
        template = Message("The formula cannot use {place}. {reason}")
        raise place.mistake(refusal.kind, template, reason=refusal.message, flag=refusal.flag) from None


def parse_numbers(text: pa.Array) -> Operand:
    """Read plain numbers with a decimal point. Anything else is missing: '1,5' could be 1.5 or 15."""
    text = pc.utf8_trim_whitespace(text)
    text = pc.utf8_ltrim(arrow.with_nulls(text, ~arrow.matches(text, _NUMBER)), "+")
    floats = arrow.floats(text)
    return Operand("number", np.where(np.isinf(floats), np.nan, floats), digits=text)


def label_numbers(labels: Operand) -> Operand:
    """Read labels as numbers. One that is no number gives a missing value.

    True is 1 and false is 0, however they are typed. A label from SPSS or Stata stands for its code.
    """
    values = labels.data
    if codes := _number_codes(labels):
        places = pc.index_in(values, pa.array(list(codes), values.type))
        return label_numbers(Operand("label", pa.array(list(codes.values())).take(places)))
    if fits_int64(values) or pa.types.is_boolean(values.type) or pa.types.is_null(values.type):
        return Operand("number", int64_of(values), labels.missing)
    if arrow.is_numeric(values):
        return Operand("number", arrow.floats(values), digits=values)
    text = as_text(values)
    for word, digit in (("true", "1"), ("false", "0")):
        text = pc.if_else(pc.equal(pc.ascii_lower(text), arrow.text(word)), arrow.text(digit), text)
    return parse_numbers(text)


def _number_codes(labels: Operand) -> Mapping[str, int | float | str]:
    """Return the codes that its file has for the labels, unless a label is another number than its code."""
    codes = labels.column.value_codes if labels.column and arrow.is_text(labels.data) else {}
    is_confusing = any(
        isinstance(code, str) or (re.match(_NUMBER, label) and float(label) != code)
        for label, code in codes.items()
    )
    return {} if is_confusing else codes


def _format_numbers(number: Operand) -> pa.Array:
    """Write floats with at most 15 digits, as a spreadsheet does. An integer may be an ID, and keeps all."""
    if number.column is not None and number.digits is not None and pa.types.is_integer(number.digits.type):
        return number.digits.cast(arrow.TEXT)
    text = number.to_arrow().cast(arrow.TEXT)
    if number.whole:
        return text
    sizes = np.abs(number.floats)
    unusual = arrow.flags(pc.greater(pc.binary_length(text), 15)) | (sizes >= 1e10) | (sizes < 1e-5)
    if not unusual.any():
        return text
    distinct, positions = np.unique(number.floats[unusual], return_inverse=True)
    rewritten = pa.array([_fifteen_digits(value) for value in distinct.tolist()], arrow.TEXT)
    return pc.replace_with_mask(text, unusual, rewritten.take(positions))


def _fifteen_digits(value: float) -> str:
    short = f"{value + 0.0:.15G}"
    plain = f"{Decimal(short):f}"
    return plain if len(plain.lstrip("-")) <= _LONGEST_PLAIN else short
