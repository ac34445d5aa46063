"""A table's cells as they were saved, before any column is given a kind."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from ..api.formats.metadata import NO_METADATA, ColumnMetadata
from ..batches.batch import Kind
from ..messages import Note
from ..numerics.arrays import Flags, Ints
from .formats import without_ending
from .settings import Mark


@dataclass(frozen=True)
class Source:
    """Where a table came from, and what reading it found."""

    name: str
    path: Path | None = None
    format: str = "csv"
    """The extension that an export starts with."""
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    header_row: int | None = None
    header_rows: int = 1
    """How many rows the header takes, from `header_row` down."""
    foreign_word: bytes = field(default=b"", repr=False, compare=False)
    """A word with letters beyond ASCII, as the file stores it. It shows which encoding is right."""
    hidden_rows: tuple[int, ...] = field(default=(), repr=False, compare=False)
    """The numbers in the file of the table's rows that a worksheet hides."""

    @classmethod
    def of(cls, path: Path) -> "Source":
        """A name may hold bytes that are no text."""
        return cls(path.name.encode(errors="replace").decode(), path.absolute())

    @property
    def stem(self) -> str:
        """What the names of files made from it begin with. One sheet's must not replace another's."""
        sheet = "-".join(re.findall(r"\w+", self.sheet or "")) if len(self.sheets) > 1 else ""
        return "-".join(filter(None, [without_ending(Path(self.name)), sheet]))


@dataclass(frozen=True, eq=False)
class Cells:
    """One column: text, or typed values where the format has types. An empty cell is null."""

    values: pa.Array
    stored_numbers: Flags | None = None
    """The cells that the file held as numbers. Their text has a decimal point, whatever the others have."""
    typed: bool = False
    """The file says what the column holds, so its text is not searched for numbers."""
    declared: Kind | None = None
    decimal: Mark | None = None
    as_saved: Callable[[], "Cells"] | None = None
    """For text that was read straight into numbers, with the mark `decimal`: a slow way back to the text."""
    metadata: ColumnMetadata = NO_METADATA


@dataclass(frozen=True, eq=False)
class Sheet:
    source: Source
    columns: Mapping[str, Cells]
    file_rows: Ints
    """Each row's number in the file, as a spreadsheet shows it."""
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.file_rows)
