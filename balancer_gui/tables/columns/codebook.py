"""Decodes the value labels and missing codes of files such as SPSS's, and keeps them for export and recipes.

It also guesses whether labelled numbers are amounts or categories, and which codes mean "no answer".
"""

import math
import re
import sys
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.file_format import NO_METADATA, Code, ColumnMetadata, Measure
from ...batches.batch import NUMERIC_KINDS, Kind
from ...batches.label_order import is_non_answer
from ...numerics import arrow
from ...numerics.arrays import Flags
from ...numerics.cell_text import as_text
from ...numerics.levels import Levels
from ..settings import SavedCodes, ShownKind
from ..sheet import Cells
from .numbers import looks_like_number, parse_numbers

_LONGEST_SCALE = 11
_TOP_CODE = re.compile(r"\d|\b(?:more|older|over|above|üzeri|üstü|fazla|mehr|plus|más|mais)\b", re.IGNORECASE)
"""A label such as 'eight or more' is an answer, however far its code is from the others."""
_CODE_FOR_NO_ANSWER = re.compile(r"-\d+|[89]|9+[4-8]|9{2,}|7{2,}|8{2,}")


@dataclass(frozen=True, eq=False)
class Codebook:
    """This is what an export needs to write a column as its file had it."""

    metadata: ColumnMetadata = NO_METADATA
    codes: Mapping[str, Code] = field(default_factory=dict)
    """If the cells hold labels, this gives the code of each label."""
    missing: pa.Array | None = None
    """Each row that is missing because of its code has that code here. The other rows have null."""
    non_answers: tuple[float, ...] = ()
    """These codes, such as that of "Don't know", count as missing without being declared so."""

    def without_codes(self) -> "Codebook":
        """Return the codebook for values that have been converted to other units."""
        metadata = ColumnMetadata(label=self.metadata.label, hidden=self.metadata.hidden)
        return NO_CODEBOOK if metadata == NO_METADATA else Codebook(metadata)

    @property
    def has_percent_signs(self) -> bool:
        return "%" in self.metadata.number_format

    def shown_kind(self, kind: Kind) -> ShownKind:
        """Return 'ordinal' for a category whose labels have an order. Steps see its kind as 'category'."""
        return "ordinal" if kind == "category" and self.metadata.ordered else kind

    def but(self, **changes: object) -> "Codebook":
        """Return a copy with these changes to its metadata."""
        return replace(self, metadata=replace(self.metadata, **changes))  # type: ignore[arg-type]


NO_CODEBOOK = Codebook()


def decode(
    values: pa.Array,
    metadata: ColumnMetadata,
    kind: Kind | None,
    saved: SavedCodes | None,
    keep_non_answers: bool,
) -> tuple[pa.Array, Codebook]:
    """Blank the codes that mean missing, and replace the others by their labels unless they are amounts.

    `saved` tells how the column was read when its recipe was saved. A few rows could suggest otherwise.
    """
    if metadata is NO_METADATA:
        return values, NO_CODEBOOK
    is_missing = declared_missing(values, metadata)
    labels: dict[Any, str] = valid_labels(values, metadata)
    levels = Levels.of(arrow.with_nulls(values, is_missing)) if labels else None
    present = levels.values.to_pylist() if levels else []
    is_numeric = False
    non_answers: tuple[float, ...] = ()
    if arrow.is_numeric(values) and kind in (None, *NUMERIC_KINDS):
        codes = saved.non_answers if saved and saved.are_numbers else _non_answers(present, labels)
        is_numeric = kind in NUMERIC_KINDS or _are_numbers(present, labels, codes, metadata.measure, saved)
        non_answers = tuple(codes) if is_numeric and not keep_non_answers else ()
    if non_answers:
        is_missing = is_missing | np.isin(arrow.floats(values), non_answers)
    missing = arrow.with_nulls(values, ~is_missing) if is_missing.any() else None
    codebook = Codebook(metadata, missing=missing, non_answers=non_answers)
    if levels is None or is_numeric:
        return arrow.with_nulls(values, is_missing), codebook
    labels = _distinct_labels(dict(zip(present, as_text(levels.values).to_pylist(), strict=True)) | labels)
    values = arrow.take_or_null(pa.array([labels[code] for code in present], arrow.TEXT), levels.codes)
    codebook = replace(codebook, codes={label: code for code, label in labels.items()})
    return values, codebook.but(categories=tuple(labels.values()))


