"""Finds the line of a plugin that an exception came from, so that a message can name it."""

import sys
import traceback
from pathlib import Path

from .message import Message

_LIBRARIES = {
    *sys.stdlib_module_names,
    *("balancer_gui", "numpy", "pandas", "pluggy", "pyarrow", "pydantic", "scipy", "sklearn"),
}


def place_of(fault: BaseException) -> Message:
    """Return the plugin's own last line, and not a library's, in brackets that can end a sentence."""
    places = [
        (str(frame.f_globals.get("__name__")).partition(".")[0], frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(fault.__traceback__)
    ]
    packages = [package for package, _, _ in places if package not in _LIBRARIES]
    # A plugin may be called through a built-in that it extends.
    own = next((package for package in packages if package != "balancer_plugins"), "balancer_plugins")
    for package, file, line in reversed(places):
        if package == own:
            return Message(" ({file}, line {line:d})", file=Path(file).name, line=line)
    return Message("")
