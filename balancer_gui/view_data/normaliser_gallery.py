"""Applies every installed normaliser to one column, so that the results can be compared side by side."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..edits.normaliser_steps import scaling_steps
from ..engine.plugins.catalogue import Catalogue, StepEntry
from ..engine.plugins.faults import calling_plugin
from ..engine.recipes.spec import Step
from ..engine.result import Result
from ..engine.runner import Runner
from ..engine.stages.block import sample
from ..messages import Message, Refusal, Text, in_quotes
from ..numerics.arrays import Floats
from ..numerics.progress import SILENT, Progress
from ..numerics.statistics import finite_values
from .bins import counts_in, edges_for, heights_of, transformed_edges

_SWITCHES = {
    "fix_zero": Message("keeps zero"),
    "use_cdf": Message("CDF"),
    "mlnet_compatible": Message("ML.NET"),
}
"""Any normaliser that has one of these options is shown with it on and off."""

_MOST_ROWS = 20_000
_MOST_VALUES = 41


@dataclass(frozen=True, eq=False)
class Variant:
    title: Message
    """It names the method and, on a second line, the switches that are on."""
    step: Step | None
    """It is None for the original column."""
    values: Floats
    """These are the values of the rows that the gallery's table shows."""
    edges: Floats
    heights: Floats
    span: tuple[float, float]
    problem: Text = ""


@dataclass(frozen=True, eq=False)
class Gallery:
    column: str
    variants: list[Variant]
    caption: Message

    def table(self) -> list[list[Text]]:
        shown = [variant for variant in self.variants if not variant.problem]
        rows: list[list[Text]] = [[variant.title for variant in shown]]
        for row in zip(*(variant.values for variant in shown), strict=True):
            rows.append(["" if np.isnan(value) else Message("{number:.6r}", number=value) for value in row])
        return rows


def gallery_of(result: Result, catalogue: Catalogue, column: str, progress: Progress = SILENT) -> Gallery:
    """Start from the column as it is before any step changes its units."""
    earlier = scaling_steps(result, column)
    whole = result.outcomes[earlier[0]].before if earlier else result.last
    if column not in whole.number_names:
        template = Message(
            "Column {name} is not a numeric feature. Choose a numeric feature to compare normalising methods."
        )
        raise Refusal.of("not_a_numeric_feature", template, name=in_quotes(column))
    kept = {name: other for name, other in whole.columns.items() if name == column or other is whole.target}
    stage = replace(whole.with_only(sample(whole.real.with_columns([column]), _MOST_ROWS)), columns=kept)
    original = stage.real.numbers[column]
    rows = np.arange(len(original))
    caption = []
    if len(original) < len(whole.real):
        caption.append(Message("This preview uses a sample of {count:# row|# rows}.", count=len(original)))
    if len(rows) > _MOST_VALUES:
        order = np.argsort(original)[: np.count_nonzero(~np.isnan(original)) or 1]
        rows = order[np.linspace(0, len(order) - 1, _MOST_VALUES).astype(np.intp)]
        template = Message("The table shows {count:# row|# rows}, from smallest to largest.")
        caption.append(Message(template, count=len(rows)))

    def variant(title: Message, step: Step | None, values: Floats, problem: Text = "") -> Variant:
        edges = transformed_edges(edges_for([original], most=30), original, values, [values])
        filled = finite_values(values)
        span = (filled.min(), filled.max()) if len(filled) else (0, 0)
        heights = heights_of(counts_in(values, edges), edges)
        return Variant(title, step, values[rows], edges, heights, span, problem)

    variants = [variant(Message("Original values"), None, original)]
    runner = Runner(catalogue, budget=0)
    for entry in catalogue.of_kind("normaliser"):
        for title, step in _switch_settings(entry):
            (outcome,) = runner.run(stage, [step], progress=progress)
            variants.append(variant(title, step, outcome.after.real.numbers[column], outcome.error or ""))
    return Gallery(column, variants, Message.join(caption))


def _switch_settings(entry: StepEntry) -> list[tuple[Message, Step]]:
    """List every setting of the method's switches, except those that switch on what would have no effect."""
    names = [option.name for option in entry.options if option.name in _SWITCHES and option.type == "boolean"]
    settings = []
    for setting in product((False, True), repeat=len(names)):
        options = dict(zip(names, setting, strict=True))
        on = [name for name in names if options[name]]
        title = Message.join([Message(entry.title), Message.join(map(_SWITCHES.get, on), ", ")], "\n")
        with suppress(Refusal), calling_plugin(entry.plugin):  # The method may not allow this setting.
            if set(on).isdisjoint(entry.configured(options).idle_options()):
                settings.append((title, entry.step(options)))
    return settings
