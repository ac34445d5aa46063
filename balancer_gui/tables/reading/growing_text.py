"""A column of text that is put together from pieces as they come."""

import numpy as np
import pyarrow as pa

from ...api.arrays import ArrayT
from .. import arrow


class GrowingText:
    """Each piece can be let go at once.

    Keeping them all to join at the end takes twice the memory and time.
    """

    def __init__(self) -> None:
        self._ends, self._letters = np.zeros(1, np.int64), np.empty(0, np.uint8)
        self._count, self._has_gaps = 0, False

    def add(self, piece: pa.Array, share_done: float) -> None:
        """`piece` is a `TEXT` array whose empty cells are null. `share_done` helps to foresee the size."""
        letters, start = arrow.raw_bytes(piece), int(self._ends[self._count])
        count, end = self._count + len(piece), start + len(letters)
        if count >= len(self._ends):
            self._ends = _with_room(self._ends[: self._count + 1], count + 1, share_done)
        if end > len(self._letters):
            self._letters = _with_room(self._letters[:start], end, share_done)
        ends = np.frombuffer(piece.buffers()[1], np.int64)[piece.offset :][: len(piece) + 1]
        np.add(ends[1:], start - ends[0], out=self._ends[self._count + 1 : count + 1])
        self._letters[start:end] = letters
        self._count, self._has_gaps = count, self._has_gaps or piece.null_count > 0

    def whole(self) -> pa.Array:
        ends = self._ends[: self._count + 1]
        filled = pa.array(ends[1:] > ends[:-1]).buffers()[1] if self._has_gaps else None
        return pa.Array.from_buffers(
            arrow.TEXT, self._count, [filled, pa.py_buffer(ends), pa.py_buffer(self._letters)]
        )


def _with_room(held: ArrayT, needed: int, share_done: float) -> ArrayT:
    """Room that is never written to costs no memory."""
    room = np.empty_like(held, shape=int(needed * min(1.3 / share_done, 1000)))
    room[: len(held)] = held
    return room
