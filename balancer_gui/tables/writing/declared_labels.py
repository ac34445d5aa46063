"""Encodes a category as an Arrow dictionary whose labels keep the order that a file or recipe declared."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from ...numerics import arrow
from ...numerics.arrays import MISSING_CODE
from ...numerics.levels import Levels


def labels_in_declared_order(declared: Sequence[object], present: Levels) -> tuple[list[str], list[int]]:
    """Return the declared labels followed by any others, and the position of each present label in them."""
    labels = list(map(str, declared))
    is_numeric = arrow.is_numeric(present.values)
    by_label: dict[object, int] = {label: position for position, label in enumerate(labels)}
    for position, label in enumerate(labels if is_numeric else ()):
        with suppress(ValueError):  # One file may spell 1 where another spells 1.0.
            by_label.setdefault(_number(label), position)
    positions = []
    for name in present.names:
        known = by_label.get(name, by_label.get(_number(name)) if is_numeric else None)
        positions.append(len(labels) if known is None else known)
        labels += [name] if known is None else []
    return labels, positions


def as_dictionary(column: pa.ChunkedArray, declared: Sequence[object], ordered: bool = False) -> pa.Array:
    levels = Levels.of(column.combine_chunks())
    labels, positions = labels_in_declared_order(declared, levels)
    codes = np.array([*positions, MISSING_CODE], np.int32)[levels.codes]
    indices = pa.array(codes, mask=codes == MISSING_CODE)
    return pa.DictionaryArray.from_arrays(indices, pa.array(labels, pa.string()), ordered=ordered)


def _number(label: str) -> float:
    return int(label) if label.lstrip("-").isdecimal() else float(label or "nan")
