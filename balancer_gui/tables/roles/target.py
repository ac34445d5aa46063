"""Guesses the target column, reads its labels like '?' as missing, and warns of doubtful ones ('unknown')."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...messages import Message, Note, Remedy, command_line, in_quotes
from ...numerics import arrow
from ..columns.column_notes import ColumnNotes, treat_as_missing
from ..columns.labels import with_labels
from ..columns.names import may_name_a_target, names_a_class, names_a_target, names_an_event, names_an_id
from ..columns.numbers import missing_labels
from ..columns.source_column import SourceColumn
from ..settings import TableSettings, allow_remedy

_AS_CLASS = "missing_as_class"
_MAYBE_CLASS = ("unknown", "unk", "not known", "missing", "not available", "bilinmiyor", "boş", "unbekannt")
_ZERO_ONE_LABELS = (("0", "1"), ("0.0", "1.0"), ("false", "true"), ("False", "True"), ("FALSE", "TRUE"))


def guess_target(
    candidates: Sequence[SourceColumn], names: Sequence[str], notes: list[Note]
) -> SourceColumn | None:
    """Return the likeliest target, and add a note that offers up to two runners-up."""
    declared = [column for column in candidates if column.codebook.metadata.role == "target"]
    likely = [column for column in declared if _has_classes(column, most=100)][:1]
    likely = likely or _named_targets(candidates, names[-1]) or _ranked_targets(candidates, names)
    if not likely:
        return None
    template = Message(
        "Balancer guessed that column {columns} is the target, which is the column to predict."
    )
    remedies = [_use_as_target(column.name) for column in likely[1:]]
    notes.append(Note.of("target_guessed", template, columns=[likely[0].name], remedies=remedies))
    return likely[0]


def _named_targets(candidates: Sequence[SourceColumn], last: str) -> list[SourceColumn]:
    named = [column for column in candidates if names_a_target(column.name) and _has_classes(column, most=50)]
    if named and all(
        names_a_class(column.name) and (column.name != last or len(column.levels) > 2) for column in named
    ):
        named += [column for column in candidates if names_an_event(column.name) and len(column.levels) == 2]
    return sorted(named, key=lambda column: _certainty_of_name(column.name, last))[::-1][:3]


def _ranked_targets(candidates: Sequence[SourceColumn], names: Sequence[str]) -> list[SourceColumn]:
    """Rank the columns by weaker evidence. Tables tend to have their target first or last."""
    last = names[-1]
    fitting = [
        column
        for column in reversed(candidates)
        if not names_an_id(column.name)
        and _has_classes(column, most=20, of_numbers=column.name == last or may_name_a_target(column.name))
    ]
    dummies = _dummy_columns(fitting)

    def likelihood(column: SourceColumn) -> tuple[int, ...]:
        name = column.name
        is_named = may_name_a_target(name)
        has_two = len(column.levels) == 2
        is_numbered = re.fullmatch(r"column_1|V1", name) is not None
        return (
            name not in dummies,
            is_named and (name == last or (name == names[0] and has_two)),
            has_two and names_an_event(name),
            name == last,
            is_named and column.kind == "category",
            name == names[0] and is_numbered,
            has_two,
            -int(column.levels.counts.min()) if has_two else 0,
        )

    ranked = sorted(fitting, key=likelihood, reverse=True)
    return [*ranked[:1], *(column for column in ranked[1:3] if column.name not in dummies)]


def _certainty_of_name(name: str, last: str) -> tuple[bool, ...]:
    """Rank a name as a target's. 'class' may be a ticket's, but 'survived' can hardly be anything else."""
    is_unmistakable = names_an_event(name) or name.lower() in ("target", "hedef")
    return is_unmistakable, name == last, not names_a_class(name)


def without_missing_marks(target: SourceColumn, settings: TableSettings) -> SourceColumn:
    """Read marks such as '?' as missing values. A label that may also be a class gets a note instead."""
    labels = missing_labels(target.levels.values) if arrow.is_text(target.values) else []
    marks = () if _AS_CLASS in settings.allow else _surely_missing_labels(target, labels)
    about = ColumnNotes(target.name)
    notes = []
    if marks:
        template = Message("In the target column {columns}, {labels!q} {labels:is|are} treated as missing.")
        keep = allow_remedy(_AS_CLASS, Message("Keep as a class"))
        notes.append(about.note("marks_as_missing", template, remedies=[keep], labels=marks))
    if doubtful := tuple(label for label in labels if label not in marks):
        template = Message(
            "In the target column {columns}, {labels!q} "
            "{labels:is treated as a class|are treated as classes}. "
            "Should {labels:it|they} be treated as missing?"
        )
        remedy = treat_as_missing(target.name, doubtful)
        notes.append(about.note(_AS_CLASS, template, "warning", remedies=[remedy], labels=doubtful))
    return with_labels(target, dict.fromkeys(marks), *notes) if notes else target


def _surely_missing_labels(target: SourceColumn, labels: list[str]) -> tuple[str, ...]:
    """Leave out a '-' that is the class of most rows, an 'NA' that may be North America, and 'unknown'."""
    others = [name for name in target.levels.names if name not in labels]
    commonest = target.levels.names[target.levels.counts.argmax()] if labels else ""
    are_codes = all(re.fullmatch("[A-Z]{2,4}", name) for name in others)

    def is_sure(label: str) -> bool:
        if not label.strip("? "):
            return True
        is_a_word = label.strip().lower() in _MAYBE_CLASS or (label == "NA" and are_codes)
        return not is_a_word and len(others) > 1 and label != commonest

    return tuple(filter(is_sure, labels))


def _has_classes(column: SourceColumn, most: int, of_numbers: bool = True) -> bool:
    if column.kind == "integer" and of_numbers:
        return 2 <= len(column.levels) <= min(most // 2, column.filled // 3)
    return column.kind == "category" and 2 <= len(column.levels) <= min(most, column.filled - 1)


def _dummy_columns(columns: Sequence[SourceColumn]) -> set[str]:
    """Find 0/1 columns such as job_office and job_sales, which share a prefix and are never 1 together."""
    by_prefix = defaultdict(list)
    for column in columns:
        prefix = re.match(r"(.+?)[_.=: -]", column.name)
        if prefix and prefix[1].lower() not in ("is", "has") and column.levels.names in _ZERO_ONE_LABELS:
            by_prefix[prefix[1]].append(column)
    return {
        column.name
        for flags in by_prefix.values()
        if len(flags) > 1 and np.sum([flag.levels.codes[:1000] == 1 for flag in flags], axis=0).max() <= 1
        for column in flags
    }


def _use_as_target(name: str) -> Remedy:
    label = Message("Use {name} instead", name=in_quotes(name))
    return Remedy(label, lambda settings: settings.but(target=name), command_line("--target", name))
