"""A base class for the many normalisers that treat each column on its own."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ...numerics.arrays import Floats, Ints
from ...numerics.parallel import in_parallel, slices
from ..context import Context
from ..method import State
from ..notes import NoteText, note_in
from ..phrases import rounded
from .normaliser import Normaliser

StateT = TypeVar("StateT", bound=State)
Answer = TypeVar("Answer")

_PIECE = 2**16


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
        def learn(position: int, context: Context) -> State | float | None:
            column, classes = values[:, position], labels
            if (gaps := np.isnan(column)).any():
                column, classes = column[~gaps], None if labels is None else labels[~gaps]
            if not len(column):
                return None
            if self.zeroes_constants and column[0] == column[-1] and (column == column[0]).all():
                return float(column[0])
            return self.fit_column(column, classes, context)

        learned, constant = {}, {}
        for name, state in zip(context.columns, _by_column(learn, len(values), context), strict=True):
            if isinstance(state, float):
                context.note(
                    "no_spread",
                    "Column {columns} has no spread: every value is {value}. It becomes 0.",
                    merged="{notes} columns have no spread, and become 0: {columns}.",
                    columns=[name],
                    value=rounded(state, 6),
                )
                constant[name] = state
            elif state is None and np.isnan(values[:, context.columns.index(name)]).all():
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
        return self._each_column(
            self.transform_column, values, state, dict.fromkeys(state.constant, 0.0), context
        )

    def inverse(self, values: Floats, state: ByColumn[Any], context: Context) -> Floats:
        return self._each_column(self.inverse_column, values, state, state.constant, context)

    def _each_column(
        self,
        rule: Callable[[Floats, Any, Context], Floats],
        values: Floats,
        state: ByColumn[Any],
        fixed: dict[str, float],
        context: Context,
    ) -> Floats:
        result = np.empty(values.shape, order="F")

        def use_rule(part: slice, position: int, context: Context) -> None:
            given, (name,) = values[part, position], context.columns
            if name in state.columns:
                answer = rule(given, state.columns[name], context)
            else:
                answer = np.full(len(given), fixed[name]) if name in fixed else given
            if np.shape(answer) != given.shape:
                raise ValueError(f"{len(given)} values came back in the shape {np.shape(answer)}")
            result[part, position] = answer
            if not self.fills_gaps and (gaps := np.isnan(given)).any():
                result[part, position][gaps] = np.nan

        def fill(position: int, context: Context) -> None:
            # Pieces stay in the processor's cache. But a note must count over the whole column.
            warnings: list[str] = []
            if len(values) > _PIECE:
                quiet = replace(context, warn=warnings.append)
                for part in slices(len(values), _PIECE):
                    use_rule(part, position, quiet)
            if warnings or len(values) <= _PIECE:
                use_rule(slice(None), position, context)

        _by_column(fill, len(values), context)
        return result


def _by_column(work: Callable[[int, Context], Answer], rows: int, context: Context) -> list[Answer]:
    """Long columns go on several threads.

    Each has its own notes and generator, so the order cannot matter.
    """
    seed = context.rng.bit_generator.state["state"]["state"]

    def one(position: int) -> tuple[Answer, list[str], bool]:
        warnings: list[str] = []
        own = _ColumnContext.of(context, position, seed, warnings)
        return work(position, own), warnings, own.drew

    answers, count = [], len(context.columns)
    for answer, warnings, drew in in_parallel(one, range(count), context.progress, worthwhile=rows > 100_000):
        answers.append(answer)
        for text in warnings:
            context.warn(text)
        if drew:
            context.rng.random()  # The host tells by this that the result depends on the seed.
    return answers


class _ColumnContext(Context):
    """Seeding a generator takes longer than most rules take on a short column, so it waits until asked."""

    _seed: tuple[int, int]

    @classmethod
    def of(cls, whole: Context, position: int, seed: int, warnings: list[str]) -> "_ColumnContext":
        own, name, count = object.__new__(cls), whole.columns[position], len(whole.columns)
        vars(own).update(
            columns=(name,),
            progress=lambda share: whole.progress((position + share) / count),
            warn=lambda text: warnings.append(NoteText.of(note_in(text).about_column(name))),
            expect=lambda seconds: whole.expect(seconds * count),
            _search=whole._search,
            _seed=(seed, position),
        )
        return own

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    @property
    def drew(self) -> bool:
        if "rng" not in vars(self):
            return False
        return self.rng.bit_generator.state != np.random.default_rng(self._seed).bit_generator.state
