"""Cuts the table out of a grid as a `Sheet`, and makes a note of every row and column that it leaves out.

It leaves out titles, units, repeated headers, a second table, totals, footnotes, empty rows and, if asked,
hidden cells. It warns of subtotals and uneven rows, and refuses a value beyond the last column.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....messages import Message, Note, Refusal, Remedy, ShortList
from ....numerics import arrow
from ....numerics.arrays import Ints
from ....numerics.progress import Progress
from ...columns.names import usable_names
from ...settings import Reading
from ...sheet import Cells, Sheet, Source
from ...spool import LazyDict
from .footer import subtotal_rows, totals_and_footnotes
from .grid import Grid
from .header import Header, count_question_rows, find_header
from .top_rows import YEAR, TopRows, is_word

_LONGEST_SUMMARY = 50
_MOST_TITLE_ROWS = 3
_MOST_EMPTY_ROWS = 200
"""A second table is sought after so many empty rows from each end, as some files have one after each row."""
_KEEP_ROWS = Remedy(
    Message("Keep all rows"), lambda settings: settings.with_reading(keep_all_rows=True), "--keep-all-rows"
)
_ROW_NOTES = {
    "repeated_header": Message(
        "{rows:Row|Rows} {rows} {rows:was|were} left out, "
        "because {rows:it looks like a repeated header|they look like repeated headers}: {texts!q}."
    ),
    "units_row": Message("Row {rows} was left out, because it looks like a row of units: {texts!q}."),
    "second_table": Message(
        "{rows:Row|Rows} {rows} {rows:was|were} left out, "
        "because {rows:it looks|they look} like a second table: {texts!q}."
    ),
    "large_second_table": Message(
        "A second table in {rows:row|rows} {rows} was left out. It begins with {texts!q}. "
        "To use it, move it to its own sheet or file."
    ),
    "block_titles": Message(
        "{rows:Row|Rows} {rows} {rows:was|were} left out, "
        "because {rows:it is a title|they are titles} above a repeated header: {texts!q}."
    ),
    "total_rows": Message(
        "{rows:Row|Rows} {rows} {rows:was|were} left out, "
        "because {rows:it looks like a total|they look like totals}: {texts!q}."
    ),
    "footnotes": Message(
        "{rows:Row|Rows} {rows} {rows:was|were} left out, "
        "because {rows:it looks like a footnote|they look like footnotes}: {texts!q}."
    ),
    "subtotals": Message(
        "{rows:Row|Rows} {rows} may contain totals, but {rows:it was|they were} kept as data. "
        "Remove any rows of totals from the file."
    ),
    "short_rows": Message(
        "{rows:Row|Rows} {rows} {rows:has|have} fewer cells than the table has columns. "
        "Check that the values are in the correct columns."
    ),
    "long_rows": Message(
        "{rows:Row|Rows} {rows} {rows:has|have} more cells than the table has columns. "
        "Check that the values are in the correct columns."
    ),
}


@dataclass(frozen=True)
class FileSpan:
    """Where a grid lies in its file. Units are looked for only at the start, and totals only at the end."""

    starts_file: bool = True
    ends_file: bool = True
    header_rows: int = 0
    """A later span begins with a copy of the file's header, which has this many rows."""


WHOLE_FILE = FileSpan()


def find_table(
    grid: Grid,
    source: Source,
    reading: Reading,
    notes: list[Note],
    progress: Progress,
    span: FileSpan = WHOLE_FILE,
) -> Sheet:
    if not len(used := np.flatnonzero(grid.filled)):
        template = Message("All the cells are empty. Export the table again from the program that made it.")
        raise Refusal.of("empty_table", template)
    if span.starts_file:
        header, start = find_header(grid, used, reading.header_row, notes)
    else:
        start = span.header_rows
        header = Header.of(grid, 0, start, is_plain=reading.header_row is not None) if start else None
    table = _TableFinder(grid, header, used[used >= start], notes)
    if not reading.keep_all_rows:
        table.drop_other_rows(span)
    if not len(table.body):
        raise Refusal.of(
            "empty_table",
            "The table has a header but no rows of data. "
            "Export the table again, or choose another header row.",
        )
    table.note_empty_rows(start if span.starts_file else 0, table.body[-1] if span.ends_file else len(grid))
    table.check_widths()
    positions = table.apply_hiding(table.name_columns(), reading.skip_hidden)
    body = table.body
    hidden_rows = body[np.isin(body, grid.hidden_rows)] + grid.first_row if grid.hidden_rows else body[:0]
    source = replace(
        source,
        header_row=header.first_index + grid.first_row if header else 0,
        header_rows=header.row_count if header else 0,
        hidden_rows=tuple(hidden_rows.tolist()),
    )
    return Sheet(source, table.columns(positions, progress), body + grid.first_row, tuple(notes))


