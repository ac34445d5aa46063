"""Adds up how many rows a step found in another table, over a stage's parts or a file's chunks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..messages import Message, Note, Text
from ..numerics.arrays import Flags

NO_KEY_MATCHES = "no_key_matches"
_MOST_EXAMPLES = 3


@dataclass
class _Count:
    expects_all: bool
    matched: int = 0
    rows: int = 0
    examples: list[str] = field(default_factory=list)


class KeyMatches:
    def __init__(self, step: Text) -> None:
        self._step = step
        self._counts: dict[str, _Count] = {}

    def add(self, table: str, is_matched: Flags, examples: Sequence[str], expects_all: bool) -> None:
        count = self._counts.setdefault(table, _Count(expects_all))
        count.matched += int(np.count_nonzero(is_matched))
        count.rows += len(is_matched)
        count.examples = list(dict.fromkeys([*count.examples, *examples]))[:_MOST_EXAMPLES]

    def notes(self, fewest_to_doubt: int = 1) -> list[Note]:
        """Return the notes. With at least this many rows, having no match at all is a note of its own."""
        return [
            replace(note, step=self._step)
            for table, count in self._counts.items()
            for note in _notes(table, count, fewest_to_doubt)
        ]


def _notes(table: str, count: _Count, fewest_to_doubt: int) -> Iterator[Note]:
    if not count.rows:
        return
    values: dict[str, Any] = {"table": table, "count": count.rows - count.matched, "examples": count.examples}
    if not count.matched and count.rows >= fewest_to_doubt:
        template = Message(
            "No row has a match in the table {table!q}, which has no keys such as {examples!q}. "
            "Check the key columns and the file."
            if count.examples
            else "No row has a match in the table {table!q}, because every row's key is missing. "
            "Check the key columns."
        )
        yield Note.of(NO_KEY_MATCHES, template, "warning", **values)
        return
    yield Note.of(
        "keys_matched",
        "{matched} of {rows:# row|# rows} ({share:.1%}) {matched:has|have} a match in the table {table!q}.",
        table=table,
        matched=count.matched,
        rows=count.rows,
        share=1000 * count.matched // count.rows / 1000,  # Rounding up could show 100% despite a miss.
    )
    if count.matched < count.rows:
        template = Message(
            "{count:# row has|# rows have} no match in the table {table!q}, such as {examples!q}."
            if count.examples
            else "{count:# row has|# rows have} no match in the table {table!q}, because the key is missing."
        )
        yield Note.of("keys_unmatched", template, "warning" if count.expects_all else "info", **values)
