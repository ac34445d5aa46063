"""Pointing out a label in an option that no row has, since it is most likely misspelt."""

from collections.abc import Sequence
from difflib import get_close_matches
from itertools import islice

import numpy as np

from balancer_gui.api import Batch, Context


def note_unknown_labels(labels: Sequence[str], batch: Batch, context: Context) -> None:
    found = np.zeros(len(labels), bool)
    for column in batch.columns:
        found |= column.has(labels)
    for label in (label for label, is_there in zip(labels, found, strict=True) if not is_there):
        known = {one.casefold(): one for column in batch.columns for one in islice(column.counts, 1000)}
        close = [known[match] for match in get_close_matches(label.casefold(), known, n=1)]
        context.note(
            "label_not_found",
            "No row has the label {label!q} in {columns}. Did you mean {close!q}?"
            if close
            else "No row has the label {label!q} in {columns}. Check its spelling.",
            columns=[column.name for column in batch.columns],
            label=label,
            close=close,
        )
