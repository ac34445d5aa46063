"""Reads the other tables that steps take columns from, each when it is first needed, and hands them to steps.

A recipe has such a table's name and how to read it. Its file is given anew each time.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, Protocol, TypeAlias, TypeVar

from ..api.context import Context
from ..batches.batch import Batch, Column
from ..messages import Message, Note, Refusal, Remedy, command_line, merged
from ..numerics import arrow
from ..numerics.arrays import Floats
from ..numerics.parallel import thread_count
from ..numerics.progress import Cancelled, Progress
from ..tables.formats import Formats
from ..tables.reading.table_input import TableInput
from ..tables.settings import Reading, SavedColumn, TableSettings
from ..tables.sheet import Sheet, Source
from ..tables.table import TableMaker
from .plugins.catalogue import Catalogue
from .questions import ALWAYS, with_questions
from .recipes.spec import RecipeSpec
from .result import FittedStep, Unsettled, require_settled
from .stages.preparer_input import column_in
from .stages.stage import Stage, first_stage
from .steps.contract import Adapter, Reach

Value = TypeVar("Value")

_IN_TABLE = Message("In the table {name!q}: {text}")
_DATE_ORDERS = {"day-first": Message("The day is first"), "month-first": Message("The month is first")}
_MOST_LABELS = 1000


class Readable(Protocol):
    """This is where a table's rows come from: some files, or a DataFrame."""

    @property
    def paths(self) -> Sequence[Path]: ...

    def read(self, reading: Reading, progress: Progress, formats: Formats) -> Sheet: ...


TableFiles: TypeAlias = Mapping[str, Readable]
NO_FILES: TableFiles = MappingProxyType({})


@dataclass(frozen=True, eq=False)
class _ReadAhead:
    """This is a table whose file another thread has begun to read."""

    given: Readable
    reading: Reading
    sheet: Future[Sheet]
    shares: deque[float]

    @property
    def paths(self) -> Sequence[Path]:
        return self.given.paths

    def read(self, reading: Reading, progress: Progress, formats: Formats) -> Sheet:
        if reading != self.reading:
            return self.given.read(reading, progress, formats)
        while not wait([self.sheet], timeout=0.1).done:
            progress(self.shares[-1])
        return self.sheet.result()


@contextmanager
def reading_ahead(files: TableFiles, recipe: RecipeSpec, formats: Formats) -> Iterator[TableFiles]:
    """Read CSV files while the main table is read. Format plugins need not be safe on threads."""
    stop = threading.Event()

    def started(name: str, given: Readable) -> Readable:
        is_text = all(path.suffix.lower() in (".csv", ".tsv") and path.is_file() for path in given.paths)
        if thread_count() == 1 or not is_text or name not in recipe.tables:
            return given
        shares = deque([0.0], 1)

        def report(share: float, _label: object) -> None:
            if stop.is_set():
                raise Cancelled
            shares.append(share)

        reading = recipe.tables[name].reading
        sheet = pool.submit(copy_context().run, given.read, reading, Progress(report), formats)
        return _ReadAhead(given, reading, sheet, shares)

    with ThreadPoolExecutor(1, "balancer-part") as pool:
        try:
            yield {name: started(name, given) for name, given in files.items()}
        finally:
            stop.set()


@dataclass(frozen=True, eq=False, kw_only=True)
class _OtherColumn(Column):
    """Its refusal to give numbers names its table."""

    _read_numbers: Callable[[], Floats]

    @cached_property
    def numbers(self) -> Floats:
        return self._read_numbers()


