# What PyInstaller puts into the app. `python -m installer.build` runs it.
import sys
from pathlib import Path

import PyInstaller
from PyInstaller.utils.hooks import collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from balancer_gui import __version__
from installer import document_types, licences, trimming

HERE, WORK = Path(SPECPATH), Path(workpath).absolute()
ROOT = HERE.parent
RESOURCES = ROOT / "resources" / "balancer_resources"


def system_icon():
    """Windows and macOS keep the icon inside the program. Linux takes it from the desktop entry."""
    ending, side = {"win32": ("ico", 256), "darwin": ("icns", 512)}.get(sys.platform, ("png", 256))
    reader, path = QImageReader(str(RESOURCES / "icons" / "balancer.svg")), WORK / f"balancer.{ending}"
    reader.setScaledSize(QSize(side, side))
    if not reader.read().save(str(path)):
        raise SystemExit(f"Qt could not write the icon {path}.")
    return str(path)


def windows_details():
    """What the Open with list and the Task Manager call the program."""
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    texts = {"FileDescription": "Balancer", "ProductName": "Balancer", "ProductVersion": __version__}
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in texts.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language])


def is_for_users(module):
    return not {"tests", "conftest", "externals", "_build_utils"} & set(module.split("."))


icon = system_icon()
found = Analysis(
    [str(HERE / "start_app.py")],
    pathex=[str(ROOT), str(ROOT / "plugins"), str(ROOT / "resources")],
    # Nothing imports the built-in plugins by name. Third parties' plugins may use any of scikit-learn.
    hiddenimports=[
        "balancer_resources",
        *collect_submodules("balancer_gui"),
        *collect_submodules("balancer_plugins"),
        *collect_submodules("pyreadstat"),
        *collect_submodules("sklearn", is_for_users),
    ],
    datas=[
        *copy_metadata("balancer-gui"),
        (str(RESOURCES / "icons"), "balancer_resources/icons"),
        (str(RESOURCES / "examples"), "balancer_resources/examples"),
        (str(RESOURCES / "report.html"), "balancer_resources"),
        (str(ROOT / "docs" / "*.md"), "balancer_resources/manual"),
        (str(ROOT / "docs" / "pictures"), "balancer_resources/manual/pictures"),
    ],
    excludes=trimming.UNUSED_MODULES,
)
binaries, data = trimming.trimmed(found.binaries, found.datas)
data = [part for part in data if not part[0].endswith("direct_url.json")]  # It names the builder's folder.
sources = [source for _, source, kind in (*found.pure, *binaries, *data) if kind != "SYMLINK" and source != "-"]
licences.gather([PyInstaller.__file__, *(one for one in sources if WORK not in Path(one).parents)], WORK / "licences")
data += Tree(str(WORK / "licences"), "balancer_resources/licences")

looks = {"win32": lambda: {"icon": icon, "version": windows_details()}, "darwin": lambda: {"icon": icon}}
modules = PYZ(found.pure)
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, **looks.get(sys.platform, dict)())
    for name, console in (("balancer-gui", False), ("balancer", True))
]
folder = COLLECT(*programs, binaries, data, name="Balancer")

if sys.platform == "darwin":
    plist = {
        "CFBundleExecutable": "balancer-gui",
        "CFBundleDocumentTypes": document_types.for_finder(),
        "LSBackgroundOnly": False,
        "NSHighResolutionCapable": True,
    }
    BUNDLE(folder, name="Balancer.app", icon=icon, version=__version__, info_plist=plist)
