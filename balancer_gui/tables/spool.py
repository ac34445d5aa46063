"""Keeps arrays in a temporary file and loads them on demand, so that a table need not fit in memory."""

import io
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Self, TypeVar

import numpy as np
import pyarrow as pa

from ..messages import Refusal
from ..numerics.arrays import Ints

Item = TypeVar("Item")


class Spool:
    """A temporary file of arrays. It is unnamed or deleted on closing, so a killed process leaves nothing."""

    def __enter__(self) -> Self:
        self._arrays: list[SpooledArray] = []
        self._lock = threading.Lock()
        with refusing_a_full_disk():
            self._file = tempfile.TemporaryFile(prefix="balancer-")
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # What could not be flushed is no longer needed.
            self._file.close()

    def new_array(self) -> "SpooledArray":
        self._arrays.append(array := SpooledArray(self))
        return array

    @property
    def sizes(self) -> list[int]:
        """Return each array's size in bytes."""
        return [array.size for array in self._arrays]

    def put(self, values: pa.Array) -> Callable[[], pa.Array]:
        """Store the values, and return a function that loads them."""
        batch = pa.record_batch([values], ["values"])
        with self._lock, refusing_a_full_disk():
            start = self._file.seek(0, io.SEEK_END)
            with pa.ipc.new_stream(self._file, batch.schema) as writer:
                writer.write_batch(batch)
            self._file.flush()
            size = self._file.tell() - start

        def get() -> pa.Array:
            data = pa.allocate_buffer(size)  # Arrow reuses its memory, which is faster than getting more.
            with self._lock:
                self._file.seek(start)
                self._file.readinto(data)
            return pa.ipc.open_stream(data).read_next_batch()[0]

        return get


class SpooledArray:
    """This is one long array, stored in the chunks that it came in."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._chunks: list[Callable[[], pa.Array]] = []
        self._starts = [0]
        self.size = 0

    def __len__(self) -> int:
        return self._starts[-1]

    def append(self, values: pa.Array) -> None:
        self._chunks.append(self._spool.put(values))
        self._starts.append(len(self) + len(values))
        self.size += values.nbytes

    def chunk(self, position: int) -> pa.Array:
        return self._chunks[position]()

    def chunks(self) -> Iterator[pa.Array]:
        return (get() for get in self._chunks)

    def whole(self) -> pa.Array:
        return pa.concat_arrays(list(self.chunks()))

    def values_at(self, indices: Ints | list[int]) -> list[Any]:
        """Read only the chunks that hold these indices, which must be sorted."""
        wanted = np.asarray(indices, np.intp)
        places = np.searchsorted(self._starts, wanted, "right") - 1
        values = []
        for place in np.unique(places):
            values += self.chunk(place).take(wanted[places == place] - self._starts[place]).to_pylist()
        return values


class LazyList(Sequence[Item]):
    """Each item is loaded when it is asked for, and is not kept."""

    def __init__(self, loaders: list[Callable[[], Item]]) -> None:
        self._loaders = loaders

    def __len__(self) -> int:
        return len(self._loaders)

    def __getitem__(self, index: Any) -> Any:
        return LazyList(self._loaders[index]) if isinstance(index, slice) else self._loaders[index]()


class LazyDict(Mapping[str, Item]):
    """Each value is loaded when it is asked for, and is not kept."""

    def __init__(self, loaders: dict[str, Callable[[], Item]]) -> None:
        self._loaders = loaders

    def __len__(self) -> int:
        return len(self._loaders)

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaders)

    def __contains__(self, name: object) -> bool:
        return name in self._loaders

    def __getitem__(self, name: str) -> Item:
        return self._loaders[name]()


@contextmanager
def refusing_a_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal.of(
            "temporary_folder_full",
            "Cannot store this large table in the temporary folder ({reason}). "
            "Free some disk space, or set the environment variable TMPDIR to a folder on another disk.",
            reason=error.strerror or str(error),
        ) from None
