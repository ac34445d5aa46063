"""A column of text or numbers as true dates. Nothing is worked out until a step or an export asks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta, timezone
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from ....messages import Refusal, command_line, in_quotes, quoted
from ....numerics import arrow
from ....numerics.arrays import Flags
from ....numerics.cell_text import as_text
from ...settings import DateOrder
from ..numbers import MISSING_WORDS
from .date_spellings import DAY_AND_CLOCK, day_of, depends_on_order, order_proven_by, seconds_of
from .number_dates import with_numbers_spelled_as_dates

_NUMBERED_DAY = r"^\s*(?P<day>\d\d?[-/.]\d\d?[-/.]\d{2,4})"
_DATE_TYPES = (pa.date32(), pa.timestamp("s"), pa.timestamp("us"))
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")


class DayMonthOrder:
    """Whether the day or the month comes first, settled once for all the parts of a column."""

    def __init__(
        self, name: str | None, given: DateOrder | None, parts: Callable[[], Iterable[pa.Array]]
    ) -> None:
        """`name` is the column's in the source, and None for one that a step made."""
        self.name, self.given, self._parts = name, given, parts
        self.used: DateOrder | None = None
        """The order, once any cell has been read by it."""

    @cached_property
    def _days(self) -> list[str]:
        """The distinct days whose reading depends on the order."""
        days: dict[str, None] = {}
        for part in self._parts():
            found = pc.struct_field(pc.extract_regex(as_text(pc.unique(part)), _NUMBERED_DAY), "day")
            days |= dict.fromkeys(pc.unique(found).drop_null().to_pylist())
        return list(filter(depends_on_order, days))

    @cached_property
    def _proofs(self) -> dict[DateOrder, str]:
        return {order: day for day in reversed(self._days) if (order := order_proven_by(day))}

    @cached_property
    def found(self) -> DateOrder | None:
        """None if the cells leave it open, or contradict each other."""
        if self.given:
            return self.given
        if self._proofs:
            return next(iter(self._proofs)) if len(self._proofs) == 1 else None
        # Those who write dates with dots put the day first, and exports read them so too.
        return "day-first" if self._days and all("." in day for day in self._days) else None

    def required(self, shown: str, example: str) -> DateOrder:
        """`shown` is what the column is called by now."""
        if self.found:
            self.used = self.found
            return self.found
        if self._proofs:
            day_first, month_first = (quoted([self._proofs[order]]) for order in _ORDERS)
            raise Refusal(
                f"Column {in_quotes(shown)} has dates with the day first, such as {day_first}, "
                "and with the month "
                f"first, such as {month_first}. Correct the file, so that all are written one way."
            )
        fault = (
            f"Column {in_quotes(shown)} has dates such as {quoted([example])}, "
            "whose day and month cannot be told apart."
        )
        if self.name is None:
            raise Refusal(f"{fault} Use the column that it was made from, and say which comes first there.")
        raise Refusal(f"{fault} Say which comes first.", flag=" or ".join(map(self.flag_for, _ORDERS)))

    def flag_for(self, order: DateOrder) -> str:
        return "" if self.name is None else command_line("--dates", f"{self.name}={order}")


@dataclass(frozen=True, eq=False)
class _Parsed:
    cells: pa.Array
    """The distinct ones."""
    dates: pa.Array
    """By the clock as it is written."""
    offsets: pa.Array | None
    faulty: Flags
    order: DateOrder


