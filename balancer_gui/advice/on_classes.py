"""Gives advice on the target's classes: on imbalance, tiny classes, and rows that have no class."""

from collections.abc import Iterator

import numpy as np

from ..api.method import Purpose
from ..edits.placement import stage_at
from ..edits.quick_edits import BuiltIns, ClassEdits
from ..messages import Message, Note, Remedy
from ..numerics.arrays import MISSING_CODE
from .adviser import Advice, Adviser

_LEAST_CLASS_SIZE = 6
"""A smaller class has neither the five neighbours that SMOTE looks for, nor a row for every fold."""
_LEAST_IMBALANCE = 1.5
"""Classes that are closer than 60 to 40 are not worth a word."""
_MERGED_CLASS = "other"


def out_of_balance(adviser: Adviser) -> Iterator[Advice]:
    stage = adviser.result.last
    entry = adviser.catalogue.default_for(Purpose.GROW)
    present = np.flatnonzero(stage.counts)
    has_balancing = any(map(adviser.catalogue.balances, adviser.result.recipe.steps))
    if entry is None or has_balancing or len(present) < 2:
        return
    if stage.counts.max() < _LEAST_IMBALANCE * stage.counts[present].min():
        return
    if adviser.recommendation is None:
        remedies = [
            Remedy(Message("Compare balancing methods"), lambda recipe: recipe, opens="comparison"),
            Remedy(Message("Add {title}", title=entry.title), lambda recipe: recipe.with_step(entry.step())),
        ]
    elif adviser.recommendation.action == "weights":
        remedies = [Remedy(Message("Export with weights"), lambda recipe: recipe, opens="weights")]
    else:
        return
    small, large = (present[pick(stage.counts[present])] for pick in (np.argmin, np.argmax))
    note = Note.of(
        "out_of_balance",
        "The classes are imbalanced: {small!q} has {few:# row|# rows} and {large!q} has {many}."
        if adviser.recommendation is None
        else "The classes are imbalanced: {small!q} has {few:# row|# rows} and {large!q} has {many}. "
        "The evaluation recommends class weights instead of resampling.",
        "advice",
        remedies=remedies,
        small=stage.class_names[small],
        few=stage.counts[small],
        large=stage.class_names[large],
        many=stage.counts[large],
    )
    yield Advice.about(note)


def tiny_classes(adviser: Adviser) -> Iterator[Advice]:
    result = adviser.result
    sizes = stage_at(result, result.head).counts
    tiny = np.flatnonzero((sizes > 0) & (sizes < _LEAST_CLASS_SIZE)).tolist()
    if not tiny or sizes.max() < 5 * _LEAST_CLASS_SIZE or np.count_nonzero(sizes) < 3:
        return
    if {"recode", "remove_rows"} <= BuiltIns(adviser.catalogue).entries.keys():
        classes = ClassEdits(result, adviser.catalogue, result.head, tiny)
        yield Advice.of(
            "tiny_classes",
            "{classes:Class {classes} has|Classes {classes} each have} fewer than {least} rows. "
            "That is too few to train a model or to make synthetic rows.",
            Message("Merge them into {name!q}" if len(tiny) > 1 else "Remove the class", name=_MERGED_CLASS),
            classes.merged(_MERGED_CLASS) if len(tiny) > 1 else classes.removed(),
            classes=classes.names,
            least=_LEAST_CLASS_SIZE,
        )


def rows_without_class(adviser: Adviser) -> Iterator[Advice]:
    target = adviser.result.last.target
    count = np.count_nonzero(adviser.result.last.real.labels == MISSING_CODE)
    if target is not None and count and "drop_gaps" in BuiltIns(adviser.catalogue):
        yield Advice.of(
            "no_class",
            "The target {columns} is missing in {count:# row|# rows}. "
            "A model cannot learn from {count:this row|these rows}.",
            Message("Remove the row" if count == 1 else "Remove the rows"),
            adviser.edits_of([target.name]).without_missing_rows(),
            columns=[target.name],
            count=count,
        )
