"""Finds a row's parents and children, describes what made or removed it, and fetches its tooltip's cells."""

from dataclasses import dataclass

import numpy as np

from ...engine.stages.cell_values import mixed_block_cells
from ...engine.stages.lookup import cell_texts, gather, part_codes, row_numbers
from ...engine.stages.stage import PARTS, Stage
from ...messages import Message, shortened
from ...numerics.arrays import MISSING_CODE, Ints

_REGIONS = {
    "box": Message("It lies in the box that they span."),
    "segment": Message("It lies on their segment."),
}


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
    description: Message


def family_of(stage: Stage, row: int) -> Family:
    addition = stage.lineage.addition_of(row)
    children = stage.lineage.children_of(row)
    parents = stage.lineage.parents(np.array([row]))[0]
    parents = parents[parents != MISSING_CODE]
    neighbours = addition.neighbour_ids(row) if addition else parents
    region = addition.batch.region if addition else None
    sentences = [Message("{origin}.", origin=origin_of(stage, row))]
    if len(parents):
        sentences.append(_describe_parents(stage, parents, neighbours, region))
    if len(children) or (addition is None and stage.lineage.additions):
        sentences.append(Message("{count:# new row|# new rows} grew from it.", count=len(children)))
    return Family(row, parents, neighbours, region, children, Message.join(sentences))


def _describe_parents(stage: Stage, parents: Ints, neighbours: Ints, region: str | None) -> Message:
    names = [
        Message("a new row") if number == MISSING_CODE else Message("row {number}", number=number)
        for number in row_numbers(stage, parents).tolist()
    ]
    if len(names) == 1:
        return Message("It grew from {parent}.", parent=names[0])
    if len(neighbours) > 1 and parents[-1] in neighbours:
        template = Message(
            "It grew from {parent} towards {partner}, one of its {count:# neighbour|# neighbours}."
            if region
            else "It grew from {parent} and {partner}, one of its {count:# neighbour|# neighbours}."
        )
    else:
        template = Message(
            "It grew from {parent} towards {partner}." if region else "It grew from {parent} and {partner}."
        )
    sentence = Message(template, parent=names[0], partner=names[1], count=len(neighbours))
    return Message.join([sentence, _REGIONS.get(region or "")])


def origin_of(stage: Stage, row: int) -> Message:
    addition = stage.lineage.addition_of(row)
    labels = [Message("made by {step}", step=addition.step) if addition else Message("real")]
    if part_codes(stage, np.array([row]))[0] == PARTS.index("test"):
        labels.append(Message("held out for testing"))
    if remover := stage.lineage.remover_of(row):
        labels.append(Message("removed by {step}", step=remover))
    number = row_numbers(stage, np.array([row]))[0]
    template = Message("A new row: {origin}" if number == MISSING_CODE else "Row {number}: {origin}")
    return Message(template, number=number, origin=Message.join(labels, ", "))


def values_of(stage: Stage, row: int, first: list[str], most: int = 14) -> list[tuple[str, str]]:
    """Return a row's cells in the `first` columns and the target, and then in as many others as fit."""
    names = [name for name in first if name in stage.columns] + ([stage.target.name] if stage.target else [])
    names = list(dict.fromkeys([*names, *stage.columns]))[:most]
    block = gather(stage, np.array([row]), names)
    cells = {name: cell_texts(mixed_block_cells(stage, block, name))[0] for name in names}
    return [(shortened(name, 30), shortened(cell, 40)) for name, cell in cells.items()]
