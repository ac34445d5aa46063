"""Finding methods by the words that analysts know them by."""

import re
from collections.abc import Iterable

from ...api.method import Purpose
from .catalogue import Entry

_PURPOSE_WORDS = {
    Purpose.GROW: "oversample oversampling upsample upsampling balance resample augment minority",
    Purpose.SHRINK: "undersample undersampling downsample downsampling balance resample majority",
    Purpose.CLEAN: "undersample undersampling resample noise",
    Purpose.GROW_AND_CLEAN: "oversample oversampling balance resample hybrid combine",
    Purpose.RESIZE: "oversample oversampling undersample undersampling balance resample hybrid combine",
    Purpose.SCALE: "normalise normalisation scaling scaler rescale",
    Purpose.RESHAPE: "normalise normalisation transform skew",
    Purpose.ENCODE: "encode encoding encoder categorical categories",
    Purpose.REDUCE: "reduce dimensionality reduction",
}


def methods_found(search: str, entries: Iterable[Entry]) -> list[Entry]:
    words = [_plain(word) for word in search.split()]
    return [entry for entry in entries if all(word in _text_of(entry) for word in words)]


def best_found(search: str, entries: Iterable[Entry]) -> Entry | None:
    """By its own name rather than another, and by a whole name rather than a part. Otherwise the first."""
    wanted = _plain(search)

    def closeness(entry: Entry) -> tuple[bool, ...]:
        own, others = (
            [_plain(str(entry.title)), _plain(entry.id)],
            list(map(_plain, entry.method.also_called)),
        )
        in_part = (any(wanted in name for name in names) for names in (own, others))
        return (
            wanted in own,
            wanted in others,
            *in_part,
            wanted in _plain(_PURPOSE_WORDS.get(entry.method.purpose, "")),
        )

    return max(entries, key=closeness, default=None)


def _text_of(entry: Entry) -> str:
    purpose = entry.method.purpose
    parts = [
        entry.id,
        str(entry.title),
        str(entry.summary),
        purpose.value,
        entry.kind.name,
        *entry.method.also_called,
    ]
    return " ".join(map(_plain, " ".join([*parts, _PURPOSE_WORDS.get(purpose, "")]).split()))


def _plain(text: str) -> str:
    """So that 'standardize' finds 'standardise', and 'zscore' finds 'z-score'."""
    return re.sub(r"[\W_]", "", text.casefold()).replace("iz", "is")
