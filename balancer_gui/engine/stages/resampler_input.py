"""A stage's rows as a resampler is given them, and the way back for the rows that it makes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...api.rows import CheckedRows, Rows
from ...numerics.arrays import NONE, Floats, Ints, stacked
from ...numerics.equal_rows import combination_codes
from ...numerics.statistics import all_finite, present
from .block import Block
from .schema import StageColumn


@dataclass(frozen=True, eq=False)
class _Encoding:
    """The columns that stand for one category. A resampler sees one code for each combination of them."""

    codes: Ints
    examples: Block
    """A row for each code."""

    @classmethod
    def of(cls, columns: list[str], block: Block) -> "_Encoding":
        block = block.with_columns(columns)
        codes = combination_codes([*block.numbers.values(), *block.categories.values()], len(block))
        positions = np.empty(codes.max(initial=NONE) + 1, np.intp)
        positions[codes] = np.arange(len(block))
        return cls(codes, block.take(positions))


@dataclass(frozen=True, eq=False)
class Offer:
    rows: Rows
    ids: Ints
    infinite: list[str]
    """The columns whose infinite values are shown to the resampler as missing."""
    _encodings: tuple[_Encoding, ...]
    """They come last among the categories."""
    _no_rows: Block

    @classmethod
    def of(
        cls, block: Block, columns: Mapping[str, StageColumn], class_names: tuple[str, ...], capacity: int
    ) -> "Offer":
        encoded = defaultdict(list)
        for name in (*block.numbers, *block.categories):
            if (category := columns[name].encodes) is not None:
                encoded[category].append(name)
        encodings = tuple(_Encoding.of(names, block) for names in encoded.values())
        number_names = tuple(name for name in block.numbers if columns[name].encodes is None)
        category_names = [name for name in block.categories if columns[name].encodes is None]
        codes = [*(block.categories[name] for name in category_names), *(one.codes for one in encodings)]
        numbers, infinite, signs = _without_infinities(block.number_matrix(number_names))
        rows = Rows(
            numbers=numbers,
            categories=stacked(codes, len(block), np.int32),
            labels=block.labels,
            number_names=number_names,
            category_names=(*category_names, *encoded),
            class_names=class_names,
            whole=np.array([columns[name].whole for name in number_names], bool),
            capacity=capacity,
            _infinities=signs,
            _fractional=_fractional([columns[name] for name in number_names], numbers),
        )
        return cls(rows, block.ids, [number_names[j] for j in infinite], encodings, block.emptied())

    def block_of(self, batch: CheckedRows, first_id: int) -> Block:
        plain = len(self.rows.category_names) - len(self._encodings)
        numbers = dict(zip(self.rows.number_names, np.asfortranarray(batch.numbers).T, strict=True))
        categories = dict(zip(self.rows.category_names[:plain], batch.categories.T, strict=False))
        for encoding, codes in zip(self._encodings, batch.categories.T[plain:], strict=True):
            numbers |= {name: np.append(v, np.nan)[codes] for name, v in encoding.examples.numbers.items()}
            categories |= {
                name: np.append(v, NONE)[codes] for name, v in encoding.examples.categories.items()
            }
        return Block(
            np.arange(first_id, first_id + len(batch.labels)),
            {name: numbers[name] for name in self._no_rows.numbers},
            {name: categories[name] for name in self._no_rows.categories},
            batch.labels,
        )


def _without_infinities(numbers: Floats) -> tuple[Floats, list[int], Ints | None]:
    """Also gives the columns that had some, and their signs."""
    if all_finite(numbers) or not (beyond := np.isinf(numbers)).any():
        return numbers, [], None
    columns = np.flatnonzero(beyond.any(axis=0))
    signs = np.isposinf(numbers[:, columns]).astype(np.int8) - np.isneginf(numbers[:, columns])
    return np.where(beyond, np.nan, numbers), columns.tolist(), signs


def _fractional(columns: list[StageColumn], numbers: Floats) -> dict[int, tuple[float, float]]:
    ranges = {}
    for position, column in enumerate(columns):
        if column.whole and column.edits and ((values := present(numbers[:, position])) % 1).any():
            ranges[position] = (float(values.min()), float(values.max()))
    return ranges
