"""Filters, sorts and fetches the Table tab's rows to show or copy, and finds the rows that a note names."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..batches.batch import NUMERIC_KINDS
from ..engine.output.columns import exported_columns
from ..engine.stages.cell_values import column_of, mixed_block_cells
from ..engine.stages.lookup import ORIGINS, cell_texts, gather, origin_codes, part_codes, row_numbers
from ..engine.stages.schema import StageColumn
from ..engine.stages.shown_cells import shown_cells
from ..engine.stages.stage import PARTS, Part, Stage
from ..messages import Message, Note, Refusal, ShortList, Text, localised, number_text
from ..messages.number_format import are_years
from ..numerics import arrow
from ..numerics.arrays import Ints
from ..numerics.progress import SILENT, Progress
from ..tables.columns.names import unused_name
from ..tables.writing import Output
from .text_order import alphabetical_keys

LEADING_HEADERS = (Message("Row"), Message("Origin"))
_ORIGIN_NAMES = {"real": Message("Real"), "synthetic": Message("Synthetic"), "copy": Message("Copy of a row")}


@dataclass(frozen=True)
class RowQuery:
    parts: tuple[Part, ...] = ("real", "new")
    label: int | None = None
    sort_by: int | str = 0
    """It is a position among the leading columns, or a column's name."""
    descending: bool = False
    search: str = ""
    """Only the columns that it finds are listed."""


@dataclass(frozen=True, eq=False)
class RowListing:
    stage: Stage
    ids: Ints
    names: list[str]
    _grouped: dict[str, bool] = field(default_factory=dict)

    @property
    def header(self) -> list[Text]:
        return [*LEADING_HEADERS, *self.names]

    def cells(self, rows: slice, position: int) -> Sequence[Text]:
        stage = self.stage
        ids = self.ids[rows]
        if position == 0:
            return [number_text(number) if number > 0 else "" for number in row_numbers(stage, ids).tolist()]
        if position == 1:
            return list(map(self._origin, ids, origin_codes(stage, ids), part_codes(stage, ids)))
        name = self.names[position - len(LEADING_HEADERS)]
        cells = mixed_block_cells(stage, gather(stage, ids, [name]), name)
        column = stage.columns[name]
        if column.kind == "date":
            return shown_cells(cells, column.kind, column.base.date_order)
        texts = cell_texts(cells)
        if column.kind not in NUMERIC_KINDS or not column.holds_numbers:
            return texts
        if name not in self._grouped:
            self._grouped[name] = _takes_separators(column)
        return [localised(text, grouped=self._grouped[name]) for text in texts]

    def positions_of(self, ids: Ints) -> Ints:
        return np.flatnonzero(np.isin(self.ids, ids, kind="table" if len(ids) else None))

    def output(self, positions: Ints) -> Output:
        rows = gather(self.stage, self.ids[positions])
        table = pa.table({name: mixed_block_cells(self.stage, rows, name) for name in self.names})
        kinds = {name: self.stage.columns[name].kind for name in self.names}
        has_synthetic_rows = (rows.ids >= self.stage.source_rows).any()
        if has_synthetic_rows and set(self.names) - exported_columns(self.stage).keys():
            # The empty IDs of synthetic rows would give their class away, so those rows must be marked.
            origin = unused_name("_origin", self.names, [])
            table = table.append_column(origin, pa.array(ORIGINS).take(origin_codes(self.stage, rows.ids)))
            kinds[origin] = "category"
        return Output(table, kinds)

    def _origin(self, row: int, origin: int, part: int) -> Message:
        if PARTS[part] == "removed":
            return Message("Removed by {step}", step=self.stage.lineage.remover_of(row))
        return Message("Test set") if PARTS[part] == "test" else _ORIGIN_NAMES[ORIGINS[origin]]


def listing_of(stage: Stage, query: RowQuery, progress: Progress = SILENT) -> RowListing:
    blocks = [stage.block(part) for part in query.parts]
    ids = np.concatenate([block.ids for block in blocks])
    places: Ints | slice = slice(None)
    if query.label is not None:
        places = np.flatnonzero(np.concatenate([block.labels for block in blocks]) == query.label)
    names = stage.columns_found_by(query.search)
    for column in (stage.columns[name] for name in names):
        if column.kind == "date":  # Finding the order of day and month is too slow for the GUI thread.
            shown_cells(arrow.sample(column.base.values, 20), column.kind, column.base.date_order)
    if query.sort_by not in (1, *stage.columns):
        return RowListing(stage, ids[places][::-1] if query.descending else ids[places], names)
    progress(0.2)
    if isinstance(query.sort_by, int):
        keys = pa.chunked_array([origin_codes(stage, ids)])
    elif query.parts == ("removed",):
        keys = mixed_block_cells(stage, stage.removed, query.sort_by)
    else:
        keys = column_of(stage, blocks, query.sort_by)
    keys = keys if isinstance(places, slice) else keys.take(places)
    if not isinstance(query.sort_by, int):
        keys = _sort_keys(stage.columns[query.sort_by], keys)
    keys = pa.array(cell_texts(keys), arrow.TEXT) if pa.types.is_nested(keys.type) else keys
    keys = alphabetical_keys(keys) if arrow.is_text(keys) else keys
    ranks = pc.array_sort_indices(keys, "descending" if query.descending else "ascending")
    return RowListing(stage, ids[places][np.asarray(ranks)], names)


def _takes_separators(column: StageColumn) -> bool:
    """Years take no thousands separator. Nor do the integers of an unused column, which are usually IDs."""
    if not column.whole:
        return True
    low, high = pc.min_max(column.base.values).as_py().values()
    return column.role != "carried" and (low is None or not are_years(low, high))


def _sort_keys(column: StageColumn, cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Ordinal labels are sorted in their order, and dates by time if they have one certain reading."""
    if column.is_ordinal and not column.rescaled:
        levels = pc.index_in(cells, column.levels.values)
        return pa.chunked_array([column.base.level_places]).take(levels)
    if column.kind == "date" and arrow.is_text(cells):
        with suppress(Refusal):
            return pa.chunked_array([column.base.dates.in_one_zone(cells.combine_chunks(), column.name)])
    return cells


def rows_named_by(note: Note, stage: Stage) -> Ints:
    """Return the ids of the rows whose cells are quoted by a note on how a column was read."""
    named = note.values.get("cells") or note.values.get("rows") or ShortList.of([note.values.get("row")])
    if note.step or len(note.columns) != 1 or not isinstance(named, ShortList):
        return np.empty(0, np.intp)
    numbers = [_row_number(item) for item in named.first if item]
    file_rows = stage.lineage.file_rows
    places = np.searchsorted(file_rows, numbers).clip(max=len(file_rows) - 1)
    return places[file_rows[places] == numbers]


def _row_number(named: Message | str | int) -> int:
    """In a stack, a note gives a row's number in its own file, but the table counts on."""
    while isinstance(named, Message):
        named = named.values.get("in_stack") or named.values["row"]
    return int(named)
