"""The licence of everything that the built app holds, found by asking what installed each file."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

_HERE = Path(__file__).parent
_LICENCE_NAME = re.compile(r"(licen[cs]e|copying|notice)(?!.*\.py)", re.IGNORECASE)
_QT = ("pyside6", "shiboken6")
_PREFACE = """\
Balancer holds the parts below. The folders here have their licences.

Qt, PySide6 and Shiboken are used under the GNU LGPL, version 3. They are separate libraries, which you may
replace with builds of your own. Their source is at https://code.qt.io, and the licences of what Qt itself
holds are at https://doc.qt.io/qt-6/licenses-used-in-qt.html

"""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licences: tuple[Path, ...]
    declared: str = ""
    """The licence's name. SQLite, which is in the public domain, has only that."""


def gather(sources: Iterable[str], folder: Path) -> None:
    """Fills the folder. It stops the build at a file whose licence it cannot find."""
    owners = {_key(file): package for package, files in (*_of_conda(), *_of_pip()) for file in files}
    packages, unknown = set[Package](), list[str]()
    for source in map(Path, sources):
        package = owners.get(_key(source))
        if package is None and _is_own(source):
            continue
        package = package or _of_python(source) or _of_windows(source) or _of_debian(source)
        if package and (package.licences or package.declared):
            packages.add(package)
        elif not package or package.name != "balancer-gui":
            unknown.append(package.name if package else str(source))
    if unknown:
        sys.exit(
            f"No licence was found for: {', '.join(sorted(set(unknown)))}. "
            "Leave it out in resources/app_build/trimming.py."
        )
    for package in packages:
        for number, licence in enumerate(package.licences, 1):
            (place := folder / package.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(licence, place / f"{number}-{licence.name}{'' if licence.suffix else '.txt'}")
    lines = sorted(
        (f"{one.name} {one.version}  {one.declared}".strip() + "\n" for one in packages), key=str.lower
    )
    (folder / "README.txt").write_text(_PREFACE + "".join(lines), "utf-8")


def _key(path: Path) -> str:
    return os.path.normcase(os.path.normpath(path))


def _is_own(source: Path) -> bool:
    return source.is_relative_to(_HERE.parents[1]) and "site-packages" not in source.parts


def _of_pip() -> Iterator[tuple[Package, list[Path]]]:
    for one in distributions():
        files = [Path(str(one.locate_file(file))) for file in one.files or ()]
        licences = [file for file in files if _LICENCE_NAME.match(file.name)]
        if one.name.lower().startswith(_QT):  # Their wheels come without the text.
            licences = sorted((_HERE / "licence-texts").iterdir())
        yield Package(one.name, one.version, tuple(licences)), files


def _of_conda() -> Iterator[tuple[Package, list[Path]]]:
    for path in Path(sys.base_prefix).glob("conda-meta/*.json"):
        record = json.loads(path.read_bytes())
        licences = Path(record["extracted_package_dir"], "info", "licenses").rglob("*")
        package = Package(
            record["name"], record["version"], tuple(filter(Path.is_file, licences)), record["license"]
        )
        yield package, [Path(sys.base_prefix, file) for file in record["files"]]


def _of_python(source: Path) -> Package | None:
    if not source.is_relative_to(sys.base_prefix) or "site-packages" in source.parts:
        return None
    folders = (sys.base_prefix, sysconfig.get_path("stdlib"))
    licences = tuple(file for folder in folders for file in Path(folder).glob("LICENSE*.txt"))
    return Package("python", platform.python_version(), licences)


def _of_windows(source: Path) -> Package | None:
    """python.org's Python brings only part of this, and PyInstaller takes the rest from the system."""
    if not re.fullmatch(r"(concrt|msvcp|vcomp|vcruntime)140.*\.dll", source.name, re.IGNORECASE):
        return None
    return Package("Microsoft Visual C++ runtime", "", (), "Redistributable under Visual Studio's licence")


def _of_debian(source: Path) -> Package | None:
    if not shutil.which("dpkg"):
        return None
    # It may know the file under /lib or under /usr/lib.
    pattern = "*" + str(source.resolve()).removeprefix("/usr")
    name = subprocess.run(["dpkg", "--search", pattern], capture_output=True, text=True).stdout.partition(
        ":"
    )[0]
    if not name or not (notice := Path("/usr/share/doc", name, "copyright")).exists():
        return None
    cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text("utf-8", "replace"))
    return Package(name, "", (notice, *filter(Path.is_file, map(Path, sorted(set(cited))))))
