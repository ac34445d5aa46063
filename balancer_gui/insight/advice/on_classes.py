"""Advice about the classes."""

from collections.abc import Iterator

import numpy as np

from ...api.method import Purpose
from ...engine.recipes.spec import HoldOut
from ...engine.result import Result
from ...engine.stages.block import Block
from ...numerics.arrays import Flags, Floats, Ints
from ..sampling import class_sample
from ..shortcuts.built_in import BuiltIns
from ..shortcuts.pointed import PointedColumns
from .adviser import Advice, Adviser


def out_of_balance(adviser: Adviser) -> Iterator[Advice]:
    stage, entry = adviser.result.last, adviser.usual(Purpose.GROW)
    filled = np.flatnonzero(stage.counts)
    if (
        entry is None
        or len(filled) < 2
        or any(adviser.catalogue.balances(step.method) for step in adviser.result.recipe.steps)
    ):
        return
    small, large = (filled[pick(stage.counts[filled])] for pick in (np.argmin, np.argmax))
    if stage.counts[small] < 0.8 * stage.counts[large]:
        yield Advice.of(
            "out_of_balance",
            "The classes are out of balance: {small!q} has {few:# row|# rows}, and {large!q} has {many}.",
            f"Add {entry.title}",
            lambda recipe: recipe.with_step(entry.step()),
            small=stage.class_names[small],
            few=stage.counts[small],
            large=stage.class_names[large],
            many=stage.counts[large],
        )


def nothing_held_out(adviser: Adviser) -> Iterator[Advice]:
    result = adviser.result
    if result.resampled and result.recipe.hold_out is None and len(result.first) >= 50:
        yield Advice.of(
            "nothing_held_out",
            "A test set that is split off after balancing flatters every model. "
            "To test one, hold rows out first.",
            "Hold out 20%",
            lambda recipe: recipe.but(hold_out=HoldOut()),
        )


def give_away(adviser: Adviser) -> Iterator[Advice]:
    result, stage = adviser.result, adviser.result.first
    if "drop_columns" not in BuiltIns(adviser.catalogue):
        return
    labels = np.argsort(-stage.real_counts)[: np.count_nonzero(stage.real_counts >= 10)][:10].tolist()
    if len(labels) < 2 or len(stage.number_names) + len(stage.category_names) < 2:
        return
    rows = Block.join([class_sample(stage.real, label, 500) for label in labels])
    shuffled = rows.take(np.random.default_rng(0).permutation(len(rows)))
    columns: list[Floats | Ints] = [*shuffled.numbers.values(), *shuffled.categories.values()]
    for name, values in zip((*stage.number_names, *stage.category_names), columns, strict=True):
        adviser.progress(0)
        if _reaches_the_end(result, name) and _tells_the_class(values, shuffled.labels, len(labels)):
            yield Advice.of(
                "gives_class_away",
                "{columns} alone gives the class away. "
                "If it is known only after the class is, a model must not use it.",
                "Drop it",
                PointedColumns(result, adviser.catalogue, result.head, [name]).dropped(),
                columns=[name],
            )


def _tells_the_class(values: Floats | Ints, labels: Ints, classes: int) -> bool:
    """In the column's order, the class changes only a few times, or only where a common value ends."""
    order = np.argsort(values, kind="stable")
    changes: Flags = np.diff(labels[order]) != 0
    codes = np.unique(values[order], return_inverse=True)[1]
    if codes.max() < len(values) // 10:
        changes = changes & (np.diff(codes) == 0)
        return bool(changes.sum() <= len(values) // 100)
    return bool(changes.sum() <= classes - 1 + len(values) // 100)


def _reaches_the_end(result: Result, name: str) -> bool:
    """Whether the last stage has it or its encoding."""
    later = result.last.columns.values()
    return any(name in (one.name, one.encodes) for one in later)
