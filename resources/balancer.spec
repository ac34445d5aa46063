# Builds the double-click app into dist/: pyinstaller resources/balancer.spec
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from balancer_gui import __version__

HERE = Path(SPECPATH)
RESOURCES = HERE / "balancer_resources"
LOGO = RESOURCES / "icons" / "balancer.svg"


def system_icon():
    """Windows and macOS keep the icon inside the program. Linux takes it from the desktop entry."""
    ending, side = {"win32": ("ico", 256), "darwin": ("icns", 512)}.get(sys.platform, ("png", 256))
    reader, path = QImageReader(str(LOGO)), Path(workpath) / f"balancer.{ending}"
    reader.setScaledSize(QSize(side, side))
    if not reader.read().save(str(path)):
        raise SystemExit(f"Qt could not write the icon {path}.")
    return str(path)


icon = system_icon()
found = Analysis(
    [str(HERE / "start_app.py")],
    pathex=[str(HERE.parent), str(HERE.parent / "plugins"), str(HERE)],
    # The built-in plugins are found through the package's metadata, and nothing imports them.
    hiddenimports=[
        "balancer_resources",
        *collect_submodules("balancer_gui"),
        *collect_submodules("balancer_plugins"),
        *collect_submodules("pyreadstat"),
    ],
    datas=[
        *copy_metadata("balancer-gui"),
        (str(RESOURCES / "icons"), "balancer_resources/icons"),
        (str(RESOURCES / "examples"), "balancer_resources/examples"),
        (str(RESOURCES / "report.html"), "balancer_resources"),
        (str(HERE.parent / "docs" / "*.md"), "balancer_resources/manual"),
        (str(HERE.parent / "docs" / "pictures"), "balancer_resources/manual/pictures"),
    ],
    excludes=["dask", "distributed", "hypothesis", "imblearn", "matplotlib", "mypy", "pytest", "tkinter"],
)
modules = PYZ(found.pure)
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=None if sys.platform == "linux" else icon)
    for name, console in (("balancer-gui", False), ("balancer", True))
]
folder = COLLECT(*programs, found.binaries, found.datas, name="Balancer")

if sys.platform == "darwin":
    plist = {"CFBundleExecutable": "balancer-gui", "LSBackgroundOnly": False, "NSHighResolutionCapable": True}
    BUNDLE(folder, name="Balancer.app", icon=icon, version=__version__, info_plist=plist)
elif sys.platform == "linux":
    for file in (icon, HERE / "balancer.desktop", HERE / "add-to-menu.sh"):
        shutil.copy(file, Path(DISTPATH) / "Balancer")
