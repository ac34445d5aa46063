"""Compares the two plotted columns' standard deviations in words, since axes that fit the rows hide them."""

from collections.abc import Sequence

import numpy as np

from ...engine.stages.block import sample
from ...messages import Message, shortened
from ...numerics.statistics import mean_and_sd
from ..comparison import Side
from .axes import AxisChoice

Spreads = dict[str, float]
"""These are the standard deviations of the two columns, in the real rows."""

_MOST_ROWS = 20_000
_ALIKE = 3
# Each pair has the sentence for spreads that are alike, and the one for spreads that are not.
_BEFORE = (
    Message("Before, X and Y have similar scales."),
    Message("Before, {wide!q} has a larger scale ({times:.2r}×)."),
)
_AFTER = (
    Message("After, X and Y have similar scales."),
    Message("After, {wide!q} has a larger scale ({times:.2r}×)."),
)
_BOTH = (
    Message("X and Y have similar scales, both before and after."),
    Message("{wide!q} has a larger scale ({times:.2r}×) before and after."),
)


def spreads_of(pair: Sequence[Side], choices: Sequence[AxisChoice]) -> list[Spreads] | None:
    """Return each side's spreads, if both axes are numeric features and a step rescales either of them."""
    names = list(dict.fromkeys(choice for choice in choices if isinstance(choice, str)))
    if len(names) < 2 or any(name not in side.stage.real.numbers for side in pair for name in names):
        return None
    if all(pair[0].column(name).units == pair[1].column(name).units for name in names):
        return None
    samples = [sample(side.stage.real.with_columns(names), _MOST_ROWS) for side in pair]
    return [{name: mean_and_sd(rows.numbers[name])[1] for name in names} for rows in samples]


def compare_spreads(before: Spreads, after: Spreads) -> list[Message]:
    if not all(0 < spread < np.inf for spread in (*before.values(), *after.values())):
        return []
    if _sentence(_BOTH, before) == _sentence(_BOTH, after):
        return [_sentence(_BOTH, after)]
    return [_sentence(_BEFORE, before), _sentence(_AFTER, after)]


def _sentence(templates: tuple[Message, Message], spreads: Spreads) -> Message:
    narrow, wide = sorted(spreads, key=spreads.__getitem__)
    if (times := spreads[wide] / spreads[narrow]) < _ALIKE:
        return templates[0]
    return Message(templates[1], wide=shortened(wide, 24), times=times)