@dataclass
class _TableFinder:
    grid: Grid
    header: Header | None
    body: Ints
    """These are the indices of the rows that still count as data."""
    notes: list[Note]
    questions: list[str] | None = None

    def drop_other_rows(self, span: FileSpan) -> None:
        if self.header and span.starts_file and len(self.body):
            self._drop_questions(self.header)
        if self.header and len(self.body):
            self._drop("repeated_header", repeats := _repeated_headers(self.grid, self.header, self.body))
            self._drop("block_titles", _block_titles(self.grid, self.header, repeats, self.body))
        if len(self.body) < 2:
            return
        if span.ends_file:
            second = _second_table(self.grid, self.body)
            is_small = len(second) <= min(_LONGEST_SUMMARY, len(self.body) / 2)
            self._drop("second_table" if is_small else "large_second_table", second)
        top = TopRows.of(self.grid, self.body)
        if self.header and span.starts_file and top.is_units(0):
            self._drop("units_row", self.body[:1])
        if span.ends_file:
            totals, footnotes = totals_and_footnotes(self.grid, self.body, top.numeric)
            self._drop("total_rows", np.array(totals), quoted=len(totals))
            self._drop("footnotes", np.array(footnotes), quoted=len(footnotes))
        self._warn("subtotals", subtotal_rows(self.grid, self.body))

    def _warn(self, kind: str, indices: Ints, **values: Any) -> None:
        if len(indices):
            rows = self.grid.row_numbers(indices)
            self.notes.append(Note.of(kind, _ROW_NOTES[kind], "warning", rows=rows, **values))

    def _drop(self, kind: str, indices: Ints, quoted: int = 1) -> None:
        if len(indices):
            texts = tuple(map(self.grid.row_text, indices[:quoted]))
            self._warn(kind, indices, remedies=[_KEEP_ROWS], texts=texts)
            self.body = self.body[~np.isin(self.body, indices)]

    def _drop_questions(self, header: Header) -> None:
        if count := count_question_rows(self.grid, header.names, self.body):
            template = Message(
                "{rows:Row|Rows} {rows} {rows:was|were} left out, because {rows:it describes|they describe} "
                "the survey questions. The questions are used as variable labels."
            )
            rows = self.grid.row_numbers(self.body[:count])
            self.notes.append(Note.of("survey_header", template, remedies=[_KEEP_ROWS], rows=rows))
            (self.questions,) = self.grid.rows(self.body[:1])
            self.body = self.body[count:]

    def note_empty_rows(self, start: int, end: int) -> None:
        if len(empty := np.flatnonzero(self.grid.filled[start:end] == 0) + start):
            template = Message("{rows:# empty row was|# empty rows were} left out: {rows:row|rows} {rows}.")
            self.notes.append(Note.of("empty_rows", template, rows=self.grid.row_numbers(empty)))

    def check_widths(self) -> None:
        """Refuse a row with a value beyond the last column, and note the other rows of an unusual width."""
        widths = self.grid.widths[self.body]
        usual = int(np.bincount(widths).argmax())
        expected = self.header.width if self.header else usual
        for cells in self.grid.columns[expected:]:
            if len(too_wide := self.body[arrow.flags(cells.values.is_valid())[self.body]]):
                raise self._too_wide(too_wide[0], expected)
        named = max(col for col, name in enumerate(self.header.names, 1) if name) if self.header else expected
        self._warn("short_rows", self.body[widths < named])
        self._warn("long_rows", self.body[widths > max(usual, expected)])

    def _too_wide(self, index: int, expected: int) -> Refusal:
        text = self.grid.row_text(index)
        cause = Message(
            "Row {row:d} has {count:d} cells, but the header has {expected:d}: {text!q}."
            if self.header
            else "Row {row:d} has {count:d} cells, but most rows have {expected:d}: {text!q}.",
            row=index + self.grid.first_row,
            count=self.grid.widths[index],
            expected=expected,
            text=text,
        )
        if "\\ |" in text:
            advice = Message(
                "If the file has a backslash before separators inside cells, "
                "choose backslash as the escape mark."
            )
            return Refusal.of("wrong_row_width", Message.join([cause, advice]), flag="--escape backslash")
        advice = Message(
            "Put quotes around any cell that contains the separator, "
            "or choose another separator or header row."
        )
        return Refusal.of("wrong_row_width", Message.join([cause, advice]))

    def name_columns(self) -> dict[str, int]:
        """Return each column's position by its name. Empty columns with no name are left out."""

        def is_used(values: pa.Array) -> bool:
            return values.null_count < len(self.body) or bool(arrow.flags(values.is_valid())[self.body].any())

        given = self.header.names if self.header else [""] * len(self.grid.columns)
        kept = [col for col, name in enumerate(given) if name or is_used(self.grid.columns[col].values)]
        if empty := tuple(col + 1 for col in sorted(set(range(kept[0], kept[-1])) - set(kept))):
            template = Message(
                "{positions:# empty column|# empty columns} with no name {positions:was|were} left out: "
                "{positions:column|columns} {positions}."
            )
            self.notes.append(Note.of("empty_unnamed_columns", template, positions=empty))
        names = usable_names([given[col] for col in kept], self.notes if self.header else [])
        positions = dict(zip(names, kept, strict=True))
        trimmed = ((name, self.grid.trimmed[col]) for name, col in positions.items())
        if padded := [name for name, flags in trimmed if flags is not None and flags[self.body].any()]:
            template = Message(
                "Spaces before and after values were removed in {columns:column|columns} {columns}."
            )
            self.notes.append(Note.of("spaces_removed", template, columns=padded))
        return positions

    def apply_hiding(self, positions: dict[str, int], skip_hidden: bool) -> dict[str, int]:
        """Note the rows and columns that a worksheet hides, drop them if asked, and return the columns."""
        if not (self.grid.hidden_rows or self.grid.hidden_columns):
            return positions
        is_hidden = np.isin(self.body, self.grid.hidden_rows)
        shown = {name: col for name, col in positions.items() if col not in self.grid.hidden_columns}
        if is_hidden.any() or shown != positions:
            names = tuple(name for name in positions if name not in shown)
            rows = self.grid.row_numbers(self.body[is_hidden])
            self.notes.append(_hidden_cells_note(rows, names, list(shown), skip_hidden))
        if not skip_hidden:
            return positions
        if is_hidden.all() or not shown:
            raise Refusal.of(
                "all_hidden",
                "The whole table is hidden, and the import settings leave out hidden cells. "
                "Change that setting, or unhide the rows and columns.",
            )
        self.body = self.body[~is_hidden]
        return shown

    def columns(self, positions: dict[str, int], progress: Progress) -> Mapping[str, Cells]:
        """Return the body's cells, with whatever an Orange header or a survey's questions say about them."""
        columns = self.grid.select(positions, self.body, progress)
        declarations = self.header.declarations if self.header else []

        def described(name: str) -> Cells:
            cells = declarations[positions[name]].apply(columns[name]) if declarations else columns[name]
            label = self.questions[positions[name]] if self.questions else ""
            if label in ("", name) or "ImportId" in label:
                return cells
            return replace(cells, metadata=replace(cells.metadata, label=label))

        is_described = declarations or self.questions
        return LazyDict({name: partial(described, name) for name in positions}) if is_described else columns


