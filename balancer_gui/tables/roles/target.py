"""Guessing the target."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...messages import Note, Remedy, command_line, in_quotes
from ...numerics import arrow
from ..columns.column_notes import treat_as_missing
from ..columns.labels import relabelled
from ..columns.names import may_name_a_target, names_a_class, names_a_target, names_an_event, names_an_id
from ..columns.numbers import missing_labels
from ..columns.source_column import SourceColumn
from ..settings import TableSettings, allowing

_AS_CLASS = "missing_as_class"
_MAY_BE_CLASSES = {
    "unknown",
    "unk",
    "not known",
    "missing",
    "not available",
    "bilinmiyor",
    "boş",
    "unbekannt",
}
_FLAGS = (("0", "1"), ("0.0", "1.0"), ("false", "true"), ("False", "True"), ("FALSE", "TRUE"))


def likely_targets(candidates: Sequence[SourceColumn], names: Sequence[str]) -> list[SourceColumn]:
    """The likeliest, with two runners-up unless it is plain. Tables name a target, or put it at an end."""
    for column in candidates:
        if column.codebook.metadata.role == "target" and _has_classes(column, most=100, of_numbers=True):
            return [column]
    first, last = names[0], names[-1]
    named = [one for one in candidates if names_a_target(one.name) and _has_classes(one, 50, of_numbers=True)]
    if all(names_a_class(one.name) and (one.name != last or len(one.levels) > 2) for one in named) and named:
        named += [one for one in candidates if names_an_event(one.name) and len(one.levels) == 2]
    if named:
        return sorted(named, key=lambda column: _certainty_of_name(column.name, last))[::-1][:3]
    fitting = [
        column
        for column in reversed(candidates)
        if not names_an_id(column.name)
        and _has_classes(column, most=20, of_numbers=column.name == last or may_name_a_target(column.name))
    ]
    dummies = _dummies(fitting)

    def likelihood(column: SourceColumn) -> tuple[int, ...]:
        name, is_named, has_two = column.name, may_name_a_target(column.name), len(column.levels) == 2
        is_numbered = re.fullmatch(r"column_1|V1", name) is not None
        return (
            name not in dummies,
            is_named and (name == last or (name == first and has_two)),
            has_two and names_an_event(name),
            name == last,
            is_named and column.kind == "category",
            name == first and is_numbered,
            has_two,
            -int(column.levels.counts.min()) if has_two else 0,
        )

    ranked = sorted(fitting, key=likelihood, reverse=True)
    return [*ranked[:1], *(column for column in ranked[1:3] if column.name not in dummies)]


def _certainty_of_name(name: str, last: str) -> tuple[bool, ...]:
    """'class' may be that of a ticket, but 'survived' or 'target' can hardly be anything else."""
    is_unmistakable = names_an_event(name) or name.lower() in ("target", "hedef")
    return is_unmistakable, name == last, not names_a_class(name)


def guessed_note(name: str, others: Sequence[str]) -> Note:
    template = "{columns} is taken as the target: the column whose classes are balanced."
    return Note.of("target_guessed", template, columns=[name], remedies=map(_use_as_target, others))


def without_missing_marks(target: SourceColumn, settings: TableSettings) -> SourceColumn:
    """Read marks such as '?' as missing values. A label that may also be a class gets a note instead."""
    labels = missing_labels(target.levels.values) if arrow.is_text(target.values) else []
    marks = [] if _AS_CLASS in settings.allow else _sure_marks(target, labels)
    keep = allowing(_AS_CLASS, "It is a class")
    notes = []
    if marks:
        template = "In the target {columns}, {labels!q} {labels:counts|count} as missing."
        notes.append(
            Note.of("marks_as_missing", template, columns=[target.name], remedies=[keep], labels=tuple(marks))
        )
    if doubtful := [label for label in labels if label not in marks]:
        template = (
            "In the target {columns}, {labels!q} may mean missing, "
            "but {labels:counts as a class|count as classes}."
        )
        remedies = [treat_as_missing(target.name, doubtful)]
        notes.append(
            Note.of(
                _AS_CLASS,
                template,
                "warning",
                columns=[target.name],
                remedies=remedies,
                labels=tuple(doubtful),
            )
        )
    return relabelled(target, dict.fromkeys(marks), *notes) if notes else target


def _sure_marks(target: SourceColumn, labels: list[str]) -> list[str]:
    """A '-' may be the class of most rows, 'NA' may be North America, and 'unknown' may be an outcome."""
    others = [name for name in target.levels.names if name not in labels]
    commonest = target.levels.names[target.levels.counts.argmax()] if labels else ""
    are_codes = all(re.fullmatch("[A-Z]{2,4}", name) for name in others)

    def is_sure(label: str) -> bool:
        if not label.strip("? "):
            return True
        is_a_word = label.strip().lower() in _MAY_BE_CLASSES or (label == "NA" and are_codes)
        return not is_a_word and len(others) > 1 and label != commonest

    return list(filter(is_sure, labels))


def _has_classes(column: SourceColumn, most: int, of_numbers: bool) -> bool:
    if column.kind == "integer" and of_numbers:
        return 2 <= len(column.levels) <= min(most // 2, column.filled // 3)
    return column.kind == "category" and 2 <= len(column.levels) <= min(most, column.filled - 1)


def _dummies(columns: Sequence[SourceColumn]) -> set[str]:
    """Flags such as job_office and job_sales, which share a stem and are never set together."""
    families = defaultdict(list)
    for column in columns:
        stem = re.match(r"(.+?)[_.=: -]", column.name)
        if stem and stem[1].lower() not in ("is", "has") and column.levels.names in _FLAGS:
            families[stem[1]].append(column)
    return {
        column.name
        for family in families.values()
        if len(family) > 1 and np.sum([one.levels.codes[:1000] == 1 for one in family], axis=0).max() <= 1
        for column in family
    }


def _use_as_target(name: str) -> Remedy:
    return Remedy(
        f"Use {in_quotes(name)}", lambda settings: settings.but(target=name), command_line("--target", name)
    )
