"""Matches the key columns of two tables, whatever their types, and asks about keys that nearly match."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from balancer_gui.api import Answer, Batch, ChoiceTitles, Column, Ints, Message, Question, Refusal

from .times import Times

SimilarKeys = Annotated[
    Literal["ask", "same", "different"],
    ChoiceTitles({"ask": "Ask", "same": "The same key", "different": "Different keys"}),
    Field(
        title="Similar keys",
        description="Keys such as 007 and 7, which differ only by leading zeros, letter case or spaces, can "
        "count as the same key or as different keys.",
    ),
]
NO_KEY = -1
_TEXT = pa.large_string()
_MISSING_WORDS = ("na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", ".")
_SPACES = (" ", "\N{NO-BREAK SPACE}", "\t")


@dataclass(frozen=True, eq=False)
class Coded:
    """Row `i` has the value `values[codes[i]]`. The values are distinct, and are whole numbers or text."""

    codes: Ints
    values: pa.Array

    @classmethod
    def of(cls, cells: pa.Array) -> "Coded":
        if cells.type == pa.int64() and (dense := cls._of_close_numbers(cells)):
            return dense
        encoded = cells.dictionary_encode()
        return cls(np.asarray(encoded.indices.fill_null(NO_KEY)), encoded.dictionary)

    @classmethod
    def _of_close_numbers(cls, cells: pa.Array) -> "Coded | None":
        """Serial numbers need no hash table, which takes several times as long."""
        low, high = pc.min_max(cells).as_py().values()
        if low is None or cells.null_count or high - low > 4 * len(cells):
            return None
        places = np.asarray(cells) - low
        is_used = np.zeros(high - low + 1, bool)
        is_used[places] = True
        codes = (np.cumsum(is_used, dtype=np.int32) - 1).take(places)
        return cls(codes, pa.array(np.flatnonzero(is_used) + low))

    @property
    def is_text(self) -> bool:
        return bool(self.values.type == _TEXT)

    def as_text(self) -> "Coded":
        return Coded(self.codes, self.values.cast(_TEXT))

    def with_values(self, values: pa.Array) -> "Coded":
        """Give each value a new one. Several may get the same."""
        merged = Coded.of(values)
        return Coded(taken(merged.codes, self.codes), merged.values)

    def simplified(self) -> "Coded":
        """Remove the differences of leading zeros, letter case and spaces."""
        if not self.is_text:
            return self
        text = pc.utf8_lower(self.values)
        for space in _SPACES:
            text = pc.replace_substring(text, space, "")
        text = pc.utf8_ltrim(text, "0")
        return self if text.equals(self.values) else self.with_values(text)


def taken(values: Ints, places: Ints) -> Ints:
    """Return the values at these places, and `NO_KEY` where the place is `NO_KEY`."""
    return np.append(values, np.array(NO_KEY, values.dtype)).take(places)


def cells_of(column: Column) -> pa.Array:
    """Return the cells as a plain array, in which every missing value is null."""
    cells = column.cells
    if pa.types.is_dictionary(cells.type):
        return cells.dictionary_decode()
    if pa.types.is_floating(cells.type):
        return pc.if_else(column.gaps, None, pc.add(cells, pa.scalar(0, cells.type)))  # Adding 0 removes -0.
    return cells


def _coded_key(column: Column, as_dates: bool) -> Coded:
    """Spell equal values alike, so that 7, 7.0 and '7' are one key."""
    if as_dates:
        times = Times.of(column)
        return Coded.of(pa.array(times.in_utc, mask=times.is_missing))
    cells = cells_of(column)
    if pa.types.is_integer(cells.type) and cells.type != pa.uint64():
        return Coded.of(cells.cast(pa.int64()))
    if cells.null_count == len(cells):
        return Coded.of(pa.nulls(len(cells), pa.int64()))
    if pa.types.is_floating(cells.type):
        return _coded_floats(column.name, cells)
    try:
        coded = Coded.of(cells)
        text = coded.values.cast(_TEXT)
    except pa.ArrowException:
        template = Message("Column {name!q} cannot be a key. Choose a column of numbers, text or dates.")
        raise Refusal.of("not_a_key", template, name=column.name) from None
    if pa.types.is_decimal(cells.type):
        text = pc.replace_substring_regex(text, r"\.0*$|(\.\d*[1-9])0+$", r"\1")
    plain = text
    if pc.ends_with(text, ".0").true_count:
        plain = pc.replace_substring_regex(text, r"^(-?\d+)\.0$", r"\1")
    if (is_missing := _missing_among(text)).true_count:
        plain = pc.if_else(is_missing, None, plain)
    return Coded(coded.codes, text) if plain is text else coded.with_values(plain)


def _missing_among(keys: pa.Array) -> pa.Array:
    """Find blanks, and words such as NA among IDs with digits. Among other codes, NA may be Namibia."""
    trimmed = pc.utf8_trim_whitespace(keys)
    is_blank = pc.equal(trimmed, "")
    is_missing = pc.or_(is_blank, pc.is_in(pc.ascii_lower(trimmed), pa.array(_MISSING_WORDS, _TEXT)))
    if is_missing.true_count == is_blank.true_count:
        return is_blank
    are_ids = pc.all(pc.match_substring_regex(keys.filter(pc.invert(is_missing)), r"\d")).as_py()
    return is_missing if are_ids else is_blank


def _coded_floats(name: str, cells: pa.Array) -> Coded:
    coded = Coded.of(cells)
    numbers = np.asarray(coded.values)
    if (np.abs(numbers) >= 2.0 ** (np.finfo(numbers.dtype).nmant + 1)).any():
        template = Message(
            "The keys in column {name!q} are stored as decimal numbers that are too long to be exact, so "
            "they could match the wrong rows. Store them as text or as whole numbers."
        )
        raise Refusal.of("key_digits_lost", template, name=name)
    whole = pa.array(numbers.astype(np.int64))
    if (is_whole := numbers % 1 == 0).all():
        return Coded(coded.codes, whole)
    return Coded(coded.codes, pc.if_else(is_whole, whole.cast(_TEXT), coded.values.cast(_TEXT)))


class _Lookup:
    """Finds values among distinct ones. It keeps its hash table, which Arrow would build for every call."""

    def __init__(self, values: pa.Array) -> None:
        self._values = values

    @cached_property
    def _index(self) -> Any:
        return self._as_index(self._values)

    def places_of(self, values: pa.Array) -> Ints:
        return self._index.get_indexer(self._as_index(values))

    @staticmethod
    def _as_index(values: pa.Array) -> Any:
        import pandas as pd  # The window starts without it.

        array = values.to_numpy(zero_copy_only=False)
        return pd.Index(array, dtype=array.dtype, copy=False)


class Groups:
    """Numbers the distinct combinations of some columns. A row with a missing value has `NO_KEY`."""

    def __init__(self, columns: Sequence[Coded]) -> None:
        self._columns = [(_Lookup(column.values), len(column.values)) for column in columns]
        self._pairs: list[_Lookup] = []
        combined = columns[0]
        for column in columns[1:]:
            combined = _paired(combined.codes, column.codes, len(column.values))
            self._pairs.append(_Lookup(combined.values))
        self.codes = combined.codes
        self.count = len(combined.values)

    def find(self, columns: Sequence[Coded]) -> Ints:
        """Return the group of each of these other rows."""
        codes, *others = (
            taken(lookup.places_of(column.values), column.codes)
            for (lookup, _), column in zip(self._columns, columns, strict=True)
        )
        for following, lookup, (_, count) in zip(others, self._pairs, self._columns[1:], strict=True):
            pairs = _paired(codes, following, count)
            codes = taken(lookup.places_of(pairs.values), pairs.codes)
        return codes

    @cached_property
    def first_rows(self) -> Ints:
        rows = np.full(self.count + 1, len(self.codes))
        np.minimum.at(rows, self.codes, np.arange(len(self.codes)))
        return rows[:-1]


def _paired(first: Ints, second: Ints, second_count: int) -> Coded:
    is_missing = (first == NO_KEY) | (second == NO_KEY)
    return Coded.of(pa.array(first.astype(np.int64) * second_count + second, mask=is_missing))


class _KeyIndex:
    def __init__(self, columns: Sequence[Coded]) -> None:
        self._columns = columns
        self.exact = Groups(columns)

    @cached_property
    def similar(self) -> Groups:
        simple = [column.simplified() for column in self._columns]
        return self.exact if simple == list(self._columns) else Groups(simple)

    @cached_property
    def spelling_counts(self) -> Ints:
        """Return how many exact keys each group of similar keys has."""
        return np.bincount(self.similar.codes[self.exact.first_rows], minlength=self.similar.count)


@dataclass(frozen=True, eq=False)
class Key:
    """These are the key columns of some rows."""

    batch: Batch
    names: tuple[str, ...]

    def text(self, row: int) -> str:
        """Return a row's key for a message."""
        cells = (self.batch[name].cells[int(row)].as_py() for name in self.names)
        return ", ".join(str(cell).removesuffix(".0" * isinstance(cell, float)) for cell in cells)

    def examples(self, is_wanted: Any) -> list[str]:
        """Return the first three distinct keys of these rows."""
        columns = [self._coded(name, False).codes for name in self.names]
        rows = np.flatnonzero(is_wanted & np.all([codes != NO_KEY for codes in columns], axis=0))
        found: list[str] = []
        while len(rows) and len(found) < 3:
            found.append(self.text(rows[0]))
            rows = rows[np.any([codes[rows] != codes[rows[0]] for codes in columns], axis=0)]
        return found

    def find(self, wanted: "Key", similar_keys: str) -> tuple[Groups, Ints]:
        """Return the groups of these rows, and the group of each wanted row."""
        dates = []
        texts = []
        columns = []
        for name, wanted_name in zip(self.names, wanted.names, strict=True):
            dates.append(self.batch[name].kind == wanted.batch[wanted_name].kind == "date")
            coded = wanted._coded(wanted_name, dates[-1])
            texts.append(coded.is_text or self._coded(name, dates[-1]).is_text)
            columns.append(coded.as_text() if texts[-1] else coded)
        index = self.batch.cached(
            ("key index", self.names, *dates, *texts), lambda: self._index(dates, texts)
        )
        if similar_keys == "same":
            return index.similar, index.similar.find([column.simplified() for column in columns])
        found = index.exact.codes if wanted is self else index.exact.find(columns)
        if similar_keys == "ask" and any(texts):
            self._ask_if_similar(index, wanted, columns, found)
        return index.exact, found

    def _coded(self, name: str, as_dates: bool) -> Coded:
        return self.batch.cached(("key", name, as_dates), lambda: _coded_key(self.batch[name], as_dates))

    def _index(self, dates: Sequence[bool], texts: Sequence[bool]) -> _KeyIndex:
        columns = map(self._coded, self.names, dates)
        return _KeyIndex([c.as_text() if is_text else c for c, is_text in zip(columns, texts, strict=True)])

    def _ask_if_similar(self, index: _KeyIndex, wanted: "Key", columns: list[Coded], found: Ints) -> None:
        simple = [column.simplified() for column in columns]
        if simple == columns and index.similar is index.exact:
            return
        similar = index.similar.find(simple)
        is_doubtful = (similar != NO_KEY) & ((found == NO_KEY) | (taken(index.spelling_counts, similar) > 1))
        if not is_doubtful.any():
            return
        row = int(is_doubtful.argmax())
        other = int(((index.similar.codes == similar[row]) & (index.exact.codes != found[row])).argmax())
        template = Message(
            "The keys {first!q} and {second!q} differ only by leading zeros, letter case or spaces. "
            "Choose whether such keys are the same."
        )
        question = Question.of("keys_similar", template, first=wanted.text(row), second=self.text(other))
        raise question.offering(
            Answer(Message("Treat as the same key"), {"similar_keys": "same"}),
            Answer(Message("Treat as different keys"), {"similar_keys": "different"}),
        )
