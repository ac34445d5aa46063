# What PyInstaller puts into the app. `python -m resources.app_build.build` runs it, and so does `pyinstaller`.
import shutil
import sys
from pathlib import Path

import PyInstaller
from PyInstaller.utils.hooks import collect_data_files, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from balancer_gui import __version__

ROOT, WORK = Path(SPECPATH).parent, Path(workpath).absolute()
BUILD, RESOURCES = ROOT / "resources" / "app_build", ROOT / "resources" / "balancer_resources"
sys.path.insert(0, str(ROOT))

from resources.app_build import document_types, libraries, licences, trimming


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


icon = system_icon()
found = Analysis(
    [str(BUILD / "start_app.py")],
    pathex=[str(ROOT), str(ROOT / "plugins"), str(ROOT / "resources")],
    hiddenimports=libraries.included_modules(),
    datas=[
        *(place for name in libraries.dependencies() for place in copy_metadata(name)),
        *collect_data_files("docx", includes=["templates/default.docx", "templates/*.xml"]),
        (str(RESOURCES / "icons"), "balancer_resources/icons"),
        (str(RESOURCES / "examples"), "balancer_resources/examples"),
        *(
            (str(path), str(path.parent.relative_to(RESOURCES.parent)))
            for path in RESOURCES.glob("locale/*/LC_MESSAGES/*.mo")
        ),
        (str(RESOURCES / "new_plugin"), "balancer_resources/new_plugin"),
        (str(RESOURCES / "report.html"), "balancer_resources"),
        *((str(page), str("balancer_resources/manual" / page.parent.relative_to(ROOT / "docs"))) for page in (ROOT / "docs").rglob("*.md")),
        (str(ROOT / "docs" / "pictures"), "balancer_resources/manual/pictures"),
    ],
    # python-docx finds a footer's template by way of the folder docx/parts, which must therefore exist.
    module_collection_mode={"docx.parts": "pyz+py"},
    excludes=[*libraries.excluded_modules(), *trimming.UNUSED_MODULES],
)
binaries, data = trimming.trimmed(found.binaries, found.datas)
sources = [source for _, source, kind in (*found.pure, *binaries, *data) if kind != "SYMLINK" and source != "-"]
shutil.rmtree(WORK / "licences", ignore_errors=True)
licences.gather([PyInstaller.__file__, *(one for one in sources if WORK not in Path(one).parents)], WORK / "licences")
data += Tree(str(WORK / "licences"), "balancer_resources/licences")

looks = {
    "icon": None if sys.platform == "linux" else icon,
    "version": windows_details() if sys.platform == "win32" else None,
}
modules = PYZ(found.pure)
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, **looks)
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
elif sys.platform == "linux":
    trimming.shrink_on_linux(Path(folder.name))
    for file in (icon, BUILD / "balancer.desktop", BUILD / "add-to-menu.sh"):
        shutil.copy(file, folder.name)
