"""Removes each row that repeats an earlier one of its class, in all columns, features or chosen columns."""

import numpy as np
from pydantic import Field

from balancer_gui.api import Change, Context, Purpose, Refusal, Rows

from .. import references
from .base import BuiltInResampler


class DropDuplicates(BuiltInResampler):
    """Keeps the first of each set of equal rows. Use it before balancing when rows were entered twice.

    Rows with different IDs are not equal, unless you pick the columns to compare.
    """

    id = "drop_duplicates"
    title = "Drop duplicates"
    also_called = ("dedupe", "deduplicate", "unique rows")
    purpose = Purpose.PREPARE
    rank = 1
    source = "McKinney, 2010 (pandas' DataFrame.drop_duplicates)"
    citations = (references.PANDAS,)
    needs_features = False
    compares_columns = True

    features_only: bool = Field(
        default=False,
        title="Ignore IDs, dates and text",
        description="With no columns picked, compare only the features and the class.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        context.progress(0)
        by_features = self.features_only and not context.columns
        if by_features and not (rows.number_names or rows.category_names):
            raise Refusal.of(
                "no_features",
                "There is no feature to compare. Pick the columns to compare.",
                flag="column=NAME",
            )
        firsts = rows.first_equal() if by_features else rows.first_duplicate()
        repeats = np.flatnonzero(firsts != np.arange(len(rows)))
        if not len(repeats):
            context.note("no_duplicates", "No two rows are equal, so none is removed.")
        return Change(dropped=repeats)
