"""Defines `Table`, and makes one from a `Sheet` of raw cells by giving each column its kind, values and role.

It follows the analyst's choices and the recipe, guesses the rest, and refuses names that are not columns.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, MutableMapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import pyarrow as pa

from ..batches.batch import NUMERIC_KINDS, Kind, Role
from ..messages import Message, Note, ShortList, UnknownColumns, in_quotes
from ..numerics import arrow
from ..numerics.arrays import Ints, is_short_and_wide
from ..numerics.parallel import in_parallel
from ..numerics.progress import SILENT, Progress
from . import limits
from .columns.changed_scale import scale_question
from .columns.codebook import decode, with_saved_codes
from .columns.column_notes import NON_ANSWERS, ColumnNotes, DecimalHint
from .columns.column_reader import ColumnReader, with_number_dates
from .columns.dates.text_dates import DayMonthOrder
from .columns.labels import with_one_spelling, with_order
from .columns.missing_values import MissingValueReader
from .columns.names import FILE_COLUMN
from .columns.numbers import Numbers
from .columns.plain_numbers import plain_numbers
from .columns.source_column import SourceColumn
from .roles.carried import carried_notes, doubt_about_numbers, reason_to_carry
from .roles.target import guess_target, without_missing_marks
from .settings import KIND_NAMES, ColumnChoice, DecimalMark, SavedCodes, SavedColumn, TableSettings
from .sheet import Sheet, Source

_CHECK_LAYOUT = Message("Check that the sheet, header row and separator are correct for this file.")
_FILE_NOT_USED = Note.of(
    "file_column_not_used",
    "Column {columns} only shows each row's source, so it cannot be a feature or the target. "
    "To use it, compute a new column from it.",
    "warning",
    columns=[FILE_COLUMN],
)
_UNLIKELY_SEPARATOR: dict[DecimalMark, str] = {",": ",", ".": ";"}
"""A file with this decimal mark seldom has this separator."""


@dataclass(frozen=True, eq=False)
class Table:
    source: Source
    columns: dict[str, SourceColumn]
    roles: dict[str, Role]
    notes: tuple[Note, ...]
    date_orders: Mapping[str, DayMonthOrder] = field(default_factory=dict)
    """For each column of text, this says whether its dates have the day first. A file's chunks share it."""
    file_rows: Ints | None = None
    """These are the rows' numbers in the file, if the table was read whole."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).values)

    @property
    def target(self) -> SourceColumn | None:
        return next((self.columns[name] for name, role in self.roles.items() if role == "target"), None)

    @property
    def features(self) -> list[SourceColumn]:
        return [self.columns[name] for name, role in self.roles.items() if role == "feature"]

    @property
    def decimal(self) -> DecimalMark | None:
        """Return the decimal mark that most columns were written with."""
        marks = Counter(column.decimal for column in self.columns.values() if column.decimal)
        return marks.most_common(1)[0][0] if marks else None


class NamedInSteps(NamedTuple):
    """These columns are not guessed to be IDs, or to be the target, because a step names them."""

    not_ids: frozenset[str] = frozenset()
    not_target: frozenset[str] = frozenset()


_NO_STEPS = NamedInSteps()


class TableMaker:
    """Makes tables of one sheet. It caches each column, so that changing one does not read them all again."""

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
        self._require_named_columns(settings)
        notes = list(self.sheet.notes)
        columns = self._read_columns(settings, progress)
        if (with_kinds := _with_saved_kinds(columns, settings, notes)) is not settings:
            settings = with_kinds
            columns = self._read_columns(settings, progress)
        notes += [note for column in columns.values() for note in column.notes]
        roles = _roles_of(columns, self.sheet, settings, in_steps.not_ids, notes)
        target = _find_target(columns, self.sheet, roles, settings, in_steps.not_target, notes)
        if target is not None:
            name = target.name
            reader = self._reader(name, settings)
            classes = _as_classes(reader, target, settings)
            columns[name] = classes
            roles[name] = "target"
            notes = [note for note in notes if (note.kind, note.columns) != ("spellings_joined", (name,))]
            notes += [*classes.notes[len(target.notes) :], *reader.joined_classes(target)]
        notes = [note for note in notes if _matters(note, roles, settings)]
        return columns, roles, notes + self._notes_on_numbers(columns, roles, settings)

    def _require_named_columns(self, settings: TableSettings) -> None:
        named = [*settings.columns, *([] if settings.target is None else [settings.target])]
        named += [name for name, found in settings.found.items() if found.role == "feature"]
        layout = (settings.reading.sheet, settings.reading.header_row, settings.reading.separator)
        require_columns(named, self.sheet.columns, None if layout == (None, None, None) else _CHECK_LAYOUT)

    def _notes_on_numbers(
        self, columns: Mapping[str, SourceColumn], roles: Mapping[str, Role], settings: TableSettings
    ) -> list[Note]:
        """Return notes on numbers that may be on another scale than the recipe's, or be codes or times."""
        notes = [
            scale_question(columns[name], self.sheet.columns[name], found)
            for name, found in settings.found.items()
            if name in columns and found.span and settings.choice(name).percent is None
        ]
        for name, role in roles.items():
            if role == "feature" and not settings.choice(name).kind:
                notes.append(doubt_about_numbers(columns[name]))
        return list(filter(None, notes))

    def _read_columns(self, settings: TableSettings, progress: Progress) -> MutableMapping[str, SourceColumn]:
        names = list(self.sheet.columns)
        large = len(self.sheet) > 20_000
        if is_short_and_wide(len(self.sheet), len(names)) and not self._readers:
            self._plain = plain_numbers(self.sheet.columns, progress.part(0, 0))
        reader_for = partial(self._reader, settings=settings)
        readers = list(in_parallel(reader_for, names, progress.part(0, 0.8), worthwhile=large))
        marks = {mark for reader in readers for mark in reader.proven_marks}
        read = partial(self._column, marks=marks, settings=settings)
        columns = in_parallel(read, readers, progress.part(0.8, 1), worthwhile=large)
        return {column.name: column for column in columns}

    def _reader(self, name: str, settings: TableSettings) -> ColumnReader:
        choice = settings.choice(name)
        file_mark = settings.reading.decimal
        # The reader does not use these choices, so changing one must not change its cache key.
        if choice.role or choice.dates or choice.order or choice.kind == "ordinal" or file_mark:
            decimal = choice.decimal or file_mark
            choice = choice.but(kind=choice.read_as, role=None, dates=None, order=(), decimal=decimal)
        key = (choice, settings.saved_for(name).codes, NON_ANSWERS in settings.allow)
        if name not in self._readers or self._readers[name][0] != key:
            self._readers[name] = (key, self._new_reader(name, *key))
        return self._readers[name][1]

    def _new_reader(
        self, name: str, choice: ColumnChoice, saved: SavedCodes | None, keep_non_answers: bool
    ) -> ColumnReader:
        cells = with_saved_codes(self.sheet.columns[name], saved)
        values, codebook = decode(cells.values, cells.metadata, choice.read_as, saved, keep_non_answers)
        codes = codebook.codes
        if values is not cells.values:
            cells = replace(cells, values=values, declared="category" if codes else cells.declared)
        elif name in self._plain and not (choice.kind or choice.decimal or choice.missing):
            return ColumnReader(name, cells, choice, self.sheet, codebook, self._plain[name])
        if labels := {str(code): label for label, code in codes.items() if str(code) not in codes}:
            choice = choice.but(missing=[labels.get(value, value) for value in choice.missing])
        reader_class = MissingValueReader if choice.missing else ColumnReader
        return reader_class(name, cells, choice, self.sheet, codebook)

    def _column(self, reader: ColumnReader, marks: set[DecimalMark], settings: TableSettings) -> SourceColumn:
        found = settings.saved_for(reader.name)
        hint = self._decimal_hint(reader, marks)
        if found.decimal and not hint:
            hint = DecimalHint(found.decimal, "recipe")
        elif hint and found.decimal not in (None, hint.decimal):
            hint = None  # The file and the recipe suggest different marks, so the analyst is asked.
        choice = settings.choice(reader.name)
        is_passed_through = choice.role == "carried" and choice.spellings is None
        saved = settings.found.get(reader.name)
        key = (reader, hint, saved, settings.merge_spellings, is_passed_through, choice.kind, choice.order)
        if reader.name not in self._columns or self._columns[reader.name][0] != key:
            column = reader.read(hint)
            if not is_passed_through:
                column = with_one_spelling(column, choice, found.labels, settings.merge_spellings)
            is_guessed = not (choice.read_as or choice.role == "feature")
            if is_guessed and (saved is None or saved.role == "carried"):
                column = with_number_dates(column)
            self._columns[reader.name] = (key, with_order(column, choice, saved))
        column = self._columns[reader.name][1]
        mark = settings.reading.decimal
        if mark and _UNLIKELY_SEPARATOR[mark] == self.sheet.source.separator and not choice.decimal:
            return reader.with_mark_warning(column, mark)
        return column

    def _decimal_hint(self, reader: ColumnReader, marks: set[DecimalMark]) -> DecimalHint | None:
        """For a cell such as 1.234, suggest a decimal mark by the other columns' `marks` or the separator."""
        if not (example := reader.numbers and reader.numbers.ambiguous_cell):
            return None
        separator = self.sheet.source.separator
        if len(marks) == 1:
            (mark,) = marks
            is_doubtful = _UNLIKELY_SEPARATOR[mark] == separator and mark not in example
            return None if is_doubtful else DecimalHint(mark, "columns")
        return DecimalHint(".", "separator") if not marks and separator == "," and "." in example else None


