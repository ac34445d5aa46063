"""Advice about columns that no step has dealt with."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..api.method import Purpose
from ..edits.normaliser_steps import normalising_with
from ..engine.recipes.spec import RecipeSpec
from ..engine.stages.stage import Stage
from ..messages import rounded
from ..numerics.arrays import Floats
from ..numerics.statistics import mean_and_sd, means_and_sds, present
from .adviser import Advice, Adviser, squeezing_outliers

_FAR_APART = 20


def different_scales(adviser: Adviser) -> Iterator[Advice]:
    stage, entry = adviser.result.last, adviser.catalogue.usual(Purpose.SCALE)
    _, sds = means_and_sds(adviser.rows(stage).number_matrix())
    spreads = {name: sd for name, sd in zip(stage.number_names, sds.tolist(), strict=True) if sd}
    unscaled = tuple(name for name in stage.number_names if not stage.columns[name].rescaled)
    if entry is None or len(spreads) < 2 or not spreads.keys() & unscaled:
        return
    narrow, wide = (pick(spreads, key=spreads.__getitem__) for pick in (min, max))
    if spreads[wide] > _FAR_APART * spreads[narrow]:
        step = entry.step(columns=None if unscaled == stage.number_names else unscaled)
        yield Advice.of(
            "different_scales",
            "{wide!q} varies {times:,.0f} times as much as {narrow!q}, and would swamp it in many models.",
            f"Add {entry.title}",
            lambda recipe: recipe.with_step(step),
            wide=wide,
            narrow=narrow,
            times=spreads[wide] / spreads[narrow],
        )


def lone_outlier(adviser: Adviser) -> Iterator[Advice]:
    stage, entry = adviser.result.last, adviser.catalogue.usual(Purpose.REPAIR)
    if entry is None:
        return
    spans = _spans(stage, [name for name in stage.number_names if not stage.columns[name].edits])
    for name in adviser.sketch(stage).may_be_squeezed(spans) if spans else ():
        found = squeezing_outliers(seen := adviser.values(stage, name), *spans[name])
        if found and found.share <= max(0.002, 1.5 / len(seen)):
            yield Advice.of(
                "outlier",
                "{columns} has an outlier, {value}. Scaled to a range, "
                "the other values would be squeezed into {room:.0%} of it.",
                f"Add {entry.title}",
                partial(RecipeSpec.with_step, step=entry.step(columns=(name,))),
                columns=[name],
                value=rounded(found.farthest, 6),
                room=found.room,
            )


def skewed(adviser: Adviser) -> Iterator[Advice]:
    result, entry = adviser.result, adviser.catalogue.usual(Purpose.RESHAPE)
    for name in adviser.sketch(result.last).may_have_a_long_tail():
        values = present(adviser.values(result.last, name))
        if entry is None or result.last.columns[name].edits or len(values) < 20:
            continue
        if (skew := _skew(values)) > 1.5 and abs(_skew(np.log(values))) < skew / 3:
            yield Advice.of(
                "long_tail",
                "{columns} has a long tail: half its values are at most {median}, yet some reach {greatest}. "
                "Its logarithm is far more even.",
                f"Add {entry.title}",
                partial(normalising_with, result=result, column=name, step=entry.step()),
                columns=[name],
                median=rounded(np.median(values), 4),
                greatest=rounded(values.max(), 4),
            )


def _spans(stage: Stage, names: list[str]) -> dict[str, tuple[float, float]]:
    """The least and the greatest finite value among all real rows. NaN if there is none."""
    spans: list[tuple[float, float]] = []
    for run in stage.real.number_runs(names):
        finite = run if np.isfinite(run).all() else np.where(np.isfinite(run), run, np.nan)
        spans += zip(
            *(end.reduce(finite, 1, initial=np.nan).tolist() for end in (np.fmin, np.fmax)), strict=True
        )
    return dict(zip(names, spans, strict=True))


def _skew(values: Floats) -> float:
    mean, sd = mean_and_sd(values)
    scores = (values - mean) / (sd or 1)
    return float((scores * scores * scores).mean())
