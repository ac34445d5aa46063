"""Places rows along a plot's axis by a column, a principal component or the row number.

It also lists the possible axes, and finds the pair of columns that best separates the classes.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from itertools import combinations
from typing import TypeAlias

import numpy as np

from ...batches.batch import NUMERIC_KINDS
from ...engine.stages.block import Block, class_sample, sample
from ...engine.stages.stage import Stage
from ...messages import Message, Text, shortened
from ...numerics import arrow
from ...numerics.arrays import Floats, Ints
from ...numerics.statistics import mean_and_sd, means_and_sds
from ..comparison import Side


class Derived(Enum):
    FIRST_COMPONENT = Message("First principal component")
    SECOND_COMPONENT = Message("Second principal component")
    ROW = Message("Row number")


AxisChoice: TypeAlias = str | Derived

MISSING_TICK = Message("(missing)")
_MOST_COMPONENT_COLUMNS = 500
_LONGEST_TITLE = 50
_SHORTLIST = 12


@dataclass(frozen=True)
class Axis:
    title: Text
    units: Hashable
    """Two axes with equal units can share a range."""
    place: Callable[[Block], Floats] = field(compare=False)
    ticks: tuple[Text, ...] = ()
    """For a category, these are the labels at 0, 1, 2 and so on."""
    source: Hashable = None
    """This is a column's cells, or a component's fitted numbers. With the units, it fixes where rows go."""


def axis_choices(*pair: Side) -> list[AxisChoice]:
    """List what can be drawn on every one of these sides. The last side's columns come first."""
    names = dict.fromkeys(name for side in reversed(pair) for name in side.stage.columns)
    columns = [name for name in names if all(side.column(name).kind not in ("text", "date") for side in pair)]
    has_components = all(len(side.stage.number_names) > 1 for side in pair)
    return [*columns, *(Derived if has_components else [Derived.ROW])]


def axis_title(choice: AxisChoice, stage: Stage) -> Text:
    """Return a column's name, with the start of its variable label."""
    if isinstance(choice, Derived):
        return choice.value
    return shortened(stage.title_of(choice), max(len(choice), _LONGEST_TITLE))


def axis_of(side: Side, choice: AxisChoice, salt: int) -> Axis:
    """Return the axis for this choice. `salt` gives X and Y different jitter."""
    if choice is Derived.ROW:
        return Axis(choice.value, choice, partial(_row_places, side.stage.lineage.file_rows))
    if isinstance(choice, Derived):
        return _component(side.stage, choice)
    column = side.column(choice)
    name = column.name
    cells = column.base
    title = axis_title(name, side.stage)
    if name not in side.stage.columns:
        title = Message("{name} (not in this table)", name=name)
    if column.role == "feature" and column.kind in NUMERIC_KINDS:
        return Axis(title, column.units, lambda block: block.numbers[name], source=cells)
    if column.kind != "category":
        values = np.append(arrow.floats(cells.values), np.nan)
        return Axis(title, column.units, lambda block: values[cells.positions(block.ids)], source=cells)
    places = cells.level_places
    labels = [cells.levels.names[level] for level in np.argsort(places)]
    names: tuple[Text, ...] = (*labels, MISSING_TICK) if cells.missing else tuple(labels)

    def jittered(block: Block) -> Floats:
        codes = block.categories[name] if column.role == "feature" else cells.codes(block.ids)
        if column.role == "target":
            codes = np.where(block.ids < len(cells.levels.codes), codes, block.labels)
        missing_place = len(cells.levels) if cells.missing else np.nan
        return np.append(places, missing_place)[codes] + (pseudo_random(block.ids, salt) - 0.5) * 0.6

    return Axis(title, (column.units, names), jittered, names, cells)


def _row_places(file_rows: Ints, block: Block) -> Floats:
    """Return the rows' numbers in the file. Those of new rows continue from the last real row's."""
    beyond = np.maximum(block.ids - len(file_rows) + 1, 0)
    return (file_rows.take(block.ids, mode="clip") + beyond).astype(np.float64)


def pseudo_random(ids: Ints, salt: int) -> Floats:
    """Hash each id to a number from 0 to 1, so that a row has the same number in every picture."""
    mixed = (ids.astype(np.uint64) + np.uint64(1 + salt * 2**40)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(40)) / 2**24


