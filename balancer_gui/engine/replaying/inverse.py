"""Going back through the steps, to the original units."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...api.context import Context
from ...messages import Note, Refusal, Tally
from ..plugins.faults import calling_plugin
from ..stages.numeric_features import with_numeric_features
from ..stages.schema import Untouched
from ..stages.stage import Stage
from .ranges import count_outside
from .saved_steps import SavedStep

_Span = tuple[float, float]


def require_inverse(steps: Sequence[SavedStep], tally: Tally) -> None:
    for step in steps:
        with calling_plugin(step.plugin):
            inverse = step.adapter.inverse()
        if inverse == "none":
            raise Refusal(
                f"Step {step.number}, {step.title} ({step.adapter.method.id}), has no inverse, "
                "so the original "
                "units cannot be brought back. Export with the original columns kept instead.",
                flag="--keep-originals",
            )
        if inverse == "rough":
            template = "{titles} {titles:has|have} no exact inverse, so values come back only roughly."
            tally.add(Note.of("rough_inverse", template, "warning", titles=[step.title]))


def inverted(steps: Sequence[SavedStep], given: Stage, tally: Tally) -> Stage:
    stage, ranges = given, dict[Untouched, _Span]()
    for step in reversed(steps):
        fitted = step.fitted_for(stage)
        with calling_plugin(step.plugin):
            stage = step.adapter.invert(fitted, stage, step.context())
        ranges |= {stage.columns[name].untouched: span for name, span in fitted.ranges.items() if span}
    spans = {name: ranges[one.untouched] for name, one in stage.columns.items() if one.untouched in ranges}
    if all(step.adapter.inverse() == "exact" for step in steps):
        with suppress(Refusal):  # The steps cannot run again if a column did not come back.
            stage = _shortest(steps, stage, given, spans)
    for name, span in spans.items():
        count_outside(name, stage.real.numbers[name], span, tally, slack=1e-9)
    return stage


def _shortest(steps: Sequence[SavedStep], back: Stage, given: Stage, spans: dict[str, _Span]) -> Stage:
    """Rounding brings 29.85 back as 29.849999999999998. Where both give one value, take the short one."""
    exact, short = back.real.numbers, dict(back.real.numbers)
    for name, (low, high) in spans.items():
        if low < high and 1e-9 < (size := max(-low, high)) < 1e15:
            with np.errstate(over="ignore"):
                short[name] = np.round(exact[name], 11 - int(np.log10(size))) + 0.0
    again = back.with_only(replace(back.real, numbers=short))
    for step in steps:
        with calling_plugin(step.plugin):
            again = step.adapter.apply(step.fitted_for(again), again, Context())
    later_names = {column.untouched: name for name, column in again.columns.items()}
    numbers = dict(exact)
    for name in spans:
        if (later := later_names.get(back.columns[name].untouched, "")) in given.columns:
            same = again.real.numbers[later] == with_numeric_features(given, [later]).real.numbers[later]
            # Another system's logarithms and powers differ in the last digit. Allowing more would lose data.
            same |= np.isclose(short[name], exact[name], rtol=1e-15, atol=0)
            numbers[name] = np.where(same, short[name], exact[name])
    return back.with_only(replace(back.real, numbers=numbers))
