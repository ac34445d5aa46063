"""Advice about columns that no step has dealt with."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...api.method import Purpose
from ...api.phrases import rounded
from ...engine.recipes.spec import RecipeSpec
from ...numerics.arrays import Floats
from ...numerics.statistics import mean_and_sd, present
from .adviser import Advice, Adviser, squeezing_outliers
from .recipe_edits import normalising_with

_FAR_APART = 20


def different_scales(adviser: Adviser) -> Iterator[Advice]:
    stage, entry = adviser.result.last, adviser.catalogue.usual(Purpose.SCALE)
    spreads = {name: sd for name in stage.number_names if (sd := mean_and_sd(adviser.values(stage, name))[1])}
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
    for name, column in stage.real.numbers.items():
        if entry is None or stage.columns[name].edits or not len(values := present(column)):
            continue
        seen = adviser.values(stage, name)
        found = squeezing_outliers(seen, float(values.min()), float(values.max()))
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
    for name in result.last.number_names:
        values = present(adviser.values(result.last, name))
        if entry is None or result.last.columns[name].edits or len(values) < 20 or values.min() <= 0:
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


def _skew(values: Floats) -> float:
    mean, sd = mean_and_sd(values)
    scores = (values - mean) / (sd or 1)
    return float((scores * scores * scores).mean())
