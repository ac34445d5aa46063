"""Defines `StoredModel`, which checks its arrays, works in blocks of rows, and maps outputs to classes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...numerics.arrays import Floats, Ints, read_only
from ...numerics.parallel import in_parallel, one_blas_thread, slices
from ..array_checks import Shape

Arrays: TypeAlias = Mapping[str, NDArray[Any]]

FLOAT = np.dtype("<f8")
INTEGER = np.dtype("<i4")
LARGEST = 1e30
"""No stored weight is larger, and larger features are clipped to it, so that no score overflows."""
MOST_FEATURES = 2**20
UNSEEN = -1
"""This is the position, among the classes of training, of a class that had no rows."""

_MOST_CLASSES = 10_000
_MOST_ROWS_AT_ONCE = 4096
_MOST_CELLS_AT_ONCE = 2**20


class StoredModel(ABC):
    """A trained classifier as plain arrays. Features are finite, and are given as rows x features.

    A class's raw score is its log-odds if training saw two classes, its logit if it saw more, and its mean
    probability in a forest. For every row, the baseline and the contributions add up to the raw score.
    """

    kind: ClassVar[str]
    feature_count: int
    class_count: int

    _gives_logits: ClassVar[bool] = True
    _unseen_score: ClassVar[float] = -1000.0
    """This is the raw score of a class that training never saw. Its probability is 0."""
    _output_baselines: Floats
    """There is one output for each class of training, except that one logit serves two classes."""
    _widest = 0
    """This many numbers for each row are needed at once, if that is more than the features and classes."""

    def __init__(self, arrays: Arrays) -> None:
        """Raise ValueError if the arrays are damaged."""
        if not isinstance(arrays, Mapping):
            raise ValueError("the arrays have no names")
        self._given = dict(arrays)
        self._arrays: dict[str, NDArray[Any]] = {}
        self._read()
        self._read_classes()
        if self._given:
            raise ValueError(f"the array {next(iter(self._given))!r} is not known")
        if not 1 <= self.feature_count <= MOST_FEATURES:
            raise ValueError("the number of features is out of range")

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return all that the model consists of, as read-only little-endian float64 and int32."""
        return dict(self._arrays)

    def among_classes(self, seen: Ints, scales: Floats) -> Self:
        """Return this model with its classes at the codes `seen`, and each code's probability scaled."""
        positions = np.full(len(scales), UNSEEN, INTEGER)
        positions[seen] = self._positions
        return type(self)(self._arrays | {"class_positions": positions, "class_scales": scales.astype(FLOAT)})

    def probabilities(self, features: Floats) -> Floats:
        """Return rows x classes."""
        features = self._checked(features)

        def of_block(rows: slice) -> Floats:
            outputs = self._finite_outputs(features[rows]).T
            if self._gives_logits:
                outputs = np.vstack([np.zeros_like(outputs), outputs]) if len(outputs) == 1 else outputs
                outputs = np.exp(np.ascontiguousarray(outputs) - outputs.max(axis=0))
            shares = outputs[self._positions] * self._scales[:, None]
            return (shares / shares.sum(axis=0)).T

        return self._in_blocks(of_block, np.empty((len(features), self.class_count)))

    def raw_scores(self, features: Floats, classes: Ints) -> Floats:
        """Return the raw score of the class `classes[i]` for each row i."""
        features = self._checked(features, classes)

        def of_block(rows: slice) -> Floats:
            outputs = self._finite_outputs(features[rows])
            return outputs[np.arange(len(outputs)), self._output_of[classes[rows]]]

        return (
            self._in_blocks(of_block, np.empty(len(features))) * self._signs[classes] + self._offsets[classes]
        )

    def baselines(self, classes: Ints) -> Floats:
        """Return the raw scores that the contributions start from."""
        return (
            self._output_baselines[self._output_of[classes]] * self._signs[classes] + self._offsets[classes]
        )

    def contributions(self, features: Floats, classes: Ints) -> Floats:
        """Return rows x features: what each feature adds to the raw score of `classes[i]` for each row i."""
        features = self._checked(features, classes)

        def of_block(rows: slice) -> Floats:
            block = np.clip(features[rows], -LARGEST, LARGEST)
            outputs = self._output_of[classes[rows]]
            for output in np.unique(outputs).tolist():
                block[outputs == output] = self._contributions(block[outputs == output], output)
            return block * self._signs[classes[rows], None]

        return self._in_blocks(of_block, np.empty(features.shape))

    @abstractmethod
    def _read(self) -> None:
        """Take and check the form's own arrays, and set `feature_count` and `_output_baselines`."""

    @abstractmethod
    def _outputs(self, features: Floats) -> Floats:
        """Return rows x outputs."""

    @abstractmethod
    def _contributions(self, features: Floats, output: int) -> Floats: ...

    def _floats(self, name: str, shape: Shape, low: float = -LARGEST, high: float = LARGEST) -> Floats:
        return self._take(name, FLOAT, shape, low, high)

    def _integers(self, name: str, shape: Shape, low: int, high: int) -> Ints:
        return self._take(name, INTEGER, shape, low, high).astype(np.intp)

    def _take(self, name: str, dtype: np.dtype[Any], shape: Shape, low: float, high: float) -> NDArray[Any]:
        array = self._given.pop(name, None)
        if not isinstance(array, np.ndarray) or array.dtype != dtype:
            raise ValueError(f"{name!r} is missing, or is not an array of {dtype}")
        if array.ndim != len(shape) or any(
            size == 0 if wanted is None else size != wanted
            for wanted, size in zip(shape, array.shape, strict=True)
        ):
            raise ValueError(f"{name!r} has the wrong shape, {array.shape}")
        array = read_only(np.array(array, order="C"))
        if not ((array >= low) & (array <= high)).all():
            raise ValueError(f"{name!r} has a value that is out of range")
        self._arrays[name] = array
        return array

    def _read_classes(self) -> None:
        output_count = len(self._output_baselines)
        has_one_logit = self._gives_logits and output_count == 1
        seen_count = 2 if has_one_logit else output_count
        self._positions = self._integers("class_positions", (None,), UNSEEN, seen_count - 1)
        self.class_count = len(self._positions)
        seen = self._positions != UNSEEN
        if self.class_count > _MOST_CLASSES or sorted(self._positions[seen]) != list(range(seen_count)):
            raise ValueError("the classes do not match the outputs")
        scales = self._floats("class_scales", (self.class_count,), 1 / LARGEST)
        self._scales = scales * seen
        self._output_of = np.clip(self._positions, 0, output_count - 1)
        self._signs = np.where(has_one_logit & (self._positions == 0), -1.0, 1.0) * seen
        offsets = np.log(scales) if self._gives_logits else np.zeros(self.class_count)
        if has_one_logit:
            offsets = self._signs * (offsets @ self._signs)
        self._offsets = np.where(seen, offsets, self._unseen_score)

    def _checked(self, features: Floats, classes: Ints | None = None) -> Floats:
        features = np.asarray(features, float)
        if features.ndim != 2 or features.shape[1] != self.feature_count:
            raise ValueError(f"the features have the shape {features.shape}, not (any, {self.feature_count})")
        if classes is not None and (
            classes.shape != (len(features),) or ((classes < 0) | (classes >= self.class_count)).any()
        ):
            raise ValueError("each row needs one of the model's classes")
        return features

    def _finite_outputs(self, features: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            outputs = self._outputs(features)
        if np.abs(outputs).max() <= LARGEST:
            return outputs
        return self._outputs(np.clip(features, -LARGEST, LARGEST))

    def _in_blocks(self, of_block: Callable[[slice], Floats], answer: Floats) -> Floats:
        widest = max(self.feature_count, self.class_count, self._widest)
        blocks = slices(len(answer), min(max(_MOST_CELLS_AT_ONCE // widest, 1), _MOST_ROWS_AT_ONCE))
        with one_blas_thread():
            for rows, block in zip(blocks, in_parallel(of_block, blocks), strict=True):
                answer[rows] = block
        return answer
