"""Finds, samples and numbers duplicate rows: those that are exactly equal in every column."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from .arrays import Floats, Ints
from .parallel import in_parallel, slices

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def first_equal(numbers: Floats, codes: Ints) -> Ints:
    """Return, for each row, the position of the first row equal to it. Two missing values are equal."""
    first = np.arange(len(numbers))
    candidates = _rows_sharing_a_hash(numbers, codes)
    if len(candidates):
        filler = np.zeros(len(candidates))  # Rows with no columns still need a width.
        cells = np.column_stack([_canonical(numbers[candidates]), codes[candidates], filler])
        whole_rows = np.ascontiguousarray(cells).view(f"V{cells.shape[1] * 8}").ravel()
        _, firsts, groups = np.unique(whole_rows, return_index=True, return_inverse=True)
        first[candidates] = candidates[firsts][groups]
    return first


def equal_row_sample(columns: Sequence[Floats | Ints], rows: int, most: int) -> Ints:
    """Return the positions of about `most` rows, such that equal rows are all in or all out."""
    if rows <= most:
        return np.arange(rows)
    hashes = np.zeros(rows, np.uint64)
    for column in sorted(columns, key=lambda column: -len(np.unique(column[:1000])))[:4]:
        hashes += column.astype(np.float64).view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= _HASH_MULTIPLIER
    return np.flatnonzero(hashes < np.uint64(most * 2**64 // rows))


def combination_codes(columns: Iterable[Floats | Ints], rows: int) -> Ints:
    """Number the distinct rows from 0, in the order in which they first appear.

    Integer columns are codes from -1. This is quick where few rows are distinct.
    """
    keys: Ints = np.zeros(rows, np.int64)
    span = 1
    for column in columns:
        codes = _factorise(_canonical(column)) if column.dtype == np.float64 else column  # type: ignore[arg-type]
        levels = int(codes.max(initial=0)) + 2
        if span * levels >= 2**62:
            keys = _factorise(keys)
            span = rows
        keys = keys * levels + codes.astype(np.int64) + 1
        span *= levels
    return _factorise(keys)


def _rows_sharing_a_hash(numbers: Floats, codes: Ints) -> Ints:
    """Return the rows that may have a duplicate. Comparing whole rows is slow, and hashes rule most out."""

    def hash_rows(part: slice) -> np.typing.NDArray[np.uint64]:
        cells = _canonical(np.column_stack([numbers[part], codes[part]])).view(np.uint64)
        cells ^= cells >> np.uint64(32)
        cells *= np.arange(1, 2 * cells.shape[1], 2, dtype=np.uint64) * _HASH_MULTIPLIER
        cells ^= cells >> np.uint64(29)
        return cells.sum(axis=1)

    parts = in_parallel(hash_rows, slices(len(numbers), 4096), worthwhile=len(numbers) > 20_000)
    hashes = np.concatenate([np.empty(0, np.uint64), *parts])
    order = np.argsort(hashes)
    repeats = np.flatnonzero(np.diff(hashes[order]) == 0)
    return np.union1d(order[repeats], order[repeats + 1])


def _canonical(values: Floats) -> Floats:
    """Give zero a single bit pattern, and NaN too."""
    return np.where(np.isnan(values), np.nan, values + 0.0)


def _factorise(keys: Floats | Ints) -> np.typing.NDArray[np.int64]:
    return np.asarray(pa.array(keys).dictionary_encode().indices).astype(np.int64)
