"""Merges a category's labels (as the analyst chose, or variants like Yes/yes), and orders ordinal ones."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import pyarrow as pa

from ...api.file_format import Measure
from ...batches.label_order import is_non_answer, scale_order
from ...messages import Level, Message, Note, Remedy, ShortList
from ...numerics import arrow
from ...numerics.cell_text import as_text
from ..settings import ColumnChoice, SavedColumn
from .column_notes import KEEP_APART, ColumnNotes, column_remedy
from .likely_kind import can_be_grouped
from .numbers import looks_like_number, parse_numbers
from .source_column import SourceColumn

_INTO = Message("{old!q} into {new!q}")
_MOST_COMPARED = 50_000
_TWO_LETTER_WORDS = {"no", "ja", "si", "sí", "ok", "on", "up", "az", "ev", "iş"}
_LETTERS = re.compile(r"[^\W\d_]+")
_MEASURES: dict[str, Measure] = {
    "category": "nominal",
    "ordinal": "ordinal",
    "number": "scale",
    "integer": "scale",
}
_SHORTEST_SCALE = 3
_LONGEST_SCALE = 30


def with_chosen_merges(column: SourceColumn, merges: Mapping[str, str]) -> SourceColumn:
    """Merge the labels that the analyst chose to merge, whatever the column's type."""
    if not merges or not column.filled or not can_be_grouped(column.values):
        return column
    places = {label: _level_position(label, column) for label in merges}
    names = column.levels.names
    matched = {names[place]: merges[label] for label, place in places.items() if place is not None}
    # A DataFrame's text keeps the spaces that reading a file takes off.
    matched = {label: merges[label.strip()] for label in names if label.strip() in merges} | matched
    name = column.name
    if not matched:
        template = Message(
            "Column {columns} does not contain {labels!q}, so nothing was merged. Check the spelling."
        )
        note = Note.of("merge_not_found", template, "warning", columns=[name], labels=tuple(merges))
        return with_labels(column, {}, note)
    undo = Remedy(KEEP_APART, lambda settings: settings.with_column(name, merges={}))
    template = Message("In column {columns}, you merged {labels}.")
    note = Note.of("labels_merged", template, columns=[name], remedies=[undo], labels=_pairs(_INTO, matched))
    return with_labels(column, {**merges, **matched}, note)


def with_one_spelling(
    column: SourceColumn, choice: ColumnChoice, known: Collection[str], by_default: bool
) -> SourceColumn:
    """Merge words that differ only in letter case, spacing or a final full stop, and ask about codes.

    The `known` labels are those of the table that a recipe was saved with. Their spelling is the one to keep.
    """
    if column.kind != "category" or not arrow.is_text(column.values) or len(column.levels) > _MOST_COMPARED:
        return column
    column = _with_composed_letters(column)
    column = _without_formula_guards(column, set(known))
    if choice.spellings == "apart" or column.codebook.codes:  # Labels with codes of their own do differ.
        return column
    settled = [*choice.merges, *choice.merges.values(), *choice.missing, *known]
    if not (variants := _variants(column, _without_case, settled)):
        return column
    if choice.spellings is None and not by_default:
        return with_labels(column, {}, _labels_alike(column.name, variants, "warning"))
    if choice.spellings is None and any(_case_may_matter(*pair) for pair in variants.items()):
        if column.codebook.metadata.categories:
            return column
        return with_labels(column, {}, _labels_alike(column.name, variants, "question"))
    merged = {old: choice.merges.get(new, new) for old, new in variants.items()}
    note = ColumnNotes(column.name).note(
        "spellings_merged",
        "In column {columns}, {labels}.",
        remedies=[column_remedy(column.name, KEEP_APART, spellings="apart")],
        merged="In {notes} columns, values that differ only in capital letters, "
        "spaces or a full stop are merged: {columns}.",
        labels=ShortList.of(_pairs(Message("{old!q} is read as {new!q}"), variants)),
    )
    labels = {old: None if new in choice.missing else new for old, new in merged.items()}
    return with_labels(column, labels, note)


