"""Whether one column swamps the other. Plots that fit their rows cannot show that, so it is measured."""

from collections.abc import Sequence

import numpy as np

from ...engine.stages.sampling import sample
from ...messages import in_quotes, rounded, shortened
from ...numerics.statistics import mean_and_sd
from ..comparison import Side
from .axes import AxisChoice

Spreads = dict[str, float]
"""The standard deviations of the two columns, in the real rows."""

_MOST_ROWS = 20_000
_ALIKE = 3


def spreads_of(pair: Sequence[Side], choices: Sequence[AxisChoice]) -> list[Spreads] | None:
    """For each side, if the axes are two numeric features and a step between the sides rescales either."""
    names = list(dict.fromkeys(one for one in choices if isinstance(one, str)))
    if len(names) < 2 or any(name not in side.stage.real.numbers for side in pair for name in names):
        return None
    if all(pair[0].column(name).units == pair[1].column(name).units for name in names):
        return None
    samples = [sample(side.stage.real.with_columns(names), _MOST_ROWS) for side in pair]
    return [{name: mean_and_sd(rows.numbers[name])[1] for name in names} for rows in samples]


def swamping(before: Spreads, after: Spreads) -> str:
    if not all(0 < spread < np.inf for spread in (*before.values(), *after.values())):
        return ""
    earlier, later = _compared(before), _compared(after)
    return f"Before and after, {later}." if earlier == later else f"Before, {earlier}. After, {later}."


def _compared(spreads: Spreads) -> str:
    narrow, wide = sorted(spreads, key=spreads.__getitem__)
    if (times := spreads[wide] / spreads[narrow]) < _ALIKE:
        return "the two columns vary about as much"
    wide, narrow = (in_quotes(shortened(name, 24)) for name in (wide, narrow))
    return f"{wide} swamps {narrow}: it varies {rounded(times, 2)} times as much"
