"""Comparing new rows with the real rows of their class."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..api.context import refusing_overflow
from ..engine.result import Result
from ..engine.stages.block import Block
from ..engine.stages.sampling import class_sample, sample
from ..engine.stages.stage import Stage
from ..messages import counted, in_quotes, listed, rounded, shortened
from ..numerics.arrays import NONE, Flags, Floats, Ints, column_runs
from ..numerics.distance import Metric
from ..numerics.equal_rows import combination_codes, first_equal
from ..numerics.progress import SILENT, Progress
from ..numerics.search import nearest
from ..numerics.statistics import means_and_sds

_MOST_CELLS = 2_000_000
_MOST_CLASSES = 20
_NOISE = 3.5
"""A difference within this many standard errors could be chance."""
Found = tuple[str, str, bool] | None

_MOST_COMPARED = 1000
_MOST_HASHED = 200_000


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


def unseen_combinations(stage: Stage, real: Block, progress: Progress) -> Found:
    if len(stage.category_names) < 2:
        return None
    unseen = np.flatnonzero(_unseen(real, stage.new, stage.category_names, progress))
    if not len(unseen):
        return (
            "Combinations",
            "Every combination of categories in the new rows is found in a real row.",
            False,
        )
    text = (
        f"{counted(len(unseen), 'new row has', 'new rows have')} a combination of categories that no "
        "real row has"
    )
    examples = stage.new.take(unseen[:5000])
    for pair in combinations(stage.category_names[:30], 2):
        if (odd := _unseen(real, examples, pair, progress.part(0.9, 0.9))).any():
            values = [_value(stage, name, int(examples.categories[name][odd.argmax()])) for name in pair]
            return "Combinations", f"{text}, such as {values[0]} with {values[1]}.", True
    return "Combinations", f"{text}.", True


def duplicates(stage: Stage, real: Block, progress: Progress) -> Found:
    progress(0)
    new = sample(stage.new, _MOST_HASHED)
    rows = Block.join([real.where(np.isin(real.labels, np.unique(new.labels))), new])
    firsts = first_equal(rows.number_matrix(), np.column_stack([rows.category_matrix(), rows.labels]))
    count = int((firsts != np.arange(len(rows)))[-len(new) :].sum())
    among = f"of {len(new):,} {'new rows' if new is stage.new else 'sampled new rows'}"
    if not count:
        return "Duplicates", f"None {among} repeats another row.", False
    text = f"{count:,} {among} ({count / len(new):.1%}) repeat another row exactly, and so add only weight."
    return "Duplicates", text, count > 0.05 * len(new)


def strangers(stage: Stage, real: Block, progress: Progress) -> Found:
    real, new = real.where(real.labels != NONE), sample(stage.new, _MOST_COMPARED)
    numbers = _finite(real.number_matrix())
    metric = Metric.over(numbers, standardised=True)
    progress(0.1)
    with refusing_overflow():
        pool = metric.place(numbers, real.category_matrix(), np.arange(len(real)))
        asking = metric.place(_finite(new.number_matrix()), new.category_matrix(), np.arange(len(new)))
    # A new row lies beside its parents whatever the table, so they say nothing.
    parents = _real_parents(stage, new.ids)

    def nearest_other(rows: Ints, among: Ints, part: Progress) -> Floats:
        """The squared distance to the nearest of these real rows that is no parent."""
        if not len(among):
            return np.full(len(rows), np.inf)
        found, squared = nearest(
            asking.take(rows), pool.take(among), min(parents.shape[1] + 1, len(among)), part
        )
        is_parent = (real.ids[among][found][:, :, None] == parents[rows, None, :]).any(axis=2)
        return np.where(is_parent, np.inf, squared).min(axis=1)

    to_any = nearest_other(np.arange(len(new)), np.arange(len(real)), progress.part(0.3, 0.8))
    at_home = np.zeros(len(new), bool)
    for label in np.unique(new.labels):  # One that is just as near to its own class is at home too.
        rows, own = np.flatnonzero(new.labels == label), np.flatnonzero(real.labels == label)
        at_home[rows] = nearest_other(rows, own, progress.part(0.8, 1)) <= to_any[rows]
    share = 1 - at_home.mean()
    among = "new rows" if new is stage.new else f"{len(new):,} sampled new rows"
    text = (
        f"For {share:.0%} of the {among}, the nearest real row, apart from their parents, "
        "is of another class."
    )
    if share > 0.25:
        text += " They may blur the border between the classes: try a smaller k, or add a cleaning step."
    return "Surroundings", text, bool(share > 0.25)


def _real_parents(stage: Stage, ids: Ints) -> Ints:
    """For each new row. A parent that is new itself gives way to its own two."""
    parents = stage.lineage.parents(ids)
    if (parents < stage.source_rows).all():
        return parents
    return np.hstack([parents, *map(stage.lineage.parents, parents.T)])


def _finite(numbers: Floats) -> Floats:
    has_infinity = any(np.isinf(run).any() for run in column_runs(numbers))
    return np.where(np.isinf(numbers), np.nan, numbers) if has_infinity else numbers


def _unseen(real: Block, new: Block, names: Sequence[str], progress: Progress) -> Flags:
    """Which new rows have a combination of these categories that no real row has."""

    def columns() -> Iterator[Ints]:
        for name in names:
            progress(0.5)
            yield np.concatenate([real.categories[name], new.categories[name]])

    codes = combination_codes(columns(), len(real) + len(new))
    return codes[len(real) :] > codes[: len(real)].max()


def _value(stage: Stage, name: str, code: int) -> str:
    value = (
        "missing" if code == NONE else f"{in_quotes(shortened(stage.columns[name].levels.names[code], 30))}"
    )
    return f"{in_quotes(name)} = {value}"
