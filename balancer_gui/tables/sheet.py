"""Defines `Sheet` (a table's `Cells` as saved, before any column has a kind) and `Source` (its origin)."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from ..api.file_format import NO_METADATA, ColumnMetadata
from ..batches.batch import Kind
from ..messages import Message, Note
from ..numerics.arrays import Flags, Ints
from .formats import without_extension
from .settings import DecimalMark


@dataclass(frozen=True)
class Source:
    """This says where a table came from, and how its file is laid out."""

    name: str
    path: Path | None = None
    format: str = "csv"
    """An export has this extension by default."""
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    header_row: int | None = None
    header_rows: int = 1
    """The header takes this many rows, from `header_row` down."""
    non_ascii_word: bytes = field(default=b"", repr=False, compare=False)
    """This is a non-ASCII word as the file stores it. It shows which encoding is right."""
    hidden_rows: tuple[int, ...] = field(default=(), repr=False, compare=False)
    """The worksheet hides the table's rows that have these numbers in the file."""
    more_paths: tuple[Path, ...] = ()
    """The rows of these files are stacked under those of `path`."""
    test_path: Path | None = None
    test_rows: int = 0
    """The table's last rows, this many, are those of the test file."""
    stacked: tuple[str, ...] = ()
    """These are the names of the stacked files or sheets, without the test file. One file alone has none."""

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(filter(None, [self.path, *self.more_paths, self.test_path]))

    @classmethod
    def of(cls, path: Path) -> "Source":
        # A file's name may hold bytes that are not valid text.
        return cls(path.name.encode(errors="replace").decode(), path.absolute())

    @property
    def stem(self) -> str:
        """Output files' names start with this. It names the sheet, so that two sheets' files differ."""
        sheet = "-".join(re.findall(r"\w+", self.sheet or "")) if len(self.sheets) > 1 else ""
        return "-".join(filter(None, [without_extension(Path(self.name)), sheet]))


@dataclass(frozen=True, eq=False)
class Cells:
    """These are one column's cells: text, or typed values if the format has types. An empty cell is null."""

    values: pa.Array
    stored_numbers: Flags | None = None
    """The file held these cells as numbers. Their text has a decimal point, whatever the others have."""
    typed: bool = False
    """The file says what the column holds, so its text is not searched for numbers."""
    declared: Kind | None = None
    decimal: DecimalMark | None = None
    as_saved: Callable[[], "Cells"] | None = None
    """If text was read straight into numbers with the mark `decimal`, this slow call returns the text."""
    metadata: ColumnMetadata = NO_METADATA


@dataclass(frozen=True, eq=False)
class Sheet:
    source: Source
    columns: Mapping[str, Cells]
    file_rows: Ints
    """These are the rows' numbers in the file, as a spreadsheet shows them. In a stack, they count on."""
    notes: tuple[Note, ...] = ()
    pieces: tuple[tuple[str, Ints], ...] = ()
    """In a stack, these are the name and the own row numbers of each file or sheet."""
    added: frozenset[str] = frozenset()
    """In a stack, the first file does not have these columns."""

    def __len__(self) -> int:
        return len(self.file_rows)

    def row_at(self, position: int) -> int | Message:
        """Return what follows the word 'row' in a note: its number, and in a stack also its file."""
        number = int(self.file_rows[position])
        for name, rows in self.pieces:
            if position < len(rows):
                return Message("{row:d} of {name!q}", row=int(rows[position]), name=name, in_stack=number)
            position -= len(rows)
        return number
