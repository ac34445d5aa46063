"""Defines the base class of preparers that cannot be undone, and the ways that preparers go over columns."""

from collections.abc import Iterator, Sequence

from balancer_gui.api import Batch, Column, Context, Edit, Preparer, State


class OneWayPreparer(Preparer):
    """It drops, fills or rounds, which cannot be undone. Values keep their units, so `inverse` skips it."""

    def inverse(self, batch: Batch, state: State, context: Context) -> Edit:
        return Edit()


def with_progress(columns: Sequence[Column], context: Context) -> Iterator[Column]:
    for done, column in enumerate(columns):
        context.progress(done / len(columns))
        yield column


def categories_to_encode(columns: Sequence[Column]) -> list[str]:
    """Return the category features, but not those of 0 and 1, which a model can use as they are."""
    return [
        column.name
        for column in columns
        if (column.kind, column.role) == ("category", "feature")
        and not (column.holds_numbers and set(column.counts) <= {"0", "1"})
    ]
