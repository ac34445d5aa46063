"""A category's cells as positions in a list of labels that was declared beforehand."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from ...numerics import arrow
from ...numerics.arrays import NONE
from ...numerics.levels import Levels


def in_order(declared: Sequence[object], present: Levels) -> tuple[list[str], list[int]]:
    """The declared labels and then any others, and where each present one is among them."""
    labels, is_numeric = list(map(str, declared)), arrow.is_numeric(present.values)
    places: dict[object, int] = {label: at for at, label in enumerate(labels)}
    for at, label in enumerate(labels if is_numeric else ()):
        with suppress(ValueError):  # One file may spell 1 where another spells 1.0.
            places.setdefault(_number(label), at)
    found = []
    for name in present.names:
        place = places.get(name, places.get(_number(name)) if is_numeric else None)
        found.append(len(labels) if place is None else place)
        labels += [name] if place is None else []
    return labels, found


def as_dictionary(column: pa.ChunkedArray, declared: Sequence[object], ordered: bool = False) -> pa.Array:
    levels = Levels.of(column.combine_chunks())
    labels, places = in_order(declared, levels)
    codes = np.array([*places, NONE], np.int32)[levels.codes]
    return pa.DictionaryArray.from_arrays(
        pa.array(codes, mask=codes == NONE), pa.array(labels, pa.string()), ordered=ordered
    )


def _number(label: str) -> float:
    return int(label) if label.lstrip("-").isdecimal() else float(label or "nan")
