"""Recognises and converts dates stored as numbers: 20200131, Unix time, or a spreadsheet's day count."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....numerics import arrow
from ....numerics.arrays import Floats
from ....numerics.cell_text import as_text
from ..names import names_a_moment, names_a_serial, names_an_id
from .date_formats import day_of

SPREADSHEET_DAYS_AT_1970 = 25_569
_DIGITS = r"^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)$"
_NO_DATE = (0, -1, 9999_99_99)
"""Databases write these where there is no date."""
_BEYOND_OTHER_DAY_COUNTS = 30_000
"""SAS, Stata and R count days from 1960 or 1970, so a smaller count may be theirs."""
_FEWEST_DISTINCT = 5
"""With fewer, numbers that all fit may do so by chance."""


class _Form(NamedTuple):
    """This is one way to store a date as a number. The ranges of the forms do not overlap."""

    low: float
    high: float
    spell: Callable[[Floats], pa.Array]
    unlike_amounts: tuple[float, float] | None = None
    """Within this range, numbers of this form are unlikely to be anything else."""


def _spell_count(seconds_each: float, numbers: Floats, at_1970: float = 0) -> pa.Array:
    millis = np.rint((numbers - at_1970) * seconds_each * 1000).astype(np.int64)
    return pc.replace_substring_regex(as_text(pa.array(millis, pa.timestamp("ms"))), " 00:00:00$", "")


def _spell_digits(padding: str, numbers: Floats) -> pa.Array:
    digits = pc.binary_join_element_wise(as_text(pa.array(numbers)), arrow.text(padding), arrow.text(""))
    spelled = pc.replace_substring_regex(digits, _DIGITS, r"\1-\2-\3 \4:\5:\6")
    return pc.replace_substring(spelled, " 00:00:00", "")


_SPREADSHEET = _Form(10_000, 60_000, partial(_spell_count, 86_400, at_1970=SPREADSHEET_DAYS_AT_1970))
_UNIX = (
    _Form(1e8, 4.2e9, partial(_spell_count, 1), (1e9, 2e9)),
    _Form(1e11, 4.2e12, partial(_spell_count, 0.001), (1e12, 2e12)),
)
_FORMS = (
    _SPREADSHEET,
    _Form(1800_01, 2200_12, partial(_spell_digits, "01000000")),
    _Form(1800_01_01, 9999_12_31, partial(_spell_digits, "000000"), (1900_01_01, 2100_12_31)),
    *_UNIX,
    _Form(1800_01_01_000000, 9999_12_31_235959, partial(_spell_digits, ""), (1900e10, 2101e10)),
)


def with_numbers_spelled_as_dates(cells: pa.Array) -> pa.Array:
    """Replace each number that can be a date with its ISO spelling."""
    is_number = arrow.matches(cells, r"^(?:-1|\d{1,14}(?:\.\d+)?)$")
    if not is_number.any():
        return cells
    numbers = arrow.floats(arrow.with_nulls(cells, ~is_number))
    for form in _FORMS:
        if (fits := (numbers >= form.low) & (numbers <= form.high)).any():
            cells = pc.replace_with_mask(cells, fits, form.spell(numbers[fits]).cast(cells.type))
    return pc.if_else(np.isin(numbers, _NO_DATE), pa.scalar("", cells.type), cells)


def holds_number_dates(name: str, values: pa.Array) -> bool:
    """Return whether the numbers are dates. Only those spelled as 20200131 show it without a fitting name."""
    form = _form_of(name, values)
    if form is None:
        return False
    if names_a_moment(name, only_days=True):
        return True
    return (form not in _UNIX or names_a_moment(name)) and _is_unlike_amounts(values, form)


def may_be_unix_time(name: str, values: pa.Array) -> bool:
    """Return whether all the numbers are Unix times of this century, whatever the column is called."""
    form = _form_of(name, values)
    return form in _UNIX and form is not None and _is_unlike_amounts(values, form)


def _form_of(name: str, values: pa.Array) -> _Form | None:
    first = values[0].as_py()
    if first in (None, *_NO_DATE):
        first = next((value for value in values[:20].to_pylist() if value not in (None, *_NO_DATE)), None)
    if first is not None and first < _SPREADSHEET.low:  # Most columns stop here.
        return None
    has_date_name = names_a_moment(name, only_days=True)
    forms = [form for form in _FORMS if has_date_name or form.unlike_amounts]
    if (first is not None and first < forms[0].low) or names_an_id(name) or names_a_serial(name):
        return None
    return _form_fitting(_without_placeholders(arrow.floats(values)), forms)


def _form_fitting(numbers: Floats, forms: list[_Form]) -> _Form | None:
    low = numbers.min(initial=np.inf)
    high = numbers.max(initial=0)
    form = next((form for form in forms if form.low <= low <= high <= form.high), None)
    if form is None or (form is _SPREADSHEET and high < _BEYOND_OTHER_DAY_COUNTS):
        return None
    sample = form.spell(numbers[:: max(len(numbers) // 200, 1)]).to_pylist()
    valid = sum(day_of(cell.partition(" ")[0], "day-first") is not None for cell in sample)
    return form if valid >= 0.95 * len(sample) else None


def _is_unlike_amounts(values: pa.Array, form: _Form) -> bool:
    if form.unlike_amounts is None:
        return False
    numbers = _without_placeholders(arrow.floats(values))
    numbers = numbers[numbers != form.high]  # 99991231 stands for no end.
    low, high = form.unlike_amounts
    is_varied = pc.count_distinct(pa.array(numbers)).as_py() >= _FEWEST_DISTINCT
    return bool(is_varied and low <= numbers.min() and numbers.max() <= high)


def _without_placeholders(numbers: Floats) -> Floats:
    return numbers[~np.isnan(numbers) & ~np.isin(numbers, _NO_DATE)]
