"""A third party's plugin, written against `balancer_gui.api` of release 0.1.0."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Amount,
    Change,
    ColumnNormaliser,
    Context,
    Distance,
    Floats,
    Ints,
    NewRows,
    Normaliser,
    Purpose,
    Refusal,
    Resampler,
    Rows,
    Slider,
    State,
    counted,
    grow_classes,
    hookimpl,
    interpolate,
    mean_and_sd,
    share_out,
)

__version__ = "1.0"


class SparseFirst(Resampler):
    """Grows the small classes most where their rows lie far apart."""

    id = "sparse_first"
    title = "Sparse first"
    purpose = Purpose.GROW
    handles_categories = True
    handles_gaps = True

    amount: Amount = Amount()
    k: Annotated[int, Slider(1, 10)] = Field(default=3, ge=1, le=50, description="Neighbours.")
    distance: Distance = "standardised"
    placement: Literal["line", "box"] = "line"

    def resample(self, rows: Rows, context: Context) -> Change:
        def make(members: Ints, count: int, context: Context) -> NewRows:
            near = context.neighbours(rows, self.k, of=members, among=members, distance=self.distance)
            seeds = share_out(count, 1 + near.distances.mean(axis=1), context.rng)
            name = rows.class_names[rows.labels[members[0]]]
            context.warn(f"Sparse first gave {{{name}}} {counted(count, 'new row')}.")
            return interpolate(rows, near, seeds, context, placement=self.placement)

        return grow_classes(rows, self.amount, context, make)


class Spread(State):
    mean: float
    sd: float


class Pareto(ColumnNormaliser):
    """Centres each column, and divides it by the root of its standard deviation."""

    id = "outside_pareto"
    title = "Pareto (outside)"
    purpose = Purpose.SCALE
    learns = Spread

    centre: bool = True

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Spread:
        mean, sd = mean_and_sd(values)
        context.warn(f"Pareto learned from {counted(len(values), 'value')}.")
        return Spread(mean=mean if self.centre else 0.0, sd=sd)

    def transform_column(self, values: Floats, state: Spread, context: Context) -> Floats:
        return (values - state.mean) / state.sd**0.5

    def inverse_column(self, values: Floats, state: Spread, context: Context) -> Floats:
        return values * state.sd**0.5 + state.mean

    def inverse_is_exact(self) -> bool:
        return True


class Unit(State):
    unit: float


class SharedUnit(Normaliser):
    """Divides all its columns by one number, so that their ratios stay."""

    id = "shared_unit"
    title = "Shared unit"
    learns = Unit

    top: float = Field(default=1.0, gt=0, description="What the largest size becomes.")

    def fit(self, values: Floats, labels: Ints | None, context: Context) -> Unit:
        context.progress(0)
        sizes = np.abs(values[~np.isnan(values)])
        if not sizes.any():
            raise Refusal("These columns hold no size to divide by. Choose others.")
        return Unit(unit=float(sizes.max()) / self.top)

    def transform(self, values: Floats, state: Unit, context: Context) -> Floats:
        context.progress(0)
        return values / state.unit

    def inverse(self, values: Floats, state: Unit, context: Context) -> Floats:
        return values * state.unit


@hookimpl
def balancer_resamplers():
    return [SparseFirst]


@hookimpl
def balancer_normalisers():
    return [Pareto, SharedUnit]
