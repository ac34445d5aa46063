"""Tables in HTML or in Excel 2003's XML, which many programs export under the name .xls."""

import re
from dataclasses import dataclass, field, replace
from email import message_from_bytes, policy
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...messages import Note, Refusal
from ...numerics import arrow
from ...numerics.progress import Progress
from .. import limits
from ..formats import extension
from ..settings import Reading
from ..sheet import Cells, Sheet, Source
from .decoding import Text
from .layout.grid import Grid
from .layout.table_finder import find_table
from .sheet_choice import choose_sheet

_START = re.compile(r"\s*(?:<(?:\?xml|!doctype|html|table)\b|MIME-Version:)", re.IGNORECASE)
_LOOSE_START = re.compile(r'(?:\s*<|[^,;\t]{0,200}<).{0,60000}?(?<=[^"]<)table\b', re.IGNORECASE | re.DOTALL)
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?")
_UNFINISHED = Note.of(
    "unfinished_table",
    "The table's end is not marked, so the file may be cut short. Check its last row.",
    "warning",
)


def is_web_page(path: Path, text: Text) -> bool:
    """A table of messages may begin with a tag too, so a loose start needs a name such as .xls."""
    is_named = extension(path) in ("xls", "html", "htm")
    return bool(_START.match(text.head) or (is_named and _LOOSE_START.match(text.head)))


def read_web_page(text: Text, source: Source, reading: Reading, progress: Progress) -> Sheet:
    parser, page, notes = _Parser(), _page_of(b"".join(text.blocks())), list(text.notes)
    try:
        for start in range(0, len(page), 2**16):
            progress(0.8 * start / len(page))
            parser.feed(page[start : start + 2**16])
    except (AssertionError, ValueError):  # The parser's ways to refuse a broken declaration or entity.
        raise Refusal("The web page is damaged. Open it in a browser, and copy its table.") from None
    parser.end_cell()
    if not (tables := {table.name: table for table in parser.tables if table.cells}):
        raise Refusal("It is a web page or XML with no table in it. Save the table as xlsx or CSV.")
    names = list(tables)
    table = tables[choose_sheet(names, names, lambda name: len(tables[name].cells), reading.sheet, notes)]
    source = replace(source, format="xlsx", encoding=text.encoding, sheet=table.name, sheets=tuple(names))
    notes += [_UNFINISHED] if table in parser.open else []
    return find_table(table.grid(), source, reading, notes, progress.part(0.9, 1))


def _page_of(utf8: bytes) -> str:
    """A single-file web page is packed like an e-mail."""
    if not utf8.lstrip().upper().startswith(b"MIME"):
        return utf8.decode()
    parts = message_from_bytes(utf8.lstrip(), policy=policy.default).walk()
    try:
        return "".join(
            part.get_content(errors="strict") for part in parts if part.get_content_type() == "text/html"
        )
    except (LookupError, ValueError):
        raise Refusal("The web page is damaged. Open it in a browser, and copy its table.") from None


