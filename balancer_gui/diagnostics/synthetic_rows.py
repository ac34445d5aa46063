"""Checks that synthetic rows resemble real ones, and that each class has the size that was asked for.

It compares means and spreads. It counts duplicates, combinations of categories that no real row has, and rows
that lie nearest to another class.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from typing import Literal

import numpy as np

from ..api.context import refuse_on_overflow
from ..engine.result import Result
from ..engine.stages.block import Block, class_sample, sample
from ..engine.stages.stage import Stage
from ..messages import MOST_LISTED, Message, Text, in_quotes, shortened
from ..numerics.arrays import MISSING_CODE, Flags, Floats, Ints, column_groups
from ..numerics.distance import Metric
from ..numerics.equal_rows import combination_codes, first_equal
from ..numerics.progress import SILENT, Progress
from ..numerics.search import nearest
from ..numerics.statistics import means_and_sds

_MOST_CELLS = 2_000_000
_MOST_CLASSES = 20
_MOST_COMPARED = 1000
_MOST_HASHED = 200_000
_MOST_DESCRIBED = 3
_CHANCE_ERRORS = 3.5
"""A difference within this many standard errors could be chance."""
_HEADER = (Message("Class"), Message("Column"), Message("Measure"), Message("Real rows"), Message("New rows"))
_CHANGES = {
    "mean": Message(
        "In class {name}, the mean in {column} goes from {real:.4r} in real rows to {new:.4r} in new ones."
    ),
    "spread": Message(
        "In class {name}, the spread in {column} goes from {real:.4r} in real rows to {new:.4r} in new ones."
    ),
    "rate": Message(
        "In class {name}, the rate of {category} in {column} goes from {real:.1%} in real rows to {new:.1%} "
        "in new ones."
    ),
}


@dataclass(frozen=True)
class Finding:
    topic: Message
    text: Message
    stands_out: bool


@dataclass(frozen=True)
class Measurement:
    """Holds one statistic of one column and class, among the real rows and among the synthetic ones."""

    class_name: str
    column: str
    measure: Literal["mean", "spread", "rate"]
    real: float
    synthetic: float
    stands_out: bool
    category: Text = ""
    """This is the value whose rate is measured, as it is shown."""

    def cells(self) -> list[Text]:
        if self.measure == "rate":
            title = Message("rate of {category}", category=self.category)
            values: list[Text] = [f"{value:.1%}" for value in (self.real, self.synthetic)]
        else:
            title = Message("mean" if self.measure == "mean" else "spread")
            values = [Message("{value:.4r}", value=value) for value in (self.real, self.synthetic)]
        remark = Message("stands out") if self.stands_out else ""
        return [self.class_name, self.column, title, *values, remark]

    def sentence(self) -> Message:
        return Message(
            _CHANGES[self.measure],
            name=in_quotes(self.class_name),
            column=in_quotes(self.column),
            category=self.category,
            real=self.real,
            new=self.synthetic,
        )


@dataclass(frozen=True)
class Checks:
    """Holds the findings on synthetic rows, and the figures behind them. What stands out comes first."""

    findings: tuple[Finding, ...]
    figures: tuple[Measurement, ...]

    @property
    def standing_out(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.stands_out]

    def table(self, most: int) -> list[list[Text]]:
        return [[*_HEADER, ""], *(figure.cells() for figure in self.figures[:most])]


def check_synthetic_rows(result: Result, progress: Progress = SILENT) -> Checks:
    stage = result.last
    findings = list(_class_sizes(result))
    figures: list[Measurement] = []
    if len(stage.new) and (column_count := len(stage.number_names) + len(stage.category_names)):
        # Rows that a later step removed were real all the same, and may be parents of synthetic rows.
        removed = stage.removed.where(np.isin(stage.removed.ids, result.first.real.ids))
        real = Block.join([stage.real, removed])
        most_rows = max(_MOST_CELLS // column_count, 500)
        added = stage.counts - stage.real_counts
        for label in np.argsort(-added)[: min(np.count_nonzero(added), _MOST_CLASSES)].tolist():
            progress(0.1)
            rows = [class_sample(block, label, most_rows) for block in (real, stage.new)]
            figures += [*_moments(stage, label, *rows), *_rates(stage, label, *rows)]
        findings += _column_findings(stage, figures)
        if len(stage.category_names) > 1:
            findings.append(_combinations(stage, real, progress.part(0.25, 0.5)))
        findings.append(_duplicates(stage, real, progress.part(0.5, 0.75)))
        findings.append(_surroundings(stage, real, progress.part(0.75, 1)))
    findings.sort(key=lambda finding: not finding.stands_out)
    return Checks(tuple(findings), tuple(sorted(figures, key=lambda figure: not figure.stands_out)))


def _class_sizes(result: Result) -> Iterator[Finding]:
    asked = [outcome.fitted.asked for outcome in result.outcomes if outcome.fitted.asked is not None]
    if not asked:
        return
    sizes = result.last.counts
    missed = np.flatnonzero(sizes != asked[-1])
    template = Message("Class {name} has {size} where {wanted} were asked.")
    sentences = [
        Message(template, name=in_quotes(result.last.class_names[at]), size=sizes[at], wanted=asked[-1][at])
        for at in missed[:MOST_LISTED]
    ]
    if rest := len(missed[MOST_LISTED:]):
        sentences.append(Message("The like holds for {rest:# more class|# more classes}.", rest=rest))
    text = Message.join(sentences) or Message("Every class has the size that was asked for.")
    yield Finding(Message("Class sizes"), text, bool(sentences))


def _moments(stage: Stage, label: int, real: Block, synthetic: Block) -> Iterator[Measurement]:
    chance = _CHANCE_ERRORS / math.sqrt(len(synthetic))
    matrices = [real.number_matrix(), synthetic.number_matrix()]
    has_values = np.all([np.any(np.isfinite(matrix), axis=0) for matrix in matrices], axis=0)
    moments = np.vstack([means_and_sds(matrix) for matrix in matrices]).T.tolist()
    by_column = zip(stage.number_names, moments, strict=True)
    for name, (mean, sd, new_mean, new_sd) in compress(by_column, has_values):
        mean_differs = abs(new_mean - mean) > max(0.25, chance) * sd + 1e-9 * abs(mean)
        sd_differs = abs(new_sd - sd) > max(0.3, chance / math.sqrt(2)) * sd + 1e-9 * abs(mean)
        yield Measurement(stage.class_names[label], name, "mean", mean, new_mean, mean_differs)
        yield Measurement(stage.class_names[label], name, "spread", sd, new_sd, sd_differs)


def _rates(stage: Stage, label: int, real: Block, synthetic: Block) -> Iterator[Measurement]:
    """For each category column, measure the value whose rate changed most."""
    for name in stage.category_names:
        slots = len(stage.columns[name].levels) + 1  # The first is for missing values.
        before, after = (
            np.bincount(rows.categories[name].astype(np.intp) + 1, minlength=slots) / len(rows)
            for rows in (real, synthetic)
        )
        changes = np.abs(after - before).round(9)
        at = int(np.lexsort((before, before == 0, -changes))[0])
        chance = _CHANCE_ERRORS * np.sqrt(before[at] * (1 - before[at]) / len(synthetic))
        differs = bool(changes[at] > max(0.05, chance))
        category = _category(stage, name, at - 1)
        yield Measurement(stage.class_names[label], name, "rate", before[at], after[at], differs, category)


def _column_findings(stage: Stage, figures: list[Measurement]) -> Iterator[Finding]:
    def standing_out(measure: str) -> list[Measurement]:
        return [figure for figure in figures if figure.stands_out and figure.measure == measure]

    if stage.number_names:
        same_means = Message("New rows have about the same mean in every column.")
        yield _summary(Message("Means"), standing_out("mean"), same_means)
        same_spreads = Message("New rows have about the same spread in every column.")
        yield _summary(Message("Spreads"), standing_out("spread"), same_spreads)
    if stage.category_names:
        rates = sorted(standing_out("rate"), key=lambda figure: -abs(figure.synthetic - figure.real))
        same_rates = Message("New rows have about the same rate of every value.")
        yield _summary(Message("Category rates"), rates, same_rates)


def _summary(topic: Message, standing_out: list[Measurement], if_none: Message) -> Finding:
    sentences = [figure.sentence() for figure in standing_out[:_MOST_DESCRIBED]]
    if rest := len(standing_out[_MOST_DESCRIBED:]):
        sentences.append(Message("The table of figures has {n:# more such case|# more such cases}.", n=rest))
    return Finding(topic, Message.join(sentences) or if_none, bool(standing_out))


def _combinations(stage: Stage, real: Block, progress: Progress) -> Finding:
    topic = Message("Combinations")
    unseen = np.flatnonzero(_has_unseen_combination(real, stage.new, stage.category_names, progress))
    if not len(unseen):
        text = Message("Every combination of categories in the new rows is found in a real row.")
        return Finding(topic, text, False)
    text = Message("{count:# new row has|# new rows have} a combination of categories that no real row has.")
    examples = stage.new.take(unseen[:5000])
    for pair in combinations(stage.category_names[:30], 2):
        if (flags := _has_unseen_combination(real, examples, pair, progress.part(0.9, 0.9))).any():
            values = [_category(stage, name, int(examples.categories[name][flags.argmax()])) for name in pair]
            text = Message(
                "{count:# new row has|# new rows have} a combination of categories that no real row has, "
                "such as {names[0]} = {values[0]} with {names[1]} = {values[1]}.",
                count=len(unseen),
                names=list(map(in_quotes, pair)),
                values=values,
            )
            break
    return Finding(topic, Message(text, count=len(unseen)), True)


def _duplicates(stage: Stage, real: Block, progress: Progress) -> Finding:
    progress(0)
    synthetic = sample(stage.new, _MOST_HASHED)
    rows = Block.join([real.where(np.isin(real.labels, np.unique(synthetic.labels))), synthetic])
    firsts = first_equal(rows.number_matrix(), np.column_stack([rows.category_matrix(), rows.labels]))
    total = len(synthetic)
    count = int((firsts != np.arange(len(rows)))[-total:].sum())
    checked = Message("{n} new rows" if synthetic is stage.new else "{n} sampled new rows", n=total)
    text = Message(
        "{count} of {rows} ({share:.1%}) repeat another row exactly, and so add only weight."
        if count
        else "None of {rows} repeats another row.",
        count=count,
        rows=checked,
        share=count / total,
    )
    return Finding(Message("Duplicates"), text, count > 0.05 * total)


def _surroundings(stage: Stage, real: Block, progress: Progress) -> Finding:
    """Find how many synthetic rows have their nearest real neighbour in another class."""
    real = real.where(real.labels != MISSING_CODE)
    synthetic = sample(stage.new, _MOST_COMPARED)
    numbers = _finite(real.number_matrix())
    metric = Metric.fit(numbers, standardised=True)
    progress(0.1)
    positions = np.arange(len(synthetic))
    with refuse_on_overflow():
        pool = metric.to_points(numbers, real.category_matrix(), np.arange(len(real)))
        queries = metric.to_points(_finite(synthetic.number_matrix()), synthetic.category_matrix(), positions)
    # A synthetic row lies beside its parents in any table, so they say nothing.
    parents = _real_parents(stage, synthetic.ids)

    def nearest_other(rows: Ints, among: Ints, part: Progress) -> Floats:
        """Return the squared distance to the nearest of these real rows that is not a parent."""
        if not len(among):
            return np.full(len(rows), np.inf)
        k = min(parents.shape[1] + 1, len(among))
        found, squared = nearest(queries.take(rows), pool.take(among), k, part)
        is_parent = (real.ids[among][found][:, :, None] == parents[rows, None, :]).any(axis=2)
        return np.where(is_parent, np.inf, squared).min(axis=1)

    to_any = nearest_other(positions, np.arange(len(real)), progress.part(0.3, 0.8))
    near_own_class = np.zeros(len(synthetic), bool)
    for label in np.unique(synthetic.labels):  # A tie counts for the row's own class.
        rows = np.flatnonzero(synthetic.labels == label)
        to_own = nearest_other(rows, np.flatnonzero(real.labels == label), progress.part(0.8, 1))
        near_own_class[rows] = to_own <= to_any[rows]
    share = float(1 - near_own_class.mean())
    text = Message(
        "For {share:.0%} of the new rows, the nearest real row, apart from their parents, is of another "
        "class."
        if synthetic is stage.new
        else "For {share:.0%} of the {count} sampled new rows, the nearest real row, apart from their "
        "parents, is of another class.",
        share=share,
        count=len(synthetic),
    )
    advice = Message("They may blur the border between the classes: try a smaller k, or add a cleaning step.")
    stands_out = share > 0.25
    return Finding(Message("Surroundings"), Message.join([text, advice]) if stands_out else text, stands_out)


def _real_parents(stage: Stage, ids: Ints) -> Ints:
    """Return each synthetic row's parents. Those of a parent that is itself synthetic are added."""
    parents = stage.lineage.parents(ids)
    if (parents < stage.source_rows).all():
        return parents
    return np.hstack([parents, *map(stage.lineage.parents, parents.T)])


def _finite(numbers: Floats) -> Floats:
    has_infinity = any(np.isinf(group).any() for group in column_groups(numbers))
    return np.where(np.isinf(numbers), np.nan, numbers) if has_infinity else numbers


def _has_unseen_combination(real: Block, synthetic: Block, names: Sequence[str], progress: Progress) -> Flags:
    """Return a mask of the synthetic rows whose combination of these categories is in no real row."""

    def columns() -> Iterator[Ints]:
        for name in names:
            progress(0.5)
            yield np.concatenate([real.categories[name], synthetic.categories[name]])

    codes = combination_codes(columns(), len(real) + len(synthetic))
    return codes[len(real) :] > codes[: len(real)].max()


def _category(stage: Stage, column: str, code: int) -> Text:
    names = stage.columns[column].levels.names
    return Message("missing") if code == MISSING_CODE else in_quotes(shortened(names[code], 30))
