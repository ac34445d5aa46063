"""What a preparer is given: some rows, column by column."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..messages import Refusal, UnknownColumns, in_quotes, quoted
from ..numerics import arrow
from ..numerics.arrays import NONE, Flags, Floats, Ints, read_only
from ..numerics.cell_text import as_text
from ..numerics.levels import Levels
from .label_order import no_before_yes, scale_order

Kind: TypeAlias = Literal["number", "integer", "category", "text", "date"]
Role: TypeAlias = Literal["feature", "target", "carried"]

NUMERIC: tuple[Kind, ...] = ("number", "integer")


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a batch. Each view of its values is worked out only when it is asked for."""

    name: str
    kind: Kind
    role: Role
    _cells: Callable[[], pa.Array]
    _numbers: Floats | None = None
    _levels: Levels | None = None
    _dates: Callable[[], pa.Array] | None = None
    _unrepaired: Callable[[], Floats] | None = None
    encodes: bool = False
    """Its numbers stand for labels."""
    declared: tuple[str, ...] = ()
    """Its labels in the order that its file declares, if it does."""
    _utc_offsets: Callable[[], pa.Array | None] = lambda: None
    ordered: bool = False
    """It is an ordinal category, and `declared` ranks its labels from lowest to highest."""
    value_codes: Mapping[str, int | float | str] = field(default_factory=dict)
    """The code that its file stores for each label, as SPSS and Stata files do."""

    @cached_property
    def cells(self) -> pa.Array:
        """As an export would write them."""
        return self._cells()

    @cached_property
    def holds_numbers(self) -> bool:
        """A category may hold numbers too, as a 0/1 flag does."""
        return self._numbers is not None or arrow.is_numeric(self.cells)

    @cached_property
    def numbers(self) -> Floats:
        """With NaN for a gap. True is 1 and false is 0."""
        if self._numbers is not None:
            return read_only(self._numbers)
        if self.holds_numbers or pa.types.is_boolean(self.cells.type):
            return read_only(arrow.floats_as_shown(self.cells))
        if self.cells.null_count < len(self.cells):
            example = quoted(as_text(self.cells.drop_null()[:1]).to_pylist())
            raise Refusal(
                f"Column {in_quotes(self.name)} holds text such as {example}, where numbers are needed. "
                "Leave it out of the step, or make its kind 'number'."
            )
        return np.full(len(self.cells), np.nan)

    @cached_property
    def unrepaired(self) -> Floats:
        """Its numbers before any step filled or clipped them. A scaled column has only its `numbers`."""
        return self.numbers if self._unrepaired is None else read_only(self._unrepaired())

    @cached_property
    def dates(self) -> pa.Array:
        """As Arrow dates or timestamps, however they are spelled. Any other cells raise a Refusal."""
        if pa.types.is_temporal(self.cells.type):
            return self.cells
        if self.gaps.all():
            return pa.nulls(len(self.cells), pa.date32())
        if self._dates is None:
            raise Refusal(f"Column {in_quotes(self.name)} does not hold dates. Choose one that does.")
        return self._dates()

    @cached_property
    def utc_offsets(self) -> pa.Array | None:
        """How far each time's clock is ahead of UTC, as Arrow durations. None if no time zone is named."""
        if getattr(self.cells.type, "tz", None):
            moments = self.cells.cast(pa.timestamp("us", self.cells.type.tz), safe=False)
            return pc.subtract(pc.local_timestamp(moments), moments.cast(pa.timestamp("us")))
        return self._utc_offsets()

    @cached_property
    def gaps(self) -> Flags:
        if self._numbers is not None:
            return np.isnan(self._numbers)
        if self._levels is not None:
            return self._levels.codes == NONE
        return np.asarray(pc.is_null(self.cells, nan_is_null=True))

    @cached_property
    def counts(self) -> dict[str, int]:
        """The labels that these rows have, in sorted order, each with its number of rows."""
        pairs = zip(self._labels, self._distinct.counts.tolist(), strict=True)
        return {label: count for label, count in pairs if count}

    @cached_property
    def natural_order(self) -> list[str]:
        """Its labels from lowest to highest, or with no before yes. Empty if they have no such order."""
        return self.scale_order or no_before_yes(list(self.counts))

    @cached_property
    def scale_order(self) -> list[str]:
        """Its labels from lowest to highest. Empty unless it is ordinal, or they form a well-known scale."""
        labels = list(self.counts)
        if self.ordered:
            return list(dict.fromkeys([*(one for one in self.declared if one in self.counts), *labels]))
        return scale_order(labels)

    @cached_property
    def is_tick_box(self) -> bool:
        """Its rows hold one label or nothing, so a blank means "not ticked"."""
        return self.kind == "category" and len(self.counts) == 1 and bool(self.gaps.any())

    @cached_property
    def blanks_are_answers(self) -> bool:
        """It is a tick box, or a category that is mostly blank, as one of complaints is."""
        has_labels = self.kind == "category" and not self.encodes and bool(self.counts)
        return has_labels and (self.is_tick_box or bool(self.gaps.mean() > 0.5))

    def codes(self, labels: Sequence[str]) -> Ints:
        """Each row's position in `labels`: -1 for a gap, and `len(labels)` for any other label.

        A label matches however another source has typed it: 2 as 2.0, True as true, or a day as its midnight.
        """
        places = self._places_in(labels)
        if len(labels) in places:  # Numbers may have become text, beside a word or in a step.
            as_numbers = {_plain_number(label): at for at, label in reversed(list(enumerate(labels)))}
            places = [
                as_numbers.get(own.removesuffix(".0"), place) if place == len(labels) else place
                for own, place in zip(self._labels, places, strict=True)
            ]
        return np.array([*places, NONE], np.int32).take(self._distinct.codes)

    def has(self, labels: Sequence[str]) -> Flags:
        """Whether any of these rows has each label."""
        return np.isin(np.arange(len(labels)), np.array(self._places_in(labels))[self._distinct.counts > 0])

    def relabelled(self, labels: Mapping[str, str], gaps: str = "") -> pa.Array:
        """The cells with these labels replaced, and `gaps` in each gap. An empty label is a gap.

        They keep their type if that holds every new label, and otherwise become text.
        """
        old, new = _in_one_type(self._distinct.values, [*labels.values(), gaps])
        places = enumerate(self._places_in(list(labels)))
        sources = [len(old) + place if 0 <= place < len(labels) else level for level, place in places]
        cells = pa.concat_arrays([old, new]).take(pa.array([*sources, len(old) + len(labels)], pa.int64()))
        levels = Levels.of(cells)
        codes = levels.codes.take(self._distinct.codes)
        is_gap = codes == NONE
        return pa.DictionaryArray.from_arrays(
            pa.array(codes, mask=is_gap if is_gap.any() else None), levels.values, safe=False
        )

    def _places_in(self, labels: Sequence[str]) -> list[int]:
        """For each of its distinct values."""
        exact = {label: at for at, label in enumerate(labels)}
        plain = _plain_number if arrow.is_numeric(self._distinct.values) else _plain_text
        alike = {"": NONE} | {plain(label): at for at, label in reversed(list(enumerate(labels)))}
        return [exact.get(label, alike.get(plain(label), len(labels))) for label in self._labels]

    @cached_property
    def _distinct(self) -> Levels:
        return Levels.of(self.cells) if self._levels is None else self._levels

    @cached_property
    def _labels(self) -> list[str]:
        return as_text(self._distinct.values).to_pylist()


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows. `batch[name]` is any column that the step reads."""

    rows: int
    columns: tuple[Column, ...]
    """Those that the analyst picked for the step, or else its default columns."""
    _readable: Mapping[str, Column]
    labels: Ints | None = None
    """Only in `fit`, and only with a target: each row's class, with -1 for none."""
    capacity: int = 10_000
    """Only in `fit`: how many columns the table may gain."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        """All the columns that the step reads."""
        return tuple(self._readable)

    def __contains__(self, name: str) -> bool:
        return name in self._readable

    def __getitem__(self, name: str) -> Column:
        if name not in self._readable:
            raise UnknownColumns(
                f"The table has no column {in_quotes(name)}. Add it, or change the step.", names=[name]
            )
        return self._readable[name]


def _in_one_type(values: pa.Array, labels: Sequence[str]) -> tuple[pa.Array, pa.Array]:
    texts = pa.array([label or None for label in labels], arrow.TEXT)
    wider = [pa.int64(), pa.float64()] if arrow.is_numeric(values) else []
    for kind in (values.type, *wider):
        with suppress(pa.ArrowException):
            typed = texts.cast(kind)
            if as_text(typed).equals(texts):  # Or '007' would become 7, and '1' true.
                return values.cast(kind), typed
    return as_text(values), texts


def _plain_text(label: str) -> str:
    text = unicodedata.normalize("NFC", label).strip().removesuffix(" 00:00:00")
    return text.lower() if text.lower() in ("true", "false") else text


def _plain_number(label: str) -> str:
    for parse in (int, float):
        try:
            number = parse(label)
            return str(int(number) if number == int(number) else number)
        except (ValueError, OverflowError):
            continue
    return label
