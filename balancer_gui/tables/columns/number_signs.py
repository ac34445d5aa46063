"""What stands around a number's digits: units, a minus at the end, and digits of other scripts."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow

SPACES = " \u00a0\u202f\u2009"
UNIT = r"(?:[$€£₺¥₹%]|TL)"

_ANY_UNIT = r"[\pL\p{Sc}°%][\pL\p{Sc}°/²³]{0,7}\.?"
_AMOUNT = rf"[-+−]?\d[\d.,'’{SPACES}]*"
_MULTIPLIERS = {"k", "m", "b", "bn", "mn", "mio", "bin", "million", "thousand", "lakh", "cr"}
_CURRENCY = re.compile(r"rs\.?|rp\.?|rm|kr\.?|inr|usd|eur|gbp|chf|try|[a-z]{1,2}\$", re.IGNORECASE)
_WIDE_MARKS = dict(zip("．，－＋％＄￥٫٬", ".,-+%$¥.,", strict=True))
_TRAILING_MINUS = rf"^([^-+−(]*\d(?:[{SPACES}]?{UNIT})?) ?[-−]$"


def plain_digits(cell: str) -> str:
    """As in ２９．８５ or ٢٩."""
    return "".join(map(_plain_letter, cell))


def with_plain_digits(cells: pa.Array) -> pa.Array:
    if arrow.raw_bytes(cells).max(initial=0) < 128:
        return cells
    foreign = pc.unique(cells.filter(arrow.matches(cells, r"[^\P{Nd}0-9]")))
    for letter in set("".join(foreign.to_pylist())):
        if (plain := _plain_letter(letter)) != letter:
            cells = pc.replace_substring(cells, letter, plain)
    return cells


def with_minus_in_front(cells: pa.Array) -> tuple[pa.Array, str | None]:
    """Accounting programs write 88.47-. Also gives such a cell."""
    found = cells.filter(pc.or_(pc.ends_with(cells, "-"), pc.ends_with(cells, "−")))
    found = found.filter(arrow.matches(found, _TRAILING_MINUS))
    if arrow.matches(found, r"^\d.$").all():  # None, or only grades such as 2-.
        return cells, None
    return pc.replace_substring_regex(cells, _TRAILING_MINUS, r"-\1"), found[0].as_py()


def without_unit(cells: pa.Array, any_unit: bool) -> tuple[pa.Array, str]:
    """Take off the commonest currency or percent sign, or any unit at all. Amounts in another stay strays."""
    unit = (any_unit and _unit_of_most(cells)) or _commonest(_parts(cells, f"(?P<unit>{UNIT})"))[0]
    if not unit:
        return cells, ""
    sign, gap = re.escape(unit), f"[{SPACES}]?"
    return pc.replace_substring_regex(cells, rf"^([-+−(]?){sign}{gap}|{gap}{sign}(\)?)$", r"\1\2"), unit


def likely_unit(cells: pa.Array) -> str:
    """One that follows the numbers, or a currency. Other letters in front make an ID."""
    first = next(filter(None, cells[:20].to_pylist()), "")
    if not re.fullmatch(r"\D{0,9}\d[\d.,]*\D{0,9}", first):
        return ""
    unit = _unit_of_most(arrow.sample(cells, 200), share=0.9)
    is_ordinal = unit in ("th", "st", "s")
    return unit if not is_ordinal and (first.endswith(unit) or _CURRENCY.fullmatch(unit)) else ""


def number_format(unit: str, cells: pa.Array) -> str:
    """What shows the unit again in a spreadsheet, with as many decimals as the cells have."""
    ends = _parts(arrow.sample(cells, 200), r"[.,](?P<unit>\d{1,2})\D*$")
    decimals = "." + "0" * pc.max(pc.binary_length(ends)).as_py() if len(ends) else ""
    if unit == "%":
        return f"0{decimals}%"
    is_in_front = arrow.matches(arrow.sample(cells, 20), rf"{re.escape(unit)}.*\d").any()
    return f'"{unit}"#,##0{decimals}' if is_in_front else f'#,##0{decimals} "{unit}"'


def _unit_of_most(cells: pa.Array, share: float = 0.5) -> str:
    patterns = rf"^[-+−(]?(?P<unit>{_ANY_UNIT})[{SPACES}]?{_AMOUNT}\)?$", rf"^{_AMOUNT}(?P<unit>{_ANY_UNIT})$"
    unit, count = _commonest(pa.concat_arrays([_parts(cells, pattern) for pattern in patterns]))
    filled = len(cells) - cells.null_count
    if unit.lower().rstrip(".") in _MULTIPLIERS and count < filled:  # 5K is not less than 500.
        return ""
    return unit if count > share * filled else ""


def _parts(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.drop_null(pc.struct_field(pc.extract_regex(cells, arrow.narrowed(pattern, cells)), "unit"))


def _commonest(found: pa.Array) -> tuple[str, int]:
    counts = [(entry["values"], entry["counts"]) for entry in pc.value_counts(found).to_pylist()]
    return max(counts, key=lambda pair: pair[1], default=("", 0))


def _plain_letter(letter: str) -> str:
    return str(unicodedata.decimal(letter)) if letter.isdecimal() else _WIDE_MARKS.get(letter, letter)
