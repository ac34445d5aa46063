"""Computes the descriptive statistics of the features by class, before and after the steps, as tables.

"Before" is the whole table as it was read. "After" is the training rows, with real and added rows apart.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal, TypeAlias

import numpy as np

from ..engine.result import Result
from ..engine.stages.block import Block
from ..engine.stages.schema import StageColumn
from ..engine.stages.stage import Stage
from ..messages import Message, Text, number_text
from ..numerics.arrays import Ints
from ..numerics.parallel import in_parallel
from ..numerics.progress import SILENT, Progress
from ..numerics.summary import Summary, summary_of
from .comparison import sides
from .groups import AddedRows, Groups

Moment: TypeAlias = Literal["before", "after"]
Origin: TypeAlias = Literal["real", AddedRows]

_MOST_CATEGORIES = 30
ALL_CLASSES = Message("All")
_ROWS_TITLES: dict[tuple[Moment, Origin], Message] = {
    ("before", "real"): Message("Before"),
    ("before", "synthetic"): Message("Before, synthetic"),
    ("before", "copies"): Message("Before, copies"),
    ("before", "mixed"): Message("Before, added"),
    ("after", "real"): Message("After, real"),
    ("after", "synthetic"): Message("After, synthetic"),
    ("after", "copies"): Message("After, copies"),
    ("after", "mixed"): Message("After, added"),
}
_FIGURE_TITLES = (
    Message("n"),
    Message("Missing"),
    Message("Mean"),
    Message("SD"),
    Message("Min"),
    Message("Q1"),
    Message("Median"),
    Message("Q3"),
    Message("Max"),
    Message("Skewness"),
)
NUMBERS_NOTE = Message(
    "SD is the sample standard deviation. The quartiles Q1 and Q3 are interpolated linearly. "
    "Skewness is the adjusted Fisher–Pearson coefficient."
)
CATEGORIES_NOTE = Message("Percentages are of the rows that have a value, within each class.")


@dataclass(frozen=True, eq=False)
class Subset:
    """These are the real or the added rows at one moment."""

    moment: Moment
    origin: Origin
    stage: Stage
    rows: Block
    classes: list[tuple[Text, Ints | slice]]
    """These are the positions of each class's rows. If there are several, all rows come last."""


@dataclass(frozen=True, eq=False)
class NumberFigures:
    column: StageColumn
    subset: Subset
    summaries: list[Summary]
    """There is one for each of the subset's classes."""


@dataclass(frozen=True, eq=False)
class CategoryFigures:
    column: StageColumn
    subset: Subset
    labels: list[Text]
    counts: list[list[int]]
    """Each of the subset's classes has a count for each label, and then that of its missing values."""


@dataclass(frozen=True, eq=False)
class Descriptives:
    numbers: list[NumberFigures]
    categories: list[CategoryFigures]
    class_titles: list[Text]
    has_steps: bool
    notes: list[Message]
    """These sentences say which rows are described."""

    def number_table(self) -> list[list[Text]]:
        """Return a header and a row for each class of each subset, or nothing if there are no numbers."""
        lines: list[tuple[list[Text], list[Text]]] = []
        for _, same in groupby(self.numbers, lambda figures: (figures.column.name, figures.subset.moment)):
            at_one_moment = list(same)
            spec = _number_spec(summary for figures in at_one_moment for summary in figures.summaries)
            for figures in at_one_moment:
                for (name, _), summary in zip(figures.subset.classes, figures.summaries, strict=True):
                    leading = [*self._leading(figures), *[name] * self._has_classes]
                    lines.append((leading, _number_cells(summary, spec)))
        header = [*self._leading_titles, *[Message("Class")] * self._has_classes, *_FIGURE_TITLES]
        return _without_repeats(header, lines)

    def category_table(self) -> list[list[Text]]:
        """Return a header and a row for each category of each subset, with a column for each class."""
        lines: list[tuple[list[Text], list[Text]]] = []
        for figures in self.categories:
            by_class = {
                name: counts for (name, _), counts in zip(figures.subset.classes, figures.counts, strict=True)
            }
            by_class.setdefault(self.class_titles[-1], figures.counts[-1])
            has_missing = any(counts[-1] for counts in figures.counts)
            for place, label in enumerate([*figures.labels, *[Message("(missing)")] * has_missing]):
                cells = [_count_cell(by_class.get(name), place) for name in self.class_titles]
                lines.append(([*self._leading(figures), label], cells))
        titles = self.class_titles if self._has_classes else [Message("n (%)")]
        return _without_repeats([*self._leading_titles, Message("Category"), *titles], lines)

    @cached_property
    def _has_classes(self) -> bool:
        return len(self.class_titles) > 1

    @property
    def _leading_titles(self) -> list[Text]:
        return [Message("Variable"), *[Message("Rows")] * self.has_steps]

    def _leading(self, figures: NumberFigures | CategoryFigures) -> list[Text]:
        rows = _ROWS_TITLES[figures.subset.moment, figures.subset.origin]
        return [figures.column.title, *[rows] * self.has_steps]