def require_columns(names: Iterable[str], present: Collection[str], remedy: Message | None = None) -> None:
    if absent := [name for name in dict.fromkeys(names) if name not in present]:
        by_case = {name.casefold(): name for name in present}
        if close := get_close_matches(absent[0].casefold(), by_case, n=1):
            advice = Message("Did you mean {name}?", name=in_quotes(by_case[close[0]]))
        else:
            advice = Message("Its columns are {names!q}.", names=ShortList.of(list(present), most=12))
        problem = Message("The table has no {names:column|columns} {names!q}.", names=absent)
        raise UnknownColumns(Message.join([problem, advice, remedy]), names=absent)


def _with_saved_kinds(
    columns: Mapping[str, SourceColumn], settings: TableSettings, notes: list[Note]
) -> TableSettings:
    """Choose the recipe's kind for each column whose kind was guessed differently in this file."""
    saved = (name for name in columns if name in settings.found)
    differing = [name for name in saved if _kind_differs(columns[name], settings)]
    for name in list(differing):  # As numbers, true dates would all be missing.
        if settings.found[name].kind in NUMERIC_KINDS and pa.types.is_temporal(columns[name].values.type):
            notes.append(ColumnNotes(name).now_dates())
            differing.remove(name)
    for name in differing:
        kind = "ordinal" if settings.found[name].order else settings.found[name].kind
        settings = settings.with_column(name, kind=kind)
        notes.append(ColumnNotes(name).kind_from_recipe(KIND_NAMES[str(kind)]))
    return settings


