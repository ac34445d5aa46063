"""Turns the notes that could mean a wrong result into questions, which block an export until answered.

Each dict here maps a note's kind to the button text for continuing without a change. That answer is stored in
the recipe's `allow`, and the note then stays as a warning.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from ..messages import Message, Note
from ..tables.settings import allow_remedy

ALWAYS = {
    "subtotals": Message("Keep these rows"),
    "swallowed_rows": Message("Keep as one cell"),
    "uncalculated": Message("Use the saved values"),
    "empty_in_new_rows": Message("Keep the missing values"),
    "large_second_table": Message("Use the first table"),
    "spellings_joined": Message("Treat as one number"),
    "percent_signs_mixed": Message("Keep the numbers unchanged"),
    "no_key_matches": Message("Continue with no matches"),
}
BEFORE_MODELLING = {
    "text_among_numbers": Message("Keep the current type"),
    "doubtful_codes": Message("Keep as numbers"),
}
"""One typing error could cost a model a feature. These are not asked if a file is only converted."""
BEFORE_BALANCING = BEFORE_MODELLING | {
    "weighted_rows": Message("Ignore the weights"),
    "missing_as_class": Message("Keep as a class"),
}
"""These matter only to a step that balances, and to an evaluation."""
BEFORE_TRAINING = {"leak": Message("Keep the column")}
"""A model that relies on a leak would be useless on new rows."""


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
