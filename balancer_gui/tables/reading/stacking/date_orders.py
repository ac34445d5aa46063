"""Makes the dates of a stack's column readable in one way, where its pieces write them differently."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ....messages import Message, Note
from ....numerics import arrow
from ....numerics.cell_text import as_text
from ...columns.dates.date_formats import day_of, depends_on_order, holds_dates, order_proven_by
from ...columns.dates.number_dates import holds_number_dates, with_numbers_spelled_as_dates
from ...settings import DateOrder
from ...sheet import Cells
from .decimal_marks import Part

_DAY_AND_REST = r"(?s)^\s*(?P<day>\d\d?[-/.]\d\d?[-/.]\d{2,4})(?P<rest>.*)$"


@dataclass(frozen=True)
class _Evidence:
    spelling: frozenset[str]
    """These are the marks between day and month. There are none if no date depends on the order."""
    proven: frozenset[DateOrder]


def with_one_date_order(texts: Sequence[pa.Array]) -> list[pa.Array]:
    """Keep the spelling if one order reads every piece rightly. Otherwise write the settled ones as ISO.

    The analyst is asked about the rest, as for a single file.
    """
    evidence = list(map(_evidence_in, texts))
    orders = [_order_of(own, evidence) for own in evidence]
    if len({order for own, order in zip(evidence, orders, strict=True) if own.spelling}) < 2:
        return list(texts)
    return [_as_iso(text, order) if order else text for text, order in zip(texts, orders, strict=True)]


def with_numbers_as_dates(name: str, parts: list[Part], notes: list[Note]) -> list[Part]:
    """Where one piece has dates, spell out another's numbers such as 20240131, or a spreadsheet's 45322."""
    if not any(part.numbers and part.numbers.count for part in parts) or not any(map(_has_dates, parts)):
        return parts
    result = list(parts)
    for at, part in enumerate(parts):
        numbers = part.numbers
        # The other pieces show that these are dates, as a fitting name would.
        if (
            numbers
            and numbers.count
            and not len(numbers.unparsed)
            and holds_number_dates("date", numbers.values)
        ):
            result[at] = Part(part.piece, Cells(with_numbers_spelled_as_dates(as_text(numbers.values))))
            template = Message(
                "In column {columns} of {piece!q}, the numbers are read as dates, because other files have "
                "dates there."
            )
            notes.append(Note.of("numbers_as_dates", template, columns=[name], piece=part.piece))
    return result


def _has_dates(part: Part) -> bool:
    values = part.cells.values
    if part.numbers or part.is_empty:
        return False
    return holds_dates(values) if arrow.is_text(values) else bool(pa.types.is_temporal(values.type))


def _evidence_in(text: pa.Array) -> _Evidence:
    days = []
    if arrow.matches(arrow.sample(text, 200), _DAY_AND_REST).any() and holds_dates(text):
        found = pc.struct_field(pc.extract_regex(text.unique(), _DAY_AND_REST), "day")
        days = list(filter(depends_on_order, found.unique().drop_null().to_pylist()))
    marks = frozenset(letter for day in days for letter in day if not letter.isdigit())
    return _Evidence(marks, frozenset(filter(None, map(order_proven_by, days))))


def _order_of(own: _Evidence, every: list[_Evidence]) -> DateOrder | None:
    """A piece whose days are all 12 or less has the order that pieces of the same spelling show."""
    proven = own.proven or {
        order for other in every if other.spelling == own.spelling for order in other.proven
    }
    if proven:
        return next(iter(proven)) if len(proven) == 1 else None
    return "day-first" if own.spelling == {"."} else None


def _as_iso(text: pa.Array, order: DateOrder) -> pa.Array:
    day, rest = pc.extract_regex(text, _DAY_AND_REST).flatten()
    encoded = day.dictionary_encode()
    days = [day_of(spelling, order) for spelling in encoded.dictionary.to_pylist()]
    iso = pa.array([day and day.isoformat() for day in days], arrow.TEXT).take(encoded.indices)
    return pc.coalesce(pc.binary_join_element_wise(iso, rest, arrow.text("")), text)
