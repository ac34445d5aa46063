"""Chooses the libraries that go into the built app.

A plugin may use any part of a library that Balancer has, and cannot bring its own copy. So each goes in
whole, and not just the modules that Balancer imports.
"""

import sys
from importlib.metadata import packages_distributions, requires
from importlib.util import find_spec

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PyInstaller.utils.hooks import collect_submodules

_FOR_THE_WINDOW = {"pyqtgraph", "pyside6-essentials", "shiboken6"}
"""A plugin never imports these, so only the parts that the window uses go in."""
_UNUSED_STANDARD_MODULES = {
    *("antigravity", "curses", "_curses", "_curses_panel", "dbm", "_dbm", "_gdbm", "distutils", "ensurepip"),
    *("idlelib", "lib2to3", "nis", "pydoc_data", "readline", "this", "tkinter", "_tkinter", "turtle"),
    *("turtledemo", "venv"),
}
_NOT_FOR_USERS = {"tests", "conftest", "_build_utils", "_pyinstaller", "__main__", "distutils", "f2py"}


def dependencies(name: str = "balancer-gui") -> set[str]:
    """Return this distribution and all that it needs on this system."""
    needed = map(Requirement, requires(name) or ())
    names = [one.name for one in needed if not one.marker or one.marker.evaluate({"extra": ""})]
    return {canonicalize_name(name)}.union(*map(dependencies, names))


def included_modules() -> list[str]:
    whole = dependencies() - _FOR_THE_WINDOW
    libraries = [module for module, owners in _owners().items() if owners & whole]
    standard = [name for name in sys.stdlib_module_names - _UNUSED_STANDARD_MODULES if find_spec(name)]
    roots = {"balancer_gui", "balancer_plugins", "balancer_resources", *libraries, *standard} - _NOT_FOR_USERS
    return [
        module
        for root in sorted(roots)
        for module in collect_submodules(
            root, lambda name: _NOT_FOR_USERS.isdisjoint(name.split(".")), "ignore"
        )
    ]


def excluded_modules() -> list[str]:
    """Whatever else the builder has installed stays out, so a plugin can bring its own version."""
    kept = dependencies() | {"pyinstaller", "pyinstaller-hooks-contrib"}
    others = [module for module, owners in _owners().items() if not owners & kept]
    return [*(set(others) - sys.stdlib_module_names), *_UNUSED_STANDARD_MODULES - {"pydoc_data", "distutils"}]


def _owners() -> dict[str, set[str]]:
    return {
        module: set(map(canonicalize_name, names))
        for module, names in packages_distributions().items()
        if module.isidentifier() and not module.startswith("__")
    }
