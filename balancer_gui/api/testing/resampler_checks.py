"""The kit's tables and rules for resamplers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...numerics.arrays import NONE
from ..context import Context
from ..resampling.resampler import CheckedChange, Resampler, checked_change
from ..rows import CheckedRows, Rows
from .rules import check_cancel, require, same, trials_for


@trials_for.register
def _(method: Resampler) -> dict[str, Callable[[], None]]:
    """A method is shown only what the host would show it."""
    tables = {
        "two classes": _table([60, 15]),
        "three classes": _table([40, 15, 8]),
        "classes of one and two rows": _table([20, 2, 1]),
        "a class with no rows": _table([30, 0, 10]),
        "one class": _table([20]),
        "a constant column": _with_cells(_table([40, 12]), np.s_[:, 0], 0.1),
        "identical rows": _with_cells(_table([40, 12]), np.s_[:], 3.0),
    }
    if method.handles_gaps:
        tables["missing values"] = _with_cells(_table([40, 12]), np.s_[::3, 1:], np.nan)
        tables["an empty column"] = _with_cells(_table([40, 12]), np.s_[:, 0], np.nan)
    if method.handles_categories:
        tables["numbers and categories"] = _table([40, 12], categories=2)
        tables["only categories"] = _table([40, 12], numbers=0, categories=2)
    trials: dict[str, Callable[[], None]] = {
        name: partial(_check, method, rows) for name, rows in tables.items()
    }
    trials["two classes"] = partial(_check, method, tables["two classes"], cancel=True)
    return trials


def _table(sizes: Sequence[int], numbers: int = 3, categories: int = 0) -> Rows:
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat(np.arange(len(sizes), dtype=np.int32), sizes))
    values = (rng.normal(size=(len(labels), numbers)) + labels[:, None]) * 10.0 ** np.arange(numbers)
    whole = np.arange(numbers) == 2
    return Rows(
        numbers=np.asfortranarray(np.where(whole, np.rint(values), values)),
        categories=rng.integers(NONE, 3, (len(labels), categories), np.int32),
        labels=labels,
        number_names=tuple("xyz"[:numbers]),
        category_names=("colour", "shape")[:categories],
        class_names=tuple("ABC"[: len(sizes)]),
        whole=whole,
    )


def _with_cells(rows: Rows, where: Any, value: float) -> Rows:
    numbers = np.array(rows.numbers)
    numbers[where] = value
    return replace(rows, numbers=numbers)


def _check(method: Resampler, rows: Rows, cancel: bool = False) -> None:
    given = (rows.numbers, rows.categories, rows.labels)
    before = [array.copy() for array in given]
    change = checked_change(method.resample(rows, Context()), rows)
    require(same(given, before), "input untouched: it changed the rows that it was given")
    again = checked_change(method.resample(rows, Context()), rows)
    require(
        same(_arrays(change), _arrays(again)),
        "repeatable: one seed gave two results; draw only from context.rng",
    )
    for batch in change.added:
        require(
            not (np.isnan(batch.numbers).any(axis=0) & ~np.isnan(rows.numbers).any(axis=0)).any(),
            "possible rows: new rows have gaps in a column that had none",
        )
        _check_parents(batch, rows)
    if cancel:
        check_cancel(partial(method.resample, rows))


def _arrays(change: CheckedChange) -> list[NDArray[Any]]:
    made = [(batch.numbers, batch.categories, batch.labels, batch.parents) for batch in change.added]
    return [change.dropped, *(array for arrays in made for array in arrays)]


def _check_parents(batch: CheckedRows, rows: Rows) -> None:
    seeds, partners = batch.parents.T
    require(
        ((seeds == NONE) | (rows.labels[seeds] == batch.labels)).all(),
        "valid parents: a new row's first parent is of another class; "
        "parents are positions in all the rows, not within one class",
    )
    if batch.region is None:
        return
    require((batch.parents != NONE).all(), "valid parents: a `region` needs two parents for each row")
    starts, ends = rows.numbers[seeds], rows.numbers[partners]
    slack = 1e-9 * (np.abs(starts) + np.abs(ends)) + 0.5 * rows.whole
    # How far along from seed to partner each cell may be. Gaps, and equal parents, allow anything.
    shares = np.sort([(batch.numbers + side * slack - starts) / (ends - starts) for side in (-1, 1)], axis=0)
    least, most = np.fmax(shares[0], 0), np.fmin(shares[1], 1)
    if batch.region == "segment":
        least, most = least.max(axis=1, initial=0), most.min(axis=1, initial=1)
    require((least <= most).all(), f"valid parents: a new row lies outside its parents' {batch.region}")
