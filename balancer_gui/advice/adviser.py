"""Defines a piece of `Advice`, and the `Adviser` that gives every rule the result and cached samples."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..api.method import Method
from ..edits.normaliser_steps import mapping_steps
from ..edits.quick_edits import ColumnEdits
from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Outcome, Result
from ..engine.stages.block import Block
from ..engine.stages.sampling import sample
from ..engine.stages.stage import Stage
from ..evaluation.recommendation import Recommendation
from ..messages import Message, Note, Remedy
from ..numerics.arrays import Floats
from ..numerics.progress import Progress
from ..numerics.statistics import finite_values
from .column_sketch import ColumnSketch


@dataclass(frozen=True)
class Advice:
    key: str
    """Advice is dismissed by this key, so it stays away when its figures change."""
    note: Note

    @classmethod
    def of(
        cls,
        kind: str,
        template: str,
        label: Message,
        edit: Callable[[RecipeSpec], RecipeSpec] | RecipeSpec,
        /,
        **values: Any,
    ) -> "Advice":
        """`edit` may be the remedied recipe itself: advice is used only on the recipe that it is for."""
        remedy = Remedy(label, (lambda _: edit) if isinstance(edit, RecipeSpec) else edit)
        return cls.about(Note.of(kind, template, "advice", remedies=[remedy], **values))

    @classmethod
    def about(cls, note: Note) -> "Advice":
        return cls(" ".join([note.kind, *note.columns]), note)


class Adviser:
    def __init__(
        self,
        result: Result,
        catalogue: Catalogue,
        progress: Progress,
        recommendation: Recommendation | None = None,
    ) -> None:
        self.result = result
        self.catalogue = catalogue
        self.progress = progress
        is_followed = recommendation is not None and recommendation.candidate.plan.recipe == result.recipe
        self.recommendation = recommendation if is_followed else None
        """This is an evaluation's recommendation, if it is for this very recipe."""
        self._samples: dict[Block, Block] = {}
        self._sketches: dict[Block, ColumnSketch] = {}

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
