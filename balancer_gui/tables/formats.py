"""Lists the file formats that Balancer and its plugins read and write, and finds the one for a file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from ..api.context import Context
from ..api.file_format import FileFormat
from ..messages import Note, as_note
from ..numerics.progress import Progress

Format: TypeAlias = Literal["csv", "tsv", "xlsx", "parquet", "arff"]

BUILT_IN_EXTENSIONS = ("csv", "tsv", "txt", "gz", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet", "arff")
"""No plugin can claim these extensions."""
READABLE = (*BUILT_IN_EXTENSIONS, "tab", "dat", "data", "html", "htm", "xml")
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
    """This context turns whatever the plugin raises into a refusal."""

    @contextmanager
    def calling(
        self, notes: list[Note], progress: Progress, encoding: str | None = None
    ) -> Iterator[Context]:
        with self.guard():
            yield Context(progress=progress, warn=lambda text: notes.append(as_note(text)), encoding=encoding)


Formats: TypeAlias = Sequence[PluginFormat]


def readable(formats: Formats) -> list[str]:
    readers = [plugin.method for plugin in formats if plugin.method.reads()]
    return [*READABLE, *(ending for reader in readers for ending in reader.extensions)]


def writable(formats: Formats) -> dict[str, Format | PluginFormat]:
    """Return the format that writes each extension."""
    writers = [plugin for plugin in formats if plugin.method.writes()]
    return {**WRITABLE, **{ending: plugin for plugin in writers for ending in plugin.method.extensions}}


def reader_of(path: Path, start: bytes, formats: Formats) -> PluginFormat | None:
    """Find the plugin that reads a file, by the file's first bytes or else by its extension."""
    readers = [plugin for plugin in formats if plugin.method.reads()]
    by_signature = (plugin for plugin in readers if start.startswith(plugin.method.signatures))
    by_extension = (plugin for plugin in readers if extension(path) in plugin.method.extensions)
    return next(by_signature, next(by_extension, None))


def extension(path: Path) -> str:
    """Return the extension in lower case and without its dot. A final `.gz` is ignored."""
    return Path(path.name.lower().removesuffix(".gz")).suffix[1:]


def without_extension(path: Path) -> str:
    name = str(path).removesuffix(".gz")
    return name.removesuffix(Path(name).suffix)
