"""Sorts the window's notes by importance, picks each one's shown level, and spots misspelt classes."""

from collections.abc import Iterable

from ..engine.result import Result
from ..messages import Level, Note
from .guards import Guards

_REPAIRS = ("gaps_filled", "text_as_missing", "blanks_kept_as_answers")
_MISSPELT = ("labels_alike", "classes_joined")


def sort_by_importance(notes: Iterable[Note], guards: Guards, result: Result) -> list[Note]:
    """Put first what blocks an export, then leaks, misspelt labels, warnings, advice and the rest."""

    def harm(note: Note) -> tuple[bool, ...]:
        is_misspelt = note.kind in _MISSPELT
        return (
            note.level == "question",
            note.level == "error",
            note.kind == "same_columns",  # That recipe may well settle all that follows.
            note.kind == "test_set_added",  # It explains why the classes shrank, and goes with the next edit.
            note in guards.warnings,
            is_misspelt and _is_on_target(note, result),
            is_misspelt,
            level_of(note) == "warning",
            note.kind == "work_back",
            note.level == "advice",
        )

    return sorted(guards.with_notes(notes), key=harm, reverse=True)


def level_of(note: Note) -> Level:
    """Return the level to show. A note on a requested repair must not look like a problem."""
    return "info" if note.kind in _REPAIRS and note.level == "warning" else note.level


def has_misspelt_classes(result: Result) -> bool:
    """Tell whether some classes look like spellings of one. Until merged, their sizes mean nothing."""
    is_as_read = result.last.classes is result.opened.classes
    return is_as_read and any(
        note.kind == "labels_alike" and _is_on_target(note, result) for note in result.reading_notes
    )


def _is_on_target(note: Note, result: Result) -> bool:
    return result.opened.target is not None and result.opened.target.name in note.columns
