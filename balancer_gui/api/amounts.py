"""Defines the option types `Amount` and `Sizes`, which work out how many rows each class should end with."""

import json
import math
import re
from contextlib import suppress
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from pydantic import RootModel, field_validator

from ..messages import Message, Refusal, ShortList
from ..numerics.arrays import Ints
from .context import Context
from .rows import Rows

_GIVE_AN_AMOUNT = Message(
    'use a ratio above 0 and up to 1 (0.5), a percentage (150%) or row counts ({"B": 40})'
)
_PERCENTAGE = re.compile(r"(\d{1,12}(?:\.\d+)?) ?%", re.ASCII)


class Amount(RootModel[float | str | dict[str, int]], frozen=True):
    """A ratio between classes (0.5), a percentage of each class ("150%") or counts ({"B": 40})."""

    root: float | str | dict[str, int] = 1.0

    @field_validator("root", mode="before")
    @classmethod
    def _parse(cls, value: Any) -> float | str | dict[str, int]:
        if isinstance(value, str):
            if match := _PERCENTAGE.fullmatch(value.strip()):
                return f"{match[1]}%"
            try:
                value = json.loads(value) if value.lstrip().startswith("{") else float(value)
            except ValueError:
                raise ValueError(_GIVE_AN_AMOUNT) from None
        if isinstance(value, dict):
            return _checked_counts(value)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 1:
            raise ValueError(_GIVE_AN_AMOUNT)
        return float(value)

    @property
    def form(self) -> Literal["ratio", "percentage", "counts"]:
        if isinstance(self.root, dict):
            return "counts"
        return "percentage" if isinstance(self.root, str) else "ratio"

    def grown(self, rows: Rows, context: Context) -> Ints:
        """Return the size of each class after an oversampler."""
        return _within_capacity(self._sizes(rows, context, growing=True), rows, "amount")

    def shrunk(self, rows: Rows, context: Context) -> Ints:
        """Return the size of each class after an undersampler."""
        return np.array(self._sizes(rows, context, growing=False))

    def _sizes(self, rows: Rows, context: Context, growing: bool) -> list[int]:
        counts: list[int] = rows.counts.tolist()
        if isinstance(self.root, dict):
            wanted = _named_sizes(self.root, rows, "amount")
        else:
            wanted = self._relative_sizes(counts, growing)
        sizes = [(max if growing else min)(pair) for pair in zip(counts, wanted, strict=True)]
        for name, count, asked, size in zip(rows.class_names, counts, wanted, sizes, strict=True):
            if self.form == "counts" and asked != size:
                context.note(
                    "count_not_reachable",
                    "Class {classes} stays at {count:# row|# rows}. "
                    "It cannot reach {asked}, because this method only adds rows."
                    if growing
                    else "Class {classes} stays at {count:# row|# rows}. "
                    "It cannot reach {asked}, because this method only removes rows.",
                    classes=[name],
                    count=count,
                    asked=asked,
                )
        if sizes == counts:
            context.note(
                "amount_already_met",
                "No class changes size, because the classes already meet the chosen amount.",
            )
        return sizes

    def _relative_sizes(self, counts: list[int], growing: bool) -> list[int]:
        non_empty = [count for count in counts if count]
        anchor = max(non_empty) if growing else min(non_empty)
        if isinstance(self.root, str):
            share = Fraction(self.root[:-1]) / 100
            sign = 1 if growing else -1
            fixed = anchor if len(non_empty) > 1 else None
            return [size if size == fixed else max(0, size + sign * _round(size * share)) for size in counts]
        if len(non_empty) == 1:
            raise Refusal.of(
                "one_class",
                "A ratio needs two classes, but the target has only one. "
                "Choose another target, or set the amount as a percentage or a row count.",
            )
        ratio = Fraction(str(self.root))
        return [_round(anchor * ratio if growing else anchor / ratio) if count else 0 for count in counts]


class Sizes(RootModel[Literal["mean"] | int | dict[str, int]], frozen=True):
    """One size for every class, which may be the mean of their sizes, or counts ({"B": 40})."""

    root: Literal["mean"] | int | dict[str, int] = "mean"

    @field_validator("root", mode="before")
    @classmethod
    def _parse(cls, value: Any) -> Any:
        if isinstance(value, str) and value != "mean":
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if isinstance(value, dict):
            return _checked_counts(value)
        if value != "mean" and not (type(value) is int and value > 0):
            raise ValueError(Message('use mean, a whole number of rows (500) or row counts ({"B": 40})'))
        return value

    def of(self, rows: Rows) -> Ints:
        """Return the size that each class is to have. A class with no rows stays empty."""
        if isinstance(self.root, dict):
            return _within_capacity(_named_sizes(self.root, rows, "size"), rows, "size")
        mean = _round(Fraction(len(rows), int(np.count_nonzero(rows.counts))))
        size = self.root if isinstance(self.root, int) else mean
        return _within_capacity([size if count else 0 for count in rows.counts], rows, "size")


def _checked_counts(counts: dict[Any, Any]) -> dict[str, int]:
    if not all(type(count) is int and count >= 0 for count in counts.values()):
        raise ValueError(Message("each count must be a whole number, 0 or more"))
    return {str(name): count for name, count in counts.items()}


def _within_capacity(sizes: list[int], rows: Rows, option: Literal["amount", "size"]) -> Ints:
    if sum(sizes) > rows.capacity:
        raise Refusal.of(
            "too_many_cells",
            "This amount would give {rows:# row|# rows}, but the limit for this table is {capacity} (500 "
            "million cells). Choose a smaller amount."
            if option == "amount"
            else "This size would give {rows:# row|# rows}, but the limit for this table is {capacity} "
            "(500 million cells). Choose a smaller size.",
            rows=sum(sizes),
            capacity=rows.capacity,
        )
    return np.array(sizes)


def _named_sizes(named: dict[str, int], rows: Rows, option: Literal["amount", "size"]) -> list[int]:
    counts = dict(zip(rows.class_names, rows.counts.tolist(), strict=True))
    if unknown := [name for name in named if not counts.get(name)]:
        raise Refusal.of(
            "unknown_classes",
            "The target has no {unknown:class|classes} {unknown!q}. Set amounts only for {known!q}."
            if option == "amount"
            else "The target has no {unknown:class|classes} {unknown!q}. Set sizes only for {known!q}.",
            unknown=unknown,
            known=ShortList.of([name for name, count in counts.items() if count], most=12),
        )
    return list((counts | named).values())


def _round(value: Fraction) -> int:
    return math.floor(value + Fraction(1, 2))
