"""Calculates a formula on a batch of rows, a whole column at a time, and warns of rows with no answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa

from ..batches.batch import Batch
from ..messages import Message
from ..numerics.arrays import Flags, Ints
from ..numerics.progress import OnProgress
from .calls import COMPARE_IT, Call, at_place
from .functions import IMPLEMENTATIONS
from .grammar import parse
from .mistakes import Place, require_columns
from .nodes import Node
from .operands import Operand, column_operand, literal_operand, with_time_zones

_PROBLEMS = {
    "division_by_zero": Message(
        "In the formula, {place} divides by 0 in {count:# row|# rows}. The result is missing there."
    ),
    "undefined": Message(
        "In the formula, {place} cannot be calculated in {count:# row|# rows}. The result is missing there."
    ),
    "overflow": Message(
        "In the formula, {place} is too large in {count:# row|# rows}. The result is missing there."
    ),
    "not_a_number": Message(
        "In the formula, {place} cannot read a number in {count:# row|# rows}, "
        "so the result is missing there. Numbers must not contain commas or units."
    ),
    "case_ignored": Message(
        "In the formula, {place} matches {count:# row|# rows} only because upper and lower case count as "
        "equal. For a case-sensitive match, use EXACT."
    ),
}


@dataclass(frozen=True, eq=False)
class _Value:
    """The result of one node of the syntax tree."""

    operand: Operand
    codes: Ints | None = None
    """If the operand holds one value for each level of a category, this is each row's level."""
    constant: bool = False

    def by_row(self) -> Operand:
        return self.operand if self.codes is None else self.operand.by_row(self.codes)


@dataclass(frozen=True, eq=False)
class _Pending:
    node: Node
    branches: tuple[tuple[_Value, bool], ...] = ()
    """For each IF around the node, this holds its condition, and whether the node is in its 'then'."""
    arguments: list[_Value] = field(default_factory=list)


class Calculation:
    """Calculates a formula on a batch. `progress` and `note` are those of a plugin's `Context`."""

    def __init__(self, formula: str, batch: Batch, progress: OnProgress, note: Callable[..., None]) -> None:
        self._formula = formula
        self._batch = batch
        self._progress = progress
        self._add_note = note
        self._tree = parse(formula)
        require_columns(self._tree, batch.names)

    def values(self) -> tuple[pa.Array, bool]:
        """Return the values, and whether they are dates, since dates with time zones may come as text."""
        result = self._evaluate(_as_column)
        operand = result.by_row()
        values = operand.to_arrow() if operand.offsets is None else with_time_zones(operand, self._zone())
        return pa.repeat(values[0], self._batch.rows) if result.constant else values, operand.kind == "date"

    def _zone(self) -> str | None:
        """Return the time zone of the first column of timestamps that has one."""
        columns = (self._batch[name] for name in self._tree.columns)
        zones = (getattr(column.cells.type, "tz", None) for column in columns if column.kind == "date")
        return next(filter(None, zones), None)

    def holds(self) -> Flags:
        flags = self._evaluate(_as_condition).by_row().data
        if len(flags) == self._batch.rows and flags.flags.writeable:
            return flags
        return np.broadcast_to(flags, self._batch.rows).copy()

    def _evaluate(self, finish: Callable[[Call], Operand]) -> _Value:
        root = _Pending(Node("operator", self._tree.start, self._tree.end, arguments=(self._tree,)))
        waiting = [root]
        done = 0
        total = sum(1 for _ in self._tree.walk())
        with np.errstate(all="ignore"):
            while not root.arguments:
                top = waiting[-1]
                if len(top.arguments) < len(top.node.arguments):
                    index = len(top.arguments)
                    waiting.append(_Pending(top.node.arguments[index], self._branches(top, index)))
                    continue
                self._progress(done / total)
                done += 1
                waiting.pop()
                waiting[-1].arguments.append(self._evaluate_node(top))
            return self._call(finish, root, root.arguments)

    def _branches(self, pending: _Pending, argument: int | None) -> tuple[tuple[_Value, bool], ...]:
        if not argument or not pending.node.calls("IF"):
            return pending.branches
        condition = self._call(lambda call: call.boolean(0), pending, pending.arguments[:1])
        return (*pending.branches, (condition, argument == 1))

    def _evaluate_node(self, pending: _Pending) -> _Value:
        node = pending.node
        if node.kind == "literal":
            return _Value(literal_operand(node.value), constant=True)
        if node.kind == "column":
            with at_place(self._formula, node):
                return _Value(*column_operand(self._batch[node.name]))
        return self._call(IMPLEMENTATIONS[node.name], pending, pending.arguments)

    def _call(self, run: Callable[[Call], Operand], pending: _Pending, arguments: Sequence[_Value]) -> _Value:
        """Run a function. If all that varies is one category, the work is done once for each level."""
        varying = [value for value in arguments if not value.constant]
        codes = varying[0].codes if varying else None
        if any(value.codes is not codes for value in varying):
            codes = None
        call = Call(
            self._formula,
            pending.node.arguments,
            [value.by_row() if codes is None else value.operand for value in arguments],
            [value.constant for value in arguments],
            codes,
            partial(self._live_rows, pending),
            partial(self._note, pending.node),
        )
        return _Value(run(call), codes, constant=not varying)

    def _live_rows(self, pending: _Pending, argument: int | None) -> Flags:
        rows = np.ones(self._batch.rows, bool)
        for value, is_then in self._branches(pending, argument):
            condition = value.by_row()
            rows &= condition.data if is_then else ~(condition.data | condition.missing)
        return rows

    def _note(self, node: Node, problem: str, count: int) -> None:
        # The chunks of a large file add up the notes whose templates are equal.
        # Binding the place, with a fixed count, to the template keeps two places apart.
        place = Place(self._formula, node.start, node.end)
        template = Message(_PROBLEMS[problem], place=place.message, count=0)
        self._add_note(f"formula_{problem}", template, columns=node.columns, count=count)


def _as_column(call: Call) -> Operand:
    (operand,) = call.operands
    if operand.kind == "date":
        return call.date(0)
    if operand.kind == "label" and pa.types.is_null(operand.data.type):
        return call.text(0)
    return operand


def _as_condition(call: Call) -> Operand:
    """Return booleans, and refuse numbers: any but 0 would be true, so a filter would remove most rows."""
    (operand,) = call.operands
    if operand.kind == "label":
        numbers = call.number(0, COMPARE_IT).floats
        if (example := call.example(0, (numbers != 0) & (numbers != 1) & ~np.isnan(numbers))) is not None:
            template = Message(
                "In the formula, {place} contains values such as {value!q}, but a condition is needed. "
                "{remedy}"
            )
            raise call.mistake(0, "formula_condition_needed", template, value=example, remedy=COMPARE_IT)
    elif operand.kind != "boolean":
        raise call.not_a_condition(0)
    return call.boolean(0)
