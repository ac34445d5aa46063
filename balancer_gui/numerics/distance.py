"""Turns rows of numbers and categories into points, standardised or raw, and measures their distances."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, take_rows
from .parallel import in_parallel, slices
from .statistics import commonest_codes, means_and_sds


@dataclass(frozen=True)
class Points:
    """Scaled rows. Their squared distance is the Euclidean one, plus `mismatch` per differing category."""

    numbers: Floats
    categories: Ints
    mismatch: float

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, positions: Ints | slice) -> "Points":
        return Points(self.numbers[positions], self.categories[positions], self.mismatch)

    def coordinates(self) -> Floats:
        """Return one or more columns in which distance is purely Euclidean. Rare labels are merged."""
        parts = [self.numbers]
        for codes in self.categories.T:
            parts.append((codes[:, None] == commonest_codes(codes)) * np.sqrt(self.mismatch / 2))
        joined = np.hstack(parts) if len(parts) > 1 else self.numbers
        return joined if joined.shape[1] else np.zeros((len(self), 1))

    def squared_distances(self, positions: Ints, others: "Points", other_positions: Ints) -> Floats:
        """Return the exact squared distances between pairs of points. Every search ranks by these."""
        differences = self.numbers.take(positions, axis=0) - others.numbers.take(other_positions, axis=0)
        squared = np.square(differences, out=differences).sum(axis=-1)
        if self.categories.shape[1]:
            differing = self.categories.take(positions, axis=0) != others.categories.take(
                other_positions, axis=0
            )
            squared += self.mismatch * np.einsum("...i->...", differing, dtype=np.int16)
        return squared


@dataclass(frozen=True)
class Metric:
    """A metric turns rows into points. Columns with no spread are left out."""

    varying: Ints
    means: Floats
    centres: Floats
    units: Floats
    mismatch: float
    scale: float = 1.0
    """Multiplying a distance between points by this gives the distance between their rows."""

    @classmethod
    def fit(cls, numbers: Floats, standardised: bool) -> "Metric":
        means, sds = means_and_sds(numbers)
        varying = np.flatnonzero(sds)
        means = means[varying]
        sds = sds[varying]
        if standardised or not len(varying):
            return cls(varying, means, means, sds, 1.0)
        # Dividing every column by one power of two changes no comparison, and keeps squares finite.
        unit = 1.0 if 1e-100 < sds.max() < 1e100 else 2.0 ** np.floor(np.log2(sds.max()))
        mismatch = float(np.median(sds) / unit) ** 2
        return cls(varying, means, np.zeros_like(sds), np.full_like(sds, unit), mismatch, unit)

    def to_points(self, numbers: Floats, categories: Ints, positions: Ints) -> Points:
        placed = np.empty((len(positions), len(self.varying)))

        def fill(part: slice) -> bool:
            values = numbers[positions[part]]
            values = values if len(self.varying) == values.shape[1] else values[:, self.varying]
            if (missing := np.isnan(values)).any():
                values = np.where(missing, self.means, values)
            values -= self.centres
            return bool(np.isfinite(np.divide(values, self.units, out=placed[part])).all())

        if not all(in_parallel(fill, slices(len(positions), 4096), worthwhile=len(positions) > 20_000)):
            raise OverflowError("some values are too large to measure distances between")
        return Points(placed, np.ascontiguousarray(take_rows(categories, positions)), self.mismatch)
