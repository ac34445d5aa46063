"""Comparing new rows with the real rows of their class."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...api.phrases import counted, in_quotes, listed, rounded, shortened
from ...engine.result import Result
from ...engine.stages.block import Block
from ...engine.stages.stage import Stage
from ...numerics.arrays import NONE, Ints
from ...numerics.progress import SILENT, Progress
from ...numerics.statistics import means_and_sds
from ..sampling import class_sample
from .whole_rows import duplicates, strangers, unseen_combinations

_MOST_CELLS = 2_000_000
_MOST_CLASSES = 20
_NOISE = 3.5
"""A difference within this many standard errors could be chance."""


@dataclass(frozen=True)
class Finding:
    topic: str
    text: str
    stands_out: bool


@dataclass(frozen=True)
class Measurement:
    """One measure of one class, among its real rows and among its new ones."""

    label: str
    column: str
    measure: str
    real: float
    new: float
    stands_out: bool

    def cells(self) -> list[str]:
        is_rate = self.measure not in ("mean", "spread")
        values = [f"{value:.1%}" if is_rate else rounded(value, 4) for value in (self.real, self.new)]
        return [self.label, self.column, self.measure, *values, "stands out" if self.stands_out else ""]


@dataclass(frozen=True)
class Checks:
    findings: tuple[Finding, ...]
    """What stands out comes first."""
    figures: tuple[Measurement, ...]

    @property
    def standing_out(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.stands_out]

    def table(self, most: int) -> list[list[str]]:
        header = ["Class", "Column", "Measure", "Real rows", "New rows", ""]
        return [header, *(figure.cells() for figure in self.figures[:most])]


def check(result: Result, progress: Progress = SILENT) -> Checks:
    stage, findings, figures = result.last, _counts(result), []
    if len(stage.new) and (stage.number_names or stage.category_names):
        # Rows that a later step removed were real all the same, and new rows may have grown from them.
        removed = stage.removed.where(np.isin(stage.removed.ids, result.first.real.ids))
        real = Block.join([stage.real, removed])
        most = max(_MOST_CELLS // (len(stage.number_names) + len(stage.category_names)), 500)
        grown = np.argsort(stage.real_counts - stage.counts)[
            : np.count_nonzero(stage.counts - stage.real_counts)
        ]
        for label in grown[:_MOST_CLASSES].tolist():
            progress(0.1)
            rows = class_sample(real, label, most), class_sample(stage.new, label, most)
            figures += [*_moments(stage, label, *rows), *_rates(stage, label, *rows)]
        findings += _column_findings(stage, figures)
        for done, measure in enumerate((unseen_combinations, duplicates, strangers), 1):
            if found := measure(stage, real, progress.part(done / 4, (done + 1) / 4)):
                findings.append(Finding(*found))
    findings.sort(key=lambda finding: not finding.stands_out)
    return Checks(tuple(findings), tuple(sorted(figures, key=lambda figure: not figure.stands_out)))


def _counts(result: Result) -> list[Finding]:
    asked = [outcome.fitted.asked for outcome in result.outcomes if outcome.fitted.asked is not None]
    if not asked:
        return []
    sizes = zip(result.last.class_names, asked[-1], result.last.counts, strict=True)
    missed = [
        f"{in_quotes(name)} has {got:,} where {wanted:,} were asked"
        for name, wanted, got in sizes
        if wanted != got
    ]
    text = f"Class {listed(missed)}." if missed else "Every class has the size that was asked for."
    return [Finding("Class sizes", text, bool(missed))]


def _moments(stage: Stage, label: int, real: Block, new: Block) -> Iterator[Measurement]:
    chance = _NOISE / math.sqrt(len(new))
    old, made = real.number_matrix(), new.number_matrix()
    has_values = np.any(np.isfinite(old), axis=0) & np.any(np.isfinite(made), axis=0)
    figures = np.vstack([means_and_sds(old), means_and_sds(made)]).T.tolist()
    for name, is_filled, (mean, sd, new_mean, new_sd) in zip(
        stage.number_names, has_values, figures, strict=True
    ):
        if is_filled:
            moved = abs(new_mean - mean) > max(0.25, chance) * sd + 1e-9 * abs(mean)
            squeezed = abs(new_sd - sd) > max(0.3, chance / math.sqrt(2)) * sd + 1e-9 * abs(mean)
            yield Measurement(stage.class_names[label], name, "mean", mean, new_mean, moved)
            yield Measurement(stage.class_names[label], name, "spread", sd, new_sd, squeezed)


def _rates(stage: Stage, label: int, real: Block, new: Block) -> Iterator[Measurement]:
    """For each category column, the value whose rate moved most."""

    def rates(codes: Ints, levels: int) -> np.typing.NDArray[np.float64]:
        return np.bincount(codes.astype(np.intp) + 1, minlength=levels + 1) / len(codes)

    for name, old, made in zip(
        stage.category_names, real.categories.values(), new.categories.values(), strict=True
    ):
        levels = stage.columns[name].levels
        before, after = rates(old, len(levels)), rates(made, len(levels))
        moves = np.abs(after - before).round(9)
        at = int(np.lexsort((before, before == 0, -moves))[0])
        chance = _NOISE * np.sqrt(before[at] * (1 - before[at]) / len(new))
        value = "missing" if at - 1 == NONE else f"{in_quotes(shortened(levels.names[at - 1], 30))}"
        shifted = bool(moves[at] > max(0.05, chance))
        yield Measurement(stage.class_names[label], name, f"rate of {value}", before[at], after[at], shifted)


def _column_findings(stage: Stage, figures: list[Measurement]) -> list[Finding]:
    findings = []
    for topic, measure, columns, fine in (
        ("Means", "mean", stage.number_names, "New rows have about the same mean in every column."),
        ("Spreads", "spread", stage.number_names, "New rows have about the same spread in every column."),
        ("Category rates", "rate", stage.category_names, "New rows have about the same rate of every value."),
    ):
        odd = [figure for figure in figures if figure.stands_out and figure.measure.startswith(measure)]
        odd.sort(key=lambda figure: -abs(figure.new - figure.real) if measure == "rate" else 0)
        sentences = [
            f"In class {in_quotes(one.label)}, the {one.measure} in {in_quotes(one.column)} goes from "
            f"{one.cells()[3]} "
            f"in real rows to {one.cells()[4]} in new ones."
            for one in odd[:3]
        ]
        more = (
            [f"The table of figures has {counted(len(odd) - 3, 'more such case')}."] if len(odd) > 3 else []
        )
        if columns:
            findings.append(Finding(topic, " ".join(sentences + more) or fine, bool(odd)))
    return findings
