"""Remembers the file or pasted text that a table came from, so that it can be read with other settings."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ...messages import Message, Text
from ...numerics.progress import SILENT, Progress
from ..formats import Formats
from ..settings import Reading
from ..sheet import Sheet
from .file_reader import read_file, read_pasted


@dataclass(frozen=True, eq=False)
class TableInput:
    """A file, or pasted text. Opening one file twice makes two inputs, since it may have changed."""

    path: Path | None = None
    pasted: str = field(default="", repr=False)
    more: tuple[Path, ...] = ()
    """The rows of these files are stacked under those of `path`."""
    test_file: Path | None = None
    """Its rows come last, and are meant as the test set."""

    @classmethod
    def of(cls, paths: Sequence[Path]) -> "TableInput":
        """Return the input that stacks these files, in this order."""
        return cls(paths[0], more=tuple(paths[1:]))

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(filter(None, [self.path, *self.more, self.test_file]))

    @property
    def name(self) -> Text:
        return self.path.name if self.path else Message("Pasted table")

    @cached_property
    def key(self) -> str:
        """Return a hash that is the same whenever this file is opened, or this text is pasted."""
        data = os.fsencode(os.path.normpath(self.path)) if self.path else self.pasted.encode(errors="replace")
        return hashlib.sha256(data).hexdigest()[:12]

    def read(self, reading: Reading, progress: Progress = SILENT, formats: Formats = ()) -> Sheet:
        if self.path is None:
            return read_pasted(self.pasted, reading, progress)
        return read_file(self.path, reading, progress, formats)
