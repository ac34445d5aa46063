"""Parses numbers in text (either decimal mark, thousands marks, signs, units), and words meaning missing."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ...numerics.arrays import Flags, Ints
from ..settings import DecimalMark

UNIT = r"(?:[$€£₺¥₹%]|TL)"
MISSING_WORDS = frozenset(
    {
        *("?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "none", "nil"),
        *("missing", "unknown", "<na>", "\\n", "yok", "boş", "bilinmiyor", "k.a."),
        *("#n/a", "#yok", "#nv", "#div/0!", "#sayi/0!", "#value!", "#değer!", "#wert!", "#num!", "#sayi!"),
        *("#ref!", "#başv!", "#name?", "#ad?", "#null!"),
        *("#spill!", "#calc!", "#field!", "#blocked!", "#connect!", "#busy!", "#unknown!", "#getting_data"),
        *("#taşma!", "#hesapla!", "#überlauf!", "#kalk!", "#bezug!", "#zahl!"),
    }
)

_UNKNOWN = {"??", "???", "unk", "not known", "not available", "unbekannt"}
_SPACES = " \u00a0\u202f\u2009"
_ANY_UNIT = r"[\pL\p{Sc}°%][\pL\p{Sc}°/²³]{0,7}\.?"
_AMOUNT = rf"[-+−]?\d[\d.,'’{_SPACES}]*"
_MULTIPLIERS = {"k", "m", "b", "bn", "mn", "mio", "bin", "million", "thousand", "lakh", "cr"}
_CURRENCY = re.compile(r"rs\.?|rp\.?|rm|kr\.?|inr|usd|eur|gbp|chf|try|[a-z]{1,2}\$", re.IGNORECASE)
_FOREIGN_SIGNS = dict(zip("．，－＋％＄￥٫٬", ".,-+%$¥.,", strict=True))
_TRAILING_MINUS = rf"^([^-+−(]*\d(?:[{_SPACES}]?{UNIT})?) ?[-−]$"
_EXPONENT = r"(?:[eE][+-]?\d{1,3})?"
_INF = r"^[+-]?(?i:inf|infinity)$"
EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_LOOSE = re.compile(
    rf"(?:{UNIT} ?)?[-+−(]?{UNIT}?[{_SPACES}]?[.,]?\d[\d.,'’{_SPACES}]*{_EXPONENT}{UNIT}?\)?[−-]?|{_INF}",
    re.ASCII,
)


def _grammar(decimal: str, thousands: str) -> str:
    """Return the pattern of a number whose digits are in groups of three, in Indian groups, or in none."""
    group = rf"[{thousands}]\d{{3}}"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group})+|[1-9]\d?(?:[{thousands}]\d\d)+{group})"
    return rf"^[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}$|{_INF}"


_GRAMMARS: dict[DecimalMark, str] = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def _no_rows() -> Ints:
    return np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Numbers:
    values: pa.Array
    """They are int64 or float64, and null where a cell holds no number."""
    decimal: DecimalMark | None = None
    """This is the decimal mark that the column proves, or was given."""
    ambiguous_cell: str | None = None
    """This is a cell such as '1.234', if nothing in the column shows which way to read it."""
    words: Ints = field(default_factory=_no_rows)
    """The cells at these positions hold a word for 'missing'."""
    unparsed: Ints = field(default_factory=_no_rows)
    """The cells at these positions hold any other text."""
    unit: str = ""
    """This currency, percent sign or other unit was removed."""
    code: str | None = None
    """This cell would lose something as a number: leading zeros, a phone number's plus, or digits."""
    trailing_minus: str | None = None
    """This is a cell such as '88.47-', if there is one."""

    @property
    def count(self) -> int:
        return len(self.values) - self.values.null_count


def looks_like_number(cell: str) -> bool:
    return _LOOSE.fullmatch(cell if cell.isascii() else "".join(map(_ascii_digit, cell))) is not None


def is_missing_word(cell: str) -> bool:
    return cell.lower() in MISSING_WORDS


