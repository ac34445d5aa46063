"""Placing rows along an axis."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from typing import TypeAlias

import numpy as np

from ...batches.batch import NUMERIC
from ...engine.stages.block import Block
from ...engine.stages.sampling import sample
from ...engine.stages.schema import Untouched
from ...engine.stages.stage import Stage
from ...messages import shortened
from ...numerics import arrow
from ...numerics.arrays import Floats, Ints
from ...numerics.statistics import mean_and_sd
from ..comparison import Side


class Derived(Enum):
    FIRST_COMPONENT = "First principal component"
    SECOND_COMPONENT = "Second principal component"
    ROW = "Row number"


AxisChoice: TypeAlias = str | Derived

_MOST_COMPONENT_COLUMNS = 500
_LONGEST_TITLE = 50


@dataclass(frozen=True)
class Axis:
    title: str
    units: Hashable
    """Two axes with equal units can share a range."""
    place: Callable[[Block], Floats] = field(compare=False)
    ticks: tuple[str, ...] = ()
    """For categories: the name at 0, 1, 2 and so on."""
    cells: Untouched | None = None
    """With the units and a block, it settles where that block's rows go."""


def axis_choices(*pair: Side) -> list[AxisChoice]:
    """What can be drawn on every one of these sides. The last one's columns come first."""
    names = dict.fromkeys(name for side in reversed(pair) for name in side.stage.columns)
    columns = [name for name in names if all(side.column(name).kind not in ("text", "date") for side in pair)]
    has_components = all(len(side.stage.number_names) > 1 for side in pair)
    return [*columns, *(Derived if has_components else [Derived.ROW])]


def axis_title(choice: AxisChoice, stage: Stage) -> str:
    """Return a column's name, with the start of its variable label."""
    if isinstance(choice, Derived):
        return choice.value
    return shortened(stage.title_of(choice), max(len(choice), _LONGEST_TITLE))


def axis_of(side: Side, choice: AxisChoice, salt: int) -> Axis:
    """`salt` gives X and Y different jitter."""
    if choice is Derived.ROW:
        return Axis(choice.value, choice, partial(_row_places, side.stage.lineage.file_rows))
    if isinstance(choice, Derived):
        return _component(side.stage, choice)
    column = side.column(choice)
    name, cells, title = column.name, column.untouched, axis_title(column.name, side.stage)
    if name not in side.stage.columns:
        title = f"{name} (not in this table)"
    if column.role == "feature" and column.kind in NUMERIC:
        return Axis(title, column.units, lambda block: block.numbers[name], cells=cells)
    if column.kind != "category":
        values = np.append(arrow.floats(cells.values), np.nan)
        return Axis(title, column.units, lambda block: values[cells.positions(block.ids)], cells=cells)
    places = cells.level_places
    names = tuple(cells.levels.names[at] for at in np.argsort(places)) + (
        ("(missing)",) if cells.missing else ()
    )

    def jittered(block: Block) -> Floats:
        codes = block.categories[name] if column.role == "feature" else cells.codes(block.ids)
        if column.role == "target":
            codes = np.where(block.ids < len(cells.levels.codes), codes, block.labels)
        gap = len(cells.levels) if cells.missing else np.nan
        return np.append(places, gap)[codes] + (lot_of(block.ids, salt) - 0.5) * 0.6

    return Axis(title, (column.units, names), jittered, names, cells)


def _row_places(file_rows: Ints, block: Block) -> Floats:
    """New rows go on from the last real one."""
    beyond = np.maximum(block.ids - len(file_rows) + 1, 0)
    return (file_rows.take(block.ids, mode="clip") + beyond).astype(np.float64)


def lot_of(ids: Ints, salt: int) -> Floats:
    """A number from 0 to 1 that looks random. It follows from the id, so a row keeps it in every picture."""
    mixed = (ids.astype(np.uint64) + np.uint64(1 + salt * 2**40)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(40)) / 2**24


def _component(stage: Stage, choice: Derived) -> Axis:
    """Of the standardised real rows, removed ones included, so that resampling does not turn the picture."""
    names = stage.number_names[:_MOST_COMPONENT_COLUMNS]
    removed, count = stage.removed.where(stage.removed.ids < stage.source_rows), len(names)
    share = min(1.0, 2_000_000 / count / (len(stage.real) + len(removed)))
    real = Block.join([sample(block, int(len(block) * share) + 1) for block in (stage.real, removed)])
    means, sds = np.array([mean_and_sd(real.numbers[name]) for name in names]).T
    sds[sds == 0] = 1.0

    def scores(block: Block, j: int) -> Floats:
        return np.nan_to_num((block.numbers[names[j]] - means[j]) / sds[j], posinf=0.0, neginf=0.0)

    standard = np.array([scores(real, j) for j in range(count)])
    variances, vectors = np.linalg.eigh(standard @ standard.T)
    rank = -1 if choice is Derived.FIRST_COMPONENT else -2
    weights = vectors[:, rank] * np.sign(vectors[np.abs(vectors[:, rank]).argmax(), rank])
    title = f"{choice.value} ({variances[rank] / (variances.sum() or 1):.0%} of the variance)"
    return Axis(
        title,
        (choice, tuple(stage.columns[name].units for name in names)),
        lambda block: sum((scores(block, j) * weights[j] for j in range(count)), np.zeros(len(block))),
    )
