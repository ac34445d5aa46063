"""A base class for the many normalisers that treat each column on its own."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ...messages import Note, Text, as_note, rounded
from ...numerics.arrays import Floats, Ints
from ...numerics.parallel import in_parallel, slices
from ...numerics.statistics import Span, spans_of
from ..context import Context
from ..method import State
from .normaliser import Normaliser

StateT = TypeVar("StateT", bound=State)

_PIECE, _LONG_PIECE = 2**16, 2**18
"""A rule that draws would give other numbers if its pieces had another length, so the first must stay."""
Answer = TypeVar("Answer")


class ByColumn(State, Generic[StateT]):
    """A column that is in neither mapping had no values to learn from."""

    columns: dict[str, StateT]
    constant: dict[str, float]


class ColumnNormaliser(Normaliser):
    """Write the rule for one column; `learns` is that column's state.

    Empty and constant columns are handled.
    """

    zeroes_constants: ClassVar[bool] = True
    """Unless switched off, a column with no spread becomes 0 and never reaches `fit_column`."""
    is_deterministic: ClassVar[bool] = False
    """Set it if the rules never use `context.rng`. Many columns, and long ones, then go faster."""

    @abstractmethod
    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> State:
        """Learn from the column's finite values and their labels. Notes are given the column's name."""

    @abstractmethod
    def transform_column(self, values: Floats, state: Any, context: Context) -> Floats:
        """`values` may hold NaN and infinities. Whatever is returned for NaN, it stays missing."""

    def inverse_column(self, values: Floats, state: Any, context: Context) -> Floats:
        """Undo `transform_column`. Optional."""
        return Normaliser.inverse(self, values, state, context)

    def has_inverse(self) -> bool:
        return type(self).inverse_column is not ColumnNormaliser.inverse_column

    @classmethod
    def state_type(cls) -> type[State]:
        return ByColumn[cls.learns]  # type: ignore[name-defined]

    def fit(self, values: Floats, labels: Ints | None, context: Context) -> State:
        return self._fit_knowing(spans_of(values), values, labels, context)

    def _fit_knowing(self, spans: list[Span], values: Floats, labels: Ints | None, context: Context) -> State:
        def learn(position: int, context: Context) -> State | float | None:
            column, classes, span = values[:, position], labels, spans[position]
            if span.has_gaps:
                filled = ~np.isnan(column)
                column, classes = column[filled], None if labels is None else labels[filled]
            if not len(column):
                return None
            if self.zeroes_constants and span.low == span.high:
                return float(column[0])
            if len(column) > _PIECE and not column.flags.writeable:
                context = replace(context, _measured=(column, span))
            return self.fit_column(column, classes, context)

        learned, constant = {}, {}
        states = for_each_column(learn, len(values), context, may_draw=not self.is_deterministic)
        for name, state, span in zip(context.columns, states, spans, strict=True):
            if isinstance(state, float):
                context.note(
                    "no_spread",
                    "Column {columns} has no spread: every value is {value}. It becomes 0.",
                    merged="{notes} columns have no spread, and become 0: {columns}.",
                    columns=[name],
                    value=rounded(state, 6),
                )
                constant[name] = state
            elif state is None and np.isnan(span.low):
                context.note(
                    "no_values",
                    "Column {columns} has no values to learn from, so it is left as it is.",
                    merged="{notes} columns have no values to learn from, and are left as they are: "
                    "{columns}.",
                    columns=[name],
                )
            else:
                learned[name] = state
        return self.state_type().model_validate({"columns": learned, "constant": constant})

    def transform(self, values: Floats, state: ByColumn[Any], context: Context) -> Floats:
        return self._transform_checking(values, state, context)[0]

    def _transform_checking(
        self, values: Floats, state: ByColumn[Any], context: Context
    ) -> tuple[Floats, bool]:
        zeros = dict.fromkeys(state.constant, 0.0)
        return self._each_column(self.transform_column, values, state, zeros, context)

    def inverse(self, values: Floats, state: ByColumn[Any], context: Context) -> Floats:
        return self._each_column(self.inverse_column, values, state, state.constant, context)[0]

    def _each_column(
        self,
        rule: Callable[[Floats, Any, Context], Floats],
        values: Floats,
        state: ByColumn[Any],
        fixed: dict[str, float],
        context: Context,
    ) -> tuple[Floats, bool]:
        """Also whether the answer is all finite, which is soon seen while it is in the cache."""
        result, piece = np.empty(values.shape, order="F"), _LONG_PIECE if self.is_deterministic else _PIECE

        def use_rule(part: slice, position: int, context: Context) -> bool:
            given, made, (name,) = values[part, position], result[part, position], context.columns
            gaps = np.isnan(given)
            if name in state.columns:
                answer = rule(given, state.columns[name], context)
            else:
                answer = np.full(len(given), fixed[name]) if name in fixed else given
            if np.shape(answer) != given.shape:
                raise ValueError(f"{len(given)} values came back in the shape {np.shape(answer)}")
            made[:] = answer
            if not self.fills_gaps and np.count_nonzero(gaps):
                made[gaps] = np.nan
            return np.count_nonzero(np.isfinite(made)) == len(made)

        def fill(position: int, context: Context) -> bool:
            # Pieces stay in the processor's cache. But a note must count over the whole column.
            if len(values) > piece:
                warnings: list[Text | Note] = []
                quiet = replace(context, warn=warnings.append)
                finite = [use_rule(part, position, quiet) for part in slices(len(values), piece)]
                if not warnings:
                    return all(finite)
            return use_rule(slice(None), position, context)

        return result, all(for_each_column(fill, len(values), context, may_draw=not self.is_deterministic))


def for_each_column(
    work: Callable[[int, Context], Answer], rows: int, context: Context, *, may_draw: bool
) -> list[Answer]:
    """Each has its own notes and generator, so the order cannot matter."""
    seed, count = context.rng.bit_generator.state["state"]["state"], len(context.columns)

    def expect(seconds: float) -> None:
        context.expect(seconds * count)

    def one(position: int) -> tuple[Answer, list[Note], bool]:
        name, warnings = context.columns[position], list[Note]()
        # Seeding a generator takes longer than most rules take on a short column.
        rng = np.random.default_rng((seed, position)) if may_draw else context.rng
        unused = may_draw and rng.bit_generator.state
        own = Context(
            rng=rng,
            columns=(name,),
            progress=lambda share: context.progress((position + share) / count),
            warn=lambda text: warnings.append(as_note(text).about_column(name)),
            expect=expect,
            _search=context._search,
        )
        return work(position, own), warnings, may_draw and rng.bit_generator.state != unused

    answers = []
    for answer, warnings, drew in in_parallel(one, range(count), context.progress, worthwhile=rows > 100_000):
        answers.append(answer)
        for text in warnings:
            context.warn(text)
        if drew:
            context.rng.random()  # The host tells by this that the result depends on the seed.
    return answers
