"""Cuts numbers into a few bands with round edges, and dates into months, quarters or years."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, count, pairwise

import numpy as np

from ..messages import Message, Text, date_text, number_text
from ..numerics.arrays import MISSING_CODE, Floats, Ints
from ..numerics.statistics import finite_values

MOST_BANDS = 15
_AIMED_BANDS = 10
_MOST_IN_AN_EVEN_BAND = 0.5
"""If a band of even width would hold a greater share of the rows, the edges follow the quantiles."""


@dataclass(frozen=True, eq=False)
class Bands:
    names: list[Text]
    codes: Ints
    """It gives each row's position in `names`, or -1 for a missing value."""


def number_bands(values: Floats) -> Bands:
    """Give each of a few values its own band. Otherwise, a band includes its lower edge but not its upper."""
    is_missing = np.isnan(values)
    ordered = np.sort(values[~is_missing])
    if not len(ordered):
        return Bands([], np.full(len(values), MISSING_CODE))
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    finite = finite_values(ordered)
    has_separators = bool(len(finite)) and max(-finite[0], finite[-1]) >= 10_000  # Years have none.
    if len(distinct) <= MOST_BANDS:
        edges = distinct[1:].tolist()
        names = [_number(value, has_separators) for value in distinct.tolist()]
    else:
        is_whole = bool((np.floor(finite) == finite).all()) and max(-finite[0], finite[-1]) < 2**53
        edges = _edges(finite, is_whole)
        names = _band_names(distinct, edges, is_whole, has_separators)
    return Bands(names, np.where(is_missing, MISSING_CODE, np.searchsorted(edges, values, "right")))


def date_bands(months: Floats) -> Bands:
    """Group months, counted from the year 0, by the shortest period that gives few enough bands with rows."""
    is_known = ~np.isnan(months)
    distinct, positions = np.unique(months[is_known].astype(np.int64), return_inverse=True)
    lengths = (12 * factor * 10**power for power in count() for factor in (1, 2, 5))
    length = next(n for n in chain((1, 3), lengths) if len(np.unique(distinct // n)) <= MOST_BANDS)
    periods, bands = np.unique(distinct // length, return_inverse=True)
    codes = np.full(len(months), MISSING_CODE)
    codes[is_known] = bands[positions]
    return Bands([_period_name(period * length, length) for period in periods.tolist()], codes)


def _period_name(first_month: int, months: int) -> Text:
    year, month = divmod(first_month, 12)
    if months == 1:
        return date_text(f"{year}-{month + 1:02}")
    if months == 3:
        return Message("{year:d} Q{quarter}", year=year, quarter=month // 3 + 1)
    if months == 12:
        return str(year)
    return Message("{low} to {high}", low=str(year), high=str(year + months // 12 - 1))


def _edges(ordered: Floats, is_whole: bool) -> list[float]:
    """Return the edges between the bands. The outer 1% at each end does not stretch them."""
    tail = len(ordered) // 100
    low = Decimal(repr(float(ordered[tail])))
    high = Decimal(repr(float(ordered[-1 - tail])))
    if low < high:
        steps = [step for step in _round_steps(high - low, 3) if step >= 1 or not is_whole] or [Decimal(1)]
        step = min((step for step in steps if step * _AIMED_BANDS >= high - low), default=steps[0])
        multiples = range(math.floor(low / step) + 1, math.ceil(high / step))
        edges = sorted({float(multiple * step) for multiple in multiples})
        sizes = np.diff([0, *np.searchsorted(ordered, edges), len(ordered)])
        if sizes.max() <= _MOST_IN_AN_EVEN_BAND * len(ordered):
            return edges
    return _quantile_edges(ordered)


def _quantile_edges(ordered: Floats) -> list[float]:
    """Put a round edge near each quantile. A value that fills many rows, as 0 often does, stands alone."""
    edges = set()
    middle = ordered[len(ordered) // 2]
    for value in {ordered[0], middle}:
        start = int(np.searchsorted(ordered, value, "left"))
        stop = int(np.searchsorted(ordered, value, "right"))
        if stop - start > len(ordered) / 4:
            edges.add(float(value))
            if stop < len(ordered):
                edges.add(_roundest(float(value), float(ordered[stop])))
    common = [value for value in (ordered[0], middle) if value in edges]
    others = ordered[~np.isin(ordered, common)]
    parts = _AIMED_BANDS - 2
    for part in range(1, parts):
        low, high = (float(others[int(len(others) * (part + side) / parts)]) for side in (-0.45, 0.45))
        edges.add(_roundest(low, high))
    # Of several edges with no value between them, one is enough.
    by_position = {int(np.searchsorted(ordered, edge)): edge for edge in sorted(edges, reverse=True)}
    return sorted(edge for position, edge in by_position.items() if position)


def _roundest(low: float, high: float) -> float:
    """Return the number with the fewest digits that is above `low` and not above `high`."""
    if low < 0 <= high:
        return 0.0
    top = Decimal(repr(high))
    for step in _round_steps(Decimal(max(abs(low), abs(high))), 18):
        if (edge := float(math.floor(top / step) * step)) > low:
            return edge
    return high


def _round_steps(size: Decimal, powers: int) -> Iterator[Decimal]:
    """Yield 5, 2 and 1 times falling powers of ten, starting with the power of this size."""
    for power in range(size.adjusted(), size.adjusted() - powers, -1):
        for factor in (5, 2, 1):
            yield Decimal(factor).scaleb(power)


def _band_names(distinct: Floats, edges: list[float], is_whole: bool, has_separators: bool) -> list[Text]:
    def text(value: float) -> Text:
        return _number(float(value), has_separators)

    names: list[Text] = []
    for low, high in pairwise([-math.inf, *edges, math.inf]):
        start = np.searchsorted(distinct, low)
        stop = np.searchsorted(distinct, high) if high < math.inf else len(distinct)
        if stop - start == 1 and (distinct[start] == low or not start) and _is_short(distinct[start]):
            names.append(text(distinct[start]))
        elif low == -math.inf:
            names.append(Message("Under {high}", high=text(high)))
        elif high == math.inf:
            names.append(Message("{low} or more", low=text(low)))
        elif is_whole:
            names.append(Message("{low} to {high}", low=text(math.ceil(low)), high=text(math.ceil(high) - 1)))
        else:
            names.append(Message("{low} to <{high}", low=text(low), high=text(high)))
    return names


def _is_short(value: float) -> bool:
    return bool(float(f"{value:.6g}") == value)


def _number(value: float, has_separators: bool) -> Text:
    """Write all of a number's digits, so that a band's name is exact."""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    digits = Decimal(repr(value)).normalize()
    if value and not 1e-6 <= abs(value) < 1e15:
        return number_text(value, f".{len(digits.as_tuple().digits) - 1}e")
    decimals = max(-int(digits.as_tuple().exponent), 0)
    return number_text(value + 0.0, f"{',' if has_separators else ''}.{decimals}f")
