"""Turns the notes that could mean a wrong result into questions, which block an export until answered.

Each dict here maps a note's kind to the button text for "go on as it is". That answer is stored in the
recipe's `allow`, and the note then stays as a warning.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from ..messages import Message, Note
from ..tables.settings import allow_remedy

ALWAYS = {
    "subtotals": Message("They are data"),
    "swallowed_rows": Message("It is one cell"),
    "uncalculated": Message("Use the cells as they are"),
    "empty_in_new_rows": Message("Leave it empty"),
    "large_second_table": Message("Use only the first table"),
    "spellings_joined": Message("They are the same number"),
    "percent_signs_mixed": Message("Use the numbers as they are"),
}
BEFORE_MODELLING = {
    "text_among_numbers": Message("Do not use it as numbers"),
    "doubtful_codes": Message("They are numbers"),
}
"""One typing error could cost a model a feature. These are not asked if a file is only converted."""
BEFORE_BALANCING = BEFORE_MODELLING | {
    "weighted_rows": Message("Count each row once"),
    "missing_as_class": Message("It is a class"),
}
"""These matter only to a step that balances, and to an evaluation."""


def with_questions(
    notes: Iterable[Note], kinds: Mapping[str, Message], allowed: Collection[str]
) -> tuple[Note, ...]:
    """Turn the notes of these kinds into questions, unless the analyst has answered them."""

    def as_question(note: Note) -> Note:
        if note.kind not in kinds or note.kind in allowed or note.blocks:
            return note
        answer = allow_remedy(note.kind, kinds[note.kind])
        return replace(note, level="question", remedies=(*note.remedies, answer))

    return tuple(map(as_question, notes))
