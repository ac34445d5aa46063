"""Where a table comes from, so that it can be read again with other settings."""

import hashlib
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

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

    @property
    def name(self) -> str:
        return self.path.name if self.path else "Pasted table"

    @cached_property
    def key(self) -> str:
        """The same whenever this file is opened, or this text is pasted."""
        what = os.fsencode(os.path.normpath(self.path)) if self.path else self.pasted.encode(errors="replace")
        return hashlib.sha256(what).hexdigest()[:12]

    def read(self, reading: Reading, progress: Progress = SILENT, formats: Formats = ()) -> Sheet:
        if self.path is None:
            return read_pasted(self.pasted, reading, progress)
        return read_file(self.path, reading, progress, formats)
