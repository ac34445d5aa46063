"""Reads a file of any size as a series of tables ("parts"), each a chunk of rows of the whole file's table.

Each column is parsed by the ordinary code, a long run of rows (a section) at a time, and is cut up on disk.
"""

from collections.abc import Collection, Iterator, MutableMapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ..batches.batch import Kind
from ..messages import Message, Note, Refusal, ShortList, command_line, in_quotes
from ..numerics import arrow
from ..numerics.parallel import in_parallel, slices
from ..numerics.progress import SILENT, Progress
from .columns.codebook import Codebook
from .columns.column_reader import ColumnReader
from .columns.dates.text_dates import DayMonthOrder
from .columns.name_matching import with_recipe_names
from .columns.source_column import SourceColumn
from .formats import Formats
from .reading.sections import Section, read_sections
from .reading.table_input import TableInput
from .settings import DecimalMark, TableSettings
from .sheet import Sheet
from .spool import Spool, SpooledArray
from .table import NamedInSteps, Table, TableMaker


def read_tables(
    path: Path,
    settings: TableSettings,
    numeric: Collection[str] = (),
    progress: Progress = SILENT,
    formats: Formats = (),
    short_sections: bool = False,
    names: Collection[str] = (),
) -> Iterator[Table]:
    """Yield the file's chunks of rows. Each note comes once, and choices about absent columns are dropped.

    The `numeric` columns are not taken for text in a stretch of the file that leaves them empty.
    A column that is another spelling of one of the `names` gets that name.
    """
    earlier: dict[str, _ColumnSummary] = {}
    for index, section in enumerate(read_sections(path, settings.reading, progress, formats, short_sections)):
        sheet, settings = with_recipe_names(section.sheet, settings, names)
        settings = settings.for_columns(sheet.columns)
        if section.spool is None:
            yield TableMaker(sheet).make(settings, progress=section.progress)
            continue
        maker = _SpoolingTableMaker(sheet, section.spool, section.part_rows)
        reading = section.progress.part(0, 0.5)
        _, roles, notes = maker.read(settings, NamedInSteps(), reading)
        if index or not section.ends_file:
            consistent = _consistent_settings(settings, maker.columns.summaries, earlier, numeric)
            if consistent != settings:
                _, roles, notes = maker.read(consistent, NamedInSteps(), reading.part(1, 1))
            settings = _record_section(settings, maker.columns.summaries, earlier, section)
            notes = [note for note in notes if _holds_for_the_file(note, earlier, section)]
        parts = maker.columns.parts
        orders = {
            name: DayMonthOrder(name, settings.date_order(name), array.chunks)
            for name, array in maker.columns.arrays.items()
        }
        for position in range(len(parts)):
            section.progress(0.5 + 0.5 * position / len(parts))
            columns = maker.columns.part(position)
            yield Table(section.sheet.source, columns, roles, () if position else tuple(notes), orders)
        for name, order in orders.items():
            if order.used:  # Later sections are read the same way.
                settings = settings.with_column(name, dates=order.used)


def read_whole_table(
    path: Path, settings: TableSettings, progress: Progress, formats: Formats, names: Collection[str] = ()
) -> Table:
    """Return what `read_tables` gives, as one table in memory."""
    sheet = TableInput(path).read(settings.reading, progress.part(0, 0.6), formats)
    sheet, settings = with_recipe_names(sheet, settings, names)
    return TableMaker(sheet).make(settings.for_columns(sheet.columns), progress=progress.part(0.6, 1))


@dataclass(frozen=True)
class _ColumnSummary:
    kind: Kind
    decimal: DecimalMark | None
    notes: tuple[Note, ...]
    is_numeric: bool
    is_empty: bool
    codebook: Codebook

    @property
    def unit(self) -> Note | None:
        return next((note for note in self.notes if note.kind in ("percentages", "currency_sign")), None)


class _LazyColumn(SourceColumn):
    """Its values may be given as a `SpooledArray`, since most who ask for a column want only its kind."""

    @property
    def values(self) -> pa.Array:
        if isinstance(stored := vars(self)["stored"], SpooledArray):
            vars(self)["stored"] = stored.whole()
        return vars(self)["stored"]

    @values.setter
    def values(self, values: pa.Array | SpooledArray) -> None:
        vars(self)["stored"] = values


