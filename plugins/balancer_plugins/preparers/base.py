"""Defines the base class of preparers that cannot be undone, and a column loop that reports progress."""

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
