"""Converts a column of text or numbers to true dates on demand, and decides if the day or month is first."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta, timezone
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from ....messages import Message, Refusal, ShortList, command_line, in_quotes
from ....numerics import arrow
from ....numerics.arrays import Flags
from ....numerics.cell_text import as_text
from ...settings import DateOrder
from ..numbers import MISSING_WORDS
from .date_formats import DAY_AND_CLOCK, day_of, depends_on_order, order_proven_by, seconds_since_midnight
from .number_dates import with_numbers_spelled_as_dates

_NUMBERED_DAY = r"^\s*(?P<day>\d\d?[-/.]\d\d?[-/.]\d{2,4})"
_DATE_TYPES = (pa.date32(), pa.timestamp("s"), pa.timestamp("us"))
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")


@dataclass(eq=False)
class DayMonthOrder:
    """Decides whether the day or the month comes first, once for all the chunks of a column."""

    name: str | None
    """This is the column's name in the source, or None if a step made the column."""
    given: DateOrder | None
    parts: Callable[[], Iterable[pa.Array]]
    used: DateOrder | None = None
    """It is set once any cell has been read in this order."""

    @cached_property
    def _days(self) -> list[str]:
        """Return the distinct days whose reading depends on the order."""
        days: dict[str, None] = {}
        for part in self.parts():
            found = pc.struct_field(pc.extract_regex(as_text(pc.unique(part)), _NUMBERED_DAY), "day")
            days |= dict.fromkeys(pc.unique(found).drop_null().to_pylist())
        return list(filter(depends_on_order, days))

    @cached_property
    def _proofs(self) -> dict[DateOrder, str]:
        return {order: day for day in reversed(self._days) if (order := order_proven_by(day))}

    @cached_property
    def found(self) -> DateOrder | None:
        """Return the order, or None if the cells leave it open or contradict each other."""
        if self.given:
            return self.given
        if self._proofs:
            return next(iter(self._proofs)) if len(self._proofs) == 1 else None
        # Those who write dates with dots put the day first, and exports read them so too.
        return "day-first" if self._days and all("." in day for day in self._days) else None

    def require(self, name: str, example: str) -> DateOrder:
        """Return the order, or refuse. `name` is the column's current name, which a step may have changed."""
        if self.found:
            self.used = self.found
            return self.found
        if self._proofs:
            raise Refusal.of(
                "date_orders_mixed",
                "Column {name} mixes day-first dates, such as {day_first!q}, with month-first dates, "
                "such as {month_first!q}. Use one date format in the file.",
                name=in_quotes(name),
                day_first=self._proofs["day-first"],
                month_first=self._proofs["month-first"],
            )
        template = Message(
            "In column {name}, dates such as {cell!q} could have the day or the month first. "
            "Use the original column instead, and choose its date order."
            if self.name is None
            else "In column {name}, dates such as {cell!q} could have the day or the month first. "
            "Choose which comes first."
        )
        flags = [] if self.name is None else [self.flag_for(order) for order in _ORDERS]
        flag = Message("{flags}", flags=ShortList.of(flags, conjunction="or"))
        raise Refusal.of("date_order_unknown", template, flag=flag, name=in_quotes(name), cell=example)

    def flag_for(self, order: DateOrder) -> str:
        return "" if self.name is None else command_line("--dates", f"{self.name}={order}")


@dataclass(frozen=True, eq=False)
class _Parsed:
    """These are a column's distinct cells and their dates, each in the local time that is written."""

    cells: pa.Array
    dates: pa.Array
    offsets: pa.Array | None
    faulty: Flags
    order: DateOrder


