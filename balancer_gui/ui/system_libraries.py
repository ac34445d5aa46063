"""Lists the Linux libraries that Qt needs, and says how to install a missing one. It does not import Qt."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..messages import Message, Refusal

DRAWING_PACKAGES = ("libegl1", "libgl1", "libglib2.0-0", "libdbus-1-3", "libfontconfig1", "libxkbcommon0")
X11_PACKAGES = (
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
"""These are Debian's package names. Installing them brings in the rest."""


def how_to_install(*packages: str) -> Message:
    return Message("On Debian or Ubuntu, run: sudo apt-get install {packages}", packages=" ".join(packages))


@contextmanager
def importing_qt(*packages: str) -> Iterator[None]:
    """Turn an import that fails for lack of a system library into a refusal that names these packages."""
    try:
        yield
    except ImportError as error:
        if sys.platform != "linux" or "cannot open shared object file" not in str(error):
            raise
        raise Refusal.of(
            "missing_system_library",
            "Balancer needs {library}, which is not installed. {advice}",
            library=str(error).partition(":")[0],
            advice=how_to_install(*packages),
        ) from None
