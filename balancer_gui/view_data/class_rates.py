"""Computes the rate of one class for each label or band of a column, with 95% Wilson intervals.

It uses the real rows of both the training and the test set, as they were before any balancing.
"""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..batches.batch import NUMERIC_KINDS
from ..engine.result import Result
from ..engine.stages.block import Block
from ..engine.stages.cell_values import block_cells
from ..engine.stages.schema import StageColumn
from ..engine.stages.stage import Stage
from ..engine.steps.contract import Reach
from ..messages import Message, Refusal, Text, number_text
from ..numerics import arrow
from ..numerics.arrays import MISSING_CODE, Flags, Floats, Ints, code_counts
from ..numerics.cell_text import as_text
from ..numerics.progress import SILENT, Progress
from ..numerics.statistics import wilson_interval
from .bands import MOST_BANDS, Bands, date_bands, number_bands


@dataclass(frozen=True)
class Rate:
    name: Text
    hits: int
    """This many of the group's rows are in the class."""
    rows: int

    @property
    def rate(self) -> float:
        return self.hits / self.rows

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.hits, self.rows)


@dataclass(frozen=True, eq=False)
class ClassRates:
    column: str
    column_title: str
    class_name: str
    groups: list[Rate]
    """It is empty if no row has a class, and the caption then says so."""
    title: Text
    caption: Text

    @property
    def overall(self) -> Rate:
        hits = sum(group.hits for group in self.groups)
        return Rate(Message("All rows"), hits, sum(group.rows for group in self.groups))

    @property
    def decimals(self) -> int:
        """Return how many decimals of a percentage it takes to show two digits of the overall rate."""
        overall = self.overall
        return max(1, -1 - math.floor(math.log10(overall.rate))) if overall.hits else 1

    def table(self) -> list[list[Text]]:
        rows: list[list[Text]] = [
            [
                self.column_title,
                Message("Rows"),
                Message("Rows of {name!q}", name=self.class_name),
                Message("Rate"),
                Message("Lower 95% limit"),
                Message("Upper 95% limit"),
            ]
        ]
        for group in [*self.groups, self.overall] if self.groups else []:
            shares = [number_text(share, f".{self.decimals}%") for share in (group.rate, *group.interval)]
            rows.append([group.name, number_text(group.rows), number_text(group.hits), *shares])
        return rows


def rate_columns(result: Result) -> list[StageColumn]:
    """List the columns to offer: the features, then those not used. A category stands for its dummies."""
    columns = {column.name: column for column in result.last.non_targets if column.encodes is None}
    encoded = {column.encodes for column in result.last.non_targets}
    for stage in reversed(_stages(result)):
        columns = {name: column for name, column in stage.columns.items() if name in encoded} | columns
    places = {name: place for place, name in enumerate(result.opened.columns)}
    return sorted(
        columns.values(), key=lambda column: (column.role != "feature", places.get(column.name, len(places)))
    )


def class_rates_of(
    result: Result, column: str, progress: Progress = SILENT, *, class_name: str | None = None
) -> ClassRates:
    """Unless `class_name` is one of the classes, the rate is that of the smallest."""
    stage, source = _in_original_units(result, column)
    title = source.label or column
    classes = result.last.classes
    target = result.last.target
    is_studied = _studied_rows(result)
    if classes is None or target is None or not (classes.labels[is_studied] != MISSING_CODE).any():
        problem = Message("Class rates need rows that have a class. Choose a target column first.")
        return ClassRates(column, title, "", [], "", problem)
    unclassed = int((classes.labels[is_studied] == MISSING_CODE).sum())
    is_studied &= classes.labels != MISSING_CODE
    parts = [block.with_columns([source.name]) for block in (stage.real, stage.test, stage.removed)]
    is_wanted = np.append(is_studied, False)  # The last entry stands for every added row.
    rows = Block.join([part.where(is_wanted.take(part.ids, mode="clip")) for part in parts])
    labels = classes.labels[rows.ids]
    sizes = code_counts(labels, len(classes.names))
    smallest = int(np.where(sizes > 0, sizes, len(labels) + 1).argmin())
    label = classes.names.index(class_name) if class_name in classes.names else smallest
    progress(0.3)
    bands = _bands(stage, source, rows, labels == label)
    progress(0.8)
    names = [*bands.names, Message("(missing)")]
    codes = np.where(bands.codes == MISSING_CODE, len(bands.names), bands.codes)
    totals = np.bincount(codes, minlength=len(names)).tolist()
    hits = np.bincount(codes[labels == label], minlength=len(names)).tolist()
    groups = [Rate(*group) for group in zip(names, hits, totals, strict=True) if group[2]]
    heading = Message(
        "Rate of {target} = {name!q}, by {column}",
        target=target.label or target.name,
        name=classes.names[label],
        column=title,
    )
    left_out = Message("{count:# row has|# rows have} no class.", count=unclassed)
    sentences = [
        Message("Real rows before any balancing, with 95% Wilson confidence intervals."),
        Message("The test set is included.") if len(result.first.test) else None,
        left_out if unclassed else None,
    ]
    return ClassRates(column, title, classes.names[label], groups, heading, Message.join(sentences))


