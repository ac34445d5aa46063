"""A column of text that is put together from pieces as they come."""

import numpy as np
import pyarrow as pa

from ....numerics import arrow
from ....numerics.arrays import ArrayT

_NO_ENDS, _NO_LETTERS = np.zeros(1, np.int64), np.empty(0, np.uint8)


class GrowingText:
    """Each piece can be let go at once.

    Keeping them all to join at the end takes twice the memory and time.
    """

    def __init__(self) -> None:
        self._ends, self._letters = _NO_ENDS, _NO_LETTERS
        self._count = 0
        self._first: pa.Array | None = None
        """It is copied only when a second comes."""

    def add(self, piece: pa.Array, share_done: float) -> None:
        """`piece` is a `TEXT` array whose empty cells are null. `share_done` helps to foresee the size."""
        if self._first is None and not self._count:
            self._first = piece
            return
        if self._first is not None:
            self._append(self._first, share_done)
        self._first = None
        self._append(piece, share_done)

    def _append(self, piece: pa.Array, share_done: float) -> None:
        letters, start = arrow.raw_bytes(piece), int(self._ends[self._count])
        count, end = self._count + len(piece), start + len(letters)
        if count >= len(self._ends):
            self._ends = _with_room(self._ends[: self._count + 1], count + 1, share_done)
        if end > len(self._letters):
            self._letters = _with_room(self._letters[:start], end, share_done)
        np.add(arrow.cell_ends(piece)[1:], start, out=self._ends[self._count + 1 : count + 1])
        self._letters[start:end] = letters
        self._count = count

    def whole(self) -> pa.Array:
        if self._first is not None:
            return self._first
        ends = self._ends[: self._count + 1]
        is_filled = ends[1:] > ends[:-1]
        filled = None if is_filled.all() else pa.array(is_filled).buffers()[1]
        return pa.Array.from_buffers(
            arrow.TEXT, self._count, [filled, pa.py_buffer(ends), pa.py_buffer(self._letters)]
        )


def _with_room(held: ArrayT, needed: int, share_done: float) -> ArrayT:
    """Room that is never written to costs no memory."""
    room = np.empty_like(held, shape=int(needed * min(1.3 / share_done, 1000)))
    room[: len(held)] = held
    return room
