"""Copies tables both as text and as HTML, so that they paste as tables in Word and in Excel."""

import csv
import html
import io
import re
from collections.abc import Sequence

import pyarrow as pa
from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from ..messages import Text
from ..messages.date_format import iso_dates
from ..messages.number_format import read_number
from ..numerics import arrow
from ..tables.writing.delimited_writer import escape_formulas

_MOST_HTML_CHARACTERS = 50_000
"""Longer text is copied as text only. No document takes such a table, and a spreadsheet reads the text."""
_RULE = "1px solid #000"
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?")
_LEADING_ZERO = re.compile(r"0\d")


def copy_cell(text: Text) -> None:
    copy_cells([[text]])


def copy_cells(rows: Sequence[Sequence[Text]], has_header: bool = False) -> None:
    """Copy the rows, escaped so that a spreadsheet will not run a cell as a formula."""
    with iso_dates():
        plain = [[" ".join(str(cell).splitlines()) for cell in cells] for cells in rows]
    escaped = iter(
        escape_formulas(pa.array([cell for cells in plain for cell in cells], arrow.TEXT)).to_pylist()
    )
    safe = [[next(escaped) for _ in cells] for cells in plain]
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for cells in safe:
        if cells == [""]:
            text.write("\n")  # The writer would put quotes around it.
        else:
            writer.writerow(cells)
    # A document would show the apostrophe. A zero-width space stops a formula too, and cannot be seen.
    shown = [
        [cell if cell == guarded else f"\u200b{cell}" for cell, guarded in zip(*pair, strict=True)]
        for pair in zip(plain, safe, strict=True)
    ]
    _copy(text.getvalue().removesuffix("\n"), shown if sum(map(len, shown)) > 1 else (), has_header)


def copy_delimited(text: str) -> None:
    """Copy tab-separated text that has a header, and whose formulas are already escaped."""
    is_short = len(text) <= _MOST_HTML_CHARACTERS
    _copy(text, list(csv.reader(io.StringIO(text), delimiter="\t")) if is_short else (), has_header=True)


def _copy(text: str, rows: Sequence[Sequence[str]], has_header: bool) -> None:
    data = QMimeData()
    data.setText(text)
    if rows:
        data.setHtml(_html_table(rows, has_header))
    QApplication.clipboard().setMimeData(data)


def _html_table(rows: Sequence[Sequence[str]], has_header: bool) -> str:
    """Return a table with the three horizontal rules that journals ask for."""
    lines = []
    for index, cells in enumerate(rows):
        is_header = has_header and index == 0
        style = "font-size:9pt;" + f"border-top:{_RULE};" * (index == 0)
        style += f"border-bottom:{_RULE};" * (is_header or index == len(rows) - 1)
        lines.append(f"<tr>{''.join(_html_cell(cell, style, is_header) for cell in cells)}</tr>")
    table = f'<table cellpadding="3" style="border-collapse:collapse">{"".join(lines)}</table>'
    return f'<html><head><meta charset="utf-8"></head><body>{table}</body></html>'


def _html_cell(text: str, style: str, is_header: bool) -> str:
    tag = "th" if is_header else "td"
    is_number = read_number(text.strip("%")) is not None and not _LEADING_ZERO.match(text)
    if not is_header and (is_number or _ISO_DATE.fullmatch(text)):
        return f'<td align="right" style="{style}">{html.escape(text)}</td>'
    # These are Excel's and LibreOffice's marks for text. Without them, a category such as 1-2 becomes a date.
    marks = f'style="{style}mso-number-format:\\@" sdnum="1033;0;@"'
    return f'<{tag} align="left" {marks}>{html.escape(text)}</{tag}>'
