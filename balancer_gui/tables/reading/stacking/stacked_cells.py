"""Joins the parts of one column of a stack: in their own type, as numbers, or else as text."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....batches.batch import NUMERIC_KINDS, Kind
from ....messages import Note
from ....numerics import arrow
from ....numerics.arrays import Flags
from ....numerics.cell_text import as_text
from ...columns import spellings
from ...columns.names import names_a_code
from ...columns.numbers import Numbers
from ...settings import DecimalMark
from ...sheet import Cells
from .codebooks import combined_metadata, with_one_codebook
from .date_orders import with_numbers_as_dates, with_one_date_order
from .decimal_marks import Part

_PLAIN_NUMBER = r"^-?[\d.,]*\d(?:[eE][+-]\d+)?$"


def stacked_cells(name: str, parts: list[Part], mark: DecimalMark) -> tuple[Cells, list[Note]]:
    """Numbers that stay text are written with `mark`."""
    notes: list[Note] = []
    parts = _with_flags_as_numbers(with_one_codebook(name, parts, notes))
    parts = with_numbers_as_dates(name, parts, notes)
    filled = [part for part in parts if not part.is_empty] or parts[:1]
    metadata = combined_metadata([part.cells.metadata for part in filled])
    declared = _declared_kind([part.cells for part in filled])

    def as_saved() -> Cells:
        return replace(_as_text(name, parts, mark), declared=declared, metadata=metadata)

    types = {part.cells.values.type for part in filled}
    are_typed = all(part.cells.typed for part in filled)
    if are_typed and len(types) == 1 and not arrow.is_text(filled[0].cells.values):
        values = _joined(parts, [part.cells.values for part in parts], types.pop())
        return Cells(values, typed=True, declared=declared, metadata=metadata), notes
    is_text = [arrow.is_text(part.cells.values) for part in filled]
    may_be_numbers = declared in (None, *NUMERIC_KINDS) or not any(is_text)
    if may_be_numbers and all(map(_has_plain_numbers, filled)) and (values := _numbers(parts)) is not None:
        has_mark = any(part.numbers and part.numbers.decimal for part in filled)
        was_text = any(is_text) or any(part.cells.as_saved for part in filled)
        has_codes = metadata.value_labels or metadata.missing_values or metadata.missing_ranges
        text = cache(as_saved) if was_text and not has_codes else None
        return Cells(values, None, are_typed, declared, mark if has_mark else None, text, metadata), notes
    if are_typed and all(is_text):
        return replace(as_saved(), typed=True), notes
    cells = as_saved()
    if any(part.cells.typed for part in filled):
        cells = replace(cells, values=arrow.with_nulls(cells.values, arrow.matches(cells.values, "^$")))
    return cells, notes


def _declared_kind(every: Sequence[Cells]) -> Kind | None:
    kinds = {cells.declared for cells in every}
    return "category" if kinds == {"category", None} else kinds.pop() if len(kinds) == 1 else None


def _with_flags_as_numbers(parts: list[Part]) -> list[Part]:
    """Write true and false as 1 and 0 where another piece has numbers."""

    def as_numbers(part: Part) -> Part:
        if not pa.types.is_boolean(part.cells.values.type):
            return part
        values = part.cells.values.cast(pa.int64())
        return Part(part.piece, replace(part.cells, values=values), Numbers(values))

    return (
        list(map(as_numbers, parts)) if any(part.numbers and part.numbers.count for part in parts) else parts
    )


def _joined(parts: list[Part], arrays: list[pa.Array], kind: pa.DataType) -> pa.Array:
    pairs = zip(parts, arrays, strict=True)
    return pa.concat_arrays([pa.nulls(len(own), kind) if part.is_empty else own for part, own in pairs])


def _has_plain_numbers(part: Part) -> bool:
    """Tell whether the cells are numbers about which the ordinary reading would have nothing to say."""
    numbers = part.numbers
    if numbers is None or not arrow.is_text(part.cells.values):
        return numbers is not None
    if len(numbers.words) or len(numbers.unparsed) or numbers.ambiguous_cell or numbers.code:
        return False
    return bool(arrow.matches(part.cells.values.drop_null(), _PLAIN_NUMBER).all()) and not _has_codes(part)


def _has_codes(part: Part) -> bool:
    """Tell whether two cells, such as 1.1 and 1.10, may be different codes with one value."""
    return bool(part.numbers and spellings.codes_with_equal_numbers(part.cells.values, part.numbers))


def _numbers(parts: list[Part]) -> pa.Array | None:
    """Return the numbers in one type, or None if that would lose a digit."""
    arrays = [
        part.numbers.values
        if part.numbers and not part.is_empty
        else pa.nulls(len(part.cells.values), "int64")
        for part in parts
    ]
    kind = pa.int64() if all(pa.types.is_integer(values.type) for values in arrays) else pa.float64()
    try:
        return pa.concat_arrays(list(map(partial(_cast, kind=kind), arrays)))
    except pa.ArrowInvalid:
        return None


def _cast(values: pa.Array, kind: pa.DataType) -> pa.Array:
    if pa.types.is_decimal(values.type) and not values.type.scale:
        return values.cast(pa.int64()).cast(kind)
    if values.type == pa.float32() or pa.types.is_decimal(values.type):
        values = values.cast(arrow.TEXT)  # By its digits, a 32-bit 0.1 stays 0.1.
    return values.cast(kind)


def _as_text(name: str, parts: list[Part], mark: DecimalMark) -> Cells:
    texts, stored = zip(*(_text_of(part, mark) for part in parts), strict=True)
    values = pa.concat_arrays(with_one_date_order(texts))
    is_stored = np.concatenate(stored)
    filled = [part for part in parts if not part.is_empty]
    are_numbers = all(part.numbers and not part.numbers.code for part in filled)
    if are_numbers and not (names_a_code(name) or any(map(_has_codes, filled))):
        values, is_stored = _with_one_spelling(values, is_stored, parts)
    return Cells(values, is_stored if is_stored.any() else None)


def _text_of(part: Part, mark: DecimalMark) -> tuple[pa.Array, Flags]:
    """Return the cells as text, and which of them were stored as numbers, and so have a decimal point."""
    cells = part.cells.as_saved() if part.cells.as_saved else part.cells
    text = as_text(cells.values)
    stored = np.zeros(len(text), bool) if cells.stored_numbers is None else cells.stored_numbers
    if arrow.is_numeric(cells.values):
        return text, arrow.matches(text, r"\.")
    if part.numbers and part.numbers.decimal not in (None, mark):
        swapped = text
        for old, new in ((".", "\0"), (",", "."), ("\0", ",")):
            swapped = pc.replace_substring(swapped, old, new)
        text = pc.if_else(arrow.flags(part.numbers.values.is_valid()) & ~stored, swapped, text)
    return text, stored


def _with_one_spelling(text: pa.Array, is_stored: Flags, parts: list[Part]) -> tuple[pa.Array, Flags]:
    """Where one file writes 12.50 and another 12.5, write both alike, or they would look like two codes."""
    if any(part.numbers and part.numbers.ambiguous_cell for part in parts):
        return text, is_stored
    numbers = _numbers(parts)
    if numbers is None or not spellings.two_spellings(text, numbers):
        return text, is_stored
    is_plain = arrow.matches(text, _PLAIN_NUMBER) & arrow.flags(numbers.is_valid())
    shortest = as_text(numbers)
    return pc.if_else(is_plain, shortest, text), is_stored | (is_plain & arrow.matches(shortest, r"\."))
