"""Defines `Normaliser`, the base class of methods that change the values of numeric columns.

`ColumnNormaliser` runs a one-column rule on each column, and handles empty and constant ones.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Generic, TypeVar

import numpy as np
from pydantic import Field

from ..messages import Message, Note, Refusal, Text, as_note
from ..numerics.arrays import Floats, Ints, is_short_and_wide
from ..numerics.parallel import in_parallel, slices
from ..numerics.statistics import Span, all_finite, spans_of
from .array_checks import MalformedResult, checked_floats
from .context import Context
from .method import Method, Purpose, State
from .option_types import Blank, ColumnName

StateT = TypeVar("StateT", bound=State)
Result = TypeVar("Result")
_Rule = Callable[[Floats, Any, Context], Floats]

_PIECE = 2**16
"""A rule gets this many rows at a time. It must not change, or random rules would give other results."""
_LONG_PIECE = 2**18

_NO_GROUPS = Blank("no groups")
GroupColumn = Annotated[
    ColumnName,
    _NO_GROUPS,
    Field(
        title="Within groups of",
        description="Learn separately for each value of this column, such as each region. A new or very "
        "small group gets the figures of all rows.",
    ),
]
"""A `ColumnNormaliser` with an option of this type is fitted and applied within each group of rows."""


class Normaliser(Method):
    """A normaliser changes the values of columns, one row at a time, using only what it learned in `fit`."""

    purpose = Purpose.OTHER_NORMALISER
    learns: ClassVar[type[State]] = State
    """`fit` returns a state of this class."""
    fills_gaps: ClassVar[bool] = False
    """Unless this is set, a missing value must stay missing."""
    keeps_units: ClassVar[bool] = False
    """Set it if values stay in the column's units. The column then keeps its type, and stays whole."""

    @abstractmethod
    def fit(self, values: Floats, labels: Ints | None, context: Context) -> State:
        """Learn from the real training rows.

        `values` is rows by `context.columns`, with NaN for missing and infinite values.
        `labels` is each row's class (-1 if missing), or None when the table has no target.
        """

    @abstractmethod
    def transform(self, values: Floats, state: Any, context: Context) -> Floats: ...

    def inverse(self, values: Floats, state: Any, context: Context) -> Floats:
        """Undo `transform`. A normaliser need not define this."""
        raise Refusal.of("no_inverse", "{title} cannot be reversed.", title=Message(self.title))

    def has_inverse(self) -> bool:
        return type(self).inverse is not Normaliser.inverse

    def inverse_is_exact(self) -> bool:
        """Return whether `inverse` gives back every value that `transform` kept, up to rounding."""
        return False

    @classmethod
    def state_type(cls) -> type[State]:
        return cls.learns


class ByColumn(State, Generic[StateT]):
    """A `ColumnNormaliser`'s state. A column in neither mapping had no values to learn from."""

    columns: dict[str, StateT]
    constant: dict[str, float]


class ByColumnAndGroup(ByColumn[StateT], Generic[StateT]):
    """It adds each group's states by column. Where a group has none, the column's overall state holds."""

    groups: dict[str, dict[str, StateT]]


