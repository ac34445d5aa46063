"""Makes the installed packages importable, and forgets the modules of those that were replaced or removed.

Their folders go at the end of `sys.path`, so they never hide a library that Balancer has.
"""

import importlib.metadata
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from importlib.metadata import Distribution, EntryPoint, distributions
from pathlib import Path

from ....api import hooks
from .packages import OWN_DISTRIBUTION, Package

_OWN_PACKAGES = ("balancer_gui", "balancer_plugins", "balancer_resources")
_active: dict[Path, Package] = {}
_lock = threading.RLock()
"""It also guards `importlib.invalidate_caches`, which raises KeyError if two threads run it at once."""


def active_folders() -> list[Path]:
    with _lock:
        return list(_active)


def own_distribution(name: str) -> Distribution | None:
    """Find a library among Balancer's own, which include all that pip installed beside it."""
    return next(iter(distributions(name=name, path=_own_path())), None)


def entry_points_from_pip() -> list[EntryPoint]:
    """Return the plugins that are installed beside Balancer, including its own."""
    folders = active_folders()
    points = importlib.metadata.entry_points(group=hooks.GROUP)
    return [point for point in points if not (point.dist and point.dist.locate_file("") in folders)]


def is_own_module(name: str) -> bool:
    spec = PathFinder.find_spec(name, _own_path())
    return name in sys.stdlib_module_names or name in _OWN_PACKAGES or bool(spec and spec.origin)


def plugin_from_pip(package: Package) -> Distribution | None:
    """Return another version of this plugin, if pip installed one beside Balancer."""
    other = own_distribution(package.key) if package.key != OWN_DISTRIBUTION else None
    return other if other and other.entry_points.select(group=hooks.GROUP) else None


def activate(wanted: Sequence[Package]) -> list[Package]:
    """Make just these packages importable. Return those that must wait until Balancer restarts.

    Python cannot unload compiled code, so a package that has loaded some stays until then.
    """
    with _lock:
        added = [package for package in wanted if package.location not in _active]
        if retired := [package for package in _active.values() if package not in wanted]:
            held = {package.key for package in retired if _has_loaded_compiled_code(package)}
            if any(package.key in held for package in added):
                return added
            for package in list(_active.values()):  # Those that stay may have imported those that go.
                if not _has_loaded_compiled_code(package):
                    _deactivate(package)
        for package in wanted:
            if package.location not in _active:
                _active[package.location] = package
                _add_to_path(package)
        importlib.invalidate_caches()
        return []


def _add_to_path(package: Package) -> None:
    if not plugin_from_pip(package):
        sys.path.append(str(package.location))
        return
    sys.path.insert(0, str(package.location))  # It takes the place of its older version.
    for name in [name for name in sys.modules.copy() if name.partition(".")[0] in package.modules]:
        del sys.modules[name]


def _own_path() -> list[str]:
    added = set(map(str, active_folders()))
    return [entry for entry in sys.path if entry not in added]


def _loaded_files(package: Package) -> dict[str, str]:
    """Return the file of each module that was imported from the package, by the module's name."""
    # Asking a lazy module for an attribute could import more, so its dictionary is read.
    files = {
        name: getattr(module, "__dict__", {}).get("__file__") for name, module in sys.modules.copy().items()
    }
    folder = str(package.location)
    return {name: file for name, file in files.items() if isinstance(file, str) and file.startswith(folder)}


def _has_loaded_compiled_code(package: Package) -> bool:
    return any(file.endswith(tuple(EXTENSION_SUFFIXES)) for file in _loaded_files(package).values())


def _deactivate(package: Package) -> None:
    for name in _loaded_files(package):
        sys.modules.pop(name, None)
    sys.path[:] = [entry for entry in sys.path if entry != str(package.location)]
    del _active[package.location]
