"""Groups the rows by class for the plots, and gives each class a colour that it keeps through the steps.

The largest class of the opened table gets the first colour. Of more than ten classes, the middle-sized are
drawn together in grey.
"""

import weakref
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np

from ..engine.result import Result
from ..engine.stages.schema import Classes
from ..engine.stages.stage import Stage
from ..messages import Message, Text
from ..numerics.arrays import Ints

MOST_CLASSES = 10
_RARE_SHARE = 0.03
_MOST_COMPARED_ROWS = 2_000

AddedRows: TypeAlias = Literal["synthetic", "copies", "mixed"]
_Styles: TypeAlias = dict[int, int]
"""It gives a class's position among the colours and marker shapes, by its label."""

_known_heirs = weakref.WeakKeyDictionary[Classes, tuple[weakref.ref[Classes], dict[int, int]]]()


@dataclass(frozen=True)
class Groups:
    names: tuple[Text, ...]
    by_label: tuple[int, ...]
    """It gives each class's group. The last entry is for rows with no class, whose label is -1."""
    classes: int
    """The groups from this one on are not single classes, and are drawn in grey."""
    rare: frozenset[int] = frozenset()
    """These groups' rows would be lost among the others, unless some were drawn on top."""
    styles: tuple[int, ...] = ()
    added: AddedRows = field(default="synthetic", compare=False)
    target: str = field(default="", compare=False)
    """This is the label or the name of the column that holds the classes."""

    @classmethod
    def of(cls, stage: Stage, result: Result | None = None) -> "Groups":
        """With the `result` that the stage is from, a class has the colour that it had in earlier stages."""
        if (classes := stage.classes) is None:
            return cls((Message("All rows"),), (0,), 0)
        styles = _styles_of(_history(classes, result))
        own = [label for label in _by_size(classes) if label in styles]
        names: list[Text] = [classes.names[label] for label in own]
        by_label = [own.index(label) if label in styles else len(own) for label in range(len(classes.names))]
        if others := len(by_label) - len(own):
            names.append(Message("{count:# other class|# other classes}", count=others))
        if classes.missing:
            names.append(Message("(missing class)"))
        few = _RARE_SHARE * len(classes.labels)
        rare = frozenset(group for group, label in enumerate(own) if group and classes.counts[label] <= few)
        own_styles = tuple(styles[label] for label in own)
        target = (stage.target.label or stage.target.name) if stage.target else ""
        by_label.append(len(names) - 1)
        return cls(tuple(names), tuple(by_label), len(own), rare, own_styles, _added_rows(stage), target)

    def style_of(self, group: int | None) -> int:
        """Return the group's position among the colours and marker shapes."""
        if group is None:
            return 0
        return self.styles[group] if group < len(self.styles) else group

    def split(self, labels: Ints) -> list[tuple[int, Ints | slice]]:
        """Return each group that has rows, with the positions of those rows."""
        if not len(labels):
            return []
        if labels.min() == labels.max():
            return [(self.by_label[labels[0]], slice(None))]
        groups = np.array(self.by_label, np.int8)[labels]
        members = [(group, np.flatnonzero(groups == group)) for group in range(len(self.names))]
        return [(group, positions) for group, positions in members if len(positions)]


def _by_size(classes: Classes) -> list[int]:
    return np.argsort(-classes.counts, kind="stable").tolist()


def _history(classes: Classes, result: Result | None) -> list[Classes]:
    """Return each version of the classes, from the opened table's to these."""
    stages = [result.opened, *(outcome.after for outcome in result.outcomes)] if result else []
    versions = list(dict.fromkeys(stage.classes for stage in stages if stage.classes is not None))
    return versions[: versions.index(classes) + 1] if classes in versions else [*versions, classes]


def _styles_of(history: list[Classes]) -> _Styles:
    """Pass the styles on from each version to the next. A new class gets the one unused for longest."""
    queue = list(range(MOST_CLASSES))
    styles = _with_new_styles(history[0], {}, queue)
    for earlier, later in pairwise(history):
        queue = [style for style in queue if style not in styles.values()] + list(styles.values())
        heirs = _heirs(earlier, later)
        kept = {heirs[label]: style for label, style in styles.items() if label in heirs}
        styles = _with_new_styles(later, kept, queue)
    return styles


def _with_new_styles(classes: Classes, kept: _Styles, queue: list[int]) -> _Styles:
    wanted = _by_size(classes)
    if len(wanted) > MOST_CLASSES:
        half = MOST_CLASSES // 2
        wanted = wanted[:half] + wanted[1 - half :]
    new = [label for label in wanted if label not in kept][: max(len(wanted) - len(kept), 0)]
    free = [style for style in queue if style not in kept.values()]
    return kept | dict(zip(new, free, strict=False))


def _heirs(earlier: Classes, later: Classes) -> dict[int, int]:
    """Return each class's later label, if it keeps its rows, or its name and some of its rows."""
    if (known := _known_heirs.get(later)) and known[0]() is earlier:
        return known[1]
    rows = min(len(earlier.labels), len(later.labels))
    shape = (len(earlier.names) + 1, len(later.names) + 1)
    pairs = (earlier.labels[:rows] + 1).astype(np.intp) * shape[1] + later.labels[:rows] + 1
    shared = np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)[1:, 1:]
    overlaps = shared > 0
    is_same = overlaps & (overlaps.sum(axis=0) == 1) & (overlaps.sum(axis=1, keepdims=True) == 1)
    heirs = {int(old): int(new) for old, new in np.argwhere(is_same)}
    by_name = {name: label for label, name in enumerate(later.names)}
    for label, name in enumerate(earlier.names):
        if label not in heirs and name in by_name and overlaps[label, by_name[name]]:
            heirs[label] = by_name[name]
    _known_heirs[later] = (weakref.ref(earlier), heirs)
    return heirs


def _added_rows(stage: Stage) -> AddedRows:
    """Find whether the added rows are copies. Of many rows it compares a sample, since the window waits."""
    ids = stage.new.ids[:: len(stage.new) // _MOST_COMPARED_ROWS + 1]
    are_copies: set[bool] = set()
    for addition in stage.lineage.additions:
        places = ids[addition.has(ids)] - addition.first_id
        fields = {
            name: getattr(addition.batch, name)[places]
            for name in ("numbers", "categories", "labels", "parents")
        }
        are_copies.update(replace(addition, batch=replace(addition.batch, **fields)).copies.tolist())
    if True not in are_copies:
        return "synthetic"
    return "mixed" if False in are_copies else "copies"
