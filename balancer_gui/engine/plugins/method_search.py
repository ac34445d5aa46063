"""Filters methods by words in their names, summary or purpose, and picks the one whose name fits best.

It searches both English and the current language.
"""

import re
from collections.abc import Iterable

from ...api.method import Purpose
from ...messages import Message
from .catalogue import StepEntry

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


def search_methods(search: str, entries: Iterable[StepEntry]) -> list[StepEntry]:
    words = [_simplify(word) for word in search.split()]
    return [entry for entry in entries if all(word in _searchable_text(entry) for word in words)]


def best_match(search: str, entries: Iterable[StepEntry]) -> StepEntry | None:
    """Return the first best match. A whole name beats a part of one, and a method's own name a synonym."""
    wanted = _simplify(search)

    def closeness(entry: StepEntry) -> tuple[bool, ...]:
        own = [_simplify(name) for name in (entry.id, entry.title.english, str(entry.title))]
        synonyms = [_simplify(name) for name in entry.method.also_called]
        in_part = (any(wanted in name for name in names) for names in (own, synonyms))
        in_purpose = wanted in _simplify(_PURPOSE_WORDS.get(entry.method.purpose, ""))
        return wanted in own, wanted in synonyms, *in_part, in_purpose

    return max(entries, key=closeness, default=None)


def _searchable_text(entry: StepEntry) -> str:
    shown = Message.join([entry.title, entry.summary, Message(entry.method.purpose.value)])
    synonyms = [*entry.method.also_called, _PURPOSE_WORDS.get(entry.method.purpose, "")]
    words = " ".join([entry.id, entry.kind.name, shown.english, str(shown), *synonyms]).split()
    return " ".join(map(_simplify, dict.fromkeys(words)))


def _simplify(text: str) -> str:
    """Simplify a word, so that 'standardize' finds 'standardise', and 'zscore' finds 'z-score'."""
    return re.sub(r"[\W_]", "", text.casefold()).replace("iz", "is")
