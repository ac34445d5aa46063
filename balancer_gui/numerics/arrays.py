"""Names Balancer's numpy array types, counts codes, and picks, joins and stacks column-major matrices."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]

ArrayT = TypeVar("ArrayT", bound=NDArray[Any])

MISSING_CODE = -1
"""This code stands for a missing category, a missing label or an unknown parent."""
_CELLS_PER_GROUP = 2**15
_MOST_CELLS_COPIED = 2**22
"""Copying this many cells of short columns is quicker than checking whether each column needs a copy."""


def read_only(array: ArrayT) -> ArrayT:
    view = array.view()
    view.flags.writeable = False
    return view


def code_counts(codes: Ints, size: int) -> Ints:
    """Return how often each code below `size` occurs. Missing values are not counted."""
    if size <= 4:  # For so few codes, comparing is quicker than bincount.
        return np.array([np.count_nonzero(codes == code) for code in range(size)], np.intp)
    return np.bincount(codes + 1, minlength=size + 1)[1:]


def is_short_and_wide(rows: int, columns: int) -> bool:
    """Return whether a call for each column would cost more than the work on its cells."""
    return rows <= 2000 and columns >= 50


def column_groups(matrix: ArrayT) -> list[ArrayT]:
    """Split into groups of adjacent columns, transposed. A call for each short column would be slow."""
    step = max(_CELLS_PER_GROUP // max(len(matrix), 1), 1)
    return [matrix.T[start : start + step] for start in range(0, matrix.shape[1], step)]  # type: ignore[misc]


def partition_positions(came_first: Flags) -> Ints:
    """Return each item's position once the items in the mask are moved in front of the others."""
    others = np.count_nonzero(came_first) + np.cumsum(~came_first)
    return np.where(came_first, np.cumsum(came_first), others) - 1


def take_rows(matrix: ArrayT, positions: Ints) -> ArrayT:
    """Pick rows and keep each column contiguous, which plain indexing does not."""
    return np.take(matrix.T, positions, axis=-1).T  # type: ignore[return-value]


def join_rows(parts: Sequence[ArrayT]) -> ArrayT:
    """Stack rows with each column contiguous. Nothing is copied when only one part has rows."""
    non_empty = [part for part in parts if len(part)] or [parts[0]]
    if len(non_empty) == 1:
        return non_empty[0]
    shape = (sum(map(len, non_empty)), *non_empty[0].shape[1:])
    return np.concatenate(non_empty, out=np.empty(shape, np.result_type(*non_empty), order="F"))  # type: ignore[return-value]


def stack_columns(columns: Sequence[NDArray[Any]], rows: int, dtype: type[Any]) -> NDArray[Any]:
    """Return the columns as a read-only matrix. Long ones that are adjacent in memory are not copied."""
    if is_short_and_wide(rows, len(columns)) and rows * len(columns) <= _MOST_CELLS_COPIED:
        return read_only(np.concatenate(columns, dtype=dtype).reshape(len(columns), rows).T)
    if columns and rows and _adjacent_in_memory(columns, dtype):
        strides = (columns[0].itemsize, columns[0].nbytes)
        return np.lib.stride_tricks.as_strided(columns[0], (rows, len(columns)), strides, writeable=False)
    matrix = np.empty((rows, len(columns)), dtype, order="F")
    for position, column in enumerate(columns):
        matrix[:, position] = column
    return read_only(matrix)


def _adjacent_in_memory(columns: Sequence[NDArray[Any]], dtype: type[Any]) -> bool:
    first = columns[0]
    start = first.ctypes.data
    return (first.base is not None or len(columns) == 1) and all(
        column.base is first.base
        and column.dtype == dtype
        and column.flags.c_contiguous
        and column.ctypes.data == start + position * first.nbytes
        for position, column in enumerate(columns)
    )