def descriptives_of(
    result: Result,
    step: int | None = None,
    columns: Sequence[str] | None = None,
    progress: Progress = SILENT,
) -> Descriptives:
    """Describe the features, or only these, around one step or else around the whole recipe."""
    before, after = (side.stage for side in sides(result, step))
    is_whole = step is None or step >= len(result.outcomes)
    if is_whole:
        before = result.opened if after.classes is None else result.opened.with_classes(after.classes)
    has_steps = any(outcome.step for outcome in result.outcomes)
    groups = Groups.of(after, result)
    subsets = [*_subsets("before", before, groups), *(_subsets("after", after, groups) if has_steps else ())]
    wanted = list(_columns_to_describe(before, after, subsets, columns))
    is_long = len(before.real) > 20_000
    found = list(in_parallel(lambda task: _figures(*task), wanted, progress, worthwhile=is_long))
    return Descriptives(
        [figures for figures in found if isinstance(figures, NumberFigures)],
        [figures for figures in found if isinstance(figures, CategoryFigures)],
        [*groups.names, ALL_CLASSES] if len(groups.names) > 1 else list(groups.names),
        has_steps,
        list(_notes(before, after)) if is_whole and has_steps else [],
    )


def _subsets(moment: Moment, stage: Stage, groups: Groups) -> Iterator[Subset]:
    parts: list[tuple[Origin, Block]] = [("real", stage.real), (groups.added, stage.new)]
    for origin, rows in parts:
        classes = [(groups.names[group], positions) for group, positions in groups.split(rows.labels)]
        if classes:
            yield Subset(
                moment, origin, stage, rows, classes + [(ALL_CLASSES, slice(None))] * (len(classes) > 1)
            )


def _columns_to_describe(
    before: Stage, after: Stage, subsets: Sequence[Subset], names: Sequence[str] | None
) -> Iterator[tuple[StageColumn, Subset]]:
    """Pair each column with the subsets that have it as a feature. A renamed column stays one column."""
    later_names = {column.base: name for name, column in after.columns.items()}
    pairs = [
        (name, name if name in after.columns else later_names.get(column.base))
        for name, column in before.columns.items()
    ]
    known = {later for _, later in pairs}
    for earlier, later in [*pairs, *((None, name) for name in after.columns if name not in known)]:
        if names is None or earlier in names or later in names:
            for subset in subsets:
                name = earlier if subset.moment == "before" else later
                if name is not None and (name in subset.rows.numbers or name in subset.rows.categories):
                    yield subset.stage.columns[name], subset


def _figures(column: StageColumn, subset: Subset) -> NumberFigures | CategoryFigures:
    if (values := subset.rows.numbers.get(column.name)) is not None:
        return NumberFigures(column, subset, [summary_of(values[rows]) for _, rows in subset.classes])
    codes = subset.rows.categories[column.name]
    names = column.levels.names
    # A missing value has the code -1, so its count comes first.
    counts = np.array([np.bincount(codes[rows] + 1, minlength=len(names) + 1) for _, rows in subset.classes])
    present = counts[:, 1:]
    used = np.flatnonzero(column.levels.counts)
    shown = used[np.argsort(-column.levels.counts[used], kind="stable")[:_MOST_CATEGORIES]]
    shown = shown[np.argsort(column.base.level_places[shown])]
    labels: list[Text] = [names[level] for level in shown]
    listed = [present[:, shown]]
    if others := len(used) - len(shown):
        labels.append(Message("({count:# other category|# other categories})", count=others))
        listed.append(present.sum(axis=1) - listed[0].sum(axis=1))
    return CategoryFigures(column, subset, labels, np.column_stack([*listed, counts[:, 0]]).tolist())


def _notes(before: Stage, after: Stage) -> Iterator[Message]:
    yield Message(
        "'Before' is the table as it was read ({before:# row|# rows}). 'After' is the result of the steps, "
        "without the test set ({after:# row|# rows})."
        if len(after.test)
        else "'Before' is the table as it was read ({before:# row|# rows}). 'After' is the result of the "
        "steps ({after:# row|# rows}).",
        before=len(before),
        after=len(after),
    )
    if before.weights:
        yield Message("The figures are not weighted by {name!q}.", name=before.weights.name)


def _number_spec(summaries: Iterable[Summary]) -> str:
    """Return one format for a column's figures: two decimals, unless its spread needs more or fewer."""
    known = [summary for summary in summaries if summary.n]
    largest = max((max(-summary.minimum, summary.maximum) for summary in known), default=0)
    spread = max((summary.sd for summary in known if summary.sd > 0), default=largest or 1)
    if largest >= 1e12 or spread < 1e-5:
        return ".4g"
    return ",.0f" if spread >= 1e4 else f",.{max(2, 2 - math.floor(math.log10(spread)))}f"


def _number_cells(summary: Summary, spec: str) -> list[Text]:
    def cell(value: float, spec: str) -> Text:
        return "–" if math.isnan(value) else number_text(value, f"z{spec}")

    figures = (cell(value, spec) for value in summary[2:-1])
    return [number_text(summary.n), number_text(summary.missing), *figures, cell(summary.skewness, ".2f")]


def _count_cell(counts: Sequence[int] | None, place: int) -> Text:
    if counts is None:
        return "–"
    total = sum(counts[:-1])
    if place == len(counts) - 1 or not total:
        return number_text(counts[place])
    return Message("{count} ({share:.1%})", count=counts[place], share=counts[place] / total)


def _without_repeats(header: list[Text], lines: Sequence[tuple[list[Text], list[Text]]]) -> list[list[Text]]:
    """Leave a line's leading cells blank as far as they equal those of the line above."""
    table = [header] if lines else []
    above: list[Text] = []
    for leading, cells in lines:
        pairs = zip(leading[:-1], above, strict=False)
        same = next(
            (at for at, (own, other) in enumerate(pairs) if own != other), min(len(above), len(leading) - 1)
        )
        table.append([*[""] * same, *leading[same:], *cells])
        above = leading
    return table
