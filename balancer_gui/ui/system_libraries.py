"""What Qt needs of a Linux system, and how to get it. This module does without Qt."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..messages import Refusal

FOR_DRAWING = ("libegl1", "libgl1", "libglib2.0-0", "libdbus-1-3", "libfontconfig1", "libxkbcommon0")
FOR_X11 = (
    "libxkbcommon-x11-0",
    "libx11-xcb1",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-shape0",
    "libxcb-sync1",
    "libxcb-xfixes0",
)
"""Debian's names. These bring in the rest."""


def how_to_install(*packages: str) -> str:
    return f"On Debian or Ubuntu, run: sudo apt-get install {' '.join(packages)}"


@contextmanager
def importing_qt(*packages: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        if sys.platform != "linux" or "cannot open shared object file" not in str(error):
            raise
        library = str(error).partition(":")[0]
        raise Refusal(f"Qt needs {library}, which is not installed. {how_to_install(*packages)}") from None
