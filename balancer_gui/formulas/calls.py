"""What an operator or a function is given: its arguments, in whichever sort it asks for."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..messages import Refusal, quoted
from ..numerics import arrow
from ..numerics.arrays import NONE, Flags, Ints
from ..numerics.cell_text import as_text
from .column_operands import date_operand
from .mistakes import FormulaMistake, mistake_at, place
from .nodes import Node
from .number_text import label_numbers, read_numbers, written
from .operands import Operand, flag_operand, spread_flags

SORTS = {"number": "a number", "flag": "true or false", "text": "text", "date": "a date", "label": "a label"}


@dataclass(frozen=True, eq=False)
class Call:
    formula: str
    nodes: Sequence[Node]
    operands: Sequence[Operand]
    constant: Sequence[bool]
    """For each argument, whether it is free of columns."""
    codes: Ints | None
    """Each row's level, if the operands hold a category's levels."""
    wanted: Callable[[int | None], Flags]
    """The rows that the IFs around it, or around one of its arguments, send that way."""
    note: Callable[[str, int], None]

    def __len__(self) -> int:
        return len(self.operands)

    def report(self, problem: str, where: Flags) -> None:
        if where.any() and (count := np.count_nonzero(self._rows(where))):
            self.note(problem, int(count))

    def mistake(self, at: int, rest: str) -> FormulaMistake:
        return mistake_at(self.formula, self.nodes[at].start, self.nodes[at].end, rest)

    def is_empty_text(self, at: int) -> bool:
        return self.nodes[at].value == ""

    def number(self, at: int, remedy: str = "") -> Operand:
        """A flag serves as it is."""
        operand = self.operands[at]
        if operand.sort in ("number", "flag"):
            return operand
        if operand.sort == "label":
            numbers = label_numbers(operand)
            if (example := self.example(at, numbers.gaps & ~operand.gaps)) is not None:
                remedy = remedy or 'Compare it with text, as in = "old", or read its numbers with VALUE.'
                raise self.mistake(at, f"holds text such as {example}, where a number is needed. {remedy}")
            return numbers
        if operand.sort == "date":
            raise self.mistake(at, "is a date, where a number is needed. Use YEAR, MONTH or DAYS on it.")
        if self.nodes[at].kind != "literal":
            remedy = remedy or "Put it inside VALUE to read it as a number."
        elif not (numbers := read_numbers(operand.data)).gaps[0]:
            return numbers
        remedy = remedy or "Type a number with a decimal point, or a column's name in square brackets."
        raise self.mistake(at, f"is text, where a number is needed. {remedy}")

    def flag(self, at: int) -> Operand:
        operand = self.operands[at]
        if operand.sort == "flag":
            return operand
        remedy = "Compare it with something, using =, < or >."
        if operand.sort in ("text", "date"):
            raise self.mistake(at, f"is {SORTS[operand.sort]}, where a condition is needed. {remedy}")
        number = self.number(at, remedy)
        return flag_operand(number.floats != 0, number.gaps)

    def text(self, at: int) -> Operand:
        operand = self.operands[at]
        if operand.sort == "text":
            return operand
        if operand.sort == "number":
            return Operand("text", written(operand))
        if operand.sort == "flag":
            return Operand("text", pc.if_else(operand.to_arrow(), arrow.text("TRUE"), arrow.text("FALSE")))
        if operand.sort == "label":
            values = operand.data
        else:
            values = operand.to_arrow() if operand.column is None else operand.column.cells
        if pa.types.is_timestamp(values.type):
            return Operand("text", pc.replace_substring_regex(as_text(values), " 00:00:00$", ""))
        return Operand("text", as_text(values))

    def date(self, at: int, *, or_time: bool = False) -> Operand:
        operand, node = self.operands[at], self.nodes[at]
        if operand.sort in ("date", "label") and operand.column is not None:
            with placed(self.formula, node):
                dates, offsets = operand.column.dates, operand.column.utc_offsets
            if pa.types.is_duration(dates.type) or (pa.types.is_time(dates.type) and not or_time):
                raise self.mistake(at, "holds times with no day. Choose a column of dates.")
            if self.codes is not None:
                row_of_level = np.full(len(operand), NONE)
                row_of_level[self.codes] = np.arange(len(self.codes))
                dates = arrow.picked(dates, row_of_level)
                offsets = None if offsets is None else arrow.picked(offsets, row_of_level)
            return date_operand(dates, offsets)
        if operand.sort == "date":
            return operand
        if (moment := iso_moment(node)) is not None:
            offset = moment.utcoffset()
            return date_operand(
                pa.array([moment.replace(tzinfo=None)], pa.timestamp("us")),
                None if offset is None else pa.array([offset], pa.duration("us")),
            )
        raise self.mistake(
            at,
            f"is {SORTS[operand.sort]}, where a date is needed. "
            'Use a column of dates, or write year, month and day in quotes, as in "2020-01-31".',
        )

    def example(self, at: int, where: Flags) -> str | None:
        """The first such value in a row that counts."""
        if not where.any() or not (rows := self._rows(where, at)).any():
            return None
        row = int(rows.argmax())
        position = row if self.codes is None else int(self.codes[row])
        return quoted([as_text(self.operands[at].data)[position].as_py()])

    def _rows(self, where: Flags, at: int | None = None) -> Flags:
        if self.codes is not None and len(where) > 1:
            where = spread_flags(where, self.codes)
        return self.wanted(at) & where


def iso_moment(node: Node) -> datetime | None:
    if isinstance(node.value, str) and re.match(r"\d{4}-\d\d-\d\d($|[ T])", node.value):
        with suppress(ValueError):
            return datetime.fromisoformat(node.value)
    return None


@contextmanager
def placed(formula: str, node: Node) -> Iterator[None]:
    """Adds the place to a column's own Refusal."""
    try:
        yield
    except Refusal as refusal:
        raise FormulaMistake(
            f"The formula cannot use {place(formula, node.start, node.end)}. {refusal}",
            start=node.start,
            end=node.end,
            flag=refusal.flag,
        ) from None
