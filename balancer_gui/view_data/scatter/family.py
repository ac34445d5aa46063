"""A row's story: what it grew from, what grew from it, and what removed it."""

from dataclasses import dataclass

import numpy as np

from ...engine.stages.cell_values import cells_of
from ...engine.stages.lookup import gather, part_codes, row_numbers, shown
from ...engine.stages.stage import PARTS, Stage
from ...messages import counted, shortened
from ...numerics.arrays import NONE, Ints


@dataclass(frozen=True, eq=False)
class Family:
    row: int
    parents: Ints
    """The first parent, and then the neighbour that it chose, as far as they are known."""
    neighbours: Ints
    """The rows that the first parent chose among."""
    region: str | None
    children: Ints
    story: str


def family_of(stage: Stage, row: int) -> Family:
    birth, children = stage.lineage.birth_of(row), stage.lineage.children_of(row)
    parents = stage.lineage.parents(np.array([row]))[0]
    parents = parents[parents != NONE]
    neighbours = birth.neighbour_ids(row) if birth else parents
    region = birth.batch.region if birth else None
    story = [f"{origin_of(stage, row)}."]
    if len(parents):
        first, *partner = [_name(stage, parent).lower() for parent in parents.tolist()]
        among = (
            f", one of its {counted(len(neighbours), 'neighbour')}"
            if len(neighbours) > 1 and parents[-1] in neighbours
            else ""
        )
        where = {"box": " It lies in the box that they span.", "segment": " It lies on their segment."}
        story.append(
            f"It grew from {first} {'towards' if region else 'and'} "
            f"{partner[0]}{among}.{where.get(region or '', '')}"
            if partner
            else f"It grew from {first}."
        )
    if len(children) or (birth is None and stage.lineage.births):
        story.append(f"{counted(len(children), 'new row')} grew from it.")
    return Family(row, parents, neighbours, region, children, " ".join(story))


def origin_of(stage: Stage, row: int) -> str:
    birth, remover = stage.lineage.birth_of(row), stage.lineage.remover_of(row)
    made = f"made by {birth.step}" if birth else "real"
    if part_codes(stage, np.array([row]))[0] == PARTS.index("test"):
        made += ", held out for testing"
    return f"{_name(stage, row)}: {made}" + (f", removed by {remover}" if remover else "")


def values_of(stage: Stage, row: int, first: list[str], most: int = 14) -> list[tuple[str, str]]:
    """A row's cells: the `first` columns and the target, then as many others as fit."""
    target = [stage.target.name] if stage.target else []
    names = list(
        dict.fromkeys([*(name for name in first if name in stage.columns), *target, *stage.columns])
    )[:most]
    block = gather(stage, np.array([row]), names)
    return [(shortened(name, 30), shortened(shown(cells_of(stage, block, name))[0], 40)) for name in names]


def _name(stage: Stage, row: int) -> str:
    number = row_numbers(stage, np.array([row]))[0]
    return "A new row" if number == NONE else f"Row {number:,}"
