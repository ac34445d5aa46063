"""Defines `Batch` and `Column`, through which a preparer or a formula reads some of a table's rows.

A column gives its cells as numbers, dates or labels, and can count, order, match and replace its labels.
"""

import threading
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from cachetools import LRUCache

from ..messages import Message, Refusal, UnknownColumns, in_quotes
from ..numerics import arrow
from ..numerics.arrays import MISSING_CODE, Flags, Floats, Ints, read_only
from ..numerics.cell_text import as_text
from ..numerics.levels import Levels
from .label_order import no_before_yes, scale_order

Kind: TypeAlias = Literal["number", "integer", "category", "text", "date"]
Role: TypeAlias = Literal["feature", "target", "carried"]

NUMERIC_KINDS: tuple[Kind, ...] = ("number", "integer")

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a batch. Each view of its values is computed only when it is asked for."""

    name: str
    kind: Kind
    role: Role
    _cells: Callable[[], pa.Array]
    _numbers: Floats | None = None
    _levels: Levels | None = None
    _dates: Callable[[], pa.Array] | None = None
    _unrepaired: Callable[[], Floats] | None = None
    encodes: bool = False
    """It is true if the column's numbers stand for labels."""
    declared: tuple[str, ...] = ()
    """These are its labels in the order that its file declares, if it declares one."""
    _utc_offsets: Callable[[], pa.Array | None] = lambda: None
    ordered: bool = False
    """It is true for an ordinal category, whose `declared` ranks its labels from lowest to highest."""
    value_codes: Mapping[str, int | float | str] = field(default_factory=dict)
    """This is the code that its file stores for each label, as SPSS and Stata files do."""

    @cached_property
    def cells(self) -> pa.Array:
        """Return the values as an export would write them."""
        return self._cells()

    @cached_property
    def holds_numbers(self) -> bool:
        """Return whether the cells are numbers. Those of a category may be, as in a 0/1 column."""
        return self._numbers is not None or arrow.is_numeric(self.cells)

    @cached_property
    def numbers(self) -> Floats:
        """Return the values as floats, with NaN for a missing one. True is 1 and false is 0."""
        if self._numbers is not None:
            return read_only(self._numbers)
        if self.holds_numbers or pa.types.is_boolean(self.cells.type):
            return read_only(arrow.floats_as_shown(self.cells))
        if self.cells.null_count < len(self.cells):
            raise Refusal.of(
                "not_numbers",
                "Column {name} contains text such as {example!q}, but the step needs numbers. "
                "Remove the column from the step, or change its type to number.",
                name=in_quotes(self.name),
                example=as_text(self.cells.drop_null()[:1]).to_pylist(),
            )
        return np.full(len(self.cells), np.nan)

    @cached_property
    def unrepaired(self) -> Floats:
        """Return the numbers before any step filled or clipped them. Once scaled, they are `numbers`."""
        return self.numbers if self._unrepaired is None else read_only(self._unrepaired())

    @cached_property
    def dates(self) -> pa.Array:
        """Return Arrow dates or timestamps, however they are spelled. Other cells raise a Refusal."""
        if pa.types.is_temporal(self.cells.type):
            return self.cells
        if self.gaps.all():
            return pa.nulls(len(self.cells), pa.date32())
        if self._dates is None:
            raise Refusal.of(
                "not_dates",
                "Column {name} does not contain dates. Choose a date column.",
                name=in_quotes(self.name),
            )
        return self._dates()

    @cached_property
    def utc_offsets(self) -> pa.Array | None:
        """Return how far each time is ahead of UTC, as Arrow durations, or None without a time zone."""
        if getattr(self.cells.type, "tz", None):
            moments = self.cells.cast(pa.timestamp("us", self.cells.type.tz), safe=False)
            return pc.subtract(pc.local_timestamp(moments), moments.cast(pa.timestamp("us")))
        return self._utc_offsets()

    @cached_property
    def gaps(self) -> Flags:
        if self._numbers is not None:
            return np.isnan(self._numbers)
        if self._levels is not None:
            return self._levels.codes == MISSING_CODE
        return np.asarray(pc.is_null(self.cells, nan_is_null=True))

    @cached_property
    def counts(self) -> dict[str, int]:
        """Return the labels that these rows have, in sorted order, each with its number of rows."""
        pairs = zip(self._labels, self._distinct.counts.tolist(), strict=True)
        return {label: count for label, count in pairs if count}

    @cached_property
    def natural_order(self) -> list[str]:
        """Return the labels from lowest to highest, or with no before yes, or else an empty list."""
        return self.scale_order or no_before_yes(list(self.counts))

    @cached_property
    def scale_order(self) -> list[str]:
        """Return the labels in rising order, or none unless it is ordinal or they form a well-known scale."""
        labels = list(self.counts)
        if self.ordered:
            return list(dict.fromkeys([*(label for label in self.declared if label in self.counts), *labels]))
        return scale_order(labels)

    @cached_property
    def is_tick_box(self) -> bool:
        """Return whether the rows hold one label or nothing, so that a blank means "not ticked"."""
        return self.kind == "category" and len(self.counts) == 1 and bool(self.gaps.any())

    @cached_property
    def blanks_are_answers(self) -> bool:
        """Return whether it is a tick box, or a category that is mostly blank, such as complaints."""
        has_labels = self.kind == "category" and not self.encodes and bool(self.counts)
        return has_labels and (self.is_tick_box or bool(self.gaps.mean() > 0.5))

    def codes(self, labels: Sequence[str]) -> Ints:
        """Return each row's position in `labels`: -1 if it is missing, and `len(labels)` for other labels.

        A label matches however another source has typed it: 2 as 2.0, True as true, or a day as its midnight.
        """
        places = self._positions_in(labels)
        if len(labels) in places:  # Numbers may have become text, beside a word or in a step.
            as_numbers = _first_positions(map(_normalised_number, labels))
            places = [
                as_numbers.get(label.removesuffix(".0"), place) if place == len(labels) else place
                for label, place in zip(self._labels, places, strict=True)
            ]
        return np.array([*places, MISSING_CODE], np.int32).take(self._distinct.codes)

    def has(self, labels: Sequence[str]) -> Flags:
        """Return, for each label, whether any of these rows has it."""
        present = np.array(self._positions_in(labels))[self._distinct.counts > 0]
        return np.isin(np.arange(len(labels)), present)

    def relabelled(self, labels: Mapping[str, str], gaps: str = "") -> pa.Array:
        """Return the cells with these labels replaced, and the label `gaps` for each missing value.

        An empty label is missing. The cells keep their type if it can hold every new label, or become text.
        """
        old, new = _in_common_type(self._distinct.values, [*labels.values(), gaps])
        places = enumerate(self._positions_in(list(labels)))
        sources = [len(old) + place if 0 <= place < len(labels) else level for level, place in places]
        cells = pa.concat_arrays([old, new]).take(pa.array([*sources, len(old) + len(labels)], pa.int64()))
        levels = Levels.of(cells)
        codes = levels.codes.take(self._distinct.codes)
        missing = codes == MISSING_CODE
        indices = pa.array(codes, mask=missing if missing.any() else None)
        return pa.DictionaryArray.from_arrays(indices, levels.values, safe=False)

    def _positions_in(self, labels: Sequence[str]) -> list[int]:
        """Return the position in `labels` of each of the column's distinct values."""
        exact = {label: position for position, label in enumerate(labels)}
        normalise = _normalised_number if arrow.is_numeric(self._distinct.values) else _normalised_text
        alike = {"": MISSING_CODE} | _first_positions(map(normalise, labels))
        return [exact.get(label, alike.get(normalise(label), len(labels))) for label in self._labels]

    @cached_property
    def _distinct(self) -> Levels:
        return Levels.of(self.cells) if self._levels is None else self._levels

    @cached_property
    def _labels(self) -> list[str]:
        return as_text(self._distinct.values).to_pylist()


