"""Checks the type, shape and range of the arrays that a plugin returns, and defines `MalformedResult`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Flags, Floats, Ints

Shape = tuple[int | None, ...]
"""None allows any length."""


class MalformedResult(Exception):
    """A method broke the plugin contract. The message is for its author."""


def checked_floats(name: str, given: object, shape: Shape) -> Floats:
    return _checked_array(name, given, shape, "fiub", "numbers").astype(np.float64, copy=False)


def checked_integers(name: str, given: object, shape: Shape, low: int, end: int) -> Ints:
    array = _checked_array(name, given, shape, "iu", "whole numbers")
    if array.size and (array.min() < low or array.max() >= end):
        raise MalformedResult(f"`{name}` holds values outside {low} to {end - 1}")
    return array if array.dtype.kind == "i" else array.astype(np.intp)


def checked_flags(name: str, given: object, shape: Shape) -> Flags:
    return _checked_array(name, given, shape, "b", "true and false").astype(bool, copy=False)


def _checked_array(name: str, given: object, shape: Shape, kinds: str, wanted: str) -> NDArray[Any]:
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise MalformedResult(f"`{name}` has rows of different lengths") from error
    if array.size and array.dtype.kind not in kinds:
        raise MalformedResult(f"`{name}` must be an array of {wanted}, not of {array.dtype}")
    sizes = zip(shape, array.shape, strict=True)
    if array.ndim != len(shape) or any(expected not in (None, size) for expected, size in sizes):
        pattern = str(shape).replace("None", "any")
        raise MalformedResult(f"`{name}` has the shape {array.shape}, not {pattern}")
    return array
