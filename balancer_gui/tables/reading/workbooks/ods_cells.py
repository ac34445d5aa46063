"""Surveying the sheets of an OpenDocument workbook."""

import zipfile
from xml.parsers import expat

from ....messages import Refusal
from ....numerics.progress import Progress
from ... import limits
from ...cell_places import place
from .sheet_survey import SheetSurvey

_MOST_ROWS, _MOST_COLUMNS = 2**20, 2**14


def survey_ods(archive: zipfile.ZipFile, progress: Progress) -> dict[str, SheetSurvey]:
    """Calamine loads every sheet at once, so one with stray cells refuses them all."""
    walker, parser, size = _Walker(), expat.ParserCreate(), archive.getinfo("content.xml").file_size
    parser.StartElementHandler = walker.start
    with archive.open("content.xml") as stream:
        while block := stream.read(2**17):
            progress(stream.tell() / size)
            parser.Parse(block)
    parser.Parse(b"", True)
    for name, found in walker.sheets.items():
        found.check_spread(name)
    return walker.sheets


class _Walker:
    """It goes by the usual prefixes, as calamine does."""

    def __init__(self) -> None:
        self.sheets: dict[str, SheetSurvey] = {}
        self._found, self._rows, self._column, self._described = SheetSurvey(), range(0), 0, 0
        self._written = self._filled = 0
        self._awaits_result = False

    def start(self, tag: str, given: dict[str, str]) -> None:
        if self._awaits_result and tag == "text:p":  # Its result is empty text.
            self._found.uncalculated.pop()
        self._awaits_result = False
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self._cell(given)
        elif tag == "table:table-row":
            self._rows, self._column = _repeated(self._rows.stop, given, "rows"), 0
            if _is_hidden(given) and self._rows.stop <= _MOST_ROWS:
                self._found.hidden_rows.update(self._rows)
        elif tag == "table:table-column":
            columns = _repeated(self._described, given, "columns")
            self._described = columns.stop
            if _is_hidden(given) and columns.stop <= _MOST_COLUMNS:
                self._found.hidden_columns.update(columns)
        elif tag == "table:table":
            self._found = self.sheets[given.get("table:name", "")] = SheetSurvey()
            self._rows, self._described = range(0), 0

    def _cell(self, given: dict[str, str]) -> None:
        found, columns = self._found, _repeated(self._column, given, "columns")
        self._column = columns.stop
        if "office:value-type" in given:
            count = len(self._rows) * len(columns)
            self._written, self._filled = self._written + 1, self._filled + count
            if self._filled > max(limits.EMPTY_CELLS, 50 * self._written):
                raise Refusal(
                    "It repeats a few cells millions of times. Delete the filled cells around the table."
                )
            found.filled += count
            found.rows.update(self._rows)
            found.columns.update(columns)
        elif "table:formula" in given:
            found.uncalculated.append(place(self._rows.start, columns.start))
            self._awaits_result = True


def _repeated(start: int, given: dict[str, str], what: str) -> range:
    return range(start, start + min(max(int(given.get(f"table:number-{what}-repeated", 1)), 1), 2**31))


def _is_hidden(given: dict[str, str]) -> bool:
    return given.get("table:visibility", "visible") != "visible"
