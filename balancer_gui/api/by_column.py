"""A base class for the many normalisers that treat each column on its own."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from .arrays import Floats, Ints
from .context import Context
from .methods import Normaliser, State

StateT = TypeVar("StateT", bound=State)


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
        learned, constant = {}, {}
        for position, name in enumerate(context.columns):
            context.progress(position / len(context.columns))
            column, classes = values[:, position], labels
            if (gaps := np.isnan(column)).any():
                column, classes = column[~gaps], None if labels is None else labels[~gaps]
            if not len(column):
                context.warn(f"Column '{name}' has no values to learn from, so it is left as it is.")
            elif self.zeroes_constants and column[0] == column[-1] and (column == column[0]).all():
                context.warn(f"Column '{name}' has no spread: every value is {column[0]:g}. It becomes 0.")
                constant[name] = float(column[0])
            else:
                learned[name] = self.fit_column(column, classes, _for_column(context, position))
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
        for position, name in enumerate(context.columns):
            context.progress(position / len(context.columns))
            column = values[:, position]
            if name in state.columns:
                answer = rule(column, state.columns[name], _for_column(context, position))
                if np.shape(answer) != column.shape:
                    raise ValueError(f"{len(column)} values came back in the shape {np.shape(answer)}")
                result[:, position] = answer
            else:
                result[:, position] = fixed.get(name, column)
            if not self.fills_gaps and (gaps := np.isnan(column)).any():
                result[gaps, position] = np.nan
        return result


def _for_column(context: Context, position: int) -> Context:
    width = len(context.columns)
    return context.part(position / width, (position + 1) / width).for_column(context.columns[position])
