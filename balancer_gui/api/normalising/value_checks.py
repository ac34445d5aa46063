"""This module checks that a normaliser returned numbers of the right shape, and kept missing values."""

import numpy as np

from ...numerics.arrays import Floats
from ..array_checks import MalformedResult, checked_floats
from .column_normaliser import ColumnNormaliser
from .normaliser import Normaliser


def checked_values(answer: object, given: Floats, method: Normaliser) -> Floats:
    values = checked_floats("the returned values", answer, given.shape)
    needs_check = not method.fills_gaps and type(method).transform is not ColumnNormaliser.transform
    if needs_check and np.isnan(given.sum()) and (np.isnan(given) & ~np.isnan(values)).any():
        raise MalformedResult("missing values did not stay missing, and `fills_gaps` is not set")
    return values