def _stages(result: Result) -> list[Stage]:
    return [result.opened, *(outcome.after for outcome in result.outcomes)]


def _in_original_units(result: Result, name: str) -> tuple[Stage, StageColumn]:
    """Find the column as it was when the test set was drawn, or was made, and before it was normalised."""
    stages = _stages(result)
    preferred = [*reversed(stages[: result.head + 1]), *stages[result.head + 1 :]]
    found = next((stage for stage in preferred if name in stage.columns), None)
    if found is None:
        raise Refusal.of("unknown_column", Message("The table has no column named {name!q}."), name=name)
    wanted = found.columns[name]
    for stage in preferred:
        for column in stage.columns.values():
            if column.base is wanted.base and not column.rescaled:
                return stage, column
    return found, wanted


def _studied_rows(result: Result) -> Flags:
    """Mark the real rows by id, without those that a filter removed but with those that balancing did."""

    def rows_of(stage: Stage) -> Flags:
        is_there = np.zeros(stage.source_rows, bool)
        is_there[stage.real.ids] = True
        is_there[stage.test.ids] = True
        return is_there

    is_studied = rows_of(result.first)
    for outcome in result.outcomes[result.head :]:
        if outcome.step and outcome.step.adapter.reach is Reach.STUDY:
            is_studied &= rows_of(outcome.after) | ~rows_of(outcome.before)
    return is_studied


def _bands(stage: Stage, column: StageColumn, rows: Block, is_hit: Flags) -> Bands:
    if column.kind in NUMERIC_KINDS and column.holds_numbers:
        return number_bands(arrow.floats_as_shown(block_cells(stage, rows, column.name)))
    if column.kind == "date" and (months := _months(column, rows)) is not None:
        return date_bands(months)
    codes = rows.categories[column.name] if column.name in rows.categories else column.base.codes(rows.ids)
    return _label_bands(column, codes, is_hit)


def _months(column: StageColumn, rows: Block) -> Floats | None:
    """Return each row's month, counted from the year 0. Times of day and unreadable dates give None."""
    cells = column.base.values.take(rows.ids)
    if not pa.types.is_temporal(cells.type):
        try:
            cells = column.base.dates.of(cells, column.name, strict=False)
        except Refusal:
            return None
    if not (pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type)):
        return None
    return 12 * arrow.floats(pc.year(cells)) + arrow.floats(pc.month(cells)) - 1


def _label_bands(column: StageColumn, codes: Ints, is_hit: Flags) -> Bands:
    """Keep an ordinal column's order. Other labels go by falling rate, and the rarest of many are folded."""
    levels = column.levels
    sizes = code_counts(codes, len(levels))
    present = np.flatnonzero(sizes)

    def name_of(level: int) -> str:
        return str(as_text(levels.values[level : level + 1])[0].as_py())

    members: list[Ints]
    names: list[Text]
    if column.is_ordinal and len(present):
        ordered = present[np.argsort(column.base.level_places[present])]
        members = np.array_split(ordered, min(len(ordered), MOST_BANDS))
        names = [
            Message("{low} to {high}", low=name_of(run[0]), high=name_of(run[-1]))
            if len(run) > 1
            else name_of(run[0])
            for run in members
        ]
    else:
        by_size = present[np.argsort(-sizes[present], kind="stable")]
        own = np.sort(by_size if len(by_size) <= MOST_BANDS else by_size[: MOST_BANDS - 1])
        if not arrow.is_numeric(levels.values):
            rates = code_counts(codes[is_hit], len(levels))[own] / sizes[own]
            own = own[np.argsort(-rates, kind="stable")]
        members = list(own[:, None])
        names = [name_of(level) for level in own]
        if len(others := by_size[len(own) :]):
            members.append(others)
            names.append(Message("Other ({count:# label|# labels})", count=len(others)))
    band_of = np.full(len(levels) + 1, MISSING_CODE)
    for band, run in enumerate(members):
        band_of[run] = band
    return Bands(names, band_of[codes])
