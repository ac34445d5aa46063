"""Defines what a report is made of. The Word, PDF and HTML writers read this, and add no text to it.

All its text is translated, printable and free of markup.
"""

import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias

from ..messages import Text, english, tr

_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)
_LINE_BREAKS = re.compile("[\t\n\r\u2028\u2029]+")
_FIGURES = re.compile(r"(?:[-−–+<>\d.,%±() ]|(?<=\d)e|(?<= )to(?= ))+")
_LEADING_HYPHEN = re.compile(r"(?<![\w.])-(?=\d)")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["body", "warning", "reference", "note"] = "body"
    lead: str = ""
    """These words come first. They are in italics in a note, and in bold elsewhere."""


@dataclass(frozen=True)
class Items:
    items: tuple[Paragraph, ...]
    numbered: bool = False


@dataclass(frozen=True)
class Caption:
    number: int
    label: str
    """This is a word and the number, such as "Table 1"."""
    title: str


@dataclass(frozen=True)
class Table:
    caption: Caption
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    stubs: int
    """This many leading columns say what a row is about. A blank first cell continues the row above."""
    numeric: tuple[bool, ...]
    """These columns hold figures, which are aligned right and never broken across lines."""
    note: Paragraph | None = None

    @property
    def spans(self) -> list[range]:
        """Return the rows that each first cell covers."""
        starts = [at for at, row in enumerate(self.rows) if row[0] or not at]
        return [range(start, end) for start, end in pairwise([*starts, len(self.rows)])]


@dataclass(frozen=True)
class Figure:
    caption: Caption
    png: bytes
    note: Paragraph | None = None

    @property
    def pixels(self) -> tuple[int, int]:
        width, height = struct.unpack_from(">II", self.png, 16)
        return width, height

    @property
    def description(self) -> str:
        """This is for those who cannot see the picture."""
        return f"{self.caption.title}. {self.note.text}" if self.note else self.caption.title


Block: TypeAlias = Heading | Paragraph | Items | Table | Figure


@dataclass(frozen=True)
class ReportContent:
    title: str
    language: str
    blocks: tuple[Block, ...]
    """Each section starts with a heading of level 1."""


class ContentBuilder:
    """Collects blocks. It translates their text, and numbers the tables and figures."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []

    def heading(self, text: Text, level: int = 2) -> None:
        self.blocks.append(Heading(printable(text), level))

    def paragraph(self, *sentences: Text | None, lead: Text = "") -> None:
        if text := _joined(sentences):
            self.blocks.append(Paragraph(text, lead=printable(lead)))

    def warning(self, *sentences: Text | None) -> None:
        self.blocks.append(Paragraph(_joined(sentences), "warning", tr("Warning.")))

    def reference(self, text: str) -> None:
        self.blocks.append(Paragraph(printable(text), "reference"))

    def items(self, items: Iterable[tuple[Text, Text]], *, numbered: bool = False) -> None:
        """Add a list, from the lead and the text of each item."""
        paragraphs = tuple(Paragraph(printable(text), lead=printable(lead)) for lead, text in items)
        if paragraphs:
            self.blocks.append(Items(paragraphs, numbered))

    def table(
        self, title: Text, cells: Sequence[Sequence[Text]], *notes: Text | None, stubs: int = 1
    ) -> None:
        """Add a table whose first row is its header, unless it has no other row."""
        if len(cells) < 2:
            return
        header, *body = cells
        numeric = tuple(
            at >= stubs and _are_figures(column) for at, column in enumerate(zip(*body, strict=True))
        )
        rows = tuple(tuple(map(_cell_text, row, numeric)) for row in body)
        number = self._next_number(Table)
        caption = Caption(number, tr("Table {number:d}", number=number), printable(title))
        self.blocks.append(Table(caption, tuple(map(printable, header)), rows, stubs, numeric, _note(notes)))

    def figure(self, title: Text, png: bytes, *notes: Text | None) -> None:
        number = self._next_number(Figure)
        caption = Caption(number, tr("Figure {number:d}", number=number), printable(title))
        self.blocks.append(Figure(caption, png, _note(notes)))

    def _next_number(self, kind: type[Table | Figure]) -> int:
        return 1 + sum(isinstance(block, kind) for block in self.blocks)


def printable(text: Text) -> str:
    """Spell out the characters that Word refuses or that no font shows, such as \\x01."""
    line = _LINE_BREAKS.sub(" ", str(text))
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), line)


def _joined(sentences: Iterable[Text | None]) -> str:
    return " ".join(printable(sentence) for sentence in sentences if sentence)


def _note(sentences: Iterable[Text | None]) -> Paragraph | None:
    text = _joined(sentences)
    return Paragraph(text, "note", tr("Note.")) if text else None


def _are_figures(column: Iterable[Text]) -> bool:
    """Tell whether most cells are numbers or intervals. English decides, so that all languages match."""
    found = [bool(_FIGURES.fullmatch(english(cell))) for cell in column if cell]
    return 2 * sum(found) >= len(found) > 0


def _cell_text(cell: Text, is_numeric: bool) -> str:
    """Give a figure a true minus sign. A plain string may be the analyst's own text, and is left alone."""
    text = printable(cell)
    is_figure = is_numeric and not isinstance(cell, str) and "-" in text and _FIGURES.fullmatch(cell.english)
    return _LEADING_HYPHEN.sub("−", text) if is_figure else text