class ColumnNormaliser(Normaliser):
    """Normalises each column on its own, with a `learns` state each. It handles empty and constant ones."""

    zeroes_constants: ClassVar[bool] = True
    """Unless this is switched off, a constant column becomes 0 and never reaches `fit_column`."""
    is_deterministic: ClassVar[bool] = False
    """Set it if the rules never use `context.rng`. Many columns, and long ones, then go faster."""

    @abstractmethod
    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> State:
        """Learn from the column's finite values and their labels. Notes are given the column's name."""

    @abstractmethod
    def transform_column(self, values: Floats, state: Any, context: Context) -> Floats:
        """Transform values that may hold NaN and infinities. NaN stays missing, whatever is returned."""

    def inverse_column(self, values: Floats, state: Any, context: Context) -> Floats:
        """Undo `transform_column`. A normaliser need not define this."""
        return Normaliser.inverse(self, values, state, context)

    def has_inverse(self) -> bool:
        return type(self).inverse_column is not ColumnNormaliser.inverse_column

    @classmethod
    def state_type(cls) -> type[State]:
        return ByColumn[cls.learns]  # type: ignore[name-defined]

    def _group_column(self) -> str:
        """Return the column that its `GroupColumn` option names, unless that option is idle."""
        for name, option in type(self).model_fields.items():
            if any(mark is _NO_GROUPS for mark in option.metadata) and name not in self.idle_options():
                return str(getattr(self, name))
        return ""

    def fit(self, values: Floats, labels: Ints | None, context: Context) -> State:
        return self._fit_with_spans(spans_of(values), values, labels, context)

    def _fit_with_spans(
        self, spans: list[Span], values: Floats, labels: Ints | None, context: Context
    ) -> State:
        def learn(position: int, context: Context) -> State | float | None:
            column = values[:, position]
            classes = labels
            span = spans[position]
            if span.has_missing:
                present = ~np.isnan(column)
                column = column[present]
                classes = None if labels is None else labels[present]
            if not len(column):
                return None
            if self.zeroes_constants and span.low == span.high:
                return float(column[0])
            if len(column) > _PIECE and not column.flags.writeable:
                context = replace(context, _known_span=(column, span))
            return self.fit_column(column, classes, context)

        learned = {}
        constant = {}
        states = _map_columns(learn, len(values), context, is_random=not self.is_deterministic)
        for name, state, span in zip(context.columns, states, spans, strict=True):
            if isinstance(state, float):
                context.note(
                    "no_spread",
                    "Column {columns} becomes 0, because all its values are the same ({value:.6r}).",
                    merged="{notes} columns become 0, because they are constant: {columns}.",
                    columns=[name],
                    value=state,
                )
                constant[name] = state
            elif state is None and np.isnan(span.low):
                context.note(
                    "no_values",
                    "Column {columns} is not changed, because it has no values to learn from.",
                    merged="{notes} columns are not changed, because they have no values to learn from: "
                    "{columns}.",
                    columns=[name],
                )
            else:
                learned[name] = state
        return self.state_type().model_validate({"columns": learned, "constant": constant})

    def transform(self, values: Floats, state: ByColumn[Any], context: Context) -> Floats:
        return self._transform_and_check_finite(values, state, context)[0]

    def _transform_and_check_finite(
        self, values: Floats, state: ByColumn[Any], context: Context
    ) -> tuple[Floats, bool]:
        zeros = dict.fromkeys(state.constant, 0.0)
        return self._apply_by_column(self.transform_column, values, state, zeros, context)

    def inverse(self, values: Floats, state: ByColumn[Any], context: Context) -> Floats:
        return self._apply_by_column(self.inverse_column, values, state, state.constant, context)[0]

    def _apply_by_column(
        self, rule: _Rule, values: Floats, state: ByColumn[Any], fixed: dict[str, float], context: Context
    ) -> tuple[Floats, bool]:
        """Apply the rule, or give a constant column its `fixed` value. Also return whether all is finite."""
        result = np.empty(values.shape, order="F")
        piece = _LONG_PIECE if self.is_deterministic else _PIECE
        is_wide = is_short_and_wide(*values.shape)
        may_have_missing = not is_wide or bool(np.isnan(values).any())

        def use_rule(part: slice, position: int, context: Context) -> bool:
            given = values[part, position]
            output = result[part, position]
            name = context.columns[0]
            missing = np.isnan(given) if may_have_missing else None
            if name in state.columns:
                answer = rule(given, state.columns[name], context)
            else:
                answer = np.full(len(given), fixed[name]) if name in fixed else given
            if np.shape(answer) != given.shape:
                raise ValueError(f"{len(given)} values came back in the shape {np.shape(answer)}")
            output[:] = answer
            if not self.fills_gaps and missing is not None and np.count_nonzero(missing):
                output[missing] = np.nan
            # For a long column, this is cheapest to see here.
            return is_wide or np.count_nonzero(np.isfinite(output)) == len(output)

        def fill(position: int, context: Context) -> bool:
            # Pieces stay in the processor's cache. But a note must count over the whole column.
            if len(values) > piece:
                notes: list[Text | Note] = []
                quiet = replace(context, warn=notes.append)
                finite = [use_rule(part, position, quiet) for part in slices(len(values), piece)]
                if not notes:
                    return all(finite)
            return use_rule(slice(None), position, context)

        are_finite = _map_columns(fill, len(values), context, is_random=not self.is_deterministic)
        return result, all_finite(result) if is_wide else all(are_finite)


def _map_columns(
    work: Callable[[int, Context], Result], rows: int, context: Context, *, is_random: bool
) -> list[Result]:
    """Run the work for each column, with its own notes and generator, so that the order cannot matter."""
    seed = context.rng.bit_generator.state["state"]["state"]
    count = len(context.columns)

    def run(position: int) -> tuple[Result, list[Note], bool]:
        name = context.columns[position]
        notes: list[Note] = []
        # Seeding a generator takes longer than most rules take on a short column.
        rng = np.random.default_rng((seed, position)) if is_random else context.rng
        initial_state = is_random and rng.bit_generator.state
        own_context = Context(
            rng=rng,
            columns=(name,),
            progress=lambda share: context.progress((position + share) / count),
            warn=lambda text: notes.append(as_note(text).about_column(name)),
            expect=lambda seconds: context.expect(seconds * count),
            _search=context._search,
        )
        return work(position, own_context), notes, is_random and rng.bit_generator.state != initial_state

    answers = []
    outcomes = in_parallel(run, range(count), context.progress, worthwhile=rows > 100_000)
    for answer, notes, used_rng in outcomes:
        answers.append(answer)
        for note in notes:
            context.warn(note)
        if used_rng:
            context.rng.random()  # The engine sees by this that the result depends on the seed.
    return answers


def checked_values(answer: object, given: Floats, method: Normaliser) -> Floats:
    values = checked_floats("the returned values", answer, given.shape)
    needs_check = not method.fills_gaps and type(method).transform is not ColumnNormaliser.transform
    if needs_check and np.isnan(given.sum()) and (np.isnan(given) & ~np.isnan(values)).any():
        raise MalformedResult("missing values did not stay missing, and `fills_gaps` is not set")
    return values
