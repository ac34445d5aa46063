"""Offers another sheet of the workbook: its columns if it has a matching key, or else its rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ..edits.combining import guess_key
from ..engine.other_tables import OtherTable
from ..engine.stages.schema import BaseCells
from ..messages import Message, Note, Refusal, Remedy
from ..tables.reading.table_input import TableInput
from ..tables.settings import ALL_SHEETS, Reading, TableSettings
from .adviser import Advice, Adviser

_MOST_SHEETS = 4
_MOST_BYTES = 30_000_000
"""The sheets of a larger file are not read unasked."""


@dataclass(frozen=True)
class _Found:
    sheet: str
    key: str | None
    """This is None if the sheet has the same columns as the open one."""


_found_for = WeakKeyDictionary[BaseCells, list[_Found]]()
"""The sheets are read once for each open table, which its first column stands for."""


def other_sheets(adviser: Adviser) -> Iterator[Advice]:
    result = adviser.result
    used = {table.settings.reading.sheet for table in result.opened.tables.values()}
    if len(result.source.sheets) < 2 or result.recipe.reading.sheet == ALL_SHEETS:
        return
    first = next(iter(result.opened.columns.values())).base
    if first not in _found_for:
        _found_for[first] = list(_look_through_sheets(adviser))
    for found in _found_for[first]:
        if found.key is None:
            yield Advice.of(
                "sheet_with_same_columns",
                "The sheet {sheet!q} has the same columns as this one.",
                Message("Stack all sheets"),
                result.recipe.with_reading(sheet=ALL_SHEETS),
                sheet=found.sheet,
            )
        elif found.sheet not in used:
            label = Message("Add columns from {sheet!q}", sheet=found.sheet)
            remedy = Remedy(label, lambda recipe: recipe, opens="combining", about=found.sheet)
            template = Message("The sheet {sheet!q} has more data for each value of {columns}.")
            note = Note.of(
                "sheet_with_key",
                template,
                "advice",
                columns=[found.key],
                remedies=[remedy],
                sheet=found.sheet,
            )
            yield Advice(f"{note.kind} {found.sheet}", note)


def _look_through_sheets(adviser: Adviser) -> Iterator[_Found]:
    own = adviser.result.opened
    source = adviser.result.source
    for sheet in [name for name in source.sheets if name != source.sheet][:_MOST_SHEETS]:
        try:
            if source.path is None or source.path.stat().st_size > _MOST_BYTES:
                return
            settings = TableSettings(reading=Reading(sheet=sheet))
            other = OtherTable(sheet, TableInput(source.path), settings, adviser.catalogue.formats)
            stage = other.read(adviser.progress)
        except (OSError, Refusal):  # A sheet of notes or charts holds no table.
            continue
        if stage.columns.keys() == own.columns.keys():
            yield _Found(sheet, None)
        elif (key := guess_key(own, stage, adviser.progress)) and key.is_sure:
            yield _Found(sheet, key.own)
