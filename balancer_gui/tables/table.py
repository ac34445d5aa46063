"""A sheet with a kind and a role for each column."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, MutableMapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from ..batches.batch import NUMERIC, Kind, Role
from ..messages import Note, UnknownColumns, in_quotes, quoted
from ..numerics import arrow
from ..numerics.arrays import Ints, is_short_and_wide
from ..numerics.parallel import in_parallel
from ..numerics.progress import SILENT, Progress
from . import limits
from .columns.changed_scale import scale_question
from .columns.codebook import Codebook, decoded, with_saved_codes
from .columns.column_notes import NON_ANSWERS, ON_MISSING, Hint, now_dates
from .columns.dates.text_dates import DayMonthOrder
from .columns.kinds import ColumnReader, with_number_dates
from .columns.labels import with_one_spelling
from .columns.missing_values import BlankingReader
from .columns.numbers import Numbers
from .columns.ordinal_kind import with_order
from .columns.plain_numbers import plain_numbers
from .columns.source_column import SourceColumn
from .roles.carried import carried_note, doubt_about_numbers, reason_to_carry
from .roles.target import guessed_note, likely_targets, without_missing_marks
from .settings import ColumnChoice, Mark, TableSettings
from .sheet import Cells, Sheet, Source

_CHECK_LAYOUT = " Check that the chosen sheet, header row and separator fit this file."
_UNLIKELY_WITH: dict[Mark, str] = {",": ",", ".": ";"}
"""The separator that each decimal mark seldom comes with."""


@dataclass(frozen=True, eq=False)
class Table:
    source: Source
    columns: dict[str, SourceColumn]
    roles: dict[str, Role]
    notes: tuple[Note, ...]
    date_orders: Mapping[str, DayMonthOrder] = field(default_factory=dict)
    """For each column of text. The parts of a file share them."""
    file_rows: Ints | None = None
    """Each row's number in the file, for a table that is read whole."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).values)

    @property
    def target(self) -> SourceColumn | None:
        return next((self.columns[name] for name, role in self.roles.items() if role == "target"), None)

    @property
    def features(self) -> list[SourceColumn]:
        return [self.columns[name] for name, role in self.roles.items() if role == "feature"]

    @property
    def decimal(self) -> Mark | None:
        """The decimal mark that most columns were written with."""
        marks = Counter(column.decimal for column in self.columns.values() if column.decimal)
        return marks.most_common(1)[0][0] if marks else None


class NamedInSteps(NamedTuple):
    """What a recipe's steps rule out, by naming a column, among the guesses about it."""

    not_ids: frozenset[str] = frozenset()
    not_target: frozenset[str] = frozenset()


_NO_STEPS = NamedInSteps()


