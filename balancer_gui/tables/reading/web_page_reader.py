"""Reads tables from HTML and from Excel 2003's XML, which many programs export under the name .xls."""

import re
from dataclasses import dataclass, field, replace
from email import message_from_bytes, policy
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...messages import Message, Note, Refusal
from ...numerics import arrow
from ...numerics.progress import Progress
from .. import limits
from ..formats import extension
from ..settings import Reading
from ..sheet import Cells, Sheet, Source
from .decoding import DecodedText
from .layout.grid import Grid
from .layout.table_finder import find_table
from .sheet_choice import choose_sheet

_START = re.compile(r"\s*(?:<(?:\?xml|!doctype|html|table)\b|MIME-Version:)", re.IGNORECASE)
_LOOSE_START = re.compile(r'(?:\s*<|[^,;\t]{0,200}<).{0,60000}?(?<=[^"]<)table\b', re.IGNORECASE | re.DOTALL)
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?")
_TABLE_TAGS = ("table", "tr", "row", "td", "th", "cell")
_DAMAGED = Message("The web page is damaged. Open it in a browser, and copy its table.")
_UNFINISHED = Note.of(
    "unfinished_table",
    "The table has no closing tag, so the file may be incomplete. Check that the last row is correct.",
    "warning",
)


def is_web_page(path: Path, text: DecodedText) -> bool:
    # A CSV file of messages may begin with a tag too, so a loose start needs a name such as .xls.
    is_named = extension(path) in ("xls", "html", "htm")
    return bool(_START.match(text.head) or (is_named and _LOOSE_START.match(text.head)))


def read_web_page(text: DecodedText, source: Source, reading: Reading, progress: Progress) -> Sheet:
    parser = _Parser()
    page = _page_text(b"".join(text.blocks()))
    try:
        for start in range(0, len(page), 2**16):
            progress(0.8 * start / len(page))
            parser.feed(page[start : start + 2**16])
    except (AssertionError, ValueError):  # The parser raises these for a broken declaration or entity.
        raise Refusal.of("damaged_file", _DAMAGED) from None
    parser.end_cell()
    if not (tables := {table.name: table for table in parser.tables if table.cells}):
        raise Refusal.of(
            "no_table_in_page",
            "The file is a web page or an XML file with no table in it. Save the table as xlsx or CSV.",
        )
    notes = list(text.notes)
    names = list(tables)
    table = tables[choose_sheet(names, names, lambda name: len(tables[name].cells), reading.sheet, notes)]
    source = replace(source, format="xlsx", encoding=text.encoding, sheet=table.name, sheets=tuple(names))
    notes += [_UNFINISHED] if table in parser.open_tables else []
    return find_table(table.grid(), source, reading, notes, progress.part(0.9, 1))


def _page_text(utf8: bytes) -> str:
    """Return the page's markup. A single-file web page (MHTML) is packed like an e-mail."""
    if not utf8.lstrip().upper().startswith(b"MIME"):
        return utf8.decode()
    parts = message_from_bytes(utf8.lstrip(), policy=policy.default).walk()
    try:
        pages = (part for part in parts if part.get_content_type() == "text/html")
        return "".join(page.get_content(errors="strict") for page in pages)
    except (LookupError, ValueError):
        raise Refusal.of("damaged_file", _DAMAGED) from None


