"""Guessing the target."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...api.notes import Note, Remedy
from ...api.phrases import command_line, in_quotes
from ...numerics import arrow
from ..columns.names import may_name_a_target, names_a_target
from ..columns.numbers import missing_labels
from ..columns.source_column import SourceColumn
from ..settings import TableSettings

_FLAGS = (("0", "1"), ("0.0", "1.0"), ("false", "true"), ("False", "True"), ("FALSE", "TRUE"))


def likely_targets(candidates: Sequence[SourceColumn], names: Sequence[str]) -> list[SourceColumn]:
    """The likeliest, with two runners-up unless it is plain. Tables name a target, or put it at an end."""
    for column in candidates:
        if column.codebook.metadata.role == "target" and _has_classes(column, most=100, of_numbers=True):
            return [column]
    for column in reversed(candidates):
        if names_a_target(column.name) and _has_classes(column, most=50, of_numbers=True):
            return [column]
    first, last = names[0], names[-1]
    fitting = [
        column
        for column in reversed(candidates)
        if _has_classes(column, most=20, of_numbers=column.name == last or may_name_a_target(column.name))
    ]
    dummies = _dummies(fitting)

    def likelihood(column: SourceColumn) -> tuple[int, ...]:
        name, is_named, has_two = column.name, may_name_a_target(column.name), len(column.levels) == 2
        is_numbered = re.fullmatch(r"column_1|V1", name) is not None
        return (
            name not in dummies,
            is_named and (name == last or (name == first and has_two)),
            name == last,
            is_named and column.kind == "category",
            name == first and is_numbered,
            has_two,
            -int(column.levels.counts.min()) if has_two else 0,
        )

    ranked = sorted(fitting, key=likelihood, reverse=True)
    return [*ranked[:1], *(column for column in ranked[1:3] if column.name not in dummies)]


def guessed_note(name: str, others: Sequence[str]) -> Note:
    template = "{columns} is taken as the target: the column whose classes are balanced."
    return Note.of("target_guessed", template, columns=[name], remedies=map(_use_as_target, others))


def missing_as_class(target: SourceColumn) -> list[Note]:
    name, labels = target.name, missing_labels(target.levels.values) if arrow.is_text(target.values) else []
    if not labels:
        return []
    template = (
        "In the target {columns}, {labels!q} {labels:counts as a class|count as classes}, "
        "though {labels:it seems|they seem} to mean missing."
    )
    remedies = [_treat_as_missing(name, labels)]
    return [
        Note.of(
            "missing_as_class", template, "warning", columns=[name], remedies=remedies, labels=tuple(labels)
        )
    ]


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


def _treat_as_missing(name: str, labels: list[str]) -> Remedy:
    def edit(settings: TableSettings) -> TableSettings:
        return settings.with_column(name, missing=(*settings.choice(name).missing, *labels))

    return Remedy(
        "Treat as missing", edit, " ".join(command_line("--missing", f"{name}={one}") for one in labels)
    )