class OtherTable:
    """Any thread may use it."""

    def __init__(self, name: str, given: Readable, settings: TableSettings, formats: Formats) -> None:
        self.name = name
        self.given = given
        self.settings = settings
        self.stage: Stage | None = None
        """This is None until the table has been read."""
        self._formats = formats
        self._lock = threading.RLock()
        self._maker: TableMaker | None = None
        self._notes: tuple[Note, ...] = ()
        self._batch: tuple[tuple[FittedStep, ...], Batch] | None = None
        self._used: set[str] = set()

    def with_settings(self, settings: TableSettings) -> "OtherTable":
        """Return the table as these settings read it. Its file is read again only if it must be."""
        if settings == self.settings:
            return self
        table = OtherTable(self.name, self.given, settings, self._formats)
        table._maker = self._maker if settings.reading == self.settings.reading else None
        return table

    @property
    def further_sheets(self) -> tuple[str, ...]:
        """Return the other sheets of its file, once it has been read."""
        source = self._maker.sheet.source if self._maker else None
        return tuple(sheet for sheet in source.sheets if sheet != source.sheet) if source else ()

    def read(self, progress: Progress) -> Stage:
        with self._lock, self._naming_the_table():
            if self.stage is None:
                self._maker = self._maker or TableMaker(
                    self.given.read(self.settings.reading, progress.part(0, 0.6), self._formats)
                )
                settings = self.settings.for_columns(self._maker.sheet.columns)
                settings = settings.but(target=None, guess_target=False)
                table = self._maker.make(settings, progress=progress.part(0.6, 1))
                self._notes = with_questions(table.notes, ALWAYS, settings.allow)
                self.stage = first_stage(table)
            require_settled(note for note in self._notes if not note.columns)
            return self.stage

    def batch(self, context: Context, steps: Sequence[FittedStep] = ()) -> Batch:
        """Return all its columns, after these steps. It stays one object, so a method may cache by it."""
        stage = self.read(Progress(lambda share, _label: context.progress(share / 2)))
        with self._lock, self._naming_the_table():
            if self._batch is None or self._batch[0] != tuple(steps):
                for step in steps:
                    require_settled(
                        note for note in self._notes if set(note.columns) & set(step.fitted.reads)
                    )
                    optional = set(step.adapter.optional_columns(step.fitted)) - stage.columns.keys()
                    # The file's own rows have been through the step, so its questions are already answered.
                    quiet = replace(context, warn=lambda _text: None, is_another_file=False, _matches=None)
                    stage = step.adapter.apply(step.adapter.without(step.fitted, optional), stage, quiet)
                columns = {name: self._column(stage, name) for name in stage.columns}
                self._batch = (tuple(steps), Batch(len(stage.real), tuple(columns.values()), columns))
            return self._batch[1]

    @property
    def notes(self) -> list[Note]:
        """Return its warnings and merged spellings, but none about columns that no step has read."""
        return [
            self._about_table(note)
            for note in merged(
                note
                for note in self._notes
                if (note.level == "warning" or note.kind == "spellings_merged")
                and self._used.issuperset(note.columns)
            )
        ]

    def settings_to_save(self, with_labels: bool) -> TableSettings:
        """Add how the columns that steps used were read, in case next month's file does not show it."""
        found = dict(self.settings.found)
        for name, column in self.stage.columns.items() if self.stage else ():
            if name in self._used:
                cells = column.base
                is_text = arrow.is_text(cells.values) and cells.values.null_count < len(cells.values)
                has_labels = with_labels and column.kind == "category" and not column.holds_numbers
                found[name] = SavedColumn(
                    kind=column.kind if is_text and column.kind in ("category", "text") else None,
                    decimal=cells.decimal,
                    dates=cells.date_order.used if cells.date_order else None,
                    labels=column.levels.names if has_labels and len(column.levels) <= _MOST_LABELS else (),
                )
        if not with_labels:
            found = {name: column.without_values() for name, column in found.items()}
        return self.settings.but(found=found)

    def _column(self, stage: Stage, name: str) -> Column:
        """Return the column so that its questions are asked only if a step reads it."""
        column = column_in(stage, stage.real, name)

        def checked(read: Callable[[], Value]) -> Value:
            self._used.add(name)
            with self._naming_the_table():
                require_settled(note for note in self._notes if name in note.columns)
                return read()

        def dates() -> Any:
            try:
                return column.dates
            except Refusal as refusal:
                raise _with_date_orders(refusal, name) from None

        def numbers() -> Floats:
            try:
                return column.numbers
            except Refusal:  # A note on reading may say which cells are text, and offer a remedy.
                for note in self._notes:
                    if note.kind == "text_among_numbers" and name in note.columns:
                        raise Unsettled(replace(note, level="question")) from None
                raise

        cells = partial(checked, lambda: column.cells)
        lazy = replace(column, _cells=cells, _numbers=None, _levels=None, _dates=partial(checked, dates))
        given = {field.name: getattr(lazy, field.name) for field in fields(lazy)}
        return _OtherColumn(**given, _read_numbers=partial(checked, numbers))

    @contextmanager
    def _naming_the_table(self) -> Iterator[None]:
        """Make a refusal say which table it is about, and make its remedies change that table's settings."""
        try:
            yield
        except _AboutOtherTable:
            raise
        except Refusal as refusal:
            plain = Note.of(refusal.kind, "{text}", "error", flag=refusal.flag, text=refusal.message)
            note = refusal.note if isinstance(refusal, Unsettled) else plain
            raise _AboutOtherTable(self._about_table(note)) from None

    def _about_table(self, note: Note) -> Note:
        remedies = [
            Remedy(remedy.label, partial(self._remedied, remedy), self._as_table_option(remedy.flag))
            for remedy in note.remedies
        ]
        flag = "" if remedies else self._as_table_option(str(note.flag))
        return Note.of(
            note.kind, _IN_TABLE, note.level, remedies=remedies, flag=flag, name=self.name, text=note.message
        )

    def _remedied(self, remedy: Remedy, recipe: RecipeSpec) -> RecipeSpec:
        return recipe.with_table(self.name, remedy.edit(self.settings))

    def _as_table_option(self, flag: str) -> str:
        return command_line("--table-options", f"{self.name}={flag}") if flag.startswith("--") else flag