def missing_labels(labels: pa.Array) -> list[str]:
    """Return the labels that seem to mean missing. 'None' is usually an answer, and so is - beside +."""
    plain = pc.utf8_lower(pc.utf8_trim_whitespace(labels))
    words = (MISSING_WORDS - {"none", "nil", "yok"}) | _UNKNOWN
    words -= {"-", "--", "–"} if arrow.matches(plain, r"^\++$").any() else set()
    return labels.filter(pc.is_in(plain, pa.array(words, plain.type))).to_pylist()


def worth_parsing(cells: pa.Array) -> bool:
    """Check a sample for numbers, so that plain text is spared the full parsing."""
    sample = [cell for cell in arrow.sample(cells, 200).to_pylist() if not is_missing_word(cell)]
    return 2 * sum(map(looks_like_number, sample)) >= len(sample)


def parse_numbers(
    cells: pa.Array, decimal: DecimalMark | None, stored: Flags | None = None, *, any_unit: bool = False
) -> Numbers:
    """Read a `TEXT` column. `stored` marks the cells that a workbook held as true numbers."""
    if stored is not None and stored.any():
        from_text = parse_numbers(arrow.with_nulls(cells, stored), decimal, any_unit=any_unit)
        parts = [from_text.values, parse_numbers(arrow.with_nulls(cells, ~stored), ".").values]
        if parts[0].type != parts[1].type:
            parts = [part.cast(pa.float64(), safe=False) for part in parts]
        return replace(from_text, values=pc.coalesce(*parts))
    numbers = _parse_plain(cells, decimal)
    if numbers is None:
        words = arrow.flags(pc.is_in(pc.utf8_lower(cells), pa.array(sorted(MISSING_WORDS), arrow.TEXT)))
        cells = _with_ascii_digits(arrow.with_nulls(cells, words))
        plain = _parse_plain(cells, decimal) if words.any() else None
        numbers = plain or _parse_formatted(cells, decimal, any_unit)
        numbers = replace(numbers, words=np.flatnonzero(words))
    return replace(numbers, code=_first_code(cells, numbers))


def _parse_plain(cells: pa.Array, decimal: DecimalMark | None) -> Numbers | None:
    """Quickly parse cells of only digits, signs, exponents and one kind of decimal mark, or return None."""
    characters = arrow.raw_bytes(cells.drop_null())  # A blanked cell keeps its bytes.
    marks = [mark for mark in _GRAMMARS if (characters == ord(mark)).any()]
    if len(marks) > 1 or (marks and decimal not in (None, marks[0])) or characters.max(initial=0) > ord("e"):
        return None
    bare = arrow.with_byte_replaced(cells, ",", ".") if marks == [","] else cells
    if not marks and (characters == ord("+")).any():  # Arrow would take +1 for a fraction.
        bare = pc.replace_substring_regex(bare, r"^\+(\d)", r"\1")
    values = _cast_to_numbers(bare)
    if values is None or not pc.all(pc.is_finite(values), min_count=0).as_py():
        return None
    if marks and decimal is None and (example := _ambiguous_cell(cells, marks[0])):
        return Numbers(values, ambiguous_cell=example)
    return Numbers(values, marks[0] if marks else decimal)


def _cast_to_numbers(cells: pa.Array) -> pa.Array | None:
    for kind in (pa.int64(), pa.float64()):
        with suppress(pa.ArrowInvalid):
            arrow.sample(cells, 50).cast(kind)  # Failing on a million cells takes far longer.
            # Arrow would take 0x10 for an integer.
            if kind == pa.float64() or arrow.raw_bytes(cells.drop_null()).max(initial=0) <= ord("9"):
                return cells.cast(kind)
    return None


def _ambiguous_cell(cells: pa.Array, mark: DecimalMark) -> str | None:
    for part in (cells[:1000], cells):
        marked = part.filter(pc.match_substring(part, mark))
        if not arrow.matches(marked, EITHER_WAY).all():
            return None
    return marked[0].as_py()


