"""Labels that look alike: pointing them out, and merging those that the analyst chose to."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace

import pyarrow as pa

from ...api.notes import Note, Remedy
from ...api.phrases import command_line
from ...api.templates import Examples
from ...numerics import arrow
from .pairs import Pair
from .source_column import SourceColumn

_MOST_COMPARED = 50_000
_MERGED = {
    "same_letters_merged": "Column {columns}: merged {labels: into } (the same letters, stored in two ways).",
    "labels_merged": "Column {columns}: merged {labels: into } (as chosen).",
}


def tidied(column: SourceColumn, merges: Mapping[str, str]) -> SourceColumn:
    if column.kind != "category" or not arrow.is_text(column.values):
        return _unmerged(column) if merges and column.filled else column
    if len(column.levels) > _MOST_COMPARED:
        return _merged(column, merges, "labels_merged")
    # An accent stored as a mark of its own is the same letter, so this merge needs no asking.
    same_letters = _variants(column, lambda label: unicodedata.normalize("NFC", label))
    column = _merged(_merged(column, same_letters, "same_letters_merged"), merges, "labels_merged")
    if not (alike := _variants(column, _without_case)):
        return column
    name, everything = column.name, {old: alike.get(new, new) for old, new in merges.items()} | alike
    remedy = Remedy(
        "Merge them",
        lambda settings: settings.with_column(name, merges=everything),
        " ".join(command_line("--merge", name, old, new) for old, new in list(alike.items())[:6]),
    )
    note = Note.of(
        "labels_alike",
        "Column {columns} has labels that differ only in case, spacing or a full stop: {labels: and }. "
        "They count separately.",
        "warning",
        columns=[name],
        remedies=[remedy],
        merged="{notes} columns have labels that differ only in case, spacing or a full stop: {columns}. "
        "They count separately.",
        labels=Examples((Pair(*next(iter(alike.items()))),), len(alike)),
    )
    return replace(column, notes=(*column.notes, note))


def _unmerged(column: SourceColumn) -> SourceColumn:
    template = "The labels of column {columns} are not merged, since it is not a category of text labels."
    note = Note.of("labels_not_merged", template, "warning", columns=[column.name])
    return replace(column, notes=(*column.notes, note))


def _without_case(label: str) -> str:
    """Turkish capitals pair i with İ and ı with I, so all four are folded together."""
    folded = unicodedata.normalize("NFKC", label).replace("İ", "i").casefold().replace("ı", "i")
    return " ".join(folded.split()).removesuffix(".")


def _variants(column: SourceColumn, key: Callable[[str], str]) -> dict[str, str]:
    """Each label that shares its key with a commoner one, mapped to the commonest."""
    groups = defaultdict(list)
    for label, count in zip(column.levels.names, column.levels.counts.tolist(), strict=True):
        groups[key(label)].append((-count, label))
    return {label: min(group)[1] for group in groups.values() for _, label in sorted(group)[1:]}


def _merged(column: SourceColumn, merges: Mapping[str, str], kind: str) -> SourceColumn:
    labels = column.levels.names
    # A DataFrame's text keeps the spaces that reading a file takes off.
    merges = {label: merges[label.strip()] for label in labels if label.strip() in merges} | dict(merges)
    if not (done := tuple(Pair(label, merges[label]) for label in labels if label in merges)):
        return column
    renamed = pa.array([merges.get(label, label) for label in labels], column.values.type)
    name = column.name
    apart = [Remedy("Keep them apart", lambda settings: settings.with_column(name, merges={}))]
    note = Note.of(
        kind, _MERGED[kind], columns=[name], remedies=apart if kind == "labels_merged" else [], labels=done
    )
    book = column.codebook
    if declared := book.metadata.categories:
        book = book.but(categories=tuple(dict.fromkeys(merges.get(str(label), label) for label in declared)))
    values = arrow.picked(renamed, column.levels.codes)
    return replace(column, values=values, notes=(*column.notes, note), codebook=book)
