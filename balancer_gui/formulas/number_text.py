"""Numbers to text as a spreadsheet writes them, and text to numbers."""

import re
from collections.abc import Mapping
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..numerics import arrow
from ..numerics.cell_text import as_text
from .column_operands import fits_int64, int64_of
from .operands import Operand

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?$"
_LONGEST_PLAIN = 20


def written(number: Operand) -> pa.Array:
    """A float has at most 15 digits. An integer keeps them all, since it may be an ID."""
    if number.column is not None and number.digits is not None and pa.types.is_integer(number.digits.type):
        return number.digits.cast(arrow.TEXT)
    text = number.to_arrow().cast(arrow.TEXT)
    if number.whole:
        return text
    sizes = np.abs(number.floats)
    unusual = arrow.flags(pc.greater(pc.binary_length(text), 15)) | (sizes >= 1e10) | (sizes < 1e-5)
    if not unusual.any():
        return text
    distinct, positions = np.unique(number.floats[unusual], return_inverse=True)
    rewritten = pa.array([_fifteen_digits(value) for value in distinct.tolist()], arrow.TEXT)
    return pc.replace_with_mask(text, unusual, rewritten.take(positions))


def read_numbers(text: pa.Array) -> Operand:
    """Anything but a plain number with a decimal point gives a gap: '1,5' could be 1.5 or 15."""
    text = pc.utf8_trim_whitespace(text)
    text = pc.utf8_ltrim(arrow.blanked(text, ~arrow.matches(text, _NUMBER)), "+")
    floats = arrow.floats(text)
    return Operand("number", np.where(np.isinf(floats), np.nan, floats), digits=text)


def label_numbers(labels: Operand) -> Operand:
    """True is 1 and false is 0, however they are typed. A label stands for its code in SPSS or Stata.

    Any other label that is no number gives a gap.
    """
    values = labels.data
    if codes := _number_codes(labels):
        places = pc.index_in(values, pa.array(list(codes), values.type))
        numbers = pa.array(list(codes.values())).take(places)
        return label_numbers(Operand("label", numbers))
    if fits_int64(values) or pa.types.is_boolean(values.type) or pa.types.is_null(values.type):
        return Operand("number", int64_of(values), labels.gaps)
    if arrow.is_numeric(values):
        return Operand("number", arrow.floats(values), digits=values)
    text = as_text(values)
    for word, digit in (("true", "1"), ("false", "0")):
        text = pc.if_else(pc.equal(pc.ascii_lower(text), arrow.text(word)), arrow.text(digit), text)
    return read_numbers(text)


def _number_codes(labels: Operand) -> Mapping[str, int | float | str]:
    """Return the codes that its file has for the labels, unless a label is another number than its code."""
    codes = labels.column.value_codes if labels.column and arrow.is_text(labels.data) else {}
    is_confusing = any(
        isinstance(code, str) or (re.match(_NUMBER, label) and float(label) != code)
        for label, code in codes.items()
    )
    return {} if is_confusing else codes


def _fifteen_digits(value: float) -> str:
    short = f"{value + 0.0:.15G}"
    plain = f"{Decimal(short):f}"
    return plain if len(plain.lstrip("-")) <= _LONGEST_PLAIN else short
