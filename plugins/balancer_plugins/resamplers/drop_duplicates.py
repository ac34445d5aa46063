"""Removes each row that repeats an earlier one of its class, in all columns, features or chosen columns."""

import numpy as np
from pydantic import Field

from balancer_gui.api import Change, Context, Purpose, Refusal, Rows

from .. import references
from .base import BuiltInResampler


class DropDuplicates(BuiltInResampler):
    """Removes rows that repeat an earlier row.

    Use it before balancing if rows were entered twice. Rows with different IDs are not duplicates, unless you
    choose which columns to compare.
    """

    id = "drop_duplicates"
    title = "Drop duplicate rows"
    also_called = ("remove duplicates", "duplicate cases", "dedupe", "deduplicate", "unique rows", "distinct")
    purpose = Purpose.PREPARE
    rank = 1
    main_options = ("features_only",)
    source = "McKinney, 2010 (pandas' DataFrame.drop_duplicates)"
    citations = (references.PANDAS,)
    needs_features = False
    compares_columns = True

    features_only: bool = Field(
        default=False,
        title="Ignore IDs, dates and text",
        description="Compare only the features and the target. This has no effect if you choose the columns "
        "to compare.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        context.progress(0)
        by_features = self.features_only and not context.columns
        if by_features and not (rows.number_names or rows.category_names):
            raise Refusal.of(
                "no_features",
                "The table has no features to compare. Choose the columns to compare.",
                flag="column=NAME",
            )
        firsts = rows.first_equal() if by_features else rows.first_duplicate()
        repeats = np.flatnonzero(firsts != np.arange(len(rows)))
        if not len(repeats):
            context.note("no_duplicates", "No duplicate rows were found.")
        return Change(dropped=repeats)
