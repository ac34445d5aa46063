"""Stores and restores a fitted scikit-learn estimator as plain data. A pickle would let a recipe run code."""

import math
import sys
from typing import Any, Self, TypeVar

import numpy as np
from pydantic import JsonValue

from .array_checks import MalformedResult
from .method import State

Estimator = TypeVar("Estimator")


class FittedEstimator(State):
    attributes: dict[str, JsonValue]

    @classmethod
    def of(cls, estimator: Any) -> Self:
        # A pipeline keeps its fitted steps among its parameters.
        given = estimator.get_params(deep=False)
        parameters = {name for name, value in given.items() if not _has_estimator(value)}
        learned = {name: _encode(value) for name, value in vars(estimator).items() if name not in parameters}
        return cls(attributes=learned)

    def restored(self, estimator: Estimator) -> Estimator:
        """Give all that was learned to a new estimator, which must have the same parameters."""
        vars(estimator).update({name: _decode(value) for name, value in self.attributes.items()})
        return estimator


def _encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        return _encode(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return {"number": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return [_encode(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value))}
    if isinstance(value, dict):
        return {"dict": [_encode([key, item]) for key, item in value.items()]}
    if isinstance(value, np.dtype):
        return {"dtype": value.str}
    if isinstance(value, np.ndarray):
        cells = _encode(value.ravel().tolist())
        return {"array": cells, "dtype": value.dtype.str, "shape": list(value.shape)}
    kind = type(value)
    if _is_estimator(kind):
        return {"estimator": [kind.__module__, kind.__name__], "attributes": _encode(vars(value))}
    raise MalformedResult(f"its estimator holds a {kind.__name__}, which a recipe cannot store")


def _decode(value: Any) -> Any:
    match value:
        case {"number": text}:
            return float(text)
        case [*items]:
            return [_decode(item) for item in items]
        case {"tuple": items}:
            return tuple(_decode(items))
        case {"dict": pairs}:
            return dict(_decode(pairs))
        case {"array": items, "dtype": dtype, "shape": shape}:
            cells = _decode(items)
            return (np.fromiter(cells, object) if dtype == "|O" else np.array(cells, dtype)).reshape(shape)
        case {"dtype": dtype}:
            return np.dtype(dtype)
        case {"estimator": [module, name], "attributes": attributes}:
            # Only loaded modules count, since a recipe must not decide what is imported.
            if not _is_estimator(kind := getattr(sys.modules.get(module), name, None)):
                raise MalformedResult(f"its saved state names {module}.{name}, which is no known estimator")
            inner = object.__new__(kind)  # type: ignore[arg-type]
            vars(inner).update(_decode(attributes))
            return inner
    return value


def _has_estimator(value: object) -> bool:
    return any(map(_has_estimator, value)) if isinstance(value, list | tuple) else _is_estimator(type(value))


def _is_estimator(kind: object) -> bool:
    from sklearn.base import BaseEstimator

    return isinstance(kind, type) and issubclass(kind, BaseEstimator)
