"""Checks a wheel, and unpacks it with the library `installer`."""

import configparser
import hashlib
import io
import os
import re
import shutil
import sys
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import PathDistribution
from pathlib import Path

import installer
from installer.destinations import SchemeDictionaryDestination
from installer.exceptions import InstallerError
from installer.sources import WheelFile
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from ....messages import Message, Refusal
from .packages import Package

_MOST_UNPACKED_BYTES = 2 * 10**9
_LEAVES_ITS_FOLDER = re.compile(r"^/|//|[\\:]|(^|/)\.\.?(/|$)")
_DAMAGE = (
    *(InstallerError, zipfile.BadZipFile, zlib.error, configparser.Error, EOFError),
    *(AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError),
)


@dataclass(frozen=True)
class Wheel:
    """It holds the file's bytes, so that what is installed is what the analyst was shown."""

    name: str
    data: bytes
    package: Package

    @classmethod
    def of(cls, name: str, data: bytes) -> "Wheel":
        with _opened(name, data) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_UNPACKED_BYTES:
                template = Message("'{name}' unpacks to more than the limit of 2 GB. Contact its author.")
                raise Refusal.of("plugin_too_large", template, name=name)
            if outside := next(filter(_LEAVES_ITS_FOLDER.search, archive.namelist()), None):
                template = Message("'{name}' would write {file!q} outside its own folder. Do not use it.")
                raise Refusal.of("wheel_leaves_folder", template, name=name, file=outside)
            source = WheelFile(archive)
            source.validate_record()
            record = zipfile.Path(archive, f"{source.dist_info_dir}/")
            package = Package.of(PathDistribution(record), Path(name))
            # Each of these raises ValueError if the wheel's description is malformed.
            canonicalize_name(package.about.name, validate=True)
            Version(package.about.version)
            SpecifierSet(package.python)
            list(map(Requirement, package.requirements))
        return cls(name, data, package)

    def unpack(self, store: Path) -> Path:
        """Return the wheel's folder. It gets its name only when it is whole."""
        digest = hashlib.sha256(self.data).hexdigest()[:12]
        folder = store / f"{self.package.key}-{Version(self.package.about.version)}-{digest}"
        if folder.exists():
            return folder
        draft = Path(f"{folder}.part")
        shutil.rmtree(draft, ignore_errors=True)
        places = {"purelib": draft, "platlib": draft}
        places |= {unused: draft / ".unused" / unused for unused in ("scripts", "headers", "data")}
        destination = SchemeDictionaryDestination(
            {scheme: os.fspath(place) for scheme, place in places.items()}, sys.executable, "posix"
        )
        with _opened(self.name, self.data) as archive, warnings.catch_warnings(action="ignore"):
            installer.install(WheelFile(archive), destination, {"INSTALLER": b"balancer\n"})
        return draft.rename(folder)


@contextmanager
def _opened(name: str, data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            archive.filename = name  # A wheel's name is a part of its format.
            yield archive
    except Refusal:
        raise
    except _DAMAGE:
        template = Message("'{name}' is damaged or was renamed. Download it again, and keep its name.")
        raise Refusal.of("wheel_damaged", template, name=name) from None
