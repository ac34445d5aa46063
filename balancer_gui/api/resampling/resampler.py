"""This module defines `Resampler`, the base class of methods that add or remove rows, and their result."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from ...messages import Refusal
from ...numerics.arrays import Floats, Ints
from ...numerics.equal_rows import first_equal
from ..array_checks import MalformedResult, checked_floats, checked_integers
from ..context import Context
from ..method import Method, Purpose
from ..rows import CheckedRows, NewRows, Rows, checked_rows


@dataclass(frozen=True, eq=False, kw_only=True)
class Change:
    """A resampler returns this, to say which rows to add and which to remove."""

    added: Sequence[NewRows] = ()
    dropped: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """These are the positions of the rows to remove. The added rows count on from the last given row."""
    asked: Ints | None = None
    """This is the size that the options asked for, by class. Balancer notes any class that misses it."""

    @classmethod
    def between(cls, rows: Rows, numbers: Floats, labels: Ints) -> "Change":
        """Return the change from `rows` to a resampled table in any order, as imbalanced-learn returns."""
        labels = checked_integers("labels", labels, (None,), 0, len(rows.class_names))
        numbers = checked_floats("numbers", numbers, (len(labels), rows.numbers.shape[1]))
        groups = first_equal(np.vstack([rows.numbers, numbers]), np.append(rows.labels, labels)[:, None])
        before = groups[: len(rows)]
        after = groups[len(rows) :]
        new = _surplus(after, before)
        added = [NewRows(numbers=numbers[new], labels=labels[new])] if len(new) else []
        return Change(added=added, dropped=_surplus(before, after))


def _surplus(groups: Ints, others: Ints) -> Ints:
    """Return the positions in `groups` that are left once each of `others` has taken one of its group."""
    # Rows with equal numbers may differ in what the method did not see, so the earlier must not be favoured.
    order = np.lexsort((np.random.default_rng(0).random(len(groups)), groups))
    ordered = groups[order]
    taken = np.bincount(others, minlength=len(groups) + len(others))
    return np.sort(order[np.arange(len(order)) - np.searchsorted(ordered, ordered) >= taken[ordered]])


class Resampler(Method):
    """A resampler adds or removes rows."""

    purpose = Purpose.OTHER_RESAMPLER
    handles_categories: ClassVar[bool] = False
    """Unless this is set, Balancer hides categories, and each synthetic row gets its first parent's."""
    handles_gaps: ClassVar[bool] = False
    """Unless this is set, it sees missing values as means, and a synthetic row gets its first parent's."""
    needs_features: ClassVar[bool] = True
    """Unset it if the method looks only at the classes. It then runs on a table of free text, too."""
    compares_columns: ClassVar[bool] = False
    """Set it if the method uses `Rows.first_duplicate`. The analyst may then pick the columns to compare."""
    is_slow: ClassVar[bool] = False
    """Set it if the method takes many times as long as SMOTE. The window compares it only when asked."""

    @abstractmethod
    def resample(self, rows: Rows, context: Context) -> Change: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedChange(Change):
    added: tuple[CheckedRows, ...]


def checked_change(change: object, rows: Rows) -> CheckedChange:
    if not isinstance(change, Change):
        raise MalformedResult(f"resample returned {type(change).__name__}, not a Change")
    if not isinstance(change.added, list | tuple):
        raise MalformedResult("`added` must be a list of NewRows")
    added = tuple(checked_rows(batch, rows) for batch in change.added)
    total = len(rows) + sum(len(batch.labels) for batch in added)
    dropped = np.unique(checked_integers("dropped", change.dropped, (None,), 0, total))
    if total - len(dropped) > rows.capacity:
        raise Refusal.of(
            "too_many_cells",
            "The result would be over the limit of 500 million cells. Ask for fewer new rows.",
        )
    asked = change.asked
    if asked is not None:
        asked = checked_integers("asked", asked, rows.counts.shape, 0, 2**62)
    return CheckedChange(added=added, dropped=dropped, asked=asked)
