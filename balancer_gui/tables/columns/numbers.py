"""Finding the numbers in a column of text, however they are spelled."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ...numerics.arrays import Flags, Ints
from ..settings import Mark
from .number_signs import SPACES, UNIT, plain_digits, with_minus_in_front, with_plain_digits, without_unit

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
_EXPONENT = r"(?:[eE][+-]?\d{1,3})?"
_INFINITY = r"^[+-]?(?i:inf|infinity)$"
EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_LOOSE = re.compile(
    rf"(?:{UNIT} ?)?[-+−(]?{UNIT}?[{SPACES}]?[.,]?\d[\d.,'’{SPACES}]*{_EXPONENT}{UNIT}?\)?[−-]?|{_INFINITY}",
    re.ASCII,
)


def _grammar(decimal: str, thousands: str) -> str:
    whole = (
        rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}})"
    )
    return rf"^[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}$|{_INFINITY}"


_GRAMMARS: dict[Mark, str] = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def _no_rows() -> Ints:
    return np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Numbers:
    values: pa.Array
    """int64 or float64, and null where a cell holds no number."""
    decimal: Mark | None = None
    """The decimal mark that the column proves, or was given."""
    unsettled: str | None = None
    """A cell such as '1.234', when nothing in the column tells which way to read it."""
    words: Ints = field(default_factory=_no_rows)
    """The cells that hold a word for 'missing'."""
    strays: Ints = field(default_factory=_no_rows)
    """The cells that hold anything else."""
    unit: str = ""
    """The currency, percent sign or other unit that was taken off."""
    code: str | None = None
    """A cell that would lose something as a number: leading zeros, a phone number's plus, or digits."""
    trailing_minus: str | None = None
    """A cell such as '88.47-'."""

    @property
    def count(self) -> int:
        return len(self.values) - self.values.null_count


def looks_like_number(cell: str) -> bool:
    return _LOOSE.fullmatch(cell if cell.isascii() else plain_digits(cell)) is not None


def is_missing_word(cell: str) -> bool:
    return cell.lower() in MISSING_WORDS


def missing_labels(labels: pa.Array) -> list[str]:
    """Those that seem to mean missing. 'None' and its like are usually an answer, and so is - beside +."""
    plain = pc.utf8_lower(pc.utf8_trim_whitespace(labels))
    words = (MISSING_WORDS - {"none", "nil", "yok"}) | _UNKNOWN
    words -= {"-", "--", "–"} if arrow.matches(plain, r"^\++$").any() else set()
    return labels.filter(pc.is_in(plain, pa.array(words, plain.type))).to_pylist()


def worth_parsing(cells: pa.Array) -> bool:
    """A quick look, to spare plain text the full search."""
    seen = [cell for cell in arrow.sample(cells, 200).to_pylist() if not is_missing_word(cell)]
    return 2 * sum(map(looks_like_number, seen)) >= len(seen)


def parse_numbers(
    cells: pa.Array, decimal: Mark | None, stored: Flags | None = None, *, any_unit: bool = False
) -> Numbers:
    """Read a `TEXT` column. `stored` marks the cells that a workbook held as true numbers."""
    if stored is not None and stored.any():
        typed = parse_numbers(arrow.blanked(cells, stored), decimal, any_unit=any_unit)
        true = parse_numbers(arrow.blanked(cells, ~stored), ".")
        same = typed.values.type == true.values.type
        parts = [
            part.values if same else part.values.cast(pa.float64(), safe=False) for part in (typed, true)
        ]
        return replace(typed, values=pc.coalesce(*parts))
    numbers = _plainly_spelled(cells, decimal)
    if numbers is None:
        words = arrow.flags(pc.is_in(pc.utf8_lower(cells), pa.array(sorted(MISSING_WORDS), arrow.TEXT)))
        cells = with_plain_digits(arrow.blanked(cells, words))
        plain = _plainly_spelled(cells, decimal) if words.any() else None
        numbers = plain or _freely_spelled(cells, decimal, any_unit)
        numbers = replace(numbers, words=np.flatnonzero(words))
    return replace(numbers, code=_first_code(cells, numbers))


