"""Merging a column's labels: those that the analyst chose, and other spellings of one word."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

import pyarrow as pa

from ...messages import Level, Message, Note, Remedy, ShortList
from ...numerics import arrow
from ...numerics.cell_text import as_text
from ..settings import ColumnChoice
from .column_notes import choose
from .likely_kind import can_be_grouped
from .numbers import looks_like_number, parse_numbers
from .source_column import SourceColumn

_INTO = Message("{old!q} into {new!q}")
_MOST_COMPARED = 50_000
_TWO_LETTER_WORDS = {"no", "ja", "si", "sí", "ok", "on", "up", "az", "ev", "iş"}
_LETTERS = re.compile(r"[^\W\d_]+")


def with_chosen_merges(column: SourceColumn, merges: Mapping[str, str]) -> SourceColumn:
    """Merge the labels that the analyst chose to merge, whatever the column's type."""
    if not merges or not column.filled or not can_be_grouped(column.values):
        return column
    places = {label: _place_of(label, column) for label in merges}
    done = {column.levels.names[place]: merges[label] for label, place in places.items() if place is not None}
    # A DataFrame's text keeps the spaces that reading a file takes off.
    done = {label: merges[label.strip()] for label in column.levels.names if label.strip() in merges} | done
    notes = []
    if done:
        name = column.name
        undo = Remedy("Keep them apart", lambda settings: settings.with_column(name, merges={}))
        template = "Column {columns}: merged {labels} (as chosen)."
        notes.append(
            Note.of("labels_merged", template, columns=[name], remedies=[undo], labels=_pairs(_INTO, done))
        )
    else:
        template = "Column {columns} has no label {labels!q} to merge. Check the spelling."
        notes.append(
            Note.of("merge_not_found", template, "warning", columns=[column.name], labels=tuple(merges))
        )
    return relabelled(column, {**merges, **done} if done else {}, *notes)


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
        return relabelled(column, {}, _labels_alike(column.name, variants, "warning"))
    if choice.spellings is None and any(_may_differ(*pair) for pair in variants.items()):
        is_declared = bool(column.codebook.metadata.categories)
        return (
            column
            if is_declared
            else relabelled(column, {}, _labels_alike(column.name, variants, "question"))
        )
    merged = {old: choice.merges.get(new, new) for old, new in variants.items()}
    note = Note.of(
        "spellings_merged",
        "Column {columns}: {labels}.",
        columns=[column.name],
        remedies=[choose(column.name, "Keep them apart", spellings="apart")],
        merged="Labels that differ only in letter case, spacing or a full stop are merged in {columns}.",
        labels=ShortList.of(_pairs(Message("{old!q} is read as {new!q}"), variants)),
    )
    return relabelled(
        column, {old: None if new in choice.missing else new for old, new in merged.items()}, note
    )


def relabelled(column: SourceColumn, labels: Mapping[str, str | None], *notes: Note) -> SourceColumn:
    """Return the column with these labels replaced, and with the notes. None makes a missing value."""
    column_notes = (*column.notes, *notes)
    if not labels:
        return replace(column, notes=column_notes)
    levels = _in_type_of(column, [labels.get(label, label) for label in column.levels.names])
    book = column.codebook
    if declared := book.metadata.categories:
        renamed = dict.fromkeys(labels.get(str(label), label) for label in declared)
        book = book.but(categories=tuple(label for label in renamed if label is not None))
    kind = column.kind if levels.type == column.values.type or arrow.is_numeric(levels) else "category"
    if kind == "integer" and pa.types.is_floating(levels.type) and (arrow.floats(levels) % 1 > 0).any():
        kind = "number"
    values = arrow.picked(levels, column.levels.codes)
    return replace(column, kind=kind, values=values, notes=column_notes, codebook=book)


def _place_of(label: str, column: SourceColumn) -> int | None:
    """Find a label among the column's levels. A number matches however it is spelled."""
    if label in column.levels.names:
        return column.levels.names.index(label)
    if not arrow.is_numeric(column.values) or not looks_like_number(label):
        return None
    wanted = arrow.floats(parse_numbers(pa.array([label], arrow.TEXT), ".").values)[0]
    return next(iter((arrow.floats_as_shown(column.levels.values) == wanted).nonzero()[0].tolist()), None)


def _in_type_of(column: SourceColumn, labels: list[str | None]) -> pa.Array:
    """The column keeps its type if that holds every label. Otherwise it becomes fractions, or text."""
    if arrow.is_text(column.values):
        return pa.array(labels, column.values.type)
    texts = pa.array(labels, arrow.TEXT)
    for kind in (column.values.type, *([pa.float64()] if arrow.is_numeric(column.values) else [])):
        try:
            return texts.cast(kind)
        except pa.ArrowException:
            continue
    return as_text(texts)


def _without_formula_guards(column: SourceColumn, known: Collection[str]) -> SourceColumn:
    """An export put an apostrophe before each label that a spreadsheet would run as a formula."""
    guarded = [label for label in column.levels.names if label.startswith("'") and label not in known]
    return relabelled(column, {label: label[1:] for label in guarded if label[1:] in known})


def _with_composed_letters(column: SourceColumn) -> SourceColumn:
    """An accent that is stored as a mark of its own makes the same letter, so this needs no question."""
    same = _variants(column, lambda label: unicodedata.normalize("NFC", label), ())
    if not same:
        return column
    template = "Column {columns}: merged {labels} (the same letters, stored in two ways)."
    return relabelled(
        column,
        same,
        Note.of("same_letters_merged", template, columns=[column.name], labels=_pairs(_INTO, same)),
    )


def _variants(column: SourceColumn, key: Callable[[str], str], settled: Collection[str]) -> dict[str, str]:
    """Map each label that shares its key to the spelling to keep: a settled one, or else the commonest."""
    groups = defaultdict(list)
    for label, count in zip(column.levels.names, column.levels.counts.tolist(), strict=True):
        groups[key(label)].append((-count, label))
    preferred: dict[str, str] = {}
    for label in settled:
        preferred.setdefault(key(label), label)
    variants: dict[str, str] = {}
    for shared, group in groups.items():
        kept = preferred.get(shared, min(group)[1])
        variants |= {label: kept for _, label in sorted(group) if label != kept}
    untouchable = set(settled)
    return {label: kept for label, kept in variants.items() if label not in untouchable}


def _without_spacing(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).split()).removesuffix(".")


def _without_case(label: str) -> str:
    """Turkish capitals pair i with İ and ı with I, so all four are folded together."""
    return _without_spacing(label).replace("İ", "i").casefold().replace("ı", "i")


def _may_differ(label: str, other: str) -> bool:
    """Whether the letter case may carry meaning, as it does in the genotypes Aa and aa."""
    label, other = _without_spacing(label), _without_spacing(other)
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
    doubtful = [pair for pair in variants.items() if _may_differ(*pair)]
    return Note.of(
        "labels_alike",
        "Column {columns} has labels that look alike, such as {labels}. Are they the same?",
        level,
        columns=[name],
        remedies=[
            choose(name, "Merge them", spellings="merged"),
            choose(name, "Keep them apart", spellings="apart"),
        ],
        merged="{notes} columns have labels that look alike: {columns}. Are they the same?",
        labels=_pairs(Message("{old!q} and {new!q}"), dict(doubtful[:1] or list(variants.items())[:1])),
    )


def _pairs(template: Message, labels: Mapping[str, str]) -> tuple[Message, ...]:
    return tuple(Message(template, old=old, new=new) for old, new in labels.items())
