"""Checking what a method returned, before anything is built on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import NONE, Floats, Ints, take_rows
from ..numerics.statistics import all_finite
from .column_normaliser import ColumnNormaliser
from .errors import Refusal
from .methods import Normaliser, State
from .resampling.neighbours import Neighbours
from .resampling.rows import Change, NewRows, Rows


class MalformedResult(Exception):
    """A method broke the plugin contract. The message is for its author."""


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedRows(NewRows):
    """New rows with nothing left out, two parents each, and whole numbers rounded."""

    categories: Ints
    parents: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedChange(Change):
    added: tuple[CheckedRows, ...]


def checked_change(change: object, rows: Rows) -> CheckedChange:
    if not isinstance(change, Change):
        raise MalformedResult(f"resample returned {type(change).__name__}, not a Change")
    if not isinstance(change.added, list | tuple):
        raise MalformedResult("`added` must be a list of NewRows")
    added = tuple(checked_rows(batch, rows) for batch in change.added)
    total = len(rows) + sum(len(batch.labels) for batch in added)
    dropped = np.unique(_integers("dropped", change.dropped, (None,), 0, total))
    if total - len(dropped) > rows.capacity:
        raise Refusal("The result would be over the limit of 500 million cells. Ask for fewer new rows.")
    asked = None if change.asked is None else _integers("asked", change.asked, rows.counts.shape, 0, 2**62)
    return CheckedChange(added=added, dropped=dropped, asked=asked)


def checked_rows(batch: object, rows: Rows) -> CheckedRows:
    if not isinstance(batch, NewRows):
        raise MalformedResult(f"`added` holds {type(batch).__name__}, not NewRows")
    labels = _integers("labels", batch.labels, (None,), 0, len(rows.class_names))
    numbers = _floats("numbers", batch.numbers, (len(labels), rows.numbers.shape[1]))
    if not all_finite(numbers) and np.isinf(numbers).any():
        raise MalformedResult("`numbers` holds infinite values")
    if rows.whole.any():
        numbers = np.array(numbers, order="F")
        for position in np.flatnonzero(rows.whole):
            numbers[:, position] = np.rint(numbers[:, position]) + 0.0  # No negative zero.
    parents = _parents(batch.parents, len(labels), len(rows))
    if batch.region not in (None, "segment", "box"):
        raise MalformedResult(f"`region` is {batch.region!r}, not 'segment', 'box' or None")
    if batch.neighbours is not None:
        if not isinstance(batch.neighbours, Neighbours):
            raise MalformedResult("`neighbours` must be what context.neighbours returned")
        seeds = _integers("neighbours.of", batch.neighbours.of, (None,), 0, len(rows))
        _integers("neighbours.nearest", batch.neighbours.nearest, (len(seeds), None), 0, len(rows))
    return CheckedRows(
        numbers=numbers,
        labels=labels.astype(rows.labels.dtype, copy=False),
        categories=_categories(batch.categories, parents, rows),
        parents=parents,
        region=batch.region,
        neighbours=batch.neighbours,
    )


def checked_state(state: object, method: Normaliser) -> State:
    """The state as a saved recipe would give it back, so that using it now and later cannot differ."""
    expected = method.state_type()
    if type(state) is not expected:
        raise MalformedResult(f"fit returned {type(state).__name__}, but `learns` is {expected.__name__}")
    try:
        restored = expected.model_validate_json(state.model_dump_json(warnings="error"))
    except ValueError as error:
        raise MalformedResult(f"its state does not survive JSON ({error})") from error
    if repr(restored.model_dump()) != repr(state.model_dump()):  # As text, since NaN never equals NaN.
        raise MalformedResult("its state does not survive JSON unchanged")
    return restored


def checked_values(answer: object, given: Floats, method: Normaliser) -> Floats:
    values = _floats("the returned values", answer, given.shape)
    may_lose_gaps = not method.fills_gaps and type(method).transform is not ColumnNormaliser.transform
    if may_lose_gaps and np.isnan(given.sum()) and (np.isnan(given) & ~np.isnan(values)).any():
        raise MalformedResult("missing values did not stay missing, and `fills_gaps` is not set")
    return values


def _parents(given: object, count: int, row_count: int) -> Ints:
    if given is None:
        return np.full((count, 2), NONE)
    if np.ndim(given) == 1:  # type: ignore[arg-type]
        seeds = _integers("parents", given, (count,), NONE, row_count)
        return np.column_stack([seeds, np.full(count, NONE)])
    return _integers("parents", given, (count, 2), NONE, row_count)


def _categories(given: object, parents: Ints, rows: Rows) -> Ints:
    shape = (len(parents), rows.categories.shape[1])
    if not shape[1]:
        return np.empty(shape, rows.categories.dtype)
    if given is None:
        if (parents[:, 0] == NONE).any():
            raise MalformedResult("new rows need `categories`, or `parents` to take them from")
        return take_rows(rows.categories, parents[:, 0])
    codes = _integers("categories", given, shape, NONE, 2**31)
    if (codes > rows.categories.max(axis=0)).any():
        raise MalformedResult("`categories` holds a code that no row has")
    return codes.astype(rows.categories.dtype, copy=False)


def _floats(name: str, given: object, shape: tuple[int | None, ...]) -> Floats:
    return _array(name, given, shape, "fiub", "numbers").astype(np.float64, copy=False)


def _integers(name: str, given: object, shape: tuple[int | None, ...], low: int, end: int) -> Ints:
    array = _array(name, given, shape, "iu", "whole numbers")
    if array.size and (array.min() < low or array.max() >= end):
        raise MalformedResult(f"`{name}` holds values outside {low} to {end - 1}")
    return array if array.dtype.kind == "i" else array.astype(np.intp)


def _array(name: str, given: object, shape: tuple[int | None, ...], kinds: str, wanted: str) -> NDArray[Any]:
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise MalformedResult(f"`{name}` has rows of different lengths") from error
    if array.size and array.dtype.kind not in kinds:
        raise MalformedResult(f"`{name}` must be an array of {wanted}, not of {array.dtype}")
    if array.ndim != len(shape) or any(
        n not in (None, size) for n, size in zip(shape, array.shape, strict=True)
    ):
        raise MalformedResult(
            f"`{name}` has the shape {array.shape}, not {str(shape).replace('None', 'any')}"
        )
    return array
