"""Running a formula's tree on a batch, a whole column at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from ..batches.batch import Batch
from ..messages import Text
from ..numerics.arrays import Flags, Ints
from .calls import SORTS, Call, placed
from .column_operands import column_operand, with_time_zones
from .functions import FUNCTIONS, OPERATORS
from .grammar import parsed
from .mistakes import place, require_named_columns
from .nodes import Node
from .operands import Operand, literal_operand

_GAP = "in {count:# row|# rows}, and gives a gap there."
_PROBLEMS = {
    "division_by_zero": f"divides by 0 {_GAP}",
    "undefined": f"has no answer for the values {_GAP}",
    "overflow": f"is too large to hold {_GAP}",
    "not_a_number": f"finds no number {_GAP} A number has a decimal point, and no commas or units.",
    "case_ignored": "finds a match in {count:# row|# rows} only by ignoring letter case. "
    "Use EXACT to tell capitals from small letters.",
}


@dataclass(frozen=True, eq=False)
class _Term:
    """What a node came to."""

    operand: Operand
    codes: Ints | None = None
    """Each row's level, if the operand holds one value for each level of a category."""
    constant: bool = False

    def by_row(self) -> Operand:
        return self.operand if self.codes is None else self.operand.spread(self.codes)


@dataclass(frozen=True, eq=False)
class _Pending:
    """A node that waits for its arguments."""

    node: Node
    turns: tuple[tuple[_Term, bool], ...] = ()
    """The condition of each IF around it, and which way leads here."""
    arguments: list[_Term] = field(default_factory=list)


class Listener(Protocol):
    """What a calculation reports to. A plugin's `Context` is one."""

    @property
    def progress(self) -> Callable[[float], None]: ...

    def note(self, kind: str, template: Text, /, **values: Any) -> None: ...


class Calculation:
    def __init__(self, formula: str, batch: Batch, context: Listener) -> None:
        self._formula, self._batch, self._context = formula, batch, context
        self._tree = parsed(formula)
        require_named_columns(self._tree, batch.names)

    def values(self) -> tuple[pa.Array, bool]:
        """Also return whether they are dates, since those with time zones may be text."""
        result = self._result(_as_column)
        operand = result.by_row()
        values = operand.to_arrow() if operand.offsets is None else with_time_zones(operand, self._zone())
        return pa.repeat(values[0], self._batch.rows) if result.constant else values, operand.sort == "date"

    def _zone(self) -> str | None:
        """Return the time zone of the first column of timestamps that has one."""
        columns = (self._batch[name] for name in self._tree.columns)
        zones = (getattr(column.cells.type, "tz", None) for column in columns if column.kind == "date")
        return next(filter(None, zones), None)

    def holds(self) -> Flags:
        flags = self._result(_as_condition).by_row().data
        if len(flags) == self._batch.rows and flags.flags.writeable:
            return flags
        return np.broadcast_to(flags, self._batch.rows).copy()

    def _result(self, finish: Callable[[Call], Operand]) -> _Term:
        whole = _Pending(Node("operator", self._tree.start, self._tree.end, arguments=(self._tree,)))
        waiting, done, total = [whole], 0, sum(1 for _ in self._tree.walk())
        with np.errstate(all="ignore"):
            while not whole.arguments:
                top = waiting[-1]
                if len(top.arguments) < len(top.node.arguments):
                    at = len(top.arguments)
                    waiting.append(_Pending(top.node.arguments[at], self._turns(top, at)))
                    continue
                self._context.progress(done / total)
                done += 1
                waiting.pop()
                waiting[-1].arguments.append(self._term(top))
            return self._called(finish, whole, whole.arguments)

    def _turns(self, pending: _Pending, argument: int | None) -> tuple[tuple[_Term, bool], ...]:
        if not argument or not pending.node.calls("IF"):
            return pending.turns
        condition = self._called(lambda call: call.flag(0), pending, pending.arguments[:1])
        return (*pending.turns, (condition, argument == 1))

    def _term(self, pending: _Pending) -> _Term:
        node = pending.node
        if node.kind == "literal":
            return _Term(literal_operand(node.value), constant=True)
        if node.kind == "column":
            with placed(self._formula, node):
                return _Term(*column_operand(self._batch[node.name]))
        run = FUNCTIONS[node.name].run if node.kind == "function" else OPERATORS[node.name]
        return self._called(run, pending, pending.arguments)

    def _called(self, run: Callable[[Call], Operand], pending: _Pending, terms: Sequence[_Term]) -> _Term:
        """Where all that varies is one category, the work is done once for each level."""
        varying = [term for term in terms if not term.constant]
        codes = varying[0].codes if varying else None
        if any(term.codes is not codes for term in varying):
            codes = None
        call = Call(
            self._formula,
            pending.node.arguments,
            [term.by_row() if codes is None else term.operand for term in terms],
            [term.constant for term in terms],
            codes,
            partial(self._wanted, pending),
            partial(self._note, pending.node),
        )
        return _Term(run(call), codes, constant=not varying)

    def _wanted(self, pending: _Pending, argument: int | None) -> Flags:
        rows = np.ones(self._batch.rows, bool)
        for term, way in self._turns(pending, argument):
            flag = term.by_row()
            rows &= flag.data if way else ~(flag.data | flag.gaps)
        return rows

    def _note(self, node: Node, problem: str, count: int) -> None:
        # The place is part of the template, which keeps two places' counts apart over a large file.
        # A template would read braces as its own.
        part = place(self._formula, node.start, node.end).replace("{", "{{").replace("}", "}}")
        template = f"In the formula, {part} {_PROBLEMS[problem]}"
        self._context.note(f"formula_{problem}", template, columns=node.columns, count=count)


def _as_column(call: Call) -> Operand:
    (operand,) = call.operands
    if operand.sort == "date":
        return call.date(0)
    if operand.sort == "label" and pa.types.is_null(operand.data.type):
        return call.text(0)
    return operand


def _as_condition(call: Call) -> Operand:
    """Any number but 0 would be true, and a step that removes rows would remove nearly all."""
    (operand,) = call.operands
    remedy = "Compare it with something, using =, < or >."
    if operand.sort == "label":
        numbers = call.number(0, remedy).floats
        if example := call.example(0, (numbers != 0) & (numbers != 1) & ~np.isnan(numbers)):
            raise call.mistake(0, f"holds values such as {example}, where a condition is needed. {remedy}")
    elif operand.sort != "flag":
        raise call.mistake(0, f"is {SORTS[operand.sort]}, where a condition is needed. {remedy}")
    return call.flag(0)
