"""Finds the figures that the window offers for rows with dates: a first test day, and the rows in a month."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from ...messages import Refusal
from ...numerics.arrays import Ints
from ..stages.schema import StageColumn
from .split_rule import SplitRule, days_of

_DAYS_IN_A_MONTH = 365.25 / 12
_FEWEST_DAYS = 28
_TRAINING_SHARE = 0.8


def usual_start(order: StageColumn, ids: Ints) -> date:
    """Return a day that leaves about a fifth of the rows to test: the first of a month, if one is near."""
    days = _sorted_days(order, ids)
    if not len(days) or days[0] == days[-1]:
        raise Refusal.of(
            "too_few_days",
            "Column {name!q} has fewer than two different days, so a test set cannot start on one of them.",
            name=order.name,
        )
    day = max(days[int(_TRAINING_SHARE * len(days))], days[np.searchsorted(days, days[0], "right")])
    month = (day + np.timedelta64(15, "D")).astype("datetime64[M]").astype("datetime64[D]")
    is_near = abs(np.searchsorted(days, month) / len(days) - _TRAINING_SHARE) < 0.1
    return (month if is_near else day).item()


def rows_per_month(rule: SplitRule) -> float | None:
    """Return how many rows an average month has, if the rows are ordered by dates that cover one."""
    if rule.order is None or not len(days := _sorted_days(rule.order, rule.stage.real.ids)):
        return None
    distinct = np.unique(days).astype(np.int64)
    # The last date stands for as long a time as the others do, such as a month in a table of snapshots.
    span = distinct[-1] - distinct[0] + (np.median(np.diff(distinct)) if len(distinct) > 1 else 1)
    return float(len(days) * _DAYS_IN_A_MONTH / span) if span >= _FEWEST_DAYS else None


def _sorted_days(order: StageColumn, ids: Ints) -> NDArray[np.datetime64]:
    days = days_of(order, ids)
    if days is None:
        return np.empty(0, "datetime64[D]")
    return np.sort(days.drop_null().to_numpy(zero_copy_only=False))