@dataclass(eq=False)
class _Table:
    name: str
    cells: dict[tuple[int, int], str] = field(default_factory=dict)
    numbers: set[tuple[int, int]] = field(default_factory=set)
    hidden: list[int] = field(default_factory=list)
    foot: list[int] = field(default_factory=list)
    """The rows that are shown last, wherever they are written."""
    row: int = -1
    column: int = 0
    covered: dict[int, tuple[int, str]] = field(default_factory=dict)
    """For a column under a cell that spans rows: the last of them, and its text."""

    def start_row(self, row: int | None) -> None:
        self.row, self.column = self.row + 1 if row is None else row, 0
        self.covered = {column: span for column, span in self.covered.items() if span[0] >= self.row}
        self.cells |= {(self.row, column): text for column, (_, text) in self.covered.items() if text}

    def add(self, text: str, given: dict[str, str]) -> None:
        self.row, self.column = max(self.row, 0), (_whole(given, "index") or self.column + 1) - 1
        while self.column in self.covered:
            self.column += 1
        across = _whole(given, "colspan") or _whole(given, "mergeacross") + 1
        down = _whole(given, "rowspan") or _whole(given, "mergedown") + 1
        limits.check_width(self.column + across)
        if text:
            self.cells[self.row, self.column] = text
        if given.get("type") == "Number" and _NUMBER.fullmatch(text):
            self.numbers.add((self.row, self.column))
        for column in range(self.column, self.column + across) if down > 1 else ():
            self.covered[column] = (self.row + down - 1, text if across == 1 else "")
        self.column += across

    def grid(self) -> Grid:
        height, width = (max(places) + 1 for places in zip(*self.cells, strict=True))
        if height * width > max(limits.EMPTY_CELLS, 10 * len(self.cells)):
            raise Refusal(
                f"Its table reaches row {height:,} and column {width:,}, but is nearly all empty. "
                "Delete the stray cells far from the table."
            )
        texts, stored = np.full((width, height), None, object), np.zeros((width, height), bool)
        for (row, column), text in self.cells.items():
            texts[column, row], stored[column, row] = text, (row, column) in self.numbers
        order = np.argsort(np.isin(np.arange(height), self.foot), kind="stable")
        pairs = zip(texts[:, order], stored[:, order], strict=True)
        grid = Grid.of(
            [Cells(pa.array(one, arrow.TEXT), flags) for one, flags in pairs], 1, np.full(height, width)
        )
        return replace(grid, hidden_rows=np.flatnonzero(np.isin(order, self.hidden)).tolist())


class _Parser(HTMLParser):
    """End tags may be left out, so a cell also ends where the next thing begins."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[_Table] = []
        self.open: list[_Table] = []
        self._sheet, self._muted_by = "", ""
        self._in_foot = False
        self._cell: dict[str, str] | None = None
        self._text: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag, given = tag.removeprefix("ss:"), {key.removeprefix("ss:"): value or "" for key, value in attrs}
        if tag in ("table", "tr", "row", "td", "th", "cell"):
            self.end_cell()
        is_hidden = given.get("hidden", "0") != "0" or bool(
            re.search(r"display\s*:\s*none", given.get("style", ""))
        )
        if tag in ("thead", "tbody", "tfoot", "table"):
            self._in_foot = tag == "tfoot"
        if tag == "worksheet":
            self._sheet = given.get("name", "")
        elif tag == "table":
            self.tables.append(_Table(self._sheet or f"Table {len(self.tables) + 1}"))
            self.open.append(self.tables[-1])
            self._sheet = ""
        elif tag in ("tr", "row") and self.open:
            self.open[-1].start_row(_whole(given, "index") - 1 if _whole(given, "index") else None)
            self.open[-1].hidden += [self.open[-1].row] * is_hidden
            self.open[-1].foot += [self.open[-1].row] * self._in_foot
        elif tag in ("td", "th", "cell") and self.open:
            self._cell, self._text = given, []
        elif tag in ("script", "style", "comment") or (
            is_hidden and tag in ("span", "div") and self._cell is not None
        ):
            self._muted_by = tag
        elif tag == "data" and self._cell is not None and not self._muted_by:
            self._cell["type"] = given.get("type", "")
        elif tag == "sup":  # 10³ is not 103, and a footnote's mark is no digit.
            self._text.append("^")
        elif tag in ("br", "p", "div", "li"):
            self._text.append("\n")

    def handle_endtag(self, tag: str) -> None:
        tag = tag.removeprefix("ss:")
        if tag in ("table", "tr", "row", "td", "th", "cell"):
            self.end_cell()
        if tag == "table" and self.open:
            self.open.pop()
        self._in_foot &= tag != "tfoot"
        if tag == self._muted_by:
            self._muted_by = ""

    def handle_data(self, data: str) -> None:
        if self._cell is not None and not self._muted_by:
            self._text.append(data if "type" in self._cell else re.sub(r"[ \t\r\n]+", " ", data))

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def end_cell(self) -> None:
        if self._cell is not None:
            self.open[-1].add("".join(self._text).strip(), self._cell)
        self._cell, self._muted_by = None, ""


def _whole(given: dict[str, str], name: str) -> int:
    """0 if it is not given."""
    return int(given[name]) if re.fullmatch("[0-9]{1,7}", given.get(name, "")) else 0
