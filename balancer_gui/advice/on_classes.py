"""Advice about the classes."""

from collections.abc import Iterator

import numpy as np

from ..api.method import Purpose
from ..messages import Note, Remedy
from ..numerics.statistics import about_equal
from .adviser import Advice, Adviser


def out_of_balance(adviser: Adviser) -> Iterator[Advice]:
    stage, entry = adviser.result.last, adviser.catalogue.usual(Purpose.GROW)
    filled = np.flatnonzero(stage.counts)
    if (
        entry is None
        or len(filled) < 2
        or about_equal(stage.counts)
        or any(adviser.catalogue.balances(step) for step in adviser.result.recipe.steps)
    ):
        return
    small, large = (filled[pick(stage.counts[filled])] for pick in (np.argmin, np.argmax))
    template = "The classes are out of balance: {small!q} has {few:# row|# rows}, and {large!q} has {many}."
    remedies = [
        Remedy("Would balancing help?", lambda recipe: recipe, opens="comparison"),
        Remedy(f"Add {entry.title}", lambda recipe: recipe.with_step(entry.step())),
    ]
    if adviser.recommendation is not None:
        if adviser.recommendation.action != "weights":
            return
        template += " The evaluation gave no reason to resample them."
        remedies = [Remedy("Export with weights", lambda recipe: recipe, opens="weights")]
    note = Note.of(
        "out_of_balance",
        template,
        "advice",
        remedies=remedies,
        small=stage.class_names[small],
        few=stage.counts[small],
        large=stage.class_names[large],
        many=stage.counts[large],
    )
    yield Advice.about(note)
