"""Leaving out of the built app what it never loads."""

import re
import shutil
import subprocess
import sys
from pathlib import Path, PurePath
from typing import TypeAlias

from balancer_gui.languages import available_languages

Part: TypeAlias = tuple[str, str, str]
"""As PyInstaller lists it: its place in the app, its source, and its type."""

UNUSED_MODULES = [
    *(f"pyarrow.{name}" for name in ("flight", "_flight", "substrait", "_substrait", "_pyarrow_cpp_tests")),
    *(f"pyarrow.{name}" for name in ("_azurefs", "_gcsfs", "_hdfs", "_s3fs")),
    *(f"PySide6.{name}" for name in ("QtDBus", "QtNetwork", "QtUiTools")),
    "pyarrow.tests",
]
_QT_PLUGINS = re.compile(
    r"platforms/(lib)?q(windows|cocoa|xcb|wayland|offscreen)|(iconengines|imageformats)/(lib)?q(svg|ico)"
    r"|platforminputcontexts/lib(compose|ibus)|platformthemes/libqxdg|wayland-(shell|decoration)"
)
_UNUSED_FILES = re.compile(
    r"^pyarrow/(include|includes|src|tests)/|^pyqtgraph/(colors/maps|examples)/"
    r"|/tests/|\.(lib|a|h|c|cpp|cc|pyi|pyx|pxd|pxi|tp)$"
    r"|direct_url\.json$"  # It names the builder's folder.
)
_LOADED_BY_NAME = re.compile(
    r"\.pyd$|\.(cpython-[^/]+|abi3)\.so$|/plugins/|(^|/)(lib)?python[^/]*$", re.IGNORECASE
)
_PART_OF_WINDOWS = re.compile(r"(^|/)(api-ms-win-.*|ucrtbase)\.dll$", re.IGNORECASE)


def trimmed(binaries: list[Part], data: list[Part]) -> tuple[list[Part], list[Part]]:
    binaries, data = list(filter(_is_wanted, binaries)), list(filter(_is_wanted, data))
    if sys.platform == "darwin":  # Its libraries are folders with links, and cannot be signed unless whole.
        return binaries, data
    binaries = _loaded(binaries)
    places = {PurePath(place) for place, _, _ in (*binaries, *data)}

    def leads_somewhere(part: Part) -> bool:
        place, target, kind = part
        return kind != "SYMLINK" or ".." in target or PurePath(place).parent / target in places

    return binaries, list(filter(leads_somewhere, data))


def shrink_on_linux(app: Path) -> None:
    """There the two programs are the same bytes, and the libraries carry symbols for a debugger."""
    (app / "balancer").unlink()
    (app / "balancer").hardlink_to(app / "balancer-gui")
    bare = app / "bare"
    for library in [file for file in app.rglob("*.so*") if file.is_file() and not file.is_symlink()]:
        subprocess.run(["strip", "--strip-unneeded", "-o", bare, library], capture_output=True, check=True)
        # strip can ruin a library that was patched for its wheel, and then the loader refuses it.
        if subprocess.run(["ldd", bare], capture_output=True).returncode == 0:
            shutil.copyfile(bare, library)
    bare.unlink()


def _is_wanted(part: Part) -> bool:
    place = PurePath(part[0]).as_posix()
    if plugin := re.match(r"PySide6/(Qt/)?plugins/(.*)", place):
        return bool(_QT_PLUGINS.match(plugin[2]))
    if translation := re.match(r"PySide6/(Qt/)?translations/(.*)", place):
        return translation[2] in [f"qtbase_{language}.qm" for language in available_languages()]
    return not (_UNUSED_FILES.search(place) or _PART_OF_WINDOWS.search(place))


def _loaded(binaries: list[Part]) -> list[Part]:
    """Python, its extensions and Qt's plugins, and each library that one of those links to."""
    from PyInstaller.depend.bindepend import get_imports

    def name(path: str) -> str:
        return PurePath(path).name.lower()

    waiting = [part for part in binaries if _LOADED_BY_NAME.search(PurePath(part[0]).as_posix())]
    reached = set(waiting)
    while waiting:
        linked = {name(library) for library, _ in get_imports(waiting.pop()[1])}
        waiting += (new := [part for part in binaries if name(part[0]) in linked and part not in reached])
        reached.update(new)
    return [part for part in binaries if part in reached]
