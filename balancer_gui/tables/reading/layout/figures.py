"""Whether a cell under a column states that column's sum, count or the like."""

import re
from collections.abc import Callable
from itertools import islice

import numpy as np

from ....numerics import arrow
from ....numerics.arrays import Floats, Ints
from ...columns.numbers import parse_numbers
from ...sheet import Cells
from .header import plain_number

FIRST_ROWS = 30
_LEAST_TELLING_SUM = 10
FIGURES: dict[str, Callable[[Floats], float]] = {
    "sum": lambda numbers: np.sum(numbers) if np.count_nonzero(numbers) > 2 else np.nan,
    "count": len,
    "mean": np.mean,
    "exact mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "sd": lambda numbers: float(np.std(numbers, ddof=1)),
}


def states_a_figure(cells: Cells, index: int, rows: Ints, figures: list[str]) -> bool:
    """An 'exact mean' is a fraction with two decimals or all that it has, which seldom fits by chance."""
    numbers = arrow.floats(parse_numbers(cells.values, None, cells.stored_numbers).values)
    stated, parts = numbers[index], numbers[rows][np.isfinite(numbers[rows])]
    decimals = len("".join(re.findall(r"[.,](\d+)$", cells.values[index].as_py())))
    counts_on = numbers[rows[-1]] == stated - 1 == numbers[rows[-2]] + 1  # It is the next ID.
    if "count" in figures and stated == len(rows) and not counts_on:
        return True
    if len(parts) < 2 or not np.isfinite(stated):
        return False
    half = 0.5 * 10.0**-decimals
    rounding = {
        "mean": half,
        "sd": half,
        "exact mean": half * (decimals > 1),
        "sum": half * (abs(stated) > 20),
    }
    ruled_out = {"count": counts_on, "exact mean": not stated % 1}
    with np.errstate(over="ignore", invalid="ignore"):
        return any(
            abs(FIGURES[name](parts) - stated) <= max(1e-6 * abs(stated), rounding.get(name, 0))
            for name in figures
            if not ruled_out.get(name)
        )


def states_a_large_sum(cells: Cells, index: int, rows: Ints) -> bool:
    """A number that is the sum of its column, and far above all the others, is so by no chance."""

    def is_far_above(others: Ints) -> bool:
        wanted = np.append(others, index)
        stored = None if cells.stored_numbers is None else cells.stored_numbers[wanted]
        sizes = np.abs(arrow.floats(parse_numbers(cells.values.take(wanted), None, stored).values))
        return bool(sizes[-1] > max(2 * np.fmax.reduce(sizes[:-1], initial=0), _LEAST_TELLING_SUM))

    return (
        is_far_above(rows[:FIRST_ROWS])
        and is_far_above(rows)
        and states_a_figure(cells, index, rows, ["sum"])
    )


def stands_out(row: list[str], first_rows: list[list[str]]) -> bool:
    """Whether its numbers are large enough for sums. A quick look, to spare most tables the adding up."""
    wanted = judged_columns(row)
    sizes = np.abs([[plain_number(other[j]) for j in wanted] for other in [row, *first_rows]])
    return bool(wanted) and bool((sizes[0] > 2 * np.fmax.reduce(sizes[1:], initial=0)).mean() >= 0.2)


def judged_columns(row: list[str]) -> list[int]:
    """Those that `stands_out` goes by."""
    return list(islice((j for j, cell in enumerate(row) if not np.isnan(plain_number(cell))), 20))
