"""Codes that stand for labels or for missing values, as statistics packages keep them."""

import math
import re
import sys
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.formats.metadata import NO_METADATA, Code, ColumnMetadata, Measure
from ...batches.batch import NUMERIC, Kind
from ...batches.label_order import is_non_answer
from ...numerics import arrow
from ...numerics.arrays import Flags
from ...numerics.cell_text import as_text
from ...numerics.levels import Levels
from ..settings import Codes, ShownKind
from ..sheet import Cells
from .numbers import looks_like_number, parse_numbers

_LONGEST_SCALE = 11
_TOP_CODE = re.compile(r"\d|\b(?:more|older|over|above|üzeri|üstü|fazla|mehr|plus|más|mais)\b", re.IGNORECASE)
"""A label such as 'eight or more' is an answer, however far its code is from the others."""
_CODE_FOR_NO_ANSWER = re.compile(r"-\d+|[89]|9+[4-8]|9{2,}|7{2,}|8{2,}")


@dataclass(frozen=True, eq=False)
class Codebook:
    """What an export needs to give a column back as its file had it."""

    metadata: ColumnMetadata = NO_METADATA
    codes: Mapping[str, Code] = field(default_factory=dict)
    """The code of each label, where the cells hold labels instead."""
    missing: pa.Array | None = None
    """For each row, the code that its gap was declared with, or null."""
    non_answers: tuple[float, ...] = ()
    """The codes, such as that of "Don't know", that count as missing without being declared so."""

    def only_label(self) -> "Codebook":
        """For values in other units."""
        about = ColumnMetadata(label=self.metadata.label, hidden=self.metadata.hidden)
        return NO_CODEBOOK if about == NO_METADATA else Codebook(about)

    @property
    def has_percent_signs(self) -> bool:
        return "%" in self.metadata.number_format

    def shown_kind(self, kind: Kind) -> ShownKind:
        """An ordinal column is a category whose labels have an order. Steps see its kind as 'category'."""
        return "ordinal" if kind == "category" and self.metadata.ordered else kind

    def but(self, **changes: object) -> "Codebook":
        """With these changes to its metadata."""
        return replace(self, metadata=replace(self.metadata, **changes))  # type: ignore[arg-type]


NO_CODEBOOK = Codebook()


def decoded(
    values: pa.Array,
    metadata: ColumnMetadata,
    kind: Kind | None,
    saved: Codes | None,
    *,
    keep_non_answers: bool,
) -> tuple[pa.Array, Codebook]:
    """Return the values with gaps for the missing codes, and with labels for codes unless they are numbers.

    `saved` tells how the column was read when its recipe was saved. A few rows could suggest otherwise.
    """
    if metadata is NO_METADATA:
        return values, NO_CODEBOOK
    gaps = declared_missing(values, metadata)
    labels: dict[Any, str] = valid_labels(values, metadata)
    levels = Levels.of(arrow.blanked(values, gaps)) if labels else None
    present = levels.values.to_pylist() if levels else []
    is_numeric = kind in NUMERIC and arrow.is_numeric(values)
    unanswered: list[float] = []
    if arrow.is_numeric(values) and kind in (None, *NUMERIC):
        unanswered = list(saved.non_answers) if saved and saved.are_numbers else _non_answers(present, labels)
        if saved and (saved.are_numbers or saved.labels):
            is_numeric |= saved.are_numbers
        else:
            is_numeric |= _are_measured(present, labels, unanswered, metadata.measure)
    unanswered = unanswered if is_numeric and not keep_non_answers else []
    if unanswered:
        gaps = gaps | np.isin(arrow.floats(values), unanswered)
    missing = arrow.blanked(values, ~gaps) if gaps.any() else None
    book = Codebook(metadata, missing=missing, non_answers=tuple(unanswered))
    if levels is None or is_numeric:
        return arrow.blanked(values, gaps), book
    shown = _told_apart(dict(zip(present, as_text(levels.values).to_pylist(), strict=True)) | labels)
    values = arrow.picked(pa.array([shown[code] for code in present], arrow.TEXT), levels.codes)
    book = replace(book, codes={label: code for code, label in shown.items()})
    return values, book.but(categories=tuple(shown.values()))


def to_save(book: Codebook) -> Codes | None:
    about, largest = book.metadata, sys.float_info.max
    labels = about.value_labels.items() if book.codes else ()
    codes = Codes(
        labels=tuple((code, label) for code, label in labels if _is_finite(code)),
        missing=tuple(filter(_is_finite, about.missing_values)),
        missing_ranges=tuple((max(low, -largest), min(high, largest)) for low, high in about.missing_ranges),
        are_numbers=bool(book.non_answers or (about.value_labels and not book.codes)),
        non_answers=tuple(filter(_is_finite, book.non_answers)),
    )
    return None if codes == Codes() else codes