@dataclass(frozen=True, eq=False)
class Batch:
    """A batch is some rows of a table. `batch[name]` is any column that the step reads."""

    rows: int
    columns: tuple[Column, ...]
    """These are the columns that the analyst picked for the step, or else its default columns."""
    _readable: Mapping[str, Column]
    labels: Ints | None = None
    """In `fit`, if there is a target, this is each row's class, with -1 for none."""
    capacity: int = 10_000
    """In `fit`, this is how many columns the table may gain."""
    class_names: tuple[str, ...] = ()
    """In `fit`, these are the classes that `labels` count from 0."""
    _cache: LRUCache[Hashable, Any] = field(default_factory=lambda: LRUCache(32), init=False, repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False)

    def cached(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Return `make()`, and keep it under this key. Use it for an index of another table."""
        with self._lock:
            value: Value | None = self._cache.get(key)
        if value is None:
            value = make()  # Other threads may make other values meanwhile.
            with self._lock:
                value = self._cache.setdefault(key, value)
        return value

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self._readable)

    def __contains__(self, name: str) -> bool:
        return name in self._readable

    def __getitem__(self, name: str) -> Column:
        if name not in self._readable:
            template = Message("The table has no column {name}. Add it, or change the step.")
            raise UnknownColumns(Message(template, name=in_quotes(name)), names=[name])
        return self._readable[name]


def _first_positions(labels: Iterable[str]) -> dict[str, int]:
    return {label: position for position, label in reversed(list(enumerate(labels)))}


def _in_common_type(values: pa.Array, labels: Sequence[str]) -> tuple[pa.Array, pa.Array]:
    texts = pa.array([label or None for label in labels], arrow.TEXT)
    wider = [pa.int64(), pa.float64()] if arrow.is_numeric(values) else []
    for kind in (values.type, *wider):
        with suppress(pa.ArrowException):
            typed = texts.cast(kind)
            if as_text(typed).equals(texts):  # Otherwise '007' would become 7, and '1' true.
                return values.cast(kind), typed
    return as_text(values), texts


def _normalised_text(label: str) -> str:
    text = unicodedata.normalize("NFC", label).strip().removesuffix(" 00:00:00")
    return text.lower() if text.lower() in ("true", "false") else text


def _normalised_number(label: str) -> str:
    for parse in (int, float):
        try:
            number = parse(label)
            return str(int(number) if number == int(number) else number)
        except (ValueError, OverflowError):
            continue
    return label
