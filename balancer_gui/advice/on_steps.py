"""Advice about what the normaliser steps do to their columns."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ..api.method import Method, Purpose, State
from ..api.normalising.column_normaliser import ByColumn
from ..edits.normaliser_steps import leaving_out, mapping_steps, scaling_steps
from ..engine.recipes.spec import RecipeSpec, Step
from ..engine.result import Outcome
from ..messages import rounded
from ..numerics.statistics import present
from .adviser import Advice, Adviser, squeezing_outliers

_ZEROS_MOVED = (
    "{share:.0%} of {columns} is 0, and {title} turns that into {value}. "
    "Zero often means 'none', and should stay zero."
)
_ZEROS_LOST = (
    "{share:.0%} of {columns} is 0, and {title} turns that into a gap. "
    "Zero often means 'none', and should stay zero."
)


def fitted_twice(adviser: Adviser) -> Iterator[Advice]:
    steps = mapping_steps(adviser.result)
    for position, (at, outcome, method) in enumerate(steps):
        for earlier_at, earlier, first in steps[:position]:
            # Repairing first, or scaling what was reshaped, is sound practice.
            changed_units = first.purpose in (Purpose.SCALE, Purpose.RESHAPE)
            rescaled = changed_units and method.purpose in (first.purpose, Purpose.RESHAPE)
            twice = [name for name in outcome.fitted.ranges if name in earlier.fitted.ranges]
            if twice and (rescaled or (first.id == method.id and method.purpose is not Purpose.REPAIR)):
                yield Advice.of(
                    "fitted_twice",
                    "Steps {one} and {other} both normalise {columns}. "
                    "{later} learns from what {earlier} made, not from the original values.",
                    f"Keep only step {at + 1}'s",
                    partial(leaving_out, result=adviser.result, at=earlier_at, columns=twice),
                    columns=twice,
                    one=earlier_at + 1,
                    other=at + 1,
                    later=method.title,
                    earlier=first.title,
                )


def wholeness_lost(adviser: Adviser) -> Iterator[Advice]:
    result = adviser.result
    whole = {c.untouched for c in result.first.columns.values() if c.whole and c.role == "feature"}
    for at, outcome in enumerate(result.outcomes):
        stage = outcome.after
        made = np.arange(outcome.before.lineage.next_id, stage.lineage.next_id)[:1000]
        lost = [n for n, c in stage.columns.items() if c.rescaled and c.untouched in whole and not c.encodes]
        if stage.lineage.copies(made).all():
            continue
        if scalers := [step for name in lost for step in scaling_steps(result, name) if step < at]:
            yield Advice.of(
                "wholeness_lost",
                "{columns} held whole numbers until {scaler} ran, "
                "so the rows that {resampler} makes after it "
                "fall between them. If it comes first, new rows are whole too.",
                f"Move {outcome.title} first",
                partial(RecipeSpec.with_step_moved, at=at, to=min(scalers)),
                columns=lost,
                scaler=result.outcomes[min(scalers)].title,
                resampler=outcome.title,
            )


def squeezed_by_outlier(adviser: Adviser) -> Iterator[Advice]:
    if (entry := adviser.catalogue.usual(Purpose.REPAIR)) is None:
        return

    def suspects(outcome: Outcome, method: Method) -> list[str]:
        scales = method.purpose is Purpose.SCALE
        return adviser.sketch(outcome.before).may_be_squeezed(outcome.fitted.ranges) if scales else []

    for at, outcome, _, name in adviser.fitted_columns(suspects):
        span = outcome.fitted.ranges[name]
        if span and _learned_extremes(outcome.fitted.state, name, span):
            found = squeezing_outliers(adviser.values(outcome.before, name), *span)
            clip = entry.step(columns=(name,))
            if (
                found
                and not found.is_tail
                and not any(
                    step.method == clip.method and name in (step.columns or (name,))
                    for step in adviser.result.recipe.steps[:at]
                )
            ):
                yield Advice.of(
                    "outlier",
                    "{columns} has an outlier, {value}, so {title} squeezes "
                    "the other values into {room:.0%} of the range.",
                    f"{entry.title} first",
                    partial(RecipeSpec.with_step, step=clip, at=at),
                    columns=[name],
                    value=rounded(found.farthest, 6),
                    title=outcome.title,
                    room=found.room,
                )


def zeros_moved(adviser: Adviser) -> Iterator[Advice]:
    def mostly_zeros(outcome: Outcome, method: Method) -> list[str]:
        sketch = adviser.sketch(outcome.before)
        shares = sketch.zero_shares
        return [] if method.purpose is Purpose.SCALE_ROWS else sketch.where((shares > 0.5) & (shares < 1))

    for at, outcome, method, name in adviser.fitted_columns(mostly_zeros):
        zeros = adviser.values(outcome.before, name) == 0
        if not (became := adviser.values(outcome.after, name)[zeros]).any():
            continue
        label, edit = (
            "Leave the column out",
            partial(leaving_out, result=adviser.result, at=at, columns=[name]),
        )
        if getattr(method, "fix_zero", True) is False and "fix_zero" not in method.idle_options():
            label, edit = "Keep zero at zero", partial(_with_option, at=at, fix_zero=True)
        yield Advice.of(
            "zeros_moved",
            _ZEROS_LOST if np.isnan(became[0]) else _ZEROS_MOVED,
            label,
            edit,
            columns=[name],
            share=zeros.mean(),
            title=outcome.title,
            value=rounded(became[0], 3),
        )


def not_bell_shaped(adviser: Adviser) -> Iterator[Advice]:
    def through_a_curve(outcome: Outcome, method: Method) -> Sequence[str]:
        return outcome.before.number_names if getattr(method, "use_cdf", False) is True else ()

    for at, outcome, _, name in adviser.fitted_columns(through_a_curve):
        # The right bell curve spreads the values evenly from 0 to 1.
        shares = np.sort(present(adviser.values(outcome.after, name)))
        if len(shares) >= 20 and shares[0] < shares[-1]:
            miss = np.abs(shares - (np.arange(len(shares)) + 0.5) / len(shares)).max()
            if miss > 0.12 + 0.6 / np.sqrt(len(shares)):
                yield Advice.of(
                    "not_bell_shaped",
                    "{title} maps {columns} through a bell curve (CDF), but the column is far from "
                    "bell-shaped: some results miss their true percentile by {points:.0f} points.",
                    "Switch the CDF off",
                    partial(_with_option, at=at, use_cdf=False),
                    columns=[name],
                    title=outcome.title,
                    points=miss * 100,
                )


def _learned_extremes(state: State, column: str, span: tuple[float, float]) -> bool:
    """A normaliser that goes by the least and greatest value is at the mercy of one outlier."""
    learned = state.columns.get(column) if isinstance(state, ByColumn) else None
    return learned is not None and all(any(value == end for _, value in learned) for end in span)


def _with_option(recipe: RecipeSpec, at: int, **options: bool) -> RecipeSpec:
    step: Step = recipe.steps[at]
    return recipe.with_step_changed(at, options={**step.options, **options})