def _parse_formatted(cells: pa.Array, decimal: DecimalMark | None, any_unit: bool) -> Numbers:
    bare, trailing_minus = _with_minus_in_front(cells)
    bare, unit = _without_unit(bare, any_unit)
    if unit and not trailing_minus:
        bare, trailing_minus = _with_minus_in_front(bare)
    bare = pc.replace_substring_regex(pc.replace_substring(bare, "−", "-"), r"^\(([^+-].*)\)$", r"-\1")
    grouping = f"[{_SPACES}'’]"
    grouped = arrow.matches(bare, rf"^[+-]?[1-9]\d{{0,2}}(?:{grouping}\d{{3}})+(?:[.,]\d+)?$")
    bare = pc.if_else(grouped, pc.replace_substring_regex(bare, grouping, ""), bare)
    fits = {mark: arrow.matches(bare, grammar) for mark, grammar in _GRAMMARS.items()}
    proofs = {".": (fits["."] & ~fits[","]).sum(), ",": (fits[","] & ~fits["."]).sum()}
    unsettled = None
    if decimal is None and any(proofs.values()):
        decimal = "," if proofs[","] > proofs["."] else "."
    elif decimal is None and len(doubtful := bare.filter(arrow.matches(bare, EITHER_WAY))):
        unsettled = doubtful[0].as_py()
    mark = decimal or "."
    bare = pc.replace_substring(arrow.with_nulls(bare, ~fits[mark]), "," if mark == "." else ".", "")
    bare = pc.utf8_ltrim(pc.replace_substring(bare, ",", "."), "+")
    if unit == "%":  # Moving the point in the text is exact, where dividing by 100 is not.
        percent = arrow.matches(cells, "%")
        bare = arrow.with_nulls(bare, percent & arrow.matches(bare, "[eEnN]"))
        bare = pc.if_else(percent, pc.binary_join_element_wise(bare, arrow.text("e-2"), arrow.text("")), bare)
    values = _cast_to_numbers(bare)
    assert values is not None
    values = arrow.with_nulls(values, arrow.flags(pc.is_inf(values)) & ~arrow.matches(bare, _INF))
    unparsed = np.flatnonzero(arrow.flags(cells.is_valid()) & ~arrow.flags(values.is_valid()))
    return Numbers(values, decimal, unsettled, unparsed=unparsed, unit=unit, trailing_minus=trailing_minus)


def _first_code(cells: pa.Array, numbers: Numbers) -> str | None:
    suspects = cells.take(_starting_like_codes(cells))
    codes = suspects.filter(arrow.matches(suspects, r"^(?:0\d+(?:[.,]\d+)?|\+[\d ]{9,})$"))
    values = arrow.floats(numbers.values)
    is_long = ((values >= 1e15) | (values <= -1e15)).any()
    if not len(codes) and is_long and not (values > np.floor(values)).any():
        codes = cells.filter(arrow.matches(cells, r"^-?\d{16,}$"))
    return codes[0].as_py() if len(codes) else None


def _starting_like_codes(cells: pa.Array) -> Ints:
    """Return the positions of the cells that may begin with a plus, or with a zero and another digit."""
    characters = arrow.raw_bytes(cells)
    ends = arrow.cell_ends(cells)
    if len(characters) < 2:
        return _no_rows()
    first = characters.take(ends[:-1], mode="clip")
    zeros = np.flatnonzero(first == ord("0"))
    seconds = ends[zeros] + 1
    padded = zeros[(seconds < ends[zeros + 1]) & (characters.take(seconds, mode="clip") >= ord("0"))]
    return np.concatenate([padded, np.flatnonzero(first == ord("+"))])