class TableMaker:
    """Makes Tables of one sheet.

    It remembers each column, so that changing one does not read them all again.
    """

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._readers: dict[str, tuple[Hashable, ColumnReader]] = {}
        self._columns: dict[str, tuple[Hashable, SourceColumn]] = {}
        self._plain: Mapping[str, Numbers] = {}

    def make(
        self, settings: TableSettings, in_steps: NamedInSteps = _NO_STEPS, progress: Progress = SILENT
    ) -> Table:
        columns, roles, notes = self.read(settings, in_steps, progress)
        orders = {
            name: DayMonthOrder(name, settings.date_order(name), partial(list, [column.values]))
            for name, column in columns.items()
            if arrow.is_text(column.values)
        }
        return Table(self.sheet.source, dict(columns), roles, tuple(notes), orders, self.sheet.file_rows)

    def read(
        self, settings: TableSettings, in_steps: NamedInSteps, progress: Progress
    ) -> tuple[Mapping[str, SourceColumn], dict[str, Role], list[Note]]:
        settings = settings.with_whole_names(self.sheet.columns)
        named = [*settings.columns, *([] if settings.target is None else [settings.target])]
        named += [name for name, found in settings.found.items() if found.role == "feature"]
        layout = (settings.reading.sheet, settings.reading.header_row, settings.reading.separator)
        require_columns(named, self.sheet.columns, "" if layout == (None, None, None) else _CHECK_LAYOUT)
        columns, notes = self._read_columns(settings, progress), list(self.sheet.notes)
        differing = [
            name for name in columns if name in settings.found and _kind_differs(columns[name], settings)
        ]
        for name in list(differing):  # As numbers, true dates would all be missing.
            if settings.found[name].kind in NUMERIC and pa.types.is_temporal(columns[name].values.type):
                notes.append(now_dates(name))
                differing.remove(name)
        if differing:
            for name in differing:
                kind = "ordinal" if settings.found[name].order else settings.found[name].kind
                settings = settings.with_column(name, kind=kind)
                notes.append(
                    Note.of(
                        "kind_from_recipe",
                        "Column {columns} is read as {kind}, as when the recipe was saved.",
                        columns=[name],
                        merged="{notes} columns are read as when the recipe was saved: {columns}.",
                        kind=kind,
                    )
                )
            columns = self._read_columns(settings, progress)
        notes += [note for column in columns.values() for note in column.notes]
        roles = _feature_or_carried(columns, settings, in_steps.not_ids, notes)
        target = None if settings.target is None else columns[settings.target]
        if target is None and settings.guess_target:
            free = [
                name
                for name in columns
                if settings.choice(name).role is None and name not in in_steps.not_target
            ]
            free = [
                name
                for name in free
                if roles[name] == "feature" and settings.choice(name).kind not in NUMERIC
            ]
            if likely := likely_targets([columns[name] for name in free], list(columns)):
                target = likely[0]
                notes.append(guessed_note(target.name, [other.name for other in likely[1:]]))
        if target is not None:
            name, reader = target.name, self._reader(target.name, settings)
            notes = [note for note in notes if (note.kind, note.columns) != ("spellings_joined", (name,))]
            classes = _as_classes(reader, target, settings)
            columns[name], roles[name] = classes, "target"
            notes += [*classes.notes[len(target.notes) :], *reader.joined_classes(target)]
        notes = [
            note
            for note in notes
            if note.kind != "labels_alike" or _matters(note.columns[0], roles, settings)
        ]
        for name, found in settings.found.items():
            if name in columns and found.span and settings.choice(name).percent is None:
                notes += filter(None, [scale_question(columns[name], self.sheet.columns[name], found)])
        unchosen = [
            name for name, role in roles.items() if role == "feature" and not settings.choice(name).kind
        ]
        notes += filter(None, (doubt_about_numbers(columns[name]) for name in unchosen))
        return columns, roles, notes

    def _read_columns(self, settings: TableSettings, progress: Progress) -> MutableMapping[str, SourceColumn]:
        names, large = list(self.sheet.columns), len(self.sheet) > 20_000
        if is_short_and_wide(len(self.sheet), len(names)) and not self._readers:
            self._plain = plain_numbers(self.sheet.columns, progress.part(0, 0))
        reader_for = partial(self._reader, settings=settings)
        readers = list(in_parallel(reader_for, names, progress.part(0, 0.8), worthwhile=large))
        marks = {mark for reader in readers for mark in reader.proven_marks}
        read = partial(self._column, marks=marks, settings=settings)
        return {c.name: c for c in in_parallel(read, readers, progress.part(0.8, 1), worthwhile=large)}

    def _reader(self, name: str, settings: TableSettings) -> ColumnReader:
        choice = settings.choice(name)
        if (
            choice.role
            or choice.dates
            or choice.order
            or choice.kind == "ordinal"
            or settings.reading.decimal
        ):
            decimal = choice.decimal or settings.reading.decimal
            choice = choice.but(kind=choice.read_as, role=None, dates=None, order=(), decimal=decimal)
        saved, keep_non_answers = settings.found_for(name).codes, NON_ANSWERS in settings.allow
        key = (choice, saved, keep_non_answers)
        if name not in self._readers or self._readers[name][0] != key:
            cells = with_saved_codes(self.sheet.columns[name], saved)
            known = None if choice.kind or choice.decimal or choice.missing else self._plain.get(name)
            values, book = decoded(
                cells.values, cells.metadata, choice.read_as, saved, keep_non_answers=keep_non_answers
            )
            self._readers[name] = (
                key,
                _reader_of(name, cells, values, book, choice, self.sheet.file_rows, known),
            )
        return self._readers[name][1]

    def _column(self, reader: ColumnReader, marks: set[Mark], settings: TableSettings) -> SourceColumn:
        found = settings.found_for(reader.name)
        hint = self._hint(reader, marks, found.decimal)
        choice = settings.choice(reader.name)
        is_passed_through = choice.role == "carried" and choice.spellings is None
        earlier = settings.found.get(reader.name)
        key = (reader, hint, earlier, settings.merge_spellings, is_passed_through, choice.kind, choice.order)
        if reader.name not in self._columns or self._columns[reader.name][0] != key:
            column = reader.read(hint)
            if not is_passed_through:
                column = with_one_spelling(column, choice, found.labels, settings.merge_spellings)
            is_guessed = not (choice.read_as or choice.role == "feature")
            if is_guessed and (earlier is None or earlier.role == "carried"):
                column = with_number_dates(column)
            self._columns[reader.name] = (key, with_order(column, choice, earlier))
        column, mark = self._columns[reader.name][1], settings.reading.decimal
        is_doubtful = mark and _UNLIKELY_WITH[mark] == self.sheet.source.separator
        if mark and is_doubtful and not choice.decimal:
            return reader.doubted_mark(column, mark)
        return column

    def _hint(self, reader: ColumnReader, marks: set[Mark], earlier: Mark | None) -> Hint | None:
        """Where the file and the recipe disagree, there is no hint, and the analyst is asked."""
        hint = self._hint_from_file(reader, marks)
        if earlier is None or (hint is not None and hint.decimal == earlier):
            return hint
        return None if hint else Hint(earlier, "recipe")

    def _hint_from_file(self, reader: ColumnReader, marks: set[Mark]) -> Hint | None:
        if reader.numbers is None or reader.numbers.unsettled is None:
            return None
        if len(marks) == 1:
            (mark,) = marks
            is_doubtful = _UNLIKELY_WITH[mark] == self.sheet.source.separator
            return None if is_doubtful and mark not in reader.numbers.unsettled else Hint(mark, "columns")
        if not marks and self.sheet.source.separator == "," and "." in reader.numbers.unsettled:
            return Hint(".", "separator")
        return None


