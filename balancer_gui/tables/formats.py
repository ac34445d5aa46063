"""The file formats, and their extensions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from ..api.context import Context
from ..api.formats.file_format import FileFormat
from ..messages import Note, as_note
from ..numerics.progress import Progress

Format: TypeAlias = Literal["csv", "tsv", "xlsx", "parquet", "arff"]

OWN = ("csv", "tsv", "txt", "gz", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet", "arff")
"""No plugin can claim these."""
READABLE = (*OWN, "tab", "dat", "data", "html", "htm", "xml")
WRITABLE: dict[str, Format] = {
    "csv": "csv",
    "tsv": "tsv",
    "txt": "tsv",
    "xlsx": "xlsx",
    "parquet": "parquet",
    "arff": "arff",
}


@dataclass(frozen=True)
class PluginFormat:
    method: FileFormat
    guard: Callable[[], AbstractContextManager[None]]
    """Turns whatever the plugin raises into a refusal."""

    @contextmanager
    def called(self, notes: list[Note], progress: Progress, encoding: str | None = None) -> Iterator[Context]:
        with self.guard():
            yield Context(progress=progress, warn=lambda text: notes.append(as_note(text)), encoding=encoding)


Formats: TypeAlias = Sequence[PluginFormat]


def readable(formats: Formats) -> list[str]:
    return [*READABLE, *(ending for one in formats if one.method.reads() for ending in one.method.extensions)]


def writable(formats: Formats) -> dict[str, Format | PluginFormat]:
    """By extension."""
    offered = {ending: one for one in formats if one.method.writes() for ending in one.method.extensions}
    return {**WRITABLE, **offered}


def reader_of(path: Path, start: bytes, formats: Formats) -> PluginFormat | None:
    """By the file's first bytes, or else by its name."""
    readers = [one for one in formats if one.method.reads()]
    signed = (one for one in readers if start.startswith(one.method.signatures))
    return next(signed, next((one for one in readers if extension(path) in one.method.extensions), None))


def extension(path: Path) -> str:
    """In lower case, with no dot, and looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix[1:]


def without_ending(path: Path) -> str:
    name = str(path).removesuffix(".gz")
    return name.removesuffix(Path(name).suffix)
