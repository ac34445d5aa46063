"""Both scatter plots, worked out from a result and from what the analyst is looking at."""

import weakref
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...engine.result import Result
from ...engine.stages.block import Block
from ...engine.stages.lookup import gather, part_codes
from ...engine.stages.stage import PARTS, Part, Stage
from ...messages import counted, in_quotes, quoted
from ...numerics.arrays import Floats, Ints
from ...numerics.progress import SILENT, Progress
from ..comparison import Side, sides
from ..groups import Groups
from .axes import Axis, AxisChoice, Derived, axis_choices, axis_of
from .best_pair import best_pair
from .boundary import Line, boundary_of
from .family import Family, family_of
from .frame import Frame, Framer
from .layers import Layer, Rect, fitting_view, layers_of, with_equal_scales
from .spreads import Spreads, spreads_of, swamping

_MOST_CHILDREN = 300


@dataclass(frozen=True, eq=False)
class Look:
    """What the analyst chose to look at."""

    step: int | None = None
    axes: tuple[AxisChoice, AxisChoice] | None = None
    """None is the pair that separates the classes best."""
    hidden: frozenset[int | Part] = frozenset()
    equal_scales: bool = False
    boundary: bool = False
    selection: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    ranges: Mapping[Hashable, tuple[float, float]] = field(default_factory=dict)
    """Where the analyst has panned or zoomed to, by direction and units."""
    sizes: tuple[tuple[int, int], ...] = ((480, 360), (480, 360))


@dataclass(frozen=True, eq=False)
class FamilyPoints:
    """A family's places in one plot, each as rows of x and y."""

    row: Floats
    parents: Floats
    neighbours: Floats
    children: Floats
    region: str | None


@dataclass(frozen=True, eq=False)
class Picture:
    side: Side
    axes: tuple[Axis, Axis]
    layers: list[Layer]
    frame: Frame
    selected: Frame
    family: FamilyPoints | None
    boundary: Line | None
    spreads: Spreads | None


@dataclass(frozen=True, eq=False)
class Scene:
    pictures: tuple[Picture, ...]
    choices: tuple[AxisChoice, AxisChoice]
    offered: list[AxisChoice]
    groups: Groups
    equal_scales: bool
    caption: str

    @property
    def is_single(self) -> bool:
        """There is no step, so one picture serves as both."""
        return self.pictures[0] is self.pictures[1]

    def rows_within(self, plot: int, rect: Rect) -> Ints:
        inside = [layer.ids[rect.holds(layer.x, layer.y)] for layer in self.pictures[plot].layers]
        return np.sort(np.concatenate([np.empty(0, np.intp), *inside]))