def with_labels(column: SourceColumn, labels: Mapping[str, str | None], *notes: Note) -> SourceColumn:
    """Return the column with these labels replaced, and with the notes. None makes a missing value."""
    if not labels and not notes:
        return column  # A copy would have to find its levels again.
    notes = (*column.notes, *notes)
    if not labels:
        return replace(column, notes=notes)
    levels = _in_type_of(column, [labels.get(label, label) for label in column.levels.names])
    codebook = column.codebook
    if declared := codebook.metadata.categories:
        renamed = dict.fromkeys(labels.get(str(label), label) for label in declared)
        codebook = codebook.but(categories=tuple(label for label in renamed if label is not None))
    kind = column.kind if levels.type == column.values.type or arrow.is_numeric(levels) else "category"
    if kind == "integer" and pa.types.is_floating(levels.type) and (arrow.floats(levels) % 1 > 0).any():
        kind = "number"
    values = arrow.take_or_null(levels, column.levels.codes)
    return replace(column, kind=kind, values=values, notes=notes, codebook=codebook)


def _level_position(label: str, column: SourceColumn) -> int | None:
    """Find a label among the column's levels. A number matches however it is spelled."""
    if label in column.levels.names:
        return column.levels.names.index(label)
    if not arrow.is_numeric(column.values) or not looks_like_number(label):
        return None
    wanted = arrow.floats(parse_numbers(pa.array([label], arrow.TEXT), ".").values)[0]
    return next(iter((arrow.floats_as_shown(column.levels.values) == wanted).nonzero()[0].tolist()), None)


def _in_type_of(column: SourceColumn, labels: list[str | None]) -> pa.Array:
    """Return the labels in the column's type if that holds them all, or else as floats or as text."""
    if arrow.is_text(column.values):
        return pa.array(labels, column.values.type)
    texts = pa.array(labels, arrow.TEXT)
    for kind in (column.values.type, *([pa.float64()] if arrow.is_numeric(column.values) else [])):
        with suppress(pa.ArrowException):
            return texts.cast(kind)
    return as_text(texts)


def _without_formula_guards(column: SourceColumn, known: Collection[str]) -> SourceColumn:
    """Remove the apostrophe that an export puts before a label that looks like a spreadsheet formula."""
    guarded = [label for label in column.levels.names if label.startswith("'") and label not in known]
    return with_labels(column, {label: label[1:] for label in guarded if label[1:] in known})


def _with_composed_letters(column: SourceColumn) -> SourceColumn:
    """Merge, without asking, labels that differ only in whether an accent is stored as a mark of its own."""
    same = _variants(column, lambda label: unicodedata.normalize("NFC", label), ())
    if not same:
        return column
    template = Message(
        "In column {columns}, the same letters were stored in two ways, so Balancer merged {labels}."
    )
    note = Note.of("same_letters_merged", template, columns=[column.name], labels=_pairs(_INTO, same))
    return with_labels(column, same, note)


def _variants(column: SourceColumn, key: Callable[[str], str], settled: Sequence[str]) -> dict[str, str]:
    """Map each label that shares its key to the spelling to keep: a settled one, or else the commonest."""
    groups = defaultdict(list)
    for label, count in zip(column.levels.names, column.levels.counts.tolist(), strict=True):
        groups[key(label)].append((-count, label))
    preferred = {key(label): label for label in reversed(settled)}  # The first one with each key wins.
    variants: dict[str, str] = {}
    for shared, group in groups.items():
        kept = preferred.get(shared, min(group)[1])
        variants |= {label: kept for _, label in sorted(group) if label != kept}
    unchanged = set(settled)
    return {label: kept for label, kept in variants.items() if label not in unchanged}


def _without_spacing(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).split()).removesuffix(".")


def _without_case(label: str) -> str:
    """Fold case and spacing. Turkish pairs i with İ and ı with I, so all four are folded together."""
    return _without_spacing(label).replace("İ", "i").casefold().replace("ı", "i")


