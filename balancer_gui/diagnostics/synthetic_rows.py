"""Checks that synthetic rows resemble real ones, and that each class has the size that was asked for.

It compares means, standard deviations, category frequencies and class overlap. It counts duplicates, and
combinations of categories that no real row has.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from typing import Literal

import numpy as np

from ..engine.result import Result
from ..engine.stages.block import Block, class_sample, sample
from ..engine.stages.stage import Stage
from ..messages import MOST_LISTED, Message, Text, in_quotes, number_text, shortened
from ..numerics.arrays import MISSING_CODE, Flags, Ints
from ..numerics.equal_rows import combination_codes, first_equal
from ..numerics.progress import SILENT, Progress
from ..numerics.statistics import means_and_sds
from .class_overlap import Overlap, class_overlaps

_MOST_CELLS = 2_000_000
_MOST_CLASSES = 20
_MOST_HASHED = 200_000
_MOST_DESCRIBED = 3
_CHANCE_ERRORS = 3.5
"""A difference within this many standard errors could be chance."""
_HEADER = (
    Message("Class"),
    Message("Column"),
    Message("Statistic"),
    Message("Real rows"),
    Message("Synthetic rows"),
)
_CHANGES = {
    "mean": Message(
        "In class {name}, the mean of {column} is {real:.4r} in real rows and {new:.4r} in synthetic rows."
    ),
    "spread": Message(
        "In class {name}, the standard deviation of {column} is {real:.4r} in real rows and {new:.4r} in "
        "synthetic rows."
    ),
    "rate": Message(
        "In class {name}, {column} is {category} in {real:.1%} of real rows and {new:.1%} of synthetic rows."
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
            title = Message("Frequency of {category}", category=self.category)
            values: list[Text] = [number_text(value, ".1%") for value in (self.real, self.synthetic)]
        else:
            title = Message("Mean" if self.measure == "mean" else "Standard deviation")
            values = [Message("{value:.4r}", value=value) for value in (self.real, self.synthetic)]
        remark = Message("Clearly different") if self.stands_out else ""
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
    """Holds the findings on synthetic rows, and the figures behind them. Warnings come first."""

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
        # Rows that a later step removed were real all the same, and may be source rows.
        removed = stage.removed.where(np.isin(stage.removed.ids, result.first.real.ids))
        real = Block.join([stage.real, removed])
        most_rows = max(_MOST_CELLS // column_count, 500)
        added = stage.counts - stage.real_counts
        labels = np.argsort(-added)[: min(np.count_nonzero(added), _MOST_CLASSES)].tolist()
        for label in labels:
            progress(0.1)
            rows = [class_sample(block, label, most_rows) for block in (real, stage.new)]
            figures += [*_moments(stage, label, *rows), *_rates(stage, label, *rows)]
        findings += _column_findings(stage, figures)
        if len(stage.category_names) > 1:
            findings.append(_combinations(stage, real, progress.part(0.25, 0.5)))
        findings.append(_duplicates(stage, real, progress.part(0.5, 0.75)))
        if labels:
            findings.append(_overlap(stage, class_overlaps(stage, real, labels, progress.part(0.75, 1))))
    findings.sort(key=lambda finding: not finding.stands_out)
    return Checks(tuple(findings), tuple(sorted(figures, key=lambda figure: not figure.stands_out)))


def _class_sizes(result: Result) -> Iterator[Finding]:
    asked = [outcome.fitted.asked for outcome in result.outcomes if outcome.fitted.asked is not None]
    if not asked:
        return
    sizes = result.last.counts
    missed = np.flatnonzero(sizes != asked[-1])
    template = Message("Class {name} has {size:# row|# rows}, but you asked for {wanted}.")
    sentences = [
        Message(template, name=in_quotes(result.last.class_names[at]), size=sizes[at], wanted=asked[-1][at])
        for at in missed[:MOST_LISTED]
    ]
    if rest := len(missed[MOST_LISTED:]):
        sentences.append(Message("The size also differs in {rest:# more class|# more classes}.", rest=rest))
    text = Message.join(sentences) or Message("Every class has the size that you asked for.")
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
        same_means = Message("Real and synthetic rows have similar means.")
        yield _summary(Message("Means"), standing_out("mean"), same_means)
        same_spreads = Message("Real and synthetic rows have similar standard deviations.")
        yield _summary(Message("Standard deviations"), standing_out("spread"), same_spreads)
    if stage.category_names:
        rates = sorted(standing_out("rate"), key=lambda figure: -abs(figure.synthetic - figure.real))
        same_rates = Message("Real and synthetic rows have similar category frequencies.")
        yield _summary(Message("Category frequencies"), rates, same_rates)


def _summary(topic: Message, standing_out: list[Measurement], if_none: Message) -> Finding:
    sentences = [figure.sentence() for figure in standing_out[:_MOST_DESCRIBED]]
    if rest := len(standing_out[_MOST_DESCRIBED:]):
        template = Message("The detailed statistics show {count:# more difference|# more differences}.")
        sentences.append(Message(template, count=rest))
    return Finding(topic, Message.join(sentences) or if_none, bool(standing_out))


def _combinations(stage: Stage, real: Block, progress: Progress) -> Finding:
    topic = Message("Category combinations")
    unseen = np.flatnonzero(_has_unseen_combination(real, stage.new, stage.category_names, progress))
    if not len(unseen):
        text = Message("Every combination of categories also occurs in a real row.")
        return Finding(topic, text, False)
    text = Message(
        "{count:# synthetic row has|# synthetic rows have} a combination of categories that no real row has."
    )
    examples = stage.new.take(unseen[:5000])
    for pair in combinations(stage.category_names[:30], 2):
        if (flags := _has_unseen_combination(real, examples, pair, progress.part(0.9, 0.9))).any():
            values = [_category(stage, name, int(examples.categories[name][flags.argmax()])) for name in pair]
            text = Message(
                "{count:# synthetic row has|# synthetic rows have} a combination of categories that no "
                "real row has, such as {names[0]} = {values[0]} with {names[1]} = {values[1]}.",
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
    if count:
        template = Message(
            "{count} of {total:# added row|# added rows} ({share:.1%}) {count:is a copy|are copies} of "
            "another row."
        )
    else:
        template = Message("No added row is a copy of another row.")
    sentences = [Message(template, count=count, total=total, share=count / total)]
    if synthetic is not stage.new:
        sentences.append(Message("A sample of {count:# row|# rows} was checked.", count=total))
    return Finding(Message("Duplicate rows"), Message.join(sentences), count > 0.05 * total)


def _overlap(stage: Stage, overlaps: list[Overlap]) -> Finding:
    """Describe the classes whose overlap is too high, or else the one that is nearest to its limit."""
    too_high = [overlap for overlap in overlaps if overlap.is_too_high]
    sentences = [_describe_overlap(stage, overlap) for overlap in too_high[:_MOST_DESCRIBED] or overlaps[:1]]
    if rest := len(too_high[_MOST_DESCRIBED:]):
        sentences.append(
            Message("The overlap is also high in {rest:# more class|# more classes}.", rest=rest)
        )
    if too_high:
        sentences.append(Message("Try fewer neighbours or another balancing method."))
    else:
        sentences.insert(0, Message("Synthetic rows do not clearly increase the overlap between classes."))
    return Finding(Message("Class overlap"), Message.join(sentences), bool(too_high))


def _describe_overlap(stage: Stage, overlap: Overlap) -> Message:
    return Message(
        "In class {name}, which has very few real rows, {synthetic:.0%} of synthetic rows are nearest to "
        "another class."
        if overlap.real is None
        else "In class {name}, {real:.0%} of real rows and {synthetic:.0%} of synthetic rows are nearest to "
        "another class.",
        name=in_quotes(stage.class_names[overlap.label]),
        real=overlap.real,
        synthetic=overlap.synthetic,
    )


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