def likely_unit(cells: pa.Array) -> str:
    """Return a unit that follows the numbers, or a currency. Other letters in front suggest an ID."""
    first = next(filter(None, cells[:20].to_pylist()), "")
    if not re.fullmatch(r"\D{0,9}\d[\d.,]*\D{0,9}", first):
        return ""
    unit = _unit_of_most(arrow.sample(cells, 200), share=0.9)
    is_ordinal = unit in ("th", "st", "s")
    return unit if not is_ordinal and (first.endswith(unit) or _CURRENCY.fullmatch(unit)) else ""


def number_format(unit: str, cells: pa.Array) -> str:
    """Return the spreadsheet format that shows the unit again, with as many decimals as the cells have."""
    ends = _extract(arrow.sample(cells, 200), r"[.,](?P<part>\d{1,2})\D*$")
    decimals = "." + "0" * pc.max(pc.binary_length(ends)).as_py() if len(ends) else ""
    if unit == "%":
        return f"0{decimals}%"
    is_in_front = arrow.matches(arrow.sample(cells, 20), rf"{re.escape(unit)}.*\d").any()
    return f'"{unit}"#,##0{decimals}' if is_in_front else f'#,##0{decimals} "{unit}"'


def _without_unit(cells: pa.Array, any_unit: bool) -> tuple[pa.Array, str]:
    """Remove the commonest currency or percent sign, or any unit at all. Amounts in another stay text."""
    unit = (any_unit and _unit_of_most(cells)) or _commonest(_extract(cells, f"(?P<part>{UNIT})"))[0]
    if not unit:
        return cells, ""
    pattern = rf"^([-+−(]?){re.escape(unit)}[{_SPACES}]?|[{_SPACES}]?{re.escape(unit)}(\)?)$"
    return pc.replace_substring_regex(cells, pattern, r"\1\2"), unit


def _unit_of_most(cells: pa.Array, share: float = 0.5) -> str:
    in_front = _extract(cells, rf"^[-+−(]?(?P<part>{_ANY_UNIT})[{_SPACES}]?{_AMOUNT}\)?$")
    behind = _extract(cells, rf"^{_AMOUNT}(?P<part>{_ANY_UNIT})$")
    unit, count = _commonest(pa.concat_arrays([in_front, behind]))
    filled = len(cells) - cells.null_count
    if unit.lower().rstrip(".") in _MULTIPLIERS and count < filled:  # 5K is not less than 500.
        return ""
    return unit if count > share * filled else ""


def _extract(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.drop_null(pc.struct_field(pc.extract_regex(cells, arrow.ascii_pattern(pattern, cells)), "part"))


def _commonest(found: pa.Array) -> tuple[str, int]:
    counts = [(entry["values"], entry["counts"]) for entry in pc.value_counts(found).to_pylist()]
    return max(counts, key=lambda pair: pair[1], default=("", 0))


def _with_minus_in_front(cells: pa.Array) -> tuple[pa.Array, str | None]:
    """Rewrite cells such as 88.47-, which accounting programs write. Also return the first such cell."""
    found = cells.filter(pc.or_(pc.ends_with(cells, "-"), pc.ends_with(cells, "−")))
    found = found.filter(arrow.matches(found, _TRAILING_MINUS))
    if arrow.matches(found, r"^\d.$").all():  # There are none, or only grades such as 2-.
        return cells, None
    return pc.replace_substring_regex(cells, _TRAILING_MINUS, r"-\1"), found[0].as_py()


def _with_ascii_digits(cells: pa.Array) -> pa.Array:
    """Rewrite numbers in other scripts, such as ２９．８５ or ٢٩."""
    if arrow.raw_bytes(cells).max(initial=0) < 128:
        return cells
    foreign = pc.unique(cells.filter(arrow.matches(cells, r"[^\P{Nd}0-9]")))
    for letter in set("".join(foreign.to_pylist())):
        if (plain := _ascii_digit(letter)) != letter:
            cells = pc.replace_substring(cells, letter, plain)
    return cells


def _ascii_digit(letter: str) -> str:
    return str(unicodedata.decimal(letter)) if letter.isdecimal() else _FOREIGN_SIGNS.get(letter, letter)
