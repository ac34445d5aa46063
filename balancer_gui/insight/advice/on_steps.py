"""Advice about what the normaliser steps do to their columns."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...api.method import Purpose
from ...api.normalising.column_normaliser import ByColumn
from ...api.phrases import quoted, rounded
from ...engine.recipes.spec import RecipeSpec, Step
from ...engine.steps.normalising import Fit
from ...numerics.statistics import present
from .adviser import Advice, Adviser, squeezing_outliers
from .recipe_edits import leaving_out


def fitted_twice(adviser: Adviser) -> Iterator[Advice]:
    fits = [(at, outcome.fit) for at, outcome in enumerate(adviser.result.outcomes) if outcome.fit]
    for position, (at, fit) in enumerate(fits):
        for earlier_at, earlier in fits[:position]:
            purposes = (earlier.method.purpose, fit.method.purpose)
            # Repairing first, or scaling what was reshaped, is sound practice.
            rescaled = purposes[1] in (purposes[0], Purpose.RESHAPE) and purposes[0] in (
                Purpose.SCALE,
                Purpose.RESHAPE,
            )
            twice = [name for name in fit.columns if name in earlier.columns]
            if twice and (rescaled or earlier.method.id == fit.method.id):
                yield Advice.of(
                    f"twice {earlier.method.id} {fit.method.id}",
                    f"Steps {earlier_at + 1} and {at + 1} both normalise {quoted(twice, most=3)}. "
                    f"{fit.method.title} learns from what {earlier.method.title} made, "
                    "not from the original values.",
                    f"Keep only step {at + 1}'s",
                    partial(leaving_out, result=adviser.result, at=earlier_at, columns=twice),
                )


def squeezed_by_outlier(adviser: Adviser) -> Iterator[Advice]:
    entry = adviser.usual(Purpose.REPAIR)
    for at, outcome, fit, name in adviser.fitted_columns() if entry else ():
        low, high = fit.ranges[fit.columns.index(name)].tolist()
        if entry and fit.method.purpose is Purpose.SCALE and _learned_extremes(fit, name, low, high):
            found = squeezing_outliers(adviser.values(outcome.before, name), low, high)
            clip = entry.step(columns=(name,))
            if found and not any(
                step.method == clip.method and name in (step.columns or (name,))
                for step in adviser.result.recipe.steps[:at]
            ):
                yield Advice.of(
                    f"outlier {name}",
                    f"'{name}' has an outlier, {rounded(found.farthest, 6)}, so {outcome.title} squeezes "
                    f"the other values into {found.room:.0%} of the range.",
                    f"{entry.title} first",
                    partial(RecipeSpec.with_step, step=clip, at=at),
                )


def zeros_moved(adviser: Adviser) -> Iterator[Advice]:
    for at, outcome, fit, name in adviser.fitted_columns():
        zeros = adviser.values(outcome.before, name) == 0
        became = adviser.values(outcome.after, name)[zeros]
        if not 0.5 < zeros.mean() < 1 or not became.any() or fit.method.purpose is Purpose.SCALE_ROWS:
            continue
        text = (
            f"{zeros.mean():.0%} of '{name}' is 0, and {outcome.title} turns that into "
            f"{'a gap' if np.isnan(became[0]) else rounded(became[0], 3)}. "
            "Zero often means 'none', and should stay zero."
        )
        if getattr(fit.method, "fix_zero", True) is False and "fix_zero" not in fit.method.idle_options():
            yield Advice.of(
                f"zeros {name}", text, "Keep zero at zero", partial(_with_option, at=at, fix_zero=True)
            )
        else:
            leave = partial(leaving_out, result=adviser.result, at=at, columns=[name])
            yield Advice.of(f"zeros {name}", text, "Leave the column out", leave)


def not_bell_shaped(adviser: Adviser) -> Iterator[Advice]:
    for at, outcome, fit, name in adviser.fitted_columns():
        if getattr(fit.method, "use_cdf", False) is not True:
            continue
        # The right bell curve spreads the values evenly from 0 to 1.
        shares = np.sort(present(adviser.values(outcome.after, name)))
        if len(shares) >= 20 and shares[0] < shares[-1]:
            miss = np.abs(shares - (np.arange(len(shares)) + 0.5) / len(shares)).max()
            if miss > 0.12 + 0.6 / np.sqrt(len(shares)):
                yield Advice.of(
                    f"bell {name}",
                    f"{outcome.title} maps '{name}' through a bell curve (CDF), but the column is far from "
                    f"bell-shaped: some results miss their true percentile by {miss * 100:.0f} points.",
                    "Switch the CDF off",
                    partial(_with_option, at=at, use_cdf=False),
                )


def _learned_extremes(fit: Fit, column: str, low: float, high: float) -> bool:
    """A normaliser that goes by the least and greatest value is at the mercy of one outlier."""
    learned = fit.state.columns.get(column) if isinstance(fit.state, ByColumn) else None
    return learned is not None and all(any(value == end for _, value in learned) for end in (low, high))


def _with_option(recipe: RecipeSpec, at: int, **options: bool) -> RecipeSpec:
    step: Step = recipe.steps[at]
    return recipe.with_step_changed(at, options={**step.options, **options})