class TextDates:
    """Reads each distinct cell of a column once, and then gives the dates of any of its rows."""

    def __init__(self, values: pa.Array, order: DayMonthOrder) -> None:
        self._values = values
        self._order = order
        self._parsed: _Parsed | None = None

    def of(self, cells: pa.Array, name: str, *, strict: bool = True) -> pa.Array:
        """Return the cells' dates. Unless `strict`, a cell that is not a date gives a missing value."""
        if (dates := self._iso_dates) is not None:
            return dates if cells.equals(self._values) else cells.cast(dates.type)
        parsed = self._parse(name)
        places = pc.index_in(cells, parsed.cells)
        if strict and parsed.faulty.any():
            faulty = cells.filter(pa.array(parsed.faulty).take(places))
            if len(faulty):
                raise self._refusal(name, as_text(faulty[:1])[0].as_py(), parsed.order)
        return parsed.dates.take(places)

    def offsets(self, cells: pa.Array, name: str) -> pa.Array | None:
        """Return how far each cell's clock is ahead of UTC, or None if the column names no time zone."""
        if self._iso_dates is not None:
            return None
        parsed = self._parse(name)
        return None if parsed.offsets is None else parsed.offsets.take(pc.index_in(cells, parsed.cells))

    def in_one_zone(self, cells: pa.Array, name: str) -> pa.Array:
        """Return the dates by the clock of their commonest time zone, so that they can be put in order."""
        dates = self.of(cells, name)
        offsets = self.offsets(cells, name)
        if offsets is None or len(counts := pc.value_counts(offsets.drop_null())) < 2:
            return dates
        if len(bare := cells.filter(pc.and_(dates.is_valid(), offsets.is_null()))):
            raise Refusal.of(
                "time_zone_missing",
                "Column {name} cannot be sorted, because it has several time zones and {cell!q} has none. "
                "Add the missing time zone in the file.",
                name=in_quotes(name),
                cell=bare[0].as_py(),
            )
        zones, sizes = counts.flatten()
        commonest = zones[pc.index(sizes, pc.max(sizes)).as_py()]
        return pc.add(dates, pc.subtract(commonest, offsets))

    @cached_property
    def _iso_dates(self) -> pa.Array | None:
        """Let Arrow read a column of only ISO dates without zones. It is many times faster than `_parse`."""
        values = self._values
        if not arrow.is_text(values) or values.null_count == len(values):
            return None
        lengths = pc.binary_length(values)
        longest = pc.max(lengths).as_py()
        if pc.equal(lengths, len("2024-01-31 09")).true_count:  # Only Arrow takes an hour alone for a time.
            return None
        try:
            dates = values.cast(pa.date32() if longest == len("2024-01-31") else pa.timestamp("us"))
        except pa.ArrowInvalid:
            return None
        return dates if pc.year(pc.min(dates)).as_py() > 0 else None

    def _parse(self, name: str) -> _Parsed:
        if self._parsed:
            return self._parsed
        cells = pc.unique(self._values).drop_null()
        text = with_numbers_spelled_as_dates(pc.utf8_trim_whitespace(as_text(cells)).fill_null(""))
        missing_words = pa.array(["", "nat", *MISSING_WORDS], text.type)
        is_missing = arrow.flags(pc.is_in(pc.utf8_lower(text), missing_words))
        day, clock, fraction, zone = _split(text)
        days = day.dictionary_encode()
        spellings = days.dictionary.to_pylist()
        example = next(filter(depends_on_order, spellings), None)
        order = "day-first" if example is None else self._order.require(name, example)
        dates = pa.array([day_of(spelling, order) for spelling in spellings], pa.date32()).take(days.indices)
        clocks = clock.dictionary_encode()
        if any(times := clocks.dictionary.to_pylist()):
            seconds = pa.array([seconds_since_midnight(time) if time else 0 for time in times], pa.int64())
            micros = pc.utf8_slice_codeunits(pc.utf8_rpad(fraction, 6, "0"), 0, 6).cast(pa.int64())
            micros = pc.add(pc.multiply(seconds.take(clocks.indices), 10**6), micros)
            if dates.null_count == len(dates):  # These are times of day, with no date at all.
                dates = arrow.with_nulls(micros, arrow.matches(day, ".")).cast(pa.time64("us"))
            else:
                dates = pc.add(dates.cast(pa.timestamp("us")), micros.cast(pa.duration("us")))
        offsets = _offsets(zone) if pa.types.is_timestamp(dates.type) else None
        faulty = arrow.flags(dates.is_null()) & ~is_missing
        self._parsed = _Parsed(cells, arrow.with_nulls(dates, is_missing), offsets, faulty, order)
        return self._parsed

    def _refusal(self, name: str, cell: str, order: DateOrder) -> Refusal:
        (other,) = set(_ORDERS) - {order}
        day = _split(pa.array([cell.strip()]))[0][0].as_py()
        if day_of(day, other) and not day_of(day, order):
            template = Message(
                "Column {name} is read with the day first, but it contains {cell!q}. "
                "Correct that cell, or read the month first."
                if order == "day-first"
                else "Column {name} is read with the month first, but it contains {cell!q}. "
                "Correct that cell, or read the day first."
            )
            flag = self._order.flag_for(other)
            return Refusal.of("date_order_contradicted", template, flag=flag, name=in_quotes(name), cell=cell)
        template = Message(
            "Column {name} contains {cell!q}, which is not a valid date. "
            "Change the step that creates this column."
            if self._order.name is None
            else "Column {name} contains {cell!q}, which is not a valid date. "
            "Correct it in the file, or treat it as missing."
        )
        flag = "" if self._order.name is None else command_line("--missing", f"{self._order.name}={cell}")
        return Refusal.of("not_a_date", template, flag=flag, name=in_quotes(name), cell=cell)


def date_converter(
    parts: Callable[[], Iterable[pa.Array]], given: DateOrder | None
) -> Callable[[pa.Array], pa.Array] | None:
    """Return a function that turns each chunk of a column into dates of one type, for a typed file format.

    Return None where that would need a guess or lose a cell or the differences between time zones.
    """
    order = DayMonthOrder(None, given, parts)
    readers: dict[int, tuple[pa.Array, TextDates]] = {}

    def reader_of(cells: pa.Array) -> TextDates:
        """Return the chunk's reader. The last one is cached, since most columns have only one chunk."""
        if id(cells) not in readers:
            readers.clear()
            readers[id(cells)] = cells, TextDates(cells, order)
        return readers[id(cells)][1]

    types = {pa.date32()}
    offsets = set[timedelta | None]()
    for cells in parts():
        try:
            dates = reader_of(cells).of(cells, "")
            ahead = reader_of(cells).offsets(cells, "")
        except Refusal:
            return None
        if dates.null_count < len(dates):
            types.add(_narrowest_type(dates))
            offsets |= {None} if ahead is None else set(ahead.filter(dates.is_valid()).unique().to_pylist())
    if len(offsets) > 1 or not types <= set(_DATE_TYPES):
        return None
    kind = max(types, key=_DATE_TYPES.index)
    offset = next(iter(offsets), None)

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
        size = timedelta(hours=int(digits[:2] or 0), minutes=int(digits[2:] or 0))
        return -size if zone[0] == "-" else size

    encoded = zones.dictionary_encode()
    if not any(names := encoded.dictionary.to_pylist()):
        return None
    offsets = pa.array([offset(name) if name else None for name in names], pa.duration("us"))
    return offsets.take(encoded.indices)
