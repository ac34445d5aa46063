"""One column under every installed normaliser, side by side."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..edits.normaliser_steps import scaling_steps
from ..engine.plugins.catalogue import Catalogue, Entry
from ..engine.plugins.faults import calling_plugin
from ..engine.recipes.spec import Step
from ..engine.result import Result
from ..engine.runner import Runner
from ..engine.stages.sampling import sample
from ..engine.stages.stage import Stage
from ..messages import Refusal, in_quotes, rounded
from ..numerics.arrays import Floats
from ..numerics.progress import SILENT, Progress
from ..numerics.statistics import present
from .bins import carried_edges, counts_in, edges_for, heights_of

SWITCHES = {"fix_zero": "zero kept", "use_cdf": "CDF", "mlnet_compatible": "ML.NET"}
"""Any normaliser that has one of these options is shown with it on and off."""

_MOST_ROWS = 20_000
_MOST_VALUES = 41


@dataclass(frozen=True, eq=False)
class Variant:
    title: str
    """The method, and on a second line the switches that are on."""
    step: Step | None
    """None for the column as it is."""
    values: Floats
    """For the gallery's chosen rows."""
    edges: Floats
    heights: Floats
    span: tuple[float, float]
    """The least and the greatest value."""
    problem: str = ""


@dataclass(frozen=True, eq=False)
class Gallery:
    column: str
    variants: list[Variant]
    caption: str

    def table(self) -> list[list[str]]:
        shown = [variant for variant in self.variants if not variant.problem]
        cells = [["" if np.isnan(value) else rounded(value, 6) for value in one.values] for one in shown]
        return [[variant.title for variant in shown], *map(list, zip(*cells, strict=True))]


def gallery_of(result: Result, catalogue: Catalogue, column: str, progress: Progress = SILENT) -> Gallery:
    """From the column as it is before any step changes its units."""
    earlier = scaling_steps(result, column)
    whole = result.outcomes[earlier[0]].before if earlier else result.last
    if column not in whole.number_names:
        raise Refusal(
            f"{in_quotes(column)} is not a numeric feature. Choose one to compare the normalisers on."
        )
    stage = _only(whole, column)
    original = stage.real.numbers[column]
    rows = np.arange(len(original))
    if len(rows) > _MOST_VALUES:
        order = np.argsort(original)[: np.count_nonzero(~np.isnan(original)) or 1]
        rows = order[np.linspace(0, len(order) - 1, _MOST_VALUES).astype(np.intp)]

    def variant(title: str, step: Step | None, values: Floats, problem: str = "") -> Variant:
        edges = carried_edges(edges_for([original], most=30), original, values, [values])
        heights, filled = heights_of(counts_in(values, edges), edges), present(values)
        span = (filled.min(), filled.max()) if len(filled) else (0, 0)
        return Variant(title, step, values[rows], edges, heights, span, problem)

    variants, runner = [variant("Original", None, original)], Runner(catalogue, budget=0)
    for entry in catalogue.of_kind("normaliser"):
        for title, step in _settings(entry):
            (outcome,) = runner.run(stage, [step], progress=progress)
            variants.append(
                variant(title, step, outcome.after.real.numbers[column], str(outcome.error or ""))
            )
    caption = [
        f"Fitted on a sample of {len(original):,} rows." if len(original) < len(whole.real) else "",
        f"The table shows {len(rows)} of the rows, from least to greatest."
        if len(rows) < len(original)
        else "",
    ]
    return Gallery(column, variants, " ".join(filter(None, caption)))


def _only(stage: Stage, column: str) -> Stage:
    kept = {name: one for name, one in stage.columns.items() if name == column or one is stage.target}
    return replace(stage.with_only(sample(stage.real.with_columns([column]), _MOST_ROWS)), columns=kept)


def _settings(entry: Entry) -> list[tuple[str, Step]]:
    """Every setting of its switches, but for those that switch on what would have no effect."""
    names = [option.name for option in entry.options if option.name in SWITCHES and option.type == "boolean"]
    variants = []
    for setting in product((False, True), repeat=len(names)):
        options = dict(zip(names, setting, strict=True))
        on = [name for name in names if options[name]]
        try:
            with calling_plugin(entry.plugin):
                if set(on).isdisjoint(entry.configured(options).idle_options()):
                    variants.append(
                        (
                            f"{entry.title}\n{', '.join(SWITCHES[name] for name in on)}".strip(),
                            entry.step(options),
                        )
                    )
        except Refusal:  # The method does not allow this setting.
            continue
    return variants