def _kind_differs(column: SourceColumn, settings: TableSettings) -> bool:
    found = settings.saved_for(column.name)
    if found.kind is None or settings.choice(column.name).read_as or found.role == "target":
        return False
    return not _are_alike(found.kind, column.kind) and not any(note.blocks for note in column.notes)


def _are_alike(saved: Kind | None, kind: Kind) -> bool:
    """Compare two kinds. Integers equal other numbers, as one file's may be whole and another's not."""
    return saved == kind or (saved in NUMERIC_KINDS and kind in NUMERIC_KINDS)


def _roles_of(
    columns: Mapping[str, SourceColumn],
    sheet: Sheet,
    settings: TableSettings,
    not_ids: Collection[str],
    notes: list[Note],
) -> dict[str, Role]:
    """Make each column a feature or carried. The target gets its role later."""
    numeric = sum(column.kind in NUMERIC_KINDS for column in columns.values())
    has_header = not all(name.startswith("column_") or name in sheet.added for name in columns)
    roles: dict[str, Role] = dict.fromkeys(columns, "carried")
    starts = list(accumulate(len(rows) for _, rows in sheet.pieces[:-1]))
    for name, column in columns.items():
        choice = settings.choice(name)
        if name == FILE_COLUMN and sheet.source.stacked:
            if name == settings.target or choice.role == "feature":
                notes.append(_FILE_NOT_USED)
            continue
        role = choice.role or _saved_role(column, settings.saved_for(name))
        can_be_feature = column.kind not in ("text", "date")
        if name == settings.target or role == "carried":
            continue
        if role == "feature" and not can_be_feature:
            notes.append(ColumnNotes(name).cannot_be_feature(column.kind))
        elif can_be_feature and (role or choice.read_as or name in not_ids):
            roles[name] = "feature"
        elif reason := reason_to_carry(column, numeric, has_header, starts):
            notes += [] if choice.kind else carried_notes(column, reason)
        else:
            roles[name] = "feature"
    return roles


def _saved_role(column: SourceColumn, found: SavedColumn) -> Role | None:
    return found.role if found.role != "target" and _are_alike(found.kind, column.kind) else None


def _find_target(
    columns: Mapping[str, SourceColumn],
    sheet: Sheet,
    roles: Mapping[str, Role],
    settings: TableSettings,
    not_target: Collection[str],
    notes: list[Note],
) -> SourceColumn | None:
    if settings.target is not None:
        return (
            None if _FILE_NOT_USED in notes and settings.target == FILE_COLUMN else columns[settings.target]
        )
    if not settings.guess_target:
        return None
    features = [name for name in columns if roles[name] == "feature" and name not in not_target]
    choices = {name: settings.choice(name) for name in features}
    names = [name for name, choice in choices.items() if not choice.role and choice.kind not in NUMERIC_KINDS]
    in_order = [name for name in columns if name not in sheet.added and name != FILE_COLUMN] or list(columns)
    return guess_target([columns[name] for name in names], in_order, notes)


def _as_classes(reader: ColumnReader, column: SourceColumn, settings: TableSettings) -> SourceColumn:
    target = reader.as_target(column)
    limits.check_classes(column.name, len(target.levels), arrow.is_numeric(target.values))
    if column.kind != "category":
        known = settings.saved_for(column.name).labels
        target = with_one_spelling(target, reader.choice, known, settings.merge_spellings)
    return without_missing_marks(target, settings)


def _matters(note: Note, roles: Mapping[str, Role], settings: TableSettings) -> bool:
    """Return False for a note on similar labels in a column that is carried here or in the recipe's table."""
    if note.kind != "labels_alike":
        return True
    return "carried" not in (roles[note.columns[0]], settings.saved_for(note.columns[0]).role)