def codes_to_save(codebook: Codebook) -> SavedCodes | None:
    metadata = codebook.metadata
    largest = sys.float_info.max
    ranges = ((max(low, -largest), min(high, largest)) for low, high in metadata.missing_ranges)
    labels = metadata.value_labels.items() if codebook.codes else ()
    codes = SavedCodes(
        labels=tuple((code, label) for code, label in labels if _is_finite(code)),
        missing=tuple(filter(_is_finite, metadata.missing_values)),
        missing_ranges=tuple(ranges),
        are_numbers=bool(codebook.non_answers or (metadata.value_labels and not codebook.codes)),
        non_answers=tuple(filter(_is_finite, codebook.non_answers)),
    )
    return None if codes == SavedCodes() else codes


def with_saved_codes(cells: Cells, saved: SavedCodes | None) -> Cells:
    """Apply a recipe's codes to a file that declares none. Cells that already hold labels stay unchanged."""
    metadata = cells.metadata
    if saved is None or metadata.value_labels or metadata.missing_values or metadata.missing_ranges:
        return cells
    labels = dict(saved.labels)
    are_text = any(isinstance(code, str) for code in (*labels, *saved.missing))
    only_labels = pa.array(set(labels.values()) - labels.keys(), arrow.TEXT)
    if are_text and arrow.is_text(cells.values) and pc.any(pc.is_in(cells.values, only_labels)).as_py():
        return cells
    if arrow.is_text(cells.values) and not are_text:
        numbers = parse_numbers(cells.values, None, cells.stored_numbers)
        if len(numbers.unparsed) or numbers.ambiguous_cell:
            return cells
        cells = Cells(numbers.values, decimal=numbers.decimal)
    labels = {} if any(looks_like_number(label) for _, label in saved.labels) else labels
    metadata = replace(
        metadata, value_labels=labels, missing_values=saved.missing, missing_ranges=saved.missing_ranges
    )
    return replace(cells, metadata=metadata)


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
    """Return the value labels that fit the column's type, without those of its missing values."""
    is_text = arrow.is_text(values)
    labels = metadata.value_labels
    codes = [code for code, label in labels.items() if isinstance(code, str) == is_text and label]
    if not codes or not (is_text or arrow.is_numeric(values)):
        return {}
    is_missing = declared_missing(pa.array(codes, arrow.TEXT if is_text else pa.float64()), metadata)
    return {code: labels[code] for code in compress(codes, ~is_missing)}


def _distinct_labels(labels: dict[Code, str]) -> dict[Code, str]:
    """Sort the labels by code, and add the code to any label that two codes share."""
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
    low = min(answers)
    high = max(answers)
    above = {code for code in customary if code > high}
    # A scale from -3 to 3 is labelled at both ends.
    below = {code for code in customary if code < 0 <= low and -code not in labels.keys() - customary}
    return sorted(below | (above if min(above, default=high) >= high + 3 else set()))


def _non_answers(present: Collection[float], labels: Mapping[float, str]) -> list[float]:
    """Return the codes of labels such as "Don't know", unless they are in a scale's middle or start it."""
    labelled = {code for code, label in labels.items() if is_non_answer(label)}
    answers = {*present, *labels} - labelled
    low = min(answers, default=0)
    high = max(answers, default=0)
    midpoints = {code for code in labelled if low < code < high and code < _LONGEST_SCALE}
    return sorted(code for code in labelled - midpoints if (code, low) != (1, 2))


def _are_numbers(
    present: Collection[float],
    labels: Mapping[float, str],
    non_answers: Collection[float],
    measure: Measure | None,
    saved: SavedCodes | None,
) -> bool:
    """Return whether the answers are amounts or the points of a scale, and not codes."""
    if saved and (saved.are_numbers or saved.labels):
        return saved.are_numbers

    def without(codes: Collection[float]) -> tuple[set[float], dict[float, str]]:
        return set(present) - set(codes), {code: label for code, label in labels.items() if code not in codes}

    present, labels = without(non_answers)
    present, labels = without(doubtful_codes(present, labels))
    labelled = sorted(code for code, label in labels.items() if label.strip() != str(code))
    unlabelled = set(present) - set(labelled)
    if len(present) > max(_LONGEST_SCALE, 2 * (len(present) - len(unlabelled))):
        return True
    if not labelled or not unlabelled:
        return not labelled
    if len(labelled) == 1:  # Examples are 0 for "none", and 8 for "eight or more".
        is_at_an_end = not min(unlabelled) < labelled[0] < max(unlabelled)
        return is_at_an_end and len(unlabelled) > 1 and measure != "nominal"
    steps = [high - low for low, high in pairwise(labelled)]
    has_labelled_ends = labelled[0] < min(unlabelled) and max(unlabelled) < labelled[-1]
    return has_labelled_ends and min(steps) > 1 and max(steps) - min(steps) <= 1
