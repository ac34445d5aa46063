"""`balancer`: the window's work, without a window."""

import gc
import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .arguments import parser

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parser().parse_args(arguments)
    with _seldom_collecting():
        from .exit_status import status_of  # It brings in the engine, which help does not need.

        return status_of(options)


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Python looks through the libraries' lasting objects again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
