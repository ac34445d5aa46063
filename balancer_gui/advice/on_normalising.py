"""Advises on unequal scales, outliers and skew, and on normalisers that repeat, misfit or come too early."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ..api.method import Method, Purpose, State
from ..api.normaliser import ByColumn
from ..edits.normaliser_steps import mapping_steps, scaling_steps, with_normaliser, without_columns
from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Outcome
from ..engine.stages.stage import Stage
from ..messages import Message
from ..numerics.arrays import Floats
from ..numerics.statistics import finite_values, mean_and_sd, means_and_sds
from .adviser import Advice, Adviser, squeezing_outliers

_MOST_SPREAD_RATIO = 20


def different_scales(adviser: Adviser) -> Iterator[Advice]:
    stage = adviser.result.last
    entry = adviser.catalogue.default_for(Purpose.SCALE)
    _, sds = means_and_sds(adviser.rows(stage).number_matrix())
    spreads = {name: sd for name, sd in zip(stage.number_names, sds.tolist(), strict=True) if sd}
    unscaled = tuple(name for name in stage.number_names if not stage.columns[name].rescaled)
    if entry is None or len(spreads) < 2 or not spreads.keys() & unscaled:
        return
    narrow, wide = (pick(spreads, key=spreads.__getitem__) for pick in (min, max))
    if spreads[wide] > _MOST_SPREAD_RATIO * spreads[narrow]:
        step = entry.step(columns=None if unscaled == stage.number_names else unscaled)
        yield Advice.of(
            "different_scales",
            "The scale of {wide!q} is {times:,.0f} times that of {narrow!q}. "
            "Many models work better when columns have similar scales.",
            Message("Normalise the columns" if step.columns is None else "Normalise the other columns"),
            lambda recipe: recipe.with_step(step),
            wide=wide,
            narrow=narrow,
            times=spreads[wide] / spreads[narrow],
        )


def lone_outlier(adviser: Adviser) -> Iterator[Advice]:
    stage = adviser.result.last
    entry = adviser.catalogue.default_for(Purpose.REPAIR)
    if entry is None:
        return
    spans = _spans(stage, [name for name in stage.number_names if not stage.columns[name].edits])
    for name in adviser.sketch(stage).may_be_squeezed(spans) if spans else ():
        values = adviser.values(stage, name)
        outliers = squeezing_outliers(values, *spans[name])
        if outliers and outliers.share_of_rows <= max(0.002, 1.5 / len(values)):
            yield Advice.of(
                "outlier",
                "{columns} has an outlier ({value:.6r}). "
                "The other values cover only {room:.0%} of the range.",
                Message("Clip the outlier"),
                partial(RecipeSpec.with_step, step=entry.step(columns=(name,))),
                columns=[name],
                value=outliers.farthest,
                room=outliers.room,
            )


def skewed(adviser: Adviser) -> Iterator[Advice]:
    result = adviser.result
    entry = adviser.catalogue.default_for(Purpose.RESHAPE)
    for name in adviser.sketch(result.last).may_have_a_long_tail():
        values = finite_values(adviser.values(result.last, name))
        if entry is None or result.last.columns[name].edits or len(values) < 20:
            continue
        if (skew := _skew(values)) > 1.5 and abs(_skew(np.log(values))) < skew / 3:
            yield Advice.of(
                "long_tail",
                "{columns} is skewed: its median is {median:.4r}, but its maximum is {greatest:.4r}. "
                "A log transformation makes it more symmetric.",
                Message("Reduce the skew"),
                partial(with_normaliser, result=result, column=name, step=entry.step()),
                columns=[name],
                median=np.median(values),
                greatest=values.max(),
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
                    "Steps {first} and {second} both normalise {columns}. "
                    "One normalising step is usually enough.",
                    Message("Use only step {number}", number=at + 1),
                    partial(without_columns, result=adviser.result, at=earlier_at, columns=twice),
                    columns=twice,
                    first=earlier_at + 1,
                    second=at + 1,
                )


def wholeness_lost(adviser: Adviser) -> Iterator[Advice]:
    result = adviser.result
    features = [column for column in result.first.columns.values() if column.role == "feature"]
    whole = {column.base for column in features if column.whole}
    for at, outcome in enumerate(result.outcomes):
        stage = outcome.after
        synthetic_ids = np.arange(outcome.before.lineage.next_id, stage.lineage.next_id)[:1000]
        if stage.lineage.copies(synthetic_ids).all():
            continue
        rescaled = [column for column in stage.columns.values() if column.rescaled and not column.encodes]
        lost = [column.name for column in rescaled if column.base in whole]
        if scalers := [step for name in lost for step in scaling_steps(result, name) if step < at]:
            yield Advice.of(
                "wholeness_lost",
                "{resampler} runs after {scaler}, so synthetic rows get fractions in the integer "
                "{columns:column|columns} {columns}. Balance first to avoid this.",
                Message("Balance before normalising"),
                partial(RecipeSpec.with_step_moved, at=at, to=min(scalers)),
                columns=lost,
                scaler=result.outcomes[min(scalers)].title,
                resampler=outcome.title,
            )


def squeezed_by_outlier(adviser: Adviser) -> Iterator[Advice]:
    if (entry := adviser.catalogue.default_for(Purpose.REPAIR)) is None:
        return

    def suspects(outcome: Outcome, method: Method) -> list[str]:
        scales = method.purpose is Purpose.SCALE
        return adviser.sketch(outcome.before).may_be_squeezed(outcome.fitted.ranges) if scales else []

    for at, outcome, _, name in adviser.fitted_columns(suspects):
        span = outcome.fitted.ranges[name]
        if not span or not _learned_extremes(outcome.fitted.state, name, span):
            continue
        outliers = squeezing_outliers(adviser.values(outcome.before, name), *span)
        clip = entry.step(columns=(name,))
        earlier = adviser.result.recipe.steps[:at]
        is_clipped = any(step.method == clip.method and name in (step.columns or (name,)) for step in earlier)
        if outliers and not outliers.is_tail and not is_clipped:
            yield Advice.of(
                "outlier",
                "{columns} has an outlier ({value:.6r}). After {title}, the other values cover only "
                "{room:.0%} of the range.",
                Message("Clip the outlier first"),
                partial(RecipeSpec.with_step, step=clip, at=at),
                columns=[name],
                value=outliers.farthest,
                title=outcome.title,
                room=outliers.room,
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
        if getattr(method, "fix_zero", True) is False and "fix_zero" not in method.idle_options():
            label = Message("Keep zero at zero")
            edit = partial(_with_option, at=at, fix_zero=True)
        else:
            label = Message("Skip this column")
            edit = partial(without_columns, result=adviser.result, at=at, columns=[name])
        yield Advice.of(
            "zeros_moved",
            "In {columns}, {share:.0%} of the values are 0, and {title} changes them to missing values."
            if np.isnan(became[0])
            else "In {columns}, {share:.0%} of the values are 0, and {title} changes them to {value:.3r}. "
            "If 0 means 'none', keep it.",
            label,
            edit,
            columns=[name],
            share=zeros.mean(),
            title=outcome.title,
            value=became[0],
        )


def not_bell_shaped(adviser: Adviser) -> Iterator[Advice]:
    def mapped_by_cdf(outcome: Outcome, method: Method) -> Sequence[str]:
        return outcome.before.number_names if getattr(method, "use_cdf", False) is True else ()

    for at, outcome, _, name in adviser.fitted_columns(mapped_by_cdf):
        # The right bell curve spreads the values evenly from 0 to 1.
        shares = np.sort(finite_values(adviser.values(outcome.after, name)))
        if len(shares) >= 20 and shares[0] < shares[-1]:
            miss = np.abs(shares - (np.arange(len(shares)) + 0.5) / len(shares)).max()
            if miss > 0.12 + 0.6 / np.sqrt(len(shares)):
                yield Advice.of(
                    "not_bell_shaped",
                    "The CDF option of {title} assumes a normal distribution, which {columns} does not have. "
                    "Percentiles are wrong by up to {points:.0f} points.",
                    Message("Switch off the CDF"),
                    partial(_with_option, at=at, use_cdf=False),
                    columns=[name],
                    title=outcome.title,
                    points=miss * 100,
                )


def _spans(stage: Stage, names: list[str]) -> dict[str, tuple[float, float]]:
    """Return each column's least and greatest finite value among all real rows, or NaN if it has none."""
    spans: list[tuple[float, float]] = []
    for group in stage.real.number_runs(names):
        finite = group if np.isfinite(group).all() else np.where(np.isfinite(group), group, np.nan)
        lows, highs = (extreme.reduce(finite, 1, initial=np.nan).tolist() for extreme in (np.fmin, np.fmax))
        spans += zip(lows, highs, strict=True)
    return dict(zip(names, spans, strict=True))


def _skew(values: Floats) -> float:
    mean, sd = mean_and_sd(values)
    scores = (values - mean) / (sd or 1)
    return float((scores * scores * scores).mean())


def _learned_extremes(state: State, column: str, span: tuple[float, float]) -> bool:
    """Tell whether a normaliser learned the least and greatest value, so that one outlier can ruin it."""
    learned = state.columns.get(column) if isinstance(state, ByColumn) else None
    return learned is not None and all(any(value == end for _, value in learned) for end in span)


def _with_option(recipe: RecipeSpec, at: int, **options: bool) -> RecipeSpec:
    return recipe.with_step_changed(at, options={**recipe.steps[at].options, **options})
