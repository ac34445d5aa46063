"""Assigns classes to plot colours by size. Of more than ten classes, the middle-sized share one colour."""

from dataclasses import dataclass

import numpy as np

from ..engine.stages.stage import Stage
from ..messages import Message, Text
from ..numerics.arrays import Ints

MOST_CLASSES = 10
_RARE_SHARE = 0.03


@dataclass(frozen=True)
class Groups:
    names: tuple[Text, ...]
    by_label: tuple[int, ...]
    """It gives each class's group. The last entry is for rows with no class, whose label is -1."""
    classes: int
    """The groups from this one on are leftovers, and are drawn in grey."""
    rare: frozenset[int] = frozenset()
    """These groups' rows would be lost among the others, unless some were drawn on top."""

    @classmethod
    def of(cls, stage: Stage) -> "Groups":
        if (classes := stage.classes) is None:
            return cls((Message("All rows"),), (0,), 1)
        ranked = np.argsort(-classes.counts, kind="stable").tolist()
        half = MOST_CLASSES // 2
        own = ranked if len(ranked) <= MOST_CLASSES else ranked[:half] + ranked[1 - half :]
        names: list[Text] = [classes.names[label] for label in own]
        by_label = [own.index(label) if label in own else len(own) for label in range(len(ranked))]
        if len(own) < len(ranked):
            names.append(Message("{count:# other class|# other classes}", count=len(ranked) - len(own)))
        if classes.missing:
            names.append(Message("(no class)"))
        few = _RARE_SHARE * len(classes.labels)
        rare = frozenset(group for group, label in enumerate(own) if group and classes.counts[label] <= few)
        return cls(tuple(names), (*by_label, len(names) - 1), len(own), rare)

    def split(self, labels: Ints) -> list[tuple[int, Ints | slice]]:
        """Return each group that has rows, with the positions of those rows."""
        if not len(labels):
            return []
        if labels.min() == labels.max():
            return [(self.by_label[labels[0]], slice(None))]
        groups = np.array(self.by_label, np.int8)[labels]
        members = [(group, np.flatnonzero(groups == group)) for group in range(len(self.names))]
        return [(group, positions) for group, positions in members if len(positions)]
