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
from ..settings import ALL_SHEETS, Reading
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
        name = self.path.name if self.path else Message("Pasted table")
        template = Message("{name} and {count:# more file|# more files}")
        return Message(template, name=name, count=len(self.more)) if self.more else name

    @cached_property
    def key(self) -> str:
        """Return a hash that is the same whenever these files are opened, or this text is pasted."""
        data = os.fsencode(os.path.normpath(self.path)) if self.path else self.pasted.encode(errors="replace")
        data = b"\0".join([data, *(os.fsencode(os.path.normpath(path)) for path in self.more)])
        return hashlib.sha256(data).hexdigest()[:12]

    def read(self, reading: Reading, progress: Progress = SILENT, formats: Formats = ()) -> Sheet:
        if self.more or self.test_file or (self.path and reading.sheet == ALL_SHEETS):
            return self._read_stack(reading, progress, formats)
        if self.path is None:
            return read_pasted(self.pasted, reading, progress)
        return read_file(self.path, reading, progress, formats)

    def _read_stack(self, reading: Reading, progress: Progress, formats: Formats) -> Sheet:
        from .stacking.pieces import Piece, read_pieces  # Most runs never need these.
        from .stacking.stack import stack

        files = read_pieces(self.paths, reading, progress.part(0, 0.7), formats)
        test = files.pop() if self.test_file else []
        training = [piece for pieces in files for piece in pieces]
        if self.path is None:
            pasted = read_pasted(self.pasted, reading)
            training.insert(0, Piece(pasted.source.name, pasted))
        if len(training) == 1 and not test:
            return training[0].sheet
        return stack(training, test, reading, progress.part(0.7, 1))
