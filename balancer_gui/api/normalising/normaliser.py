"""This module defines `Normaliser`, the base class of methods that change the values of numeric columns."""

from abc import abstractmethod
from typing import Any, ClassVar

from ...messages import Message, Refusal
from ...numerics.arrays import Floats, Ints
from ..context import Context
from ..method import Method, Purpose, State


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
        raise Refusal.of("no_inverse", "{title} has no inverse.", title=Message(self.title))

    def has_inverse(self) -> bool:
        return type(self).inverse is not Normaliser.inverse

    def inverse_is_exact(self) -> bool:
        """Return whether `inverse` gives back every value that `transform` kept, up to rounding."""
        return False

    @classmethod
    def state_type(cls) -> type[State]:
        return cls.learns
