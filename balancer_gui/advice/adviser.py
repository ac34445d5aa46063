"""Defines `Advice`, the `Adviser` that each rule is given, and figures on columns and outliers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ..api.method import Method
from ..edits.normaliser_steps import mapping_steps
from ..edits.quick_edits import ColumnEdits
from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Outcome, Result
from ..engine.stages.block import Block, sample
from ..engine.stages.stage import Stage
from ..evaluation.recommendation import Recommendation
from ..messages import Message, Note, Remedy, Text
from ..numerics.arrays import Flags, Floats, Ints
from ..numerics.progress import Progress
from ..numerics.statistics import finite_values

_Edit: TypeAlias = Callable[[RecipeSpec], RecipeSpec] | RecipeSpec


class ColumnSketch:
    """Summarises all numeric columns at once, so that a rule need examine only a few of them one by one.

    Only finite values count. Each figure is an array, in the order of `names`.
    """

    def __init__(self, rows: Block) -> None:
        self.names = list(rows.numbers)
        self._rows = len(rows)
        numbers = rows.number_matrix().T if len(rows) else np.full((len(self.names), 1), np.nan)
        finite = np.isfinite(numbers)
        self._ordered = np.sort(np.where(finite, numbers, np.nan), axis=1)
        self._counts = finite.sum(axis=1)
        self.lows = self._ordered[:, 0]
        self.highs = self._at(self._counts - 1)

    def where(self, flags: Flags) -> list[str]:
        return [self.names[at] for at in np.flatnonzero(flags).tolist()]

    @cached_property
    def zero_shares(self) -> Floats:
        return (self._ordered == 0).sum(axis=1) / max(self._rows, 1)

    def may_be_squeezed(self, spans: Mapping[str, tuple[float, float] | None]) -> list[str]:
        """Return the columns in which `squeezing_outliers` could find any, given their extremes."""
        # Quartiles that are rounded inwards give fences that lie within the true ones.
        first = self._at((self._counts + 2) // 4)
        third = self._at(3 * (self._counts - 1) // 4)
        low, high = np.array([spans.get(name) or (np.nan, np.nan) for name in self.names]).reshape(-1, 2).T
        with np.errstate(all="ignore"):
            beyond = np.maximum(first[:, None] - self._ordered, self._ordered - third[:, None])
            inside = np.where(beyond <= 1.49 * (third - first)[:, None], self._ordered, np.nan)
            room = (np.fmax.reduce(inside, axis=1) - np.fmin.reduce(inside, axis=1)) / (high - low)
        return self.where(~(room >= 0.5) & (high > low))

    def may_have_a_long_tail(self) -> list[str]:
        """Return at least the columns that are positive and have a skew of over 1.5."""
        with np.errstate(all="ignore"):
            scaled = (self._ordered - self.lows[:, None]) / (self.highs - self.lows)[:, None]
            centred = scaled - (np.nansum(scaled, axis=1) / self._counts)[:, None]
            second = np.nansum(centred**2, axis=1) / self._counts
            third = np.nansum(centred**2 * centred, axis=1) / self._counts
            return self.where((self.lows > 0) & ~(third <= 1.4 * second**1.5))

    def _at(self, ranks: Ints) -> Floats:
        return np.take_along_axis(self._ordered, np.maximum(ranks, 0)[:, None], axis=1)[:, 0]


@dataclass(frozen=True)
class Advice:
    key: str
    """Advice is dismissed by this key, so it stays away when its figures change."""
    note: Note

    @classmethod
    def of(cls, kind: str, template: Text, label: Message, edit: _Edit, /, **values: Any) -> "Advice":
        """Make advice with one remedy. `edit` may be the finished recipe, as advice is for one recipe."""
        remedy = Remedy(label, (lambda _: edit) if isinstance(edit, RecipeSpec) else edit)
        return cls.about(Note.of(kind, template, "advice", remedies=[remedy], **values))

    @classmethod
    def about(cls, note: Note) -> "Advice":
        return cls(" ".join([note.kind, *note.columns]), note)


@dataclass(frozen=True, eq=False)
class Adviser:
    result: Result
    catalogue: Catalogue
    progress: Progress
    recommendation: Recommendation | None = None
    """This is an evaluation's recommendation, if it is for this very recipe."""
    _samples: dict[Block, Block] = field(default_factory=dict, init=False)
    _sketches: dict[Block, ColumnSketch] = field(default_factory=dict, init=False)

    def rows(self, stage: Stage) -> Block:
        """Return a sample of the real rows that is large enough to judge by."""
        if stage.real not in self._samples:
            width = max(len(stage.number_names) + len(stage.category_names), 1)
            self._samples[stage.real] = sample(stage.real, min(max(1_000_000 // width, 200), 20_000))
        return self._samples[stage.real]

    def sketch(self, stage: Stage) -> ColumnSketch:
        self.progress(0)
        if stage.real not in self._sketches:
            self._sketches[stage.real] = ColumnSketch(self.rows(stage))
        return self._sketches[stage.real]

    def values(self, stage: Stage, column: str) -> Floats:
        self.progress(0)
        return self.rows(stage).numbers[column]

    def edits_of(self, columns: list[str]) -> ColumnEdits:
        """Return the edits on offer for these columns of the last stage."""
        return ColumnEdits(self.result, self.catalogue, len(self.result.outcomes), columns)

    def fitted_columns(
        self, suspects: Callable[[Outcome, Method], Iterable[str]]
    ) -> Iterator[tuple[int, Outcome, Method, str]]:
        """Yield each step that maps numbers, once for each of its columns that is among its `suspects`."""
        for at, outcome, method in mapping_steps(self.result):
            wanted = set(suspects(outcome, method))
            yield from ((at, outcome, method, name) for name in outcome.fitted.ranges if name in wanted)


@dataclass(frozen=True)
class Outliers:
    farthest: float
    share_of_rows: float
    room: float
    """This is the share of the column's range that is left to the other rows."""
    is_tail: bool
    """They run on from the other values, or are a group. Clipping would change what the column says."""


def squeezing_outliers(values: Floats, low: float, high: float) -> Outliers | None:
    """Describe the values beyond the IQR fences, if they take over half the range from `low` to `high`."""
    if len(values := finite_values(values)) < 5 or not 0 < high / 2 - low / 2 < 1e300:
        return None
    first, third = np.percentile(values, [25, 75])
    iqr = third - first
    distances = np.maximum(first - values, values - third)
    inside = values[distances <= 1.5 * iqr]
    outside = distances[distances > 1.5 * iqr]
    room = (inside.max() - inside.min()) / (high - low)
    farthest = high if high - inside.max() >= inside.min() - low else low
    is_tail = len(outside) > max(0.02 * len(values), 2) and bool(
        len(outside) > 0.1 * len(values) or np.quantile(outside, 0.25) < 3 * iqr
    )
    return Outliers(farthest, len(outside) / len(values), room, is_tail) if iqr > 0 and room < 0.5 else None