def _component(stage: Stage, choice: Derived) -> Axis:
    """Fit on the standardised real rows, even removed ones, so that resampling does not turn the picture."""
    names = stage.number_names[:_MOST_COMPONENT_COLUMNS]
    removed = stage.removed.where(stage.removed.ids < stage.source_rows)
    share = min(1.0, 2_000_000 / len(names) / (len(stage.real) + len(removed)))
    real = Block.join([sample(block, int(len(block) * share) + 1) for block in (stage.real, removed)])
    means, sds = np.array([mean_and_sd(real.numbers[name]) for name in names]).T
    sds[sds == 0] = 1.0

    def scores(block: Block, j: int) -> Floats:
        return np.nan_to_num((block.numbers[names[j]] - means[j]) / sds[j], posinf=0.0, neginf=0.0)

    standard = np.array([scores(real, j) for j in range(len(names))])
    variances, vectors = np.linalg.eigh(standard @ standard.T)
    rank = -1 if choice is Derived.FIRST_COMPONENT else -2
    weights = vectors[:, rank] * np.sign(vectors[np.abs(vectors[:, rank]).argmax(), rank])
    share = variances[rank] / (variances.sum() or 1)
    return Axis(
        Message("{component} ({share:.0%} of the variance)", component=choice.value, share=share),
        (choice, tuple(stage.columns[name].units for name in names)),
        lambda block: sum((scores(block, j) * weights[j] for j in range(len(names))), np.zeros(len(block))),
        source=np.concatenate([means, sds, weights]).tobytes(),
    )


def best_pair(stage: Stage) -> tuple[AxisChoice, AxisChoice]:
    """Return the numeric pair with the best Fisher score, or else the first columns that can be drawn."""
    drawable = [name for name in axis_choices(Side("", stage, stage)) if isinstance(name, str)]
    order: list[AxisChoice] = [*stage.number_names, *stage.category_names]
    order += [stage.target.name] if stage.target else []
    order = [*dict.fromkeys([*order, *drawable]), Derived.ROW, Derived.ROW]
    labels = np.argsort(-stage.real_counts)[: np.count_nonzero(stage.real_counts)][:20]
    if len(stage.number_names) <= 2 or len(labels) < 2:
        return order[0], order[1]
    sampled = sample(stage.real, 2000).number_matrix()
    means, sds = means_and_sds(sampled)
    samples = [class_sample(stage.real, label, 1000).number_matrix() for label in labels]
    classes = [np.nan_to_num((rows - means) / np.where(sds, sds, 1), posinf=0, neginf=0) for rows in samples]
    classes = [np.clip(rows, -10, 10) for rows in classes]
    # A column with a handful of values makes stripes, which show little.
    ordered = np.sort(sampled.T, axis=1)
    distinct = 1 + ((ordered[:, 1:] != ordered[:, :-1]) & ~np.isnan(ordered[:, :-1])).sum(axis=1)
    varied = np.flatnonzero(distinct > min(10, len(sampled) // 4))
    candidates = _best_columns(classes, varied if len(varied) > 1 else np.arange(len(means)))
    shortlist = sorted(sorted(candidates, key=lambda j: -_separation(classes, [j]))[:_SHORTLIST])
    x, y = max(combinations(shortlist, 2), key=lambda pair: _separation(classes, list(pair)))
    return stage.number_names[x], stage.number_names[y]


def _best_columns(classes: list[Floats], columns: Ints) -> list[int]:
    """Preselect several times the shortlist, by computing `_separation` for all single columns at once."""
    within = np.mean([rows.var(axis=0) for rows in classes], axis=0)
    between = np.var([rows.mean(axis=0) for rows in classes], axis=0)
    order = np.argsort(-(between / (within + 1e-3))[columns], kind="stable")
    return sorted(columns[order[: 5 * _SHORTLIST]].tolist())


def _separation(classes: list[Floats], columns: list[int]) -> float:
    """Return the spread between the classes over that within them. All classes count equally."""
    parts = [rows[:, columns] for rows in classes]
    within = sum(np.atleast_2d(np.cov(rows.T, bias=True)) for rows in parts) / len(parts)
    between = np.atleast_2d(np.cov(np.array([rows.mean(axis=0) for rows in parts]).T, bias=True))
    return float(np.trace(np.linalg.solve(within + 1e-3 * np.eye(len(columns)), between)))