def _reader_of(
    name: str,
    cells: Cells,
    values: pa.Array,
    book: Codebook,
    choice: ColumnChoice,
    file_rows: Ints,
    known: Numbers | None,
) -> ColumnReader:
    """`values` and `book` are the decoded cells. `known` are the numbers of the cells as they were saved."""
    if known and values is cells.values:
        return ColumnReader(name, cells, choice, file_rows, book, known)
    if values is not cells.values:
        cells = replace(cells, values=values, declared="category" if book.codes else cells.declared)
    labels = {str(code): label for label, code in book.codes.items() if str(code) not in book.codes}
    choice = choice.but(missing=[labels.get(value, value) for value in choice.missing]) if labels else choice
    return (BlankingReader if choice.missing else ColumnReader)(name, cells, choice, file_rows, book)


def require_columns(names: Iterable[str], present: Collection[str], remedy: str = "") -> None:
    if absent := [name for name in dict.fromkeys(names) if name not in present]:
        by_case = {name.casefold(): name for name in present}
        close = [by_case[match] for match in get_close_matches(absent[0].casefold(), by_case, n=1)]
        advice = (
            f"Did you mean {in_quotes(close[0])}?"
            if close
            else f"Its columns are {quoted(present, most=12)}."
        )
        columns = "column" if len(absent) == 1 else "columns"
        raise UnknownColumns(f"The table has no {columns} {quoted(absent)}. {advice}{remedy}", names=absent)


def _kind_differs(column: SourceColumn, settings: TableSettings) -> bool:
    found = settings.found_for(column.name)
    if found.kind is None or settings.choice(column.name).read_as or found.role == "target":
        return False
    return not _alike(found.kind, column.kind) and not any(note.blocks for note in column.notes)


def _alike(one: Kind | None, other: Kind) -> bool:
    """Whether numbers are whole is a fact about each file."""
    return one == other or (one in NUMERIC and other in NUMERIC)


def _feature_or_carried(
    columns: Mapping[str, SourceColumn], settings: TableSettings, not_ids: Collection[str], notes: list[Note]
) -> dict[str, Role]:
    numeric = sum(column.kind in NUMERIC for column in columns.values())
    has_header = not all(name.startswith("column_") for name in columns)
    roles: dict[str, Role] = {}
    for name, column in columns.items():
        choice, found = settings.choice(name), settings.found_for(name)
        if found.role in ("feature", "carried") and _alike(found.kind, column.kind):
            choice = choice.but(role=choice.role or found.role)
        if name == settings.target or choice.role == "carried":
            roles[name] = "carried"
        elif choice.role == "feature" and column.kind in ("text", "date"):
            roles[name] = "carried"
            notes.append(
                Note.of(
                    "cannot_be_feature",
                    "Column {columns} is {kind}, so it cannot be a feature. To use it, make it a category.",
                    "warning",
                    columns=[name],
                    merged="{notes} columns are text or dates, so they cannot be features: {columns}. "
                    "To use them, make them categories.",
                    kind=column.kind,
                )
            )
        elif column.kind not in ("text", "date") and (choice.role or choice.read_as or name in not_ids):
            roles[name] = "feature"
        else:
            reason = reason_to_carry(column, numeric, has_header)
            roles[name] = "carried" if reason else "feature"
            is_explained = any(note.kind not in ON_MISSING for note in column.notes)
            if reason and choice.kind is None and not is_explained and column.filled:
                notes.append(carried_note(name, reason))
    return roles


def _as_classes(reader: ColumnReader, column: SourceColumn, settings: TableSettings) -> SourceColumn:
    target = reader.as_target(column)
    limits.check_classes(column.name, len(target.levels), arrow.is_numeric(target.values))
    if column.kind != "category":
        known = settings.found_for(column.name).labels
        target = with_one_spelling(target, reader.choice, known, settings.merge_spellings)
    return without_missing_marks(target, settings)


def _matters(name: str, roles: Mapping[str, Role], settings: TableSettings) -> bool:
    """Whether a model sees the column, here or in the table that the recipe was saved with."""
    return roles[name] != "carried" and settings.found_for(name).role != "carried"