def _case_may_matter(label: str, other: str) -> bool:
    """Return whether the letter case may carry meaning, as it does in the genotypes Aa and aa."""
    label = _without_spacing(label)
    other = _without_spacing(other)
    if label == other:
        return False
    letters = map(set, zip(label, other, strict=False))
    if any("ı" in pair and pair & {"i", "İ"} for pair in letters):  # In Turkish, 'kır' is not 'kir'.
        return True
    return not (_is_a_word(label) and _is_a_word(other))


def _is_a_word(label: str) -> bool:
    words = _LETTERS.findall(label)
    is_long = any(len(word) > 2 or word.lower() in _TWO_LETTER_WORDS for word in words)
    return is_long and all(word.islower() or word.isupper() or word.istitle() for word in words)


def _labels_alike(name: str, variants: Mapping[str, str], level: Level) -> Note:
    doubtful = [pair for pair in variants.items() if _case_may_matter(*pair)]
    merge = column_remedy(name, Message("Merge them"), spellings="merged")
    return ColumnNotes(name).note(
        "labels_alike",
        "Column {columns} has values that look alike, such as {labels}. Should they be merged?",
        level,
        remedies=[merge, column_remedy(name, KEEP_APART, spellings="apart")],
        merged="{notes} columns have values that look alike: {columns}. Should these values be merged?",
        labels=_pairs(Message("{old!q} and {new!q}"), dict(doubtful[:1] or list(variants.items())[:1])),
    )


def _pairs(template: Message, labels: Mapping[str, str]) -> tuple[Message, ...]:
    return tuple(Message(template, old=old, new=new) for old, new in labels.items())


def with_order(column: SourceColumn, choice: ColumnChoice, found: SavedColumn | None) -> SourceColumn:
    """Make the column ordinal if its labels have an order. `found` is how its recipe read it, if one did."""
    codebook = column.codebook
    notes = column.notes
    kind = "ordinal" if choice.order else choice.kind
    if codebook.metadata.measure and kind in _MEASURES:
        codebook = codebook.but(measure=_MEASURES[kind])
    if column.kind == "category":
        if order := _order_of(column, choice, found):
            categories = tuple(dict.fromkeys([*order, *_labels_of(column)]))
            codebook = codebook.but(categories=categories, ordered=True)
        elif codebook.metadata.ordered:
            codebook = codebook.but(ordered=False)
        if unknown := tuple(label for label in choice.order if label not in _labels_of(column)):
            template = Message(
                "Column {columns} does not contain {labels!q}, which you listed in its order. "
                "Check the spelling."
            )
            notes += (Note.of("order_not_found", template, "warning", columns=[column.name], labels=unknown),)
    return column if codebook is column.codebook else replace(column, codebook=codebook, notes=notes)


def _labels_of(column: SourceColumn) -> list[str]:
    """Return the labels that the file declares, in its order, and then any others."""
    return list(dict.fromkeys([*map(str, column.codebook.metadata.categories), *column.levels.names]))


def _order_of(column: SourceColumn, choice: ColumnChoice, found: SavedColumn | None) -> list[str]:
    """Take the order from the analyst's choice, the recipe, the file, or else the labels' meaning."""
    is_ordered = column.codebook.metadata.ordered
    if choice.order or choice.kind == "category":
        return list(choice.order)
    if found and found.order:
        return list(found.order)
    if is_ordered or choice.kind == "ordinal":
        return (not is_ordered and _order_by_meaning(column)) or _labels_of(column)
    if found or not arrow.is_text(column.values) or len(column.levels) > _LONGEST_SCALE:
        return []
    order = _order_by_meaning(column)
    return order if len(order) >= _SHORTEST_SCALE else []


def _order_by_meaning(column: SourceColumn) -> list[str]:
    """Order labels such as low and high. A scale that the file declares from the top down stays so."""
    labels = _labels_of(column)
    order = scale_order(labels)
    answers = [label for label in order if not is_non_answer(label)]
    is_reversed = [label for label in labels if label in answers] == answers[::-1]
    return labels if order and column.codebook.codes and is_reversed else order