def _hidden_cells_note(rows: ShortList, names: tuple[str, ...], shown: list[str], are_left_out: bool) -> Note:
    hidden = [Message("{rows:# row|# rows} ({rows})", rows=rows)] if rows.total else []
    hidden += [Message("{names:column|columns} {names!q}", names=names)] if names else []
    if are_left_out:
        template = Message("The hidden parts of the sheet were left out: {hidden}.")
        remedy = Remedy(
            Message("Include hidden cells"), lambda settings: settings.with_reading(skip_hidden=False)
        )
    else:
        template = Message(
            "Parts of the sheet are hidden: {hidden}. "
            "They are included in the data, and they stay hidden in an exported workbook."
        )
        remedy = Remedy(
            Message("Leave out hidden cells"),
            lambda settings: settings.with_reading(skip_hidden=True).for_columns(shown),
            "--skip-hidden",
        )
    return Note.of("hidden_cells", template, remedies=[remedy], hidden=tuple(hidden), rows=rows, names=names)


def _repeated_headers(grid: Grid, header: Header, body: Ints) -> Ints:
    repeats = [body[:0]]
    for names in filter(any, grid.rows(np.arange(header.row_count) + header.first_index)):
        same = body[grid.filled[body] == sum(map(bool, names))] if header.row_count > 1 else body
        for col, name in enumerate(names):
            if name and len(same):
                same = same[arrow.flags(pc.equal(grid.columns[col].values, name))[same]]
        if not len(same):
            break
        repeats.append(same)
    # In a table of one text column, a cell that equals the name may well be a value.
    is_certain = sum(map(bool, header.names)) > 1 or TopRows.of(grid, body).numeric
    return np.unique(np.concatenate(repeats)) if is_certain else body[:0]


