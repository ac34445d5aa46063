"""Defines random oversampling (copies of rows), ROSE (copies with noise) and random undersampling."""

from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from balancer_gui.api import Change, Context, Floats, Ints, NewRows, Rows, Slider, mean_and_sd, share_out

from .. import references
from .base import Oversampler, Undersampler

Smoothing = Annotated[
    float,
    Slider(0, 3),
    Field(
        ge=0,
        le=100,
        title="Smoothing",
        description="0 makes exact copies. A larger value adds more noise to the numbers, and 1 is usual "
        "for ROSE.",
    ),
]


class RandomOver(Oversampler):
    """Copies rows of the minority classes.

    Use it when every value must be a real one, or as a baseline for other methods.
    """

    id = "random_over"
    title = "Random oversampling"
    also_called: ClassVar[tuple[str, ...]] = (
        "oversample",
        "upsample",
        "RandomOverSampler",
        "copy rows",
        "repeat rows",
    )
    rank = 2
    main_options: ClassVar[tuple[str, ...]] = ("amount",)
    source = "Batista, Prati and Monard, 2004; Menardi and Torelli, 2014, for the smoothing"
    citations: ClassVar[tuple[str, ...]] = (references.BATISTA, references.ROSE)
    needs_features = False

    smoothing: Smoothing = 0.0

    def grow_class(self, rows: Rows, members: Ints, count: int, context: Context) -> NewRows:
        copies = rows.copies(members[share_out(count, np.ones(len(members)), context.rng)])
        if not self.smoothing:
            return copies
        return replace(copies, numbers=self._add_noise(copies.numbers, rows, members, context))

    def _add_noise(self, numbers: Floats, rows: Rows, members: Ints, context: Context) -> Floats:
        """Add normal noise in place. Its bandwidth follows Silverman's rule."""
        width = numbers.shape[1]
        bandwidth = self.smoothing * (4 / ((width + 2) * len(members))) ** (1 / (width + 4))
        for position, (copies, column) in enumerate(zip(numbers.T, rows.numbers.T, strict=True)):
            context.progress(position / width)
            copies += bandwidth * mean_and_sd(column[members])[1] * context.rng.standard_normal(len(copies))
            # Unbounded noise would make impossible rows, such as negative ages.
            np.clip(copies, np.fmin.reduce(column), np.fmax.reduce(column), out=copies)
        return numbers


class Rose(RandomOver):
    """Copies minority rows and adds noise.

    Use it when exact copies make a model overfit.
    """

    id = "rose"
    title = "ROSE"
    also_called = ("smoothed bootstrap", "jitter", "random over-sampling examples")
    rank = 5
    main_options = ("amount", "smoothing")
    source = "Menardi and Torelli, 2014"
    citations = (references.ROSE,)
    rarely_needed = True

    smoothing: Smoothing = 1.0

    def resample(self, rows: Rows, context: Context) -> Change:
        change = super().resample(rows, context)
        if change.added and not rows.number_names:
            context.note(
                "nothing_to_smooth",
                "The added rows are exact copies, because there is no numeric feature to add noise to.",
            )
        return change


class RandomUnder(Undersampler):
    """Removes majority rows at random.

    Use it when you have plenty of rows and do not want synthetic ones.
    """

    id = "random_under"
    title = "Random undersampling"
    also_called = ("undersample", "downsample", "RandomUnderSampler", "subsample")
    rank = 1
    main_options = ("amount",)
    source = "Batista, Prati and Monard, 2004"
    citations = (references.BATISTA,)
    needs_features = False

    def rows_to_keep(self, rows: Rows, label: int, count: int, context: Context) -> Ints:
        return context.rng.choice(rows.members(label), count, replace=False)