class SceneMaker:
    """Keeps whatever one scene can pass on to the next. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._framers = (Framer(), Framer())
        self._pairs = weakref.WeakKeyDictionary[Stage, tuple[AxisChoice, AxisChoice]]()
        self._axes = weakref.WeakKeyDictionary[Stage, tuple[Hashable, tuple[Axis, Axis]]]()
        self._layers = weakref.WeakKeyDictionary[Block, tuple[Hashable, list[Layer]]]()
        self._lines = weakref.WeakKeyDictionary[Stage, tuple[Hashable, Line | None]]()

    def make(self, result: Result, look: Look, progress: Progress = SILENT) -> Scene:
        pair = sides(result, look.step)
        last, offered = pair[1].stage, axis_choices(*pair)
        groups, choices = Groups.of(last), self._choices(result.first, last, offered, look)
        axes = [self._axes_of(side, choices) for side in pair]
        layers = [self._layers_of(side.stage, xy, groups) for side, xy in zip(pair, axes, strict=True)]
        is_one_row = len(look.selection) == 1 and part_codes(last, look.selection)[0] >= 0
        family = family_of(last, int(look.selection[0])) if is_one_row else None
        shows_target = last.target is not None and last.target.name in choices
        smallest = _smallest_class(last, result.first) if look.boundary and not shows_target else None
        pictures, spreads = [], spreads_of(pair, choices)
        for plot, side in list(enumerate(pair))[0 if result.outcomes else 1 :]:
            view = _view(plot, axes, layers, look)
            view = with_equal_scales(view, *look.sizes[plot]) if look.equal_scales else view
            shown = [one for one in layers[plot] if look.hidden.isdisjoint({one.group, one.part})]
            chosen = _selected(shown, look.selection, last.lineage.next_id)
            pictures.append(
                Picture(
                    side,
                    axes[plot],
                    shown,
                    self._framers[plot].frame(shown, view, look.sizes[plot], progress),
                    Framer().frame(chosen, view, look.sizes[plot], progress),
                    _family_points(family, side.stage, axes[plot]) if family else None,
                    None if smallest is None else self._line(side.stage, axes[plot], smallest),
                    spreads[plot] if spreads else None,
                )
            )
        unplaced = sum(len(last.block(part)) for part in PARTS) - sum(map(len, layers[1]))
        caption = [
            swamping(*spreads) if spreads else "",
            _on_top(pictures[-1], groups),
            f"{counted(unplaced, 'row')} with a gap in X or Y cannot be drawn." if unplaced else "",
            "Crowded rows are drawn by density: zoom in for markers." if pictures[-1].frame.rasters else "",
            "There is no boundary while an axis is the target." if look.boundary and shows_target else "",
            ""
            if smallest is None
            else f"The line: a linear SVM for class {in_quotes(last.class_names[smallest])}.",
        ]
        if len(look.selection) > 1:
            caption.insert(0, f"{counted(len(look.selection), 'row')} selected.")
        text = family.story if family else " ".join(filter(None, caption))
        return Scene((pictures[0], pictures[-1]), choices, offered, groups, look.equal_scales, text)

    def _choices(
        self, first: Stage, last: Stage, offered: list[AxisChoice], look: Look
    ) -> tuple[AxisChoice, AxisChoice]:
        if look.axes is not None and set(look.axes) <= set(offered):
            return look.axes
        for stage in (first, last):  # The first stage's pair stays put while options change.
            if stage not in self._pairs:
                self._pairs[stage] = best_pair(stage)
            x, y = self._pairs[stage]
            if all(one in offered and (one in last.columns or one is Derived.ROW) for one in (x, y)):
                return x, y
        return x if x in offered else Derived.ROW, y if y in offered else Derived.ROW

    def _axes_of(self, side: Side, choices: tuple[AxisChoice, AxisChoice]) -> tuple[Axis, Axis]:
        columns = [side.column(choice) for choice in choices if isinstance(choice, str)]
        key = (choices, *((column.untouched, column.units) for column in columns))
        if side.stage not in self._axes or self._axes[side.stage][0] != key:
            self._axes[side.stage] = (
                key,
                (axis_of(side, choices[0], salt=0), axis_of(side, choices[1], salt=1)),
            )
        return self._axes[side.stage][1]

    def _layers_of(self, stage: Stage, axes: tuple[Axis, Axis], groups: Groups) -> list[Layer]:
        layers, key = [], (axes, groups)
        for part in PARTS:
            if len(block := stage.block(part)):
                if block not in self._layers or self._layers[block][0] != key:
                    self._layers[block] = (key, layers_of(block, part, axes, groups))
                layers += self._layers[block][1]
        return layers

    def _line(self, stage: Stage, axes: tuple[Axis, Axis], label: int) -> Line | None:
        if stage not in self._lines or self._lines[stage][0] != axes:
            self._lines[stage] = (axes, boundary_of(stage, axes, label))
        return self._lines[stage][1]


def _view(plot: int, axes: list[tuple[Axis, Axis]], layers: list[list[Layer]], look: Look) -> Rect:
    """Where the units agree, both plots get one range."""
    edges: list[float] = []
    for direction, axis in enumerate(axes[plot]):
        sharing = [other for other, xy in enumerate(axes) if xy[direction].units == axis.units]
        fitting = fitting_view([layer for other in sharing for layer in layers[other]])
        edges += look.ranges.get((direction, axis.units), fitting[2 * direction : 2 * direction + 2])
    return Rect(*edges)


def _on_top(picture: Picture, groups: Groups) -> str:
    names = [groups.names[group] for group in sorted({one.group for one in picture.layers if one.on_top})]
    if not names:
        return ""
    return f"Rare rows of {quoted(names, 3)} are drawn on top, and so look commoner than they are."


def _selected(layers: list[Layer], ids: Ints, end: int) -> list[Layer]:
    if not len(ids):
        return []
    chosen = np.zeros(end, bool)
    chosen[ids[ids < end]] = True
    return [part for layer in layers if len(part := layer.where(chosen[layer.ids]))]


def _family_points(family: Family, stage: Stage, axes: tuple[Axis, Axis]) -> FamilyPoints:
    def places(ids: Ints) -> Floats:
        rows = gather(stage, ids)
        return np.column_stack([axis.place(rows) for axis in axes])

    return FamilyPoints(
        places(np.array([family.row])),
        places(family.parents),
        places(family.neighbours),
        places(family.children[:_MOST_CHILDREN]),
        family.region,
    )


def _smallest_class(shown: Stage, first: Stage) -> int | None:
    """Before any balancing."""
    counts = first.real_counts if first.classes is shown.classes else shown.real_counts
    filled = np.flatnonzero(counts)
    return int(filled[counts[filled].argmin()]) if len(filled) > 1 else None
