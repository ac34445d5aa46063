"""Describes the wheels that are installed in the plugin folder.

Each wheel is unpacked into a folder of its own under `packages`, which never changes afterwards. The file
`installed.txt` there lists the folders that count, so replacing that one file makes a whole change at once.
"""

import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import Distribution, EntryPoint
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from ....api import hooks
from ....messages import shortened
from ....tables.writing.atomic_files import atomic_write

OWN_DISTRIBUTION = "balancer-gui"
_LIST = "installed.txt"
_UNPACKED = re.compile(r"[\w.!+-]+-[0-9a-f]{12}(\.part)?")
_MODULE = re.compile(r"(\w+)(/__init__)?(\.py|(\.[\w-]+)?\.(so|pyd))")
_STRAY_MODULES = {"docs", "examples", "test", "tests"}
"""Wheels include these by mistake, and nothing imports them."""


@dataclass(frozen=True)
class About:
    """What a plugin or a library says about itself."""

    name: str
    version: str = ""
    author: str = ""
    description: str = ""

    @classmethod
    def of(cls, distribution: Distribution) -> "About":
        fields = _fields(distribution)
        author = fields.get("author") or re.sub(r'\s*<[^>]*>|"', "", fields.get("author-email", ""))
        return cls.tidied(fields.get("name"), fields.get("version"), author, fields.get("summary"))

    @classmethod
    def tidied(cls, name: str | None, *texts: str | None) -> "About":
        """Keep each text to one short line, so that none can push a warning out of sight."""
        return cls(name or "", *(shortened(" ".join((text or "").split()), 200) for text in texts))

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}".strip()


def version_order(version: str) -> Version:
    """Return a key that sorts versions. One that is absent or malformed comes first."""
    try:
        return Version(version)
    except InvalidVersion:
        return Version("0.dev0")


@dataclass(frozen=True)
class Package:
    about: About
    location: Path
    """This is the wheel, or the folder that it was unpacked into."""
    entry_points: tuple[EntryPoint, ...]
    """A plugin has at least one, and a library has none."""
    requirements: tuple[str, ...]
    python: str
    tags: tuple[str, ...]
    modules: frozenset[str]

    @classmethod
    def of(cls, distribution: Distribution, location: Path) -> "Package":
        listed = (line.partition(",")[0] for line in (distribution.read_text("RECORD") or "").splitlines())
        files = (re.sub(r"^[^/]+\.data/(pure|plat)lib/|^\./", "", file) for file in listed)
        return cls(
            About.of(distribution),
            location,
            tuple(distribution.entry_points.select(group=hooks.GROUP)),
            tuple(distribution.requires or ()),
            _fields(distribution).get("requires-python", ""),
            tuple(re.findall(r"^Tag: *(\S+)", distribution.read_text("WHEEL") or "", re.MULTILINE)),
            frozenset(found[1] for file in files if (found := _MODULE.fullmatch(file))) - _STRAY_MODULES,
        )

    @property
    def key(self) -> str:
        return canonicalize_name(self.about.name)

    @property
    def plugin_names(self) -> list[str]:
        return [point.name for point in self.entry_points]


def packages_folder(plugin_folder: Path) -> Path:
    return plugin_folder / "packages"


def installed_packages(plugin_folder: Path) -> list[Package]:
    store = packages_folder(plugin_folder)
    return [
        Package.of(Distribution.at(record), store / name)
        for name in _listed(store)
        for record in (store / name).glob("*.dist-info")
    ]


def record_installed(plugin_folder: Path, folders: Iterable[Path]) -> None:
    with atomic_write(packages_folder(plugin_folder) / _LIST) as file:
        file.write("".join(sorted(f"{folder.name}\n" for folder in folders)).encode())


@contextmanager
def locked(plugin_folder: Path, seconds: float) -> Iterator[None]:
    """Keep other processes from changing the packages. Raise TimeoutError if one takes too long."""
    from filelock import FileLock  # It is slow to import, and most runs change nothing.

    packages_folder(plugin_folder).mkdir(parents=True, exist_ok=True)
    with FileLock(packages_folder(plugin_folder) / "lock", timeout=seconds):
        yield


def delete_leftovers(plugin_folder: Path, in_use: Collection[Path]) -> None:
    """Delete the folders of replaced and removed packages, and of installations that did not finish."""
    store = packages_folder(plugin_folder)

    def leftovers() -> list[Path]:
        kept = {*in_use, *(store / name for name in _listed(store))}
        return [path for path in store.iterdir() if _UNPACKED.fullmatch(path.name) and path not in kept]

    with suppress(OSError):  # The next start tries again.
        if leftovers():
            with locked(plugin_folder, 0):
                for path in leftovers():
                    # A folder under its final name is always whole, even if this is interrupted.
                    doomed = path if path.suffix == ".part" else path.rename(f"{path}.part")
                    shutil.rmtree(doomed, ignore_errors=True)


def _fields(distribution: Distribution) -> dict[str, str]:
    metadata = distribution.metadata
    return {name.lower(): metadata[name] for name in metadata}


def _listed(store: Path) -> list[str]:
    try:
        names = (store / _LIST).read_text("utf-8", "replace").split()
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [name for name in names if _UNPACKED.fullmatch(name)]
