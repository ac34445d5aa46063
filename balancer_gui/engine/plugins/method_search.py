"""Sorts methods under Prepare, Balance and Normalise, and says how well a search fits a method or a command.

It searches both English and the current language.
"""

import re
from collections.abc import Iterable
from enum import Enum, IntEnum
from functools import cache

from ...api.method import Purpose
from ...messages import Message, Text, english
from ...messages.names import for_searching
from .catalogue import StepEntry

_PURPOSE_WORDS = {
    Purpose.GROW: Message(
        "oversample, oversampling, upsample, upsampling, balance, resample, augment, minority"
    ),
    Purpose.SHRINK: Message(
        "undersample, undersampling, downsample, downsampling, balance, resample, majority"
    ),
    Purpose.CLEAN: Message("undersample, undersampling, resample, noise"),
    Purpose.GROW_AND_CLEAN: Message("oversample, oversampling, balance, resample, hybrid"),
    Purpose.RESIZE: Message(
        "oversample, oversampling, undersample, undersampling, balance, resample, hybrid"
    ),
    Purpose.SCALE: Message("normalise, normalisation, scale, scaling, scaler, rescale"),
    Purpose.RESHAPE: Message("normalise, normalisation, transform, skew"),
    Purpose.ENCODE: Message("encode, encoding, encoder, categorical, categories"),
    Purpose.REDUCE: Message("reduce, dimensionality, reduction"),
}
_SHORTEST_STEM = 4


class Section(Enum):
    PREPARE = Message("Prepare")
    BALANCE = Message("Balance")
    NORMALISE = Message("Normalise")


class Fit(IntEnum):
    """Says how well a search fits. The first two are too weak for the match to be selected."""

    NONE = 0
    DESCRIPTION = 1
    PART_OF_PURPOSE = 2
    PART_OF_SYNONYM = 3
    PART_OF_NAME = 4
    PURPOSE = 5
    SYNONYM = 6
    NAME = 7


def section_of(entry: StepEntry) -> Section:
    """Go by the method's hook, except that removing duplicates and filling values count as preparing."""
    if entry.method.purpose in (Purpose.PREPARE, Purpose.REPAIR):
        return Section.PREPARE
    by_kind = {"resampler": Section.BALANCE, "normaliser": Section.NORMALISE}
    return by_kind.get(entry.kind.name, Section.PREPARE)


def fit_of_method(search: str, entry: StepEntry) -> Fit:
    purpose = entry.method.purpose
    purposes: list[Text] = [*_terms_in(_PURPOSE_WORDS.get(purpose, Message(""))), Message(purpose.value)]
    synonyms = _terms_in(Message(", ".join(entry.method.also_called)))
    return fit_of(search, [entry.id, entry.title], synonyms, purposes, entry.summary)


def _terms_in(listed: Message) -> list[str]:
    """A translation has the terms that its own readers use, however many they are."""
    return f"{listed.english}, {listed}".split(", ")


def fit_of(
    search: str,
    names: Iterable[Text],
    synonyms: Iterable[Text] = (),
    purposes: Iterable[Text] = (),
    description: Text = "",
) -> Fit:
    """Return the closest fit. Each word of the search must start a word of the texts, or share its stem."""
    typed = [word for word in map(_simplify, search.split()) if word]
    known: list[str] = []
    fits = [Fit.NONE]
    for texts, whole, part in (
        (names, Fit.NAME, Fit.PART_OF_NAME),
        (synonyms, Fit.SYNONYM, Fit.PART_OF_SYNONYM),
        (purposes, Fit.PURPOSE, Fit.PART_OF_PURPOSE),
        ([description], Fit.DESCRIPTION, Fit.DESCRIPTION),
    ):
        phrases = {phrase for text in texts for phrase in (english(text), str(text))}
        known += [word for phrase in phrases for word in _words_of(phrase)]
        if typed and "".join(typed) in map(_simplify, phrases):
            fits.append(whole)
        elif typed and all(any(_is_alike(wanted, word) for word in known) for wanted in typed):
            fits.append(part)
    return max(fits)


@cache
def _words_of(phrase: str) -> frozenset[str]:
    """Return the words. One with a hyphen counts both whole and in its parts."""
    return frozenset(map(_simplify, (*phrase.split(), *re.split(r"[\W_]", phrase))))


def _is_alike(typed: str, word: str) -> bool:
    """Return whether the word starts with what was typed, or differs in its ending, as 'imputing' does."""
    stem = word[:-1] if word.endswith(("e", "y", "s")) else word
    return word.startswith(typed) or (len(stem) >= _SHORTEST_STEM and typed.startswith(stem))


@cache
def _simplify(text: str) -> str:
    """Simplify a word, so that 'standardize' finds 'standardise', and 'zscore' finds 'z-score'."""
    return re.sub(r"[\W_]", "", for_searching(text)).replace("iz", "is")
