"""The order of a category's labels: as the analyst chose it, as its file ranks them, or by their meaning."""

from dataclasses import replace

from ...api.formats.metadata import Measure
from ...batches.label_order import is_non_answer, scale_order
from ...messages import Note
from ...numerics import arrow
from ..settings import ColumnChoice, Found
from .source_column import SourceColumn

_MEASURES: dict[str, Measure] = {
    "category": "nominal",
    "ordinal": "ordinal",
    "number": "scale",
    "integer": "scale",
}
_FEWEST_STEPS = 3
_MOST_STEPS = 30


def with_order(column: SourceColumn, choice: ColumnChoice, found: Found | None) -> SourceColumn:
    """Make the column ordinal if its labels have an order. `found` is how its recipe read it, if one did."""
    book, notes = column.codebook, column.notes
    kind = "ordinal" if choice.order else choice.kind
    if book.metadata.measure and kind in _MEASURES:
        book = book.but(measure=_MEASURES[kind])
    if column.kind != "category":
        return column if book is column.codebook else replace(column, codebook=book)
    if order := _order_of(column, choice, found):
        book = book.but(categories=tuple(dict.fromkeys([*order, *_labels_of(column)])), ordered=True)
    elif book.metadata.ordered:
        book = book.but(ordered=False)
    if unknown := [label for label in choice.order if label not in _labels_of(column)]:
        template = "Column {columns} has no label {labels!q} to put in order. Check the spelling."
        notes += (
            Note.of("order_not_found", template, "warning", columns=[column.name], labels=tuple(unknown)),
        )
    return column if book is column.codebook else replace(column, codebook=book, notes=notes)


def _labels_of(column: SourceColumn) -> list[str]:
    """Return the labels that the file declares, in its order, and then any others."""
    return list(dict.fromkeys([*map(str, column.codebook.metadata.categories), *column.levels.names]))


def _order_of(column: SourceColumn, choice: ColumnChoice, found: Found | None) -> list[str]:
    is_ranked = column.codebook.metadata.ordered
    if choice.order or choice.kind == "category":
        return list(choice.order)
    if found and found.order:
        return list(found.order)
    if is_ranked or choice.kind == "ordinal":
        return (not is_ranked and _by_meaning(column)) or _labels_of(column)
    if found or not arrow.is_text(column.values) or len(column.levels) > _MOST_STEPS:
        return []
    order = _by_meaning(column)
    return order if len(order) >= _FEWEST_STEPS else []


def _by_meaning(column: SourceColumn) -> list[str]:
    """A file may declare a scale from the top down, and then keeps its order."""
    labels = _labels_of(column)
    order = scale_order(labels)
    answers = [label for label in order if not is_non_answer(label)]
    is_reversed = [label for label in labels if label in answers] == answers[::-1]
    return labels if order and column.codebook.codes and is_reversed else order