@dataclass(eq=False)
class _Table:
    name: str
    cells: dict[tuple[int, int], str] = field(default_factory=dict)
    numbers: set[tuple[int, int]] = field(default_factory=set)
    hidden_rows: list[int] = field(default_factory=list)
    footer_rows: list[int] = field(default_factory=list)
    """These rows are shown last, wherever they are written."""
    row: int = -1
    column: int = 0
    row_spans: dict[int, tuple[int, str]] = field(default_factory=dict)
    """For each column under a cell that spans rows, this gives the last of those rows and the cell's text."""

    def start_row(self, number: int, *, is_hidden: bool, is_footer: bool) -> None:
        """`number` counts from 1, and is 0 for a row that simply follows the one before."""
        self.row = number - 1 if number else self.row + 1
        self.column = 0
        self.row_spans = {column: span for column, span in self.row_spans.items() if span[0] >= self.row}
        self.cells |= {(self.row, column): text for column, (_, text) in self.row_spans.items() if text}
        self.hidden_rows += [self.row] * is_hidden
        self.footer_rows += [self.row] * is_footer

    def add_cell(self, text: str, attributes: dict[str, str]) -> None:
        self.row = max(self.row, 0)
        self.column = (_integer(attributes, "index") or self.column + 1) - 1
        while self.column in self.row_spans:
            self.column += 1
        across = _integer(attributes, "colspan") or _integer(attributes, "mergeacross") + 1
        down = _integer(attributes, "rowspan") or _integer(attributes, "mergedown") + 1
        limits.check_width(self.column + across)
        if text:
            self.cells[self.row, self.column] = text
        if attributes.get("type") == "Number" and _NUMBER.fullmatch(text):
            self.numbers.add((self.row, self.column))
        for column in range(self.column, self.column + across) if down > 1 else ():
            self.row_spans[column] = (self.row + down - 1, text if across == 1 else "")
        self.column += across

    def grid(self) -> Grid:
        height, width = (max(places) + 1 for places in zip(*self.cells, strict=True))
        if height * width > max(limits.EMPTY_CELLS, 10 * len(self.cells)):
            template = Message(
                "The table extends to row {row} and column {column}, but nearly all its cells are empty. "
                "Delete any cells that are far from the data."
            )
            raise Refusal.of("stray_cells", template, row=height, column=width)
        texts = np.full((width, height), None, object)
        is_number = np.zeros((width, height), bool)
        for (row, column), text in self.cells.items():
            texts[column, row] = text
            is_number[column, row] = (row, column) in self.numbers
        order = np.argsort(np.isin(np.arange(height), self.footer_rows), kind="stable")
        pairs = zip(texts[:, order], is_number[:, order], strict=True)
        columns = [Cells(pa.array(cells, arrow.TEXT), flags) for cells, flags in pairs]
        hidden_rows = np.flatnonzero(np.isin(order, self.hidden_rows)).tolist()
        return replace(Grid.of(columns, 1, np.full(height, width)), hidden_rows=hidden_rows)


class _Parser(HTMLParser):
    """Collects a page's tables. End tags may be left out, so a cell also ends where the next one begins."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[_Table] = []
        self.open_tables: list[_Table] = []
        self._sheet_name = self._ignored_tag = ""
        self._in_tfoot = False
        self._cell: dict[str, str] | None = None
        self._text: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.removeprefix("ss:")
        attributes = {key.removeprefix("ss:"): value or "" for key, value in attrs}
        if tag in _TABLE_TAGS:
            self.end_cell()
        if tag in ("thead", "tbody", "tfoot", "table"):
            self._in_tfoot = tag == "tfoot"
        if tag == "worksheet":
            self._sheet_name = attributes.get("name", "")
        elif tag == "table":
            # Recipes store this name, so it is not translated.
            self.tables.append(_Table(self._sheet_name or f"Table {len(self.tables) + 1}"))
            self.open_tables.append(self.tables[-1])
            self._sheet_name = ""
        elif tag in ("tr", "row") and self.open_tables:
            number = _integer(attributes, "index")
            self.open_tables[-1].start_row(number, is_hidden=_is_hidden(attributes), is_footer=self._in_tfoot)
        elif tag in ("td", "th", "cell") and self.open_tables:
            self._cell = attributes
            self._text = []
        else:
            self._start_content_tag(tag, attributes)

    def _start_content_tag(self, tag: str, attributes: dict[str, str]) -> None:
        is_hidden_text = tag in ("span", "div") and self._cell is not None and _is_hidden(attributes)
        if tag in ("script", "style", "comment") or is_hidden_text:
            self._ignored_tag = tag
        elif tag == "data" and self._cell is not None and not self._ignored_tag:
            self._cell["type"] = attributes.get("type", "")
        elif tag == "sup":  # 10³ is not 103, and a footnote's mark is not a digit.
            self._text.append("^")
        elif tag in ("br", "p", "div", "li"):
            self._text.append("\n")

    def handle_endtag(self, tag: str) -> None:
        tag = tag.removeprefix("ss:")
        if tag in _TABLE_TAGS:
            self.end_cell()
        if tag == "table" and self.open_tables:
            self.open_tables.pop()
        self._in_tfoot &= tag != "tfoot"
        if tag == self._ignored_tag:
            self._ignored_tag = ""

    def handle_data(self, data: str) -> None:
        if self._cell is not None and not self._ignored_tag:
            self._text.append(data if "type" in self._cell else re.sub(r"[ \t\r\n]+", " ", data))

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def end_cell(self) -> None:
        if self._cell is not None:
            self.open_tables[-1].add_cell("".join(self._text).strip(), self._cell)
        self._cell = None
        self._ignored_tag = ""


def _is_hidden(attributes: dict[str, str]) -> bool:
    has_no_display = re.search(r"display\s*:\s*none", attributes.get("style", "")) is not None
    return has_no_display or attributes.get("hidden", "0") != "0"


def _integer(attributes: dict[str, str], name: str) -> int:
    return int(attributes[name]) if re.fullmatch("[0-9]{1,7}", attributes.get(name, "")) else 0