class TextDates:
    """Reads each distinct cell of a column once, and then gives the dates of any of its rows."""

    def __init__(self, values: pa.Array, order: DayMonthOrder) -> None:
        self._values, self._order = values, order
        self._parsed: _Parsed | None = None

    def of(self, cells: pa.Array, shown: str, *, strict: bool = True) -> pa.Array:
        """Unless `strict`, a cell that is no date gives a gap."""
        parsed = self._parsed = self._parsed or self._parse(shown)
        places = pc.index_in(cells, parsed.cells)
        if strict and parsed.faulty.any():
            faulty = cells.filter(pa.array(parsed.faulty).take(places))
            if len(faulty):
                raise self._refusal(shown, as_text(faulty[:1])[0].as_py(), parsed.order)
        return parsed.dates.take(places)

    def offsets(self, cells: pa.Array, shown: str) -> pa.Array | None:
        """Return how far each cell's clock is ahead of UTC, or None if the column names no time zone."""
        parsed = self._parsed = self._parsed or self._parse(shown)
        return None if parsed.offsets is None else parsed.offsets.take(pc.index_in(cells, parsed.cells))

    def in_one_zone(self, cells: pa.Array, shown: str) -> pa.Array:
        """Return the dates by the clock of their commonest time zone, so that they can be put in order."""
        dates, offsets = self.of(cells, shown), self.offsets(cells, shown)
        if offsets is None or len(counts := pc.value_counts(offsets.drop_null())) < 2:
            return dates
        if len(bare := cells.filter(pc.and_(dates.is_valid(), offsets.is_null()))):
            raise Refusal(
                f"Column {in_quotes(shown)} has times in several time zones, and {quoted([bare[0].as_py()])} "
                "has no time zone, so they cannot be put in order. Add its time zone in the file."
            )
        usual = counts.field("values")[
            pc.index(counts.field("counts"), pc.max(counts.field("counts"))).as_py()
        ]
        return pc.add(dates, pc.subtract(usual, offsets))

    def _parse(self, shown: str) -> _Parsed:
        cells = pc.unique(self._values).drop_null()
        text = with_numbers_spelled_as_dates(pc.utf8_trim_whitespace(as_text(cells)).fill_null(""))
        is_gap = arrow.flags(pc.is_in(pc.utf8_lower(text), pa.array(["", "nat", *MISSING_WORDS], text.type)))
        day, clock, fraction, zone = _split(text)
        days, clocks = day.dictionary_encode(), clock.dictionary_encode()
        spellings = days.dictionary.to_pylist()
        example = next(filter(depends_on_order, spellings), None)
        order = "day-first" if example is None else self._order.required(shown, example)
        dates = pa.array([day_of(one, order) for one in spellings], pa.date32()).take(days.indices)
        if any(times := clocks.dictionary.to_pylist()):
            seconds = pa.array([seconds_of(one) if one else 0 for one in times], pa.int64())
            micros = pc.utf8_slice_codeunits(pc.utf8_rpad(fraction, 6, "0"), 0, 6).cast(pa.int64())
            micros = pc.add(pc.multiply(seconds.take(clocks.indices), 10**6), micros)
            if dates.null_count == len(dates):  # Times of day, with no date at all.
                dates = arrow.blanked(micros, arrow.matches(day, ".")).cast(pa.time64("us"))
            else:
                dates = pc.add(dates.cast(pa.timestamp("us")), micros.cast(pa.duration("us")))
        offsets = _offsets(zone) if pa.types.is_timestamp(dates.type) else None
        return _Parsed(
            cells, arrow.blanked(dates, is_gap), offsets, arrow.flags(dates.is_null()) & ~is_gap, order
        )

    def _refusal(self, shown: str, cell: str, order: DateOrder) -> Refusal:
        (other,) = set(_ORDERS) - {order}
        day = _split(pa.array([cell.strip()]))[0][0].as_py()
        if day_of(day, other) and not day_of(day, order):
            return Refusal(
                f"Column {in_quotes(shown)} is read with the {order.replace('-', ' ')}, "
                f"but holds {quoted([cell])}. "
                "Correct that cell, or change which comes first.",
                flag=self._order.flag_for(other),
            )
        fault = f"Column {in_quotes(shown)} holds {quoted([cell])}, which cannot be read as a date."
        if self._order.name is None:
            return Refusal(f"{fault} Change the step that makes it.")
        flag = command_line("--missing", f"{self._order.name}={cell}")
        return Refusal(f"{fault} Correct it, or treat it as missing.", flag=flag)


def date_converter(
    parts: Callable[[], Iterable[pa.Array]], given: DateOrder | None
) -> Callable[[pa.Array], pa.Array] | None:
    """Return what turns each part of a column into dates of one type, for a format that has such types.

    Return None where that would need a guess or lose a cell or the differences between time zones.
    """
    order = DayMonthOrder(None, given, parts)
    readers: dict[int, tuple[pa.Array, TextDates]] = {}

    def reader_of(cells: pa.Array) -> TextDates:
        """Remember the last part, since most columns have only one."""
        if id(cells) not in readers:
            readers.clear()
            readers[id(cells)] = cells, TextDates(cells, order)
        return readers[id(cells)][1]

    types, offsets = {pa.date32()}, set[timedelta | None]()
    for cells in parts():
        try:
            dates, ahead = reader_of(cells).of(cells, ""), reader_of(cells).offsets(cells, "")
        except Refusal:
            return None
        if dates.null_count < len(dates):
            types.add(_narrowest_type(dates))
            offsets |= {None} if ahead is None else set(ahead.filter(dates.is_valid()).unique().to_pylist())
    if len(offsets) > 1 or not types <= set(_DATE_TYPES):
        return None
    kind, offset = max(types, key=_DATE_TYPES.index), next(iter(offsets), None)

    def convert(cells: pa.Array) -> pa.Array:
        dates = reader_of(cells).of(cells, "")
        dates = pa.nulls(len(dates), kind) if dates.null_count == len(dates) else dates.cast(kind)
        if offset is None:
            return dates
        moments = pc.subtract(dates, pa.scalar(offset, pa.duration(kind.unit)))
        return moments.cast(pa.timestamp(kind.unit, timezone(offset) if offset else "UTC"))

    return convert


def _narrowest_type(dates: pa.Array) -> pa.DataType:
    if pa.types.is_timestamp(dates.type) and pc.floor_temporal(dates, unit="second").equals(dates):
        return pa.timestamp("s")
    return dates.type


def _split(text: pa.Array) -> tuple[pa.Array, pa.Array, pa.Array, pa.Array]:
    """Return each cell's day, time, fraction of a second and time zone."""
    day, clock, fraction, zone = pc.extract_regex(text, DAY_AND_CLOCK).flatten()
    if pc.any(pc.not_equal(fraction, "")).as_py():
        clock = pc.replace_substring_regex(clock, r"[.,]\d+", "")
    return day, clock, fraction, zone


def _offsets(zones: pa.Array) -> pa.Array | None:
    def offset(zone: str) -> timedelta:
        digits = "".join(filter(str.isdigit, zone))
        return timedelta(hours=int(digits[:2] or 0), minutes=int(digits[2:] or 0)) * (
            -1 if zone[0] == "-" else 1
        )

    encoded = zones.dictionary_encode()
    if not any(names := encoded.dictionary.to_pylist()):
        return None
    return pa.array([offset(name) if name else None for name in names], pa.duration("us")).take(
        encoded.indices
    )
