"""Placing rows along an axis."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

import numpy as np

from ....engine.stages.stage import Block, Stage
from ....numerics.arrays import NONE, Floats, Ints
from ....numerics.statistics import mean_and_sd
from ....tables import arrow
from ....tables.table import Table
from ...sampling import sample
from ..comparison import Side


class Derived(Enum):
    FIRST_COMPONENT = "First principal component"
    SECOND_COMPONENT = "Second principal component"
    ROW = "Row number"


AxisChoice: TypeAlias = str | Derived

_MOST_COMPONENT_COLUMNS = 500


@dataclass(frozen=True)
class Axis:
    title: str
    units: Hashable
    """Two axes with equal units can share a range."""
    place: Callable[[Block], Floats] = field(compare=False)
    ticks: tuple[str, ...] = ()
    """For categories: the name at 0, 1, 2 and so on."""


def axis_choices(table: Table) -> list[AxisChoice]:
    columns = [name for name, column in table.columns.items() if column.kind not in ("text", "date")]
    numeric = sum(column.kind != "category" for column in table.features)
    return [*columns, *(Derived if numeric > 1 else [Derived.ROW])]


def axis_title(choice: AxisChoice) -> str:
    return choice.value if isinstance(choice, Derived) else choice


def axis_of(side: Side, choice: AxisChoice, first: Stage, salt: int) -> Axis:
    """`salt` gives X and Y different jitter."""
    stage = side.stage
    if choice is Derived.ROW:
        return Axis(choice.value, choice, lambda block: block.ids.astype(np.float64) + 1)
    if isinstance(choice, Derived):
        return _component(side, choice, first)
    units, column = (choice, side.units([choice])), stage.table.columns[choice]
    if choice in stage.number_names:
        position = stage.number_names.index(choice)
        return Axis(choice, units, lambda block: block.numbers[:, position])
    if column.kind != "category":
        values = np.append(arrow.floats(column.values), np.nan)  # New rows have none.
        return Axis(choice, units, lambda block: values[np.minimum(block.ids, len(values) - 1)])
    category = stage.category_names.index(choice) if choice in stage.category_names else None
    is_target, known = column is stage.table.target, np.append(column.levels.codes, NONE)
    names = column.levels.names + (("(missing)",) if column.missing else ())

    def jittered(block: Block) -> Floats:
        if category is not None:
            codes = block.categories[:, category]
        else:
            codes = block.labels if is_target else known[np.minimum(block.ids, len(known) - 1)]
        gap = len(column.levels) if column.missing else np.nan
        return np.where(codes == NONE, gap, codes) + _jitter(block.ids, salt)

    return Axis(choice, (units, names), jittered, names)


def _jitter(ids: Ints, salt: int) -> Floats:
    """It follows from the id, so that a row stays put from one picture to the next."""
    mixed = (ids.astype(np.uint64) + np.uint64(1 + salt * 2**40)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return ((mixed >> np.uint64(40)) / 2**24 - 0.5) * 0.6


def _component(side: Side, choice: Derived, first: Stage) -> Axis:
    """Of the standardised real rows, removed ones included, so that resampling does not turn the picture."""
    stage, count = side.stage, min(len(side.stage.number_names), _MOST_COMPONENT_COLUMNS)
    removed = stage.removed.where(stage.removed.ids < len(stage.table))
    share = min(1.0, 2_000_000 / count / len(first.real))
    real = Block.join([sample(block, int(len(block) * share) + 1) for block in (stage.real, removed)])
    means, sds = np.array([mean_and_sd(column) for column in real.numbers.T[:count]]).T
    sds[sds == 0] = 1.0

    def scores(block: Block, j: int) -> Floats:
        return np.nan_to_num((block.numbers[:, j] - means[j]) / sds[j], posinf=0.0, neginf=0.0)

    standard = np.array([scores(real, j) for j in range(count)])
    variances, vectors = np.linalg.eigh(standard @ standard.T)
    rank = -1 if choice is Derived.FIRST_COMPONENT else -2
    weights = vectors[:, rank] * np.sign(vectors[np.abs(vectors[:, rank]).argmax(), rank])
    title = f"{choice.value} ({variances[rank] / (variances.sum() or 1):.0%} of the variance)"
    return Axis(
        title,
        (choice, stage.number_names, side.units(stage.number_names)),
        lambda block: sum((scores(block, j) * weights[j] for j in range(count)), np.zeros(len(block))),
    )
