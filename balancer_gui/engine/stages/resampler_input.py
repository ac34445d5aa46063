"""Converts a stage's rows into the `Rows` that a resampler is given, and its synthetic rows back.

The resampler sees infinite values as missing, and the columns that encode one category as a single category.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...api.rows import CheckedRows, Rows
from ...numerics.arrays import MISSING_CODE, Floats, Ints, stack_columns
from ...numerics.equal_rows import combination_codes
from ...numerics.statistics import all_finite, finite_values
from .block import Block
from .schema import StageColumn


@dataclass(frozen=True, eq=False)
class ResamplerInput:
    rows: Rows
    ids: Ints
    infinite: list[str]
    """The resampler sees the infinite values of these columns as missing."""
    _encodings: list[Block]
    """A resampler sees the columns that encode one category as one, last in `rows`. These decode it again."""
    _feature_names: list[str]

    @classmethod
    def of(
        cls, block: Block, columns: Mapping[str, StageColumn], class_names: tuple[str, ...], capacity: int
    ) -> "ResamplerInput":
        features = [*block.numbers, *block.categories]
        encoded = defaultdict(list)
        for name in features:
            if (category := columns[name].encodes) is not None:
                encoded[category].append(name)
        number_names = tuple(name for name in block.numbers if columns[name].encodes is None)
        category_names = [name for name in block.categories if columns[name].encodes is None]
        codes = [block.categories[name] for name in category_names]
        encodings = []
        for names in encoded.values():
            combinations, examples = _as_one_category(block.with_columns(names))
            codes.append(combinations)
            encodings.append(examples)
        numbers, infinite, signs = _without_infinities(block.number_matrix(number_names))
        rows = Rows(
            numbers=numbers,
            categories=stack_columns(codes, len(block), np.int32),
            labels=block.labels,
            number_names=number_names,
            category_names=(*category_names, *encoded),
            class_names=class_names,
            whole=np.array([columns[name].whole for name in number_names], bool),
            capacity=capacity,
            _infinities=signs,
            _fractional=_fractional_ranges([columns[name] for name in number_names], numbers),
        )
        return cls(rows, block.ids, [number_names[at] for at in infinite], encodings, features)

    def block_of(self, batch: CheckedRows, first_id: int) -> Block:
        plain = len(self.rows.category_names) - len(self._encodings)
        numbers = dict(zip(self.rows.number_names, np.asfortranarray(batch.numbers).T, strict=True))
        categories = dict(zip(self.rows.category_names[:plain], batch.categories.T, strict=False))
        for examples, codes in zip(self._encodings, batch.categories.T[plain:], strict=True):
            for name, values in examples.numbers.items():
                numbers[name] = np.append(values, np.nan)[codes]
            for name, levels in examples.categories.items():
                categories[name] = np.append(levels, MISSING_CODE)[codes]
        ids = np.arange(first_id, first_id + len(batch.labels))
        return Block(ids, numbers, categories, batch.labels).with_columns(self._feature_names)


def _as_one_category(block: Block) -> tuple[Ints, Block]:
    """Return a code for each row's combination of values, and a block with one row for each code."""
    codes = combination_codes([*block.numbers.values(), *block.categories.values()], len(block))
    positions = np.empty(codes.max(initial=MISSING_CODE) + 1, np.intp)
    positions[codes] = np.arange(len(block))
    return codes, block.take(positions)


def _without_infinities(numbers: Floats) -> tuple[Floats, list[int], Ints | None]:
    """Return the numbers with infinite values as missing, the columns that had some, and their signs."""
    if all_finite(numbers) or not (beyond := np.isinf(numbers)).any():
        return numbers, [], None
    columns = np.flatnonzero(beyond.any(axis=0))
    signs = np.isposinf(numbers[:, columns]).astype(np.int8) - np.isneginf(numbers[:, columns])
    return np.where(beyond, np.nan, numbers), columns.tolist(), signs


def _fractional_ranges(columns: list[StageColumn], numbers: Floats) -> dict[int, tuple[float, float]]:
    ranges = {}
    for position, column in enumerate(columns):
        if column.whole and column.edits and ((values := finite_values(numbers[:, position])) % 1).any():
            ranges[position] = (float(values.min()), float(values.max()))
    return ranges