def _block_titles(grid: Grid, header: Header, repeats: Ints, body: Ints) -> Ints:
    """Return the titles above each repeated header.

    Sparse rows are titles if an empty row parts them from the data, or if the first header has as many.
    So is a lone cell right above a header of three or more columns.
    """
    width = sum(map(bool, header.names))
    first_titles = np.count_nonzero(grid.filled[: header.first_index])
    titles: list[int] = []
    for repeat in repeats.tolist():
        end = start = int(np.searchsorted(body, repeat))
        while start > max(end - _MOST_TITLE_ROWS, 1) and grid.filled[body[start - 1]] <= width // 2:
            start -= 1
        sparse = body[start:end]
        count = first_titles or int(width > 2 and grid.filled[sparse[-1:]].tolist() == [1])
        after_empty = np.flatnonzero(grid.filled[sparse - 1] == 0)
        titles += sparse[after_empty[0] if len(after_empty) else max(len(sparse) - count, 0) :].tolist()
    return np.unique(np.array(titles, np.intp))


def _second_table(grid: Grid, body: Ints) -> Ints:
    """Return the rows of another table. It comes after an empty row, and has a header of its own."""
    starts = np.flatnonzero(grid.filled[body[2:-1] - 1] == 0) + 2
    numeric = None
    for start in np.unique(np.append(starts[:_MOST_EMPTY_ROWS], starts[-_MOST_EMPTY_ROWS:])).tolist():
        near = body[start : start + _MOST_TITLE_ROWS + 1]
        index = int(near[np.argmax(grid.filled[near] > 1)])
        names = {col: cell for col, cell in enumerate(grid.rows([index])[0]) if cell}
        words = {col for col, name in names.items() if is_word(name)}
        years = [name for col, name in names.items() if col not in words]
        if len(names) < 2 or index == body[-1] or not words or not all(map(YEAR.fullmatch, years)):
            continue
        numeric = TopRows.of(grid, body[:start]).numeric if numeric is None else numeric
        if any(grid.holds(col, name, body[:start]) for col, name in names.items()):
            continue
        if set(np.diff(sorted(map(int, years)))) == {1}:  # The years are consecutive.
            return body[start:]
        if not years and words.intersection(numeric or TopRows.of(grid, body[body > index]).numeric):
            return body[start:]
    return body[:0]
