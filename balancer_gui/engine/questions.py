"""Doubts that would give a wrong result if they were ignored. Nothing is written until the analyst answers.

The answer "go on as it is" is stored in the recipe's `allow`. The note then stays, as a warning.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from ..messages import Note
from ..tables.settings import allowing
from .stages.stage import Stage

ALWAYS = {
    "subtotals": "They are data",
    "swallowed_rows": "It is one cell",
    "uncalculated": "Use the cells as they are",
    "empty_in_new_rows": "Leave it empty",
    "large_second_table": "Use only the first table",
    "spellings_joined": "They are the same number",
    "percent_signs_mixed": "Use the numbers as they are",
}
BEFORE_MODELLING = {"text_among_numbers": "Do not use it as numbers", "doubtful_codes": "They are numbers"}
"""One typing slip must not cost a model its feature. A file that is only converted loses nothing."""
BEFORE_BALANCING = BEFORE_MODELLING | {
    "weighted_rows": "Count each row once",
    "missing_as_class": "It is a class",
}
"""These matter only to a step that balances, and to an evaluation. Each kind has the label of its answer."""


def with_questions(
    notes: Iterable[Note], kinds: Mapping[str, str], allowed: Collection[str]
) -> tuple[Note, ...]:
    """Turn the notes of these kinds into questions, unless the analyst has answered them."""

    def asked(note: Note) -> Note:
        if note.kind not in kinds or note.kind in allowed or note.blocks:
            return note
        return replace(
            note, level="question", remedies=(*note.remedies, allowing(note.kind, kinds[note.kind]))
        )

    return tuple(map(asked, notes))


def weighted_rows(opened: Stage) -> list[Note]:
    template = (
        "The rows are weighted by {columns}, but balancing and evaluating can only count each row once."
    )
    weights = opened.weights
    return [Note.of("weighted_rows", template, columns=[weights.name])] if weights else []
