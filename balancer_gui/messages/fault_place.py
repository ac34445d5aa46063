"""Where in a plugin an exception came from."""

import sys
import traceback
from pathlib import Path

_NO_PLUGINS = {
    *sys.stdlib_module_names,
    *("balancer_gui", "numpy", "pandas", "pluggy", "pyarrow", "pydantic", "scipy", "sklearn"),
}


def place_of(fault: BaseException) -> str:
    """The plugin's own last line, and not a library's, to add to a sentence."""
    places = [
        (str(frame.f_globals.get("__name__")).partition(".")[0], frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(fault.__traceback__)
    ]
    packages = [package for package, _, _ in places if package not in _NO_PLUGINS]
    # A plugin may be called through a built-in that it extends.
    own = next((package for package in packages if package != "balancer_plugins"), "balancer_plugins")
    lines = [f" ({Path(file).name}, line {line})" for package, file, line in places if package == own]
    return lines[-1] if lines else ""