class _SpooledColumns(MutableMapping[str, SourceColumn]):
    """Stores each column's values on disk, cut into `parts`, and keeps only its summary in memory."""

    def __init__(self, spool: Spool, parts: list[slice]) -> None:
        self._spool = spool
        self.parts = parts
        self.arrays: dict[str, SpooledArray] = {}
        self.summaries: dict[str, _ColumnSummary] = {}

    def __setitem__(self, name: str, column: SourceColumn) -> None:
        self.arrays[name] = self._spool.new_array()
        for part in self.parts:
            self.arrays[name].append(column.values[part])
        is_numeric = arrow.is_numeric(column.values)
        self.summaries[name] = _ColumnSummary(
            column.kind, column.decimal, column.notes, is_numeric, not column.filled, column.codebook
        )

    def __getitem__(self, name: str) -> SourceColumn:
        return self._column(name, self.arrays[name], with_notes=True)

    def __delitem__(self, name: str) -> None:
        del self.arrays[name], self.summaries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.summaries)

    def __len__(self) -> int:
        return len(self.summaries)

    def put_in_order(self, names: list[str]) -> None:
        self.arrays = {name: self.arrays[name] for name in names}
        self.summaries = {name: self.summaries[name] for name in names}

    def part(self, position: int) -> dict[str, SourceColumn]:
        chunks = ((name, values.chunk(position)) for name, values in self.arrays.items())
        return {name: self._column(name, chunk, with_notes=not position) for name, chunk in chunks}

    def _column(self, name: str, values: pa.Array | SpooledArray, with_notes: bool) -> SourceColumn:
        summary = self.summaries[name]
        notes = summary.notes if with_notes else ()
        return _LazyColumn(name, summary.kind, values, summary.decimal, notes, summary.codebook)


class _SpoolingTableMaker(TableMaker):
    """Reads columns to disk and caches nothing, so that only two columns are in memory at a time."""

    def __init__(self, sheet: Sheet, spool: Spool, part_rows: int) -> None:
        super().__init__(sheet)
        self.columns = _SpooledColumns(spool, slices(len(sheet), part_rows))

    def _reader(self, name: str, settings: TableSettings) -> ColumnReader:
        return TableMaker(self.sheet)._reader(name, settings)

    def _read_columns(self, settings: TableSettings, progress: Progress) -> _SpooledColumns:
        marks: set[DecimalMark] = set()

        def read(name: str) -> tuple[set[DecimalMark], bool]:
            """Store the column. Return the decimal marks that it proves, and whether it needs the others'."""
            reader = self._reader(name, settings)
            self.columns[name] = TableMaker(self.sheet)._column(reader, marks, settings)
            return reader.proven_marks, bool(reader.numbers and reader.numbers.ambiguous_cell)

        names = list(self.sheet.columns)
        found = list(in_parallel(read, names, progress, most_threads=2))
        marks.update(*(proven for proven, _ in found))
        for name, (_, is_unsettled) in zip(names, found, strict=True):
            if is_unsettled:
                progress(1)
                read(name)
        self.columns.put_in_order(names)
        return self.columns


def _consistent_settings(
    settings: TableSettings,
    summaries: dict[str, _ColumnSummary],
    earlier: dict[str, _ColumnSummary],
    numeric: Collection[str],
) -> TableSettings:
    """Return settings in which a column that was text in an earlier section stays text of that kind."""
    for name, summary in summaries.items():
        before = earlier.get(name)
        if before and not before.is_numeric:
            if summary.kind != before.kind:
                settings = settings.with_column(name, kind=before.kind)
        elif summary.is_empty and not summary.is_numeric and (before or name in numeric):
            settings = settings.with_column(name, kind="number")
    return settings


def _record_section(
    settings: TableSettings,
    summaries: dict[str, _ColumnSummary],
    earlier: dict[str, _ColumnSummary],
    section: Section,
) -> TableSettings:
    """Add to `earlier`, refuse what contradicts it, and return the settings for the next section."""
    for name, summary in summaries.items():
        if summary.is_empty:
            continue
        before = earlier.setdefault(name, summary)
        if summary.is_numeric != before.is_numeric or len({before.unit, summary.unit} - {None}) > 1:
            flags = [command_line("--kind", f"{name}={kind}") for kind in ("text", "number")]
            raise Refusal.of(
                "kind_changes_in_file",
                "The values in column {name} change their type or unit after row {row}. "
                "Choose whether to read the column as text or as numbers.",
                flag=Message("{flags}", flags=ShortList.of(flags, conjunction="or")),
                name=in_quotes(name),
                row=section.sheet.file_rows[0] - 1,
            )
        if summary.unit:
            earlier[name] = summary
        if summary.decimal and not settings.choice(name).decimal:
            settings = settings.with_column(name, decimal=summary.decimal)
    return settings


def _holds_for_the_file(note: Note, earlier: dict[str, _ColumnSummary], section: Section) -> bool:
    """Return False for a note that a column is empty, if another section fills it or still may."""
    return note.kind != "empty_column" or (section.ends_file and note.columns[0] not in earlier)
