"""Codes that stand for labels or for missing values, as statistics packages keep them."""

import math
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.formats.metadata import NO_METADATA, Code, ColumnMetadata
from ...api.preparing.batch import NUMERIC, Kind
from ...numerics import arrow
from ...numerics.arrays import Flags
from ...numerics.cell_text import as_text
from ...numerics.levels import Levels
from ..settings import Codes
from ..sheet import Cells
from .numbers import looks_like_number, parse_numbers

_LONGEST_SCALE = 11
"""A rating scale often has labels only at its ends."""


@dataclass(frozen=True, eq=False)
class Codebook:
    """What an export needs to give a column back as its file had it."""

    metadata: ColumnMetadata = NO_METADATA
    codes: Mapping[str, Code] = field(default_factory=dict)
    """The code of each label, where the cells hold labels instead."""
    missing: pa.Array | None = None
    """For each row, the code that its gap was declared with, or null."""

    def only_label(self) -> "Codebook":
        """For values in other units."""
        about = ColumnMetadata(label=self.metadata.label, hidden=self.metadata.hidden)
        return NO_CODEBOOK if about == NO_METADATA else Codebook(about)

    @property
    def has_percent_signs(self) -> bool:
        return "%" in self.metadata.number_format

    def but(self, **changes: object) -> "Codebook":
        """With these changes to its metadata."""
        return replace(self, metadata=replace(self.metadata, **changes))  # type: ignore[arg-type]


NO_CODEBOOK = Codebook()


def decoded(values: pa.Array, metadata: ColumnMetadata, kind: Kind | None) -> tuple[pa.Array, Codebook]:
    """With gaps for the declared missing values, and labels for codes unless the column holds numbers."""
    if metadata is NO_METADATA:
        return values, NO_CODEBOOK
    gaps = declared_missing(values, metadata)
    book = Codebook(metadata, missing=arrow.blanked(values, ~gaps) if gaps.any() else None)
    values, labels = arrow.blanked(values, gaps), valid_labels(values, metadata)
    if not labels or (kind in NUMERIC and arrow.is_numeric(values)):
        return values, book
    levels = Levels.of(values)
    present = dict(zip(levels.values.to_pylist(), as_text(levels.values).to_pylist(), strict=True))
    is_measured = len(present) > max(_LONGEST_SCALE, 2 * len(present.keys() & labels.keys()))
    if kind is None and arrow.is_numeric(values) and is_measured:
        return values, book
    shown = _told_apart(present | labels)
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
    )
    return None if codes == Codes() else codes


def with_saved_codes(cells: Cells, saved: Codes | None) -> Cells:
    """For a file that declares nothing itself. Cells that hold labels already are left as they are."""
    about = cells.metadata
    if saved is None or about.value_labels or about.missing_values or about.missing_ranges:
        return cells
    are_text = any(isinstance(code, str) for code in (*dict(saved.labels), *saved.missing))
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