class _AboutOtherTable(Unsettled):
    """This already names its table."""


def _with_date_orders(refusal: Refusal, column: str) -> Refusal:
    if refusal.kind != "date_order_unknown":
        return refusal
    remedies = [
        Remedy(
            label,
            partial(TableSettings.with_column, column=column, dates=order),
            command_line("--dates", f"{column}={order}"),
        )
        for order, label in _DATE_ORDERS.items()
    ]
    return Unsettled(Note.of(refusal.kind, "{text}", "question", remedies=remedies, text=refusal.message))


def other_tables(
    recipe: RecipeSpec,
    files: TableFiles,
    source: Source,
    catalogue: Catalogue,
    known: Mapping[str, OtherTable],
) -> dict[str, OtherTable]:
    """Return the tables that are given, or are sheets of the source. The `known` ones are not read again."""
    as_the_source = recipe.table_settings()
    plain = TableSettings(reading=Reading(code_page=recipe.reading.code_page))
    earlier_rows = {
        name
        for step in recipe.steps
        if (entry := catalogue.find(step)) and entry.traits.reads_all_rows
        for name in entry.tables_in(step)
    }
    tables = {}
    for name in dict.fromkeys([*recipe.tables, *files]):
        settings = recipe.tables.get(name, plain)
        if name in earlier_rows and not settings.columns:
            settings = as_the_source.but(reading=settings.reading)
        old = known.get(name)
        if (given := files.get(name)) is None:
            if not source.paths or settings.reading.sheet not in source.sheets:
                continue
            is_same = old is not None and tuple(old.given.paths) == source.paths
            given = old.given if old and is_same else TableInput(source.paths[0], more=source.paths[1:])
        is_known = old is not None and old.given is given
        tables[name] = (
            old.with_settings(settings)
            if old and is_known
            else OtherTable(name, given, settings, catalogue.formats)
        )
    return tables


def with_tables(
    context: Context, adapter: Adapter[Any], tables: Mapping[str, OtherTable], before: Sequence[FittedStep]
) -> Context:
    """Let the step read the tables. Earlier rows of the table itself first go through the steps `before`."""
    plain = replace(context, _tables={name: partial(table.batch, context) for name, table in tables.items()})
    if not adapter.reads_all_rows:
        return plain
    steps = [
        step for step in before if step.adapter.reach is Reach.EVERY_ROW and not step.adapter.reads_all_rows
    ]
    return replace(
        context, _tables={name: partial(table.batch, plain, steps) for name, table in tables.items()}
    )
