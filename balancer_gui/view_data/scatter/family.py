"""Finds the rows that a row comes from or led to, describes its origin, and fetches its tooltip's cells."""

from dataclasses import dataclass

import numpy as np

from ...engine.stages.cell_values import mixed_block_cells
from ...engine.stages.lookup import gather, part_codes, row_numbers
from ...engine.stages.shown_cells import shown_cells
from ...engine.stages.stage import PARTS, Stage
from ...messages import Message, shortened
from ...numerics.arrays import MISSING_CODE, Ints


@dataclass(frozen=True, eq=False)
class Family:
    row: int
    parents: Ints
    """They are the first parent and the neighbour that it chose, as far as they are known."""
    neighbours: Ints
    """The first parent chose among these rows."""
    region: str | None
    """It is 'box' or 'segment' if the row was placed between its parents."""
    children: Ints
    sentences: list[Message]
    """They describe the row. The most important comes first."""


def family_of(stage: Stage, row: int) -> Family:
    addition = stage.lineage.addition_of(row)
    children = stage.lineage.children_of(row)
    parents = stage.lineage.parents(np.array([row]))[0]
    parents = parents[parents != MISSING_CODE]
    neighbours = addition.neighbour_ids(row) if addition else parents
    region = addition.batch.region if addition else None
    sentences = [origin_of(stage, row)]
    if len(parents):
        sentences += _describe_parents(stage, row, parents, neighbours, region)
    if len(children):
        sentences.append(Message("{count:# row was|# rows were} made from it.", count=len(children)))
    elif addition is None and stage.lineage.additions:
        sentences.append(Message("It is not the original of any added row."))
    return Family(row, parents, neighbours, region, children, sentences)


def _describe_parents(
    stage: Stage, row: int, parents: Ints, neighbours: Ints, region: str | None
) -> list[Message]:
    names = [
        Message("a removed row") if number == MISSING_CODE else Message("row {number}", number=number)
        for number in row_numbers(stage, parents).tolist()
    ]
    if len(names) == 1:
        is_copy = stage.lineage.copies(np.array([row]))[0]
        template = Message("It is a copy of {original}." if is_copy else "It comes from {original}.")
        return [Message(template, original=names[0])]
    templates = [Message("It comes from {original} and {neighbour}.")]
    if len(neighbours) > 1 and parents[-1] in neighbours:
        templates.append(Message("{neighbour!u} is one of the {count} neighbours of {original}."))
    if region == "box":
        templates.append(Message("The synthetic row lies in the box between them."))
    elif region == "segment":
        templates.append(Message("The synthetic row lies on the line between them."))
    return [
        Message(template, original=names[0], neighbour=names[1], count=len(neighbours))
        for template in templates
    ]


def origin_of(stage: Stage, row: int) -> Message:
    addition = stage.lineage.addition_of(row)
    remover = stage.lineage.remover_of(row)
    number = row_numbers(stage, np.array([row]))[0]
    if addition and remover:
        return Message(
            "{step} added this row, and {remover} removed it.", step=addition.step, remover=remover
        )
    if addition:
        return Message("{step} added row {number}.", step=addition.step, number=number)
    if remover:
        return Message("{step} removed row {number}.", step=remover, number=number)
    is_test = part_codes(stage, np.array([row]))[0] == PARTS.index("test")
    return Message("Row {number} is a test row." if is_test else "Row {number} is a real row.", number=number)


def values_of(stage: Stage, row: int, first: list[str], most: int = 14) -> list[tuple[str, str]]:
    """Return a row's cells in the `first` columns and the target, and then in as many others as fit."""
    names = [name for name in first if name in stage.columns] + ([stage.target.name] if stage.target else [])
    names = list(dict.fromkeys([*names, *stage.columns]))[:most]
    block = gather(stage, np.array([row]), names)
    values = []
    for name in names:
        column = stage.columns[name]
        (cell,) = shown_cells(mixed_block_cells(stage, block, name), column.kind, column.base.date_order)
        values.append((shortened(name, 30), shortened(str(cell), 40)))
    return values