def with_saved_codes(cells: Cells, saved: Codes | None) -> Cells:
    """For a file that declares nothing itself. Cells that hold labels already are left as they are."""
    about = cells.metadata
    if saved is None or about.value_labels or about.missing_values or about.missing_ranges:
        return cells
    are_text = any(isinstance(code, str) for code in (*dict(saved.labels), *saved.missing))
    only_labels = pa.array(set(dict(saved.labels).values()) - dict(saved.labels).keys(), arrow.TEXT)
    if are_text and arrow.is_text(cells.values) and pc.any(pc.is_in(cells.values, only_labels)).as_py():
        return cells
    if arrow.is_text(cells.values) and not are_text:
        numbers = parse_numbers(cells.values, None, cells.stored_numbers)
        if len(numbers.strays) or numbers.unsettled:
            return cells
        cells = Cells(numbers.values, decimal=numbers.decimal)
    labels = {} if any(looks_like_number(label) for _, label in saved.labels) else dict(saved.labels)
    about = replace(
        about, value_labels=labels, missing_values=saved.missing, missing_ranges=saved.missing_ranges
    )
    return replace(cells, metadata=about)


def declared_missing(values: pa.Array, metadata: ColumnMetadata) -> Flags:
    found = np.zeros(len(values), bool)
    codes = [code for code in metadata.missing_values if isinstance(code, str) == arrow.is_text(values)]
    if arrow.is_text(values) and codes:
        return arrow.flags(pc.is_in(values, pa.array(codes, values.type)))
    if arrow.is_numeric(values) and (codes or metadata.missing_ranges):
        numbers = arrow.floats(values)
        found = np.isin(numbers, codes)
        for low, high in metadata.missing_ranges:
            found |= (numbers >= low) & (numbers <= high)
    return found


def valid_labels(values: pa.Array, metadata: ColumnMetadata) -> dict[Code, str]:
    """The value labels that fit the column, without those of its missing values."""
    is_text = arrow.is_text(values)
    codes = [
        code for code, label in metadata.value_labels.items() if isinstance(code, str) == is_text and label
    ]
    if not codes or not (is_text or arrow.is_numeric(values)):
        return {}
    gaps = declared_missing(pa.array(codes, arrow.TEXT if is_text else pa.float64()), metadata)
    return {code: metadata.value_labels[code] for code, is_gap in zip(codes, gaps, strict=True) if not is_gap}


def _told_apart(labels: dict[Code, str]) -> dict[Code, str]:
    """In the order of the codes. Two that share a label do not become one."""
    counts = Counter(labels.values())
    return {
        code: label if counts[label] == 1 else f"{label} ({str(code).removesuffix('.0')})"
        for code, label in sorted(labels.items())
    }


def _is_finite(code: Code) -> bool:
    return isinstance(code, str) or math.isfinite(code)


def doubtful_codes(present: Collection[float], labels: Mapping[float, str]) -> list[float]:
    """Return the labelled codes, such as 98 or -9, that often mean no answer and lie apart from the rest.

    Only their wording could tell: 88 may be "Refused" in a language that is not known, or it may be "None".
    """
    customary = {
        code
        for code, label in labels.items()
        if _CODE_FOR_NO_ANSWER.fullmatch(str(code)) and not _TOP_CODE.search(label)
    }
    answers = {*present, *labels} - customary
    if not answers - labels.keys():
        return []
    low, high = min(answers), max(answers)
    above = {code for code in customary if code > high}
    # A scale from -3 to 3 is labelled at both ends.
    below = {code for code in customary if code < 0 <= low and -code not in labels.keys() - customary}
    return sorted(below | (above if min(above, default=high) >= high + 3 else set()))


def _non_answers(present: Collection[float], labels: Mapping[float, str]) -> list[float]:
    """Return the codes of labels such as "Don't know", unless they are in a scale's middle or start it."""
    worded = {code for code, label in labels.items() if is_non_answer(label)}
    answers = {*present, *labels} - worded
    low, high = min(answers, default=0), max(answers, default=0)
    return sorted(
        code for code in worded if not (low < code < high and code < _LONGEST_SCALE) and (code, low) != (1, 2)
    )


def _are_measured(
    present: Collection[float],
    labels: Mapping[float, str],
    unanswered: Collection[float],
    measure: Measure | None,
) -> bool:
    """Return whether the answers are amounts or the points of a scale, and not codes."""

    def without(codes: Collection[float]) -> tuple[set[float], dict[float, str]]:
        return set(present) - set(codes), {code: label for code, label in labels.items() if code not in codes}

    present, labels = without(unanswered)
    present, labels = without(doubtful_codes(present, labels))
    worded = sorted(code for code, label in labels.items() if label.strip() != str(code))
    unlabelled = set(present) - set(worded)
    if len(present) > max(_LONGEST_SCALE, 2 * (len(present) - len(unlabelled))):
        return True
    if not worded or not unlabelled:
        return not worded
    if len(worded) == 1:  # As in 0 for "none", or 8 for "eight or more".
        is_at_an_end = not min(unlabelled) < worded[0] < max(unlabelled)
        return is_at_an_end and len(unlabelled) > 1 and measure != "nominal"
    steps = [high - low for low, high in pairwise(worded)]
    has_labelled_ends = worded[0] < min(unlabelled) and max(unlabelled) < worded[-1]
    return has_labelled_ends and min(steps) > 1 and max(steps) - min(steps) <= 1
