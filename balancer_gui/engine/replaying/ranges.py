"""Counting the values that lie outside what a step learned from."""

import numpy as np

from ...messages import Note, Tally
from ...numerics.arrays import Floats


def count_outside(
    name: str, values: Floats, span: tuple[float, float], tally: Tally, slack: float = 0
) -> None:
    """`slack` is the share of the range that is forgiven as rounding."""
    low, high = span
    margin = slack * (high / 2 - low / 2)
    if count := np.count_nonzero((values < low - margin) | (values > high + margin)):
        tally.add(
            Note.of(
                "outside_fitted_range",
                "Column {columns}: {count:# value is|# values are} outside the fitted range, "
                "{low:.10g} to {high:.10g}.",
                "warning",
                merged="{count} values are outside the fitted range, in {notes} columns: {columns}.",
                columns=[name],
                count=count,
                low=low,
                high=high,
            )
        )