def _plainly_spelled(cells: pa.Array, decimal: Mark | None) -> Numbers | None:
    """The fast way, for columns with one mark at most and nothing else but digits, signs and exponents."""
    characters = arrow.raw_bytes(cells.drop_null())  # A blanked cell keeps its bytes.
    marks = [mark for mark in _GRAMMARS if (characters == ord(mark)).any()]
    if len(marks) > 1 or (marks and decimal not in (None, marks[0])) or characters.max(initial=0) > ord("e"):
        return None
    bare = arrow.with_byte_replaced(cells, ",", ".") if marks == [","] else cells
    if not marks and (characters == ord("+")).any():  # Arrow would take +1 for a fraction.
        bare = pc.replace_substring_regex(bare, r"^\+(\d)", r"\1")
    values = _converted(bare)
    if values is None or not pc.all(pc.is_finite(values), min_count=0).as_py():
        return None
    if marks and decimal is None and (example := _unsettled(cells, marks[0])):
        return Numbers(values, unsettled=example)
    return Numbers(values, marks[0] if marks else decimal)


def _converted(cells: pa.Array) -> pa.Array | None:
    for kind in (pa.int64(), pa.float64()):
        try:
            arrow.sample(cells, 50).cast(kind)  # Failing on a million cells takes far longer.
            # Arrow would take 0x10 for an integer.
            if kind == pa.float64() or arrow.raw_bytes(cells.drop_null()).max(initial=0) <= ord("9"):
                return cells.cast(kind)
        except pa.ArrowInvalid:
            continue
    return None


def _unsettled(cells: pa.Array, mark: Mark) -> str | None:
    for part in (cells[:1000], cells):
        marked = part.filter(pc.match_substring(part, mark))
        if not arrow.matches(marked, EITHER_WAY).all():
            return None
    return marked[0].as_py()


def _freely_spelled(cells: pa.Array, decimal: Mark | None, any_unit: bool) -> Numbers:
    bare, trailing_minus = with_minus_in_front(cells)
    bare, unit = without_unit(bare, any_unit)
    if unit and not trailing_minus:
        bare, trailing_minus = with_minus_in_front(bare)
    bare = pc.replace_substring_regex(pc.replace_substring(bare, "−", "-"), r"^\(([^+-].*)\)$", r"-\1")
    grouping = f"[{SPACES}'’]"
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
    bare = pc.replace_substring(arrow.blanked(bare, ~fits[mark]), "," if mark == "." else ".", "")
    bare = pc.utf8_ltrim(pc.replace_substring(bare, ",", "."), "+")
    if unit == "%":  # Moving the point in the text is exact, where dividing by 100 is not.
        percent = arrow.matches(cells, "%")
        bare = arrow.blanked(bare, percent & arrow.matches(bare, "[eEnN]"))
        bare = pc.if_else(percent, pc.binary_join_element_wise(bare, arrow.text("e-2"), arrow.text("")), bare)
    values = _converted(bare)
    assert values is not None
    values = arrow.blanked(values, arrow.flags(pc.is_inf(values)) & ~arrow.matches(bare, _INFINITY))
    strays = np.flatnonzero(arrow.flags(cells.is_valid()) & ~arrow.flags(values.is_valid()))
    return Numbers(values, decimal, unsettled, strays=strays, unit=unit, trailing_minus=trailing_minus)


def _first_code(cells: pa.Array, numbers: Numbers) -> str | None:
    suspects = cells.take(_starting_like_codes(cells))
    codes = suspects.filter(arrow.matches(suspects, r"^(?:0\d+(?:[.,]\d+)?|\+[\d ]{9,})$"))
    values = arrow.floats(numbers.values)
    is_long = ((values >= 1e15) | (values <= -1e15)).any()
    if not len(codes) and is_long and not (values > np.floor(values)).any():
        codes = cells.filter(arrow.matches(cells, r"^-?\d{16,}$"))
    return codes[0].as_py() if len(codes) else None


def _starting_like_codes(cells: pa.Array) -> Ints:
    """The cells that may begin with a plus, or with a zero and another digit."""
    letters, ends = arrow.raw_bytes(cells), arrow.cell_ends(cells)
    if len(letters) < 2:
        return _no_rows()
    first = letters.take(ends[:-1], mode="clip")
    zeros = np.flatnonzero(first == ord("0"))
    seconds = ends[zeros] + 1
    padded = zeros[(seconds < ends[zeros + 1]) & (letters.take(seconds, mode="clip") >= ord("0"))]
    return np.concatenate([padded, np.flatnonzero(first == ord("+"))])
