"""Assembles all that the before and after scatter plots show, with their caption, and caches what it can."""

import weakref
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...engine.result import Result
from ...engine.stages.block import Block
from ...engine.stages.lookup import gather, part_codes
from ...engine.stages.stage import PARTS, Part, Stage
from ...messages import Message, ShortList, in_quotes
from ...numerics.arrays import Floats, Ints
from ...numerics.progress import SILENT, Progress
from ..comparison import Side, sides
from ..groups import Groups
from .axes import Axis, AxisChoice, Derived, axis_choices, axis_of, best_pair
from .boundary import Line, boundary_of
from .family import Family, family_of
from .frame import Frame, FrameMaker
from .layers import Layer, Rect, fitting_view, layers_of, with_equal_scales
from .spreads import Spreads, compare_spreads, spreads_of

_Axes = tuple[Axis, Axis]
_Choices = tuple[AxisChoice, AxisChoice]
_MOST_CHILDREN = 300
_MOST_CAPTION_WORDS = 15
_ZOOM_HINT = Message("Zoom in to see single rows.")


@dataclass(frozen=True, eq=False)
class ViewSettings:
    step: int | None = None
    axes: _Choices | None = None
    """None stands for the pair that separates the classes best."""
    hidden: frozenset[int | Part] = frozenset()
    equal_scales: bool = False
    boundary: bool = False
    selection: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    ranges: Mapping[Hashable, tuple[float, float]] = field(default_factory=dict)
    """The analyst has panned or zoomed to these ranges. The keys are the direction and the units."""
    sizes: tuple[tuple[int, int], ...] = ((480, 360), (480, 360))


@dataclass(frozen=True, eq=False)
class FamilyPoints:
    """These are a family's places in one plot, each as rows of x and y."""

    row: Floats
    parents: Floats
    neighbours: Floats
    children: Floats
    region: str | None


@dataclass(frozen=True, eq=False)
class Picture:
    side: Side
    axes: _Axes
    layers: list[Layer]
    frame: Frame
    selected: Frame
    family: FamilyPoints | None
    boundary: Line | None
    spreads: Spreads | None


@dataclass(frozen=True, eq=False)
class Scene:
    pictures: tuple[Picture, ...]
    choices: _Choices
    offered: list[AxisChoice]
    groups: Groups
    equal_scales: bool
    sentences: list[Message]
    """They describe the plots. The most important comes first."""

    @property
    def caption(self) -> Message:
        """This is the first sentence, and those others that fit in a short caption."""
        kept = self.sentences[:1]
        for sentence in self.sentences[1:]:
            if len(Message.join([*kept, sentence]).english.split()) <= _MOST_CAPTION_WORDS:
                kept.append(sentence)
        return Message.join(kept)

    @property
    def full_caption(self) -> Message:
        return Message.join(self.sentences)

    @property
    def printed_caption(self) -> Message:
        return Message.join([sentence for sentence in self.sentences if sentence is not _ZOOM_HINT])

    @property
    def is_single(self) -> bool:
        """Return whether one picture serves as both, because there is no step."""
        return self.pictures[0] is self.pictures[1]

    def rows_within(self, plot: int, rect: Rect) -> Ints:
        inside = [layer.ids[rect.holds(layer.x, layer.y)] for layer in self.pictures[plot].layers]
        return np.sort(np.concatenate([np.empty(0, np.intp), *inside]))


class SceneMaker:
    """Makes scenes, and caches whatever the next scene can reuse. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._frame_makers = (FrameMaker(), FrameMaker())
        self._pairs = weakref.WeakKeyDictionary[Stage, _Choices]()
        self._axes = weakref.WeakKeyDictionary[Stage, tuple[Hashable, _Axes]]()
        self._layers = weakref.WeakKeyDictionary[Block, tuple[Hashable, list[Layer]]]()
        self._lines = weakref.WeakKeyDictionary[Stage, tuple[Hashable, Line | None]]()

    def make(self, result: Result, settings: ViewSettings, progress: Progress = SILENT) -> Scene:
        pair = sides(result, settings.step)
        last = pair[1].stage
        offered = axis_choices(*pair)
        groups = Groups.of(last, result)
        choices = self._choices(result.first, last, offered, settings)
        axes = [self._axes_of(side, choices) for side in pair]
        layers = [self._layers_of(side.stage, xy, groups) for side, xy in zip(pair, axes, strict=True)]
        is_one_row = len(settings.selection) == 1 and part_codes(last, settings.selection)[0] >= 0
        family = family_of(last, int(settings.selection[0])) if is_one_row else None
        label, line_text = _boundary_class(last, result.first, choices) if settings.boundary else (None, None)
        spreads = spreads_of(pair, choices)

        def picture(plot: int) -> Picture:
            view = _view(plot, axes, layers, settings)
            shown = [layer for layer in layers[plot] if settings.hidden.isdisjoint({layer.group, layer.part})]
            chosen = _selected(shown, settings.selection, last.lineage.next_id)
            return Picture(
                pair[plot],
                axes[plot],
                shown,
                self._frame_makers[plot].frame(shown, view, settings.sizes[plot], progress),
                FrameMaker().frame(chosen, view, settings.sizes[plot], progress),
                _family_points(family, pair[plot].stage, axes[plot]) if family else None,
                None if label is None else self._line(pair[plot].stage, axes[plot], label),
                spreads[plot] if spreads else None,
            )

        before = picture(0 if result.outcomes else 1)
        after = picture(1) if result.outcomes else before
        described = _describe(after, layers[1], groups, spreads, len(settings.selection), line_text)
        sentences = family.sentences if family else list(described)
        return Scene((before, after), choices, offered, groups, settings.equal_scales, sentences)

    def _choices(
        self, first: Stage, last: Stage, offered: list[AxisChoice], settings: ViewSettings
    ) -> _Choices:
        if settings.axes is not None and set(settings.axes) <= set(offered):
            return settings.axes
        for stage in (first, last):  # The first stage's pair stays put while options change.
            if stage not in self._pairs:
                self._pairs[stage] = best_pair(stage)
            x, y = self._pairs[stage]
            if all(axis in offered and (axis in last.columns or axis is Derived.ROW) for axis in (x, y)):
                return _showing_a_change((x, y), last, offered)
        return x if x in offered else Derived.ROW, y if y in offered else Derived.ROW

    def _axes_of(self, side: Side, choices: _Choices) -> _Axes:
        columns = [side.column(choice) for choice in choices if isinstance(choice, str)]
        key = (choices, *((column.base, column.units) for column in columns))
        if side.stage not in self._axes or self._axes[side.stage][0] != key:
            axes = (axis_of(side, choices[0], salt=0), axis_of(side, choices[1], salt=1))
            self._axes[side.stage] = (key, axes)
        return self._axes[side.stage][1]

    def _layers_of(self, stage: Stage, axes: _Axes, groups: Groups) -> list[Layer]:
        layers = []
        key = (axes, groups)
        for part in PARTS:
            if len(block := stage.block(part)):
                if block not in self._layers or self._layers[block][0] != key:
                    self._layers[block] = (key, layers_of(block, part, axes, groups))
                layers += self._layers[block][1]
        return layers

    def _line(self, stage: Stage, axes: _Axes, label: int) -> Line | None:
        if stage not in self._lines or self._lines[stage][0] != (axes, label):
            self._lines[stage] = ((axes, label), boundary_of(stage, axes, label))
        return self._lines[stage][1]


def _showing_a_change(pair: _Choices, last: Stage, offered: list[AxisChoice]) -> _Choices:
    """If the steps normalise only other columns, plot those. The steps would seem to do nothing otherwise."""
    normalised = [name for name in last.number_names if last.columns[name].rescaled]
    if not normalised or set(pair) & set(normalised):
        return pair
    x, y, *_ = [*(name for name in normalised[:2] if name in offered), *pair]
    return x, y


def _view(plot: int, axes: list[_Axes], layers: list[list[Layer]], settings: ViewSettings) -> Rect:
    """Return the area that a plot shows. Where the units agree, both plots get one range."""
    edges: list[float] = []
    for direction, axis in enumerate(axes[plot]):
        sharing = [other for other, xy in enumerate(axes) if xy[direction].units == axis.units]
        fitting = fitting_view([layer for other in sharing for layer in layers[other]])
        edges += settings.ranges.get((direction, axis.units), fitting[2 * direction : 2 * direction + 2])
    return with_equal_scales(Rect(*edges), *settings.sizes[plot]) if settings.equal_scales else Rect(*edges)


def _describe(
    picture: Picture,
    layers: list[Layer],
    groups: Groups,
    spreads: list[Spreads] | None,
    selected: int,
    line_text: Message | None,
) -> Iterator[Message]:
    """Yield the caption's sentences. `layers` includes those that are hidden in the picture."""
    if selected > 1:
        yield Message("{count:# row is|# rows are} selected.", count=selected)
    if line_text:
        yield line_text
    if undrawn := sum(len(picture.side.stage.block(part)) for part in PARTS) - sum(map(len, layers)):
        yield Message(
            "{count:# row with missing values is|# rows with missing values are} not shown.", count=undrawn
        )
    if spreads and (comparison := Message.join(compare_spreads(*spreads))):
        yield comparison
    if on_top := sorted({layer.group for layer in picture.layers if layer.on_top}):
        names = ShortList.of([groups.names[group] for group in on_top], most=3)
        yield Message("{names:The rare class {names!q} is|Rare classes are} drawn on top.", names=names)
    if picture.frame.rasters:
        yield _ZOOM_HINT


def _selected(layers: list[Layer], ids: Ints, end: int) -> list[Layer]:
    if not len(ids):
        return []
    chosen = np.zeros(end, bool)
    chosen[ids[ids < end]] = True
    return [part for layer in layers if len(part := layer.where(chosen[layer.ids]))]


def _family_points(family: Family, stage: Stage, axes: _Axes) -> FamilyPoints:
    def places(ids: Ints) -> Floats:
        rows = gather(stage, ids)
        return np.column_stack([axis.place(rows) for axis in axes])

    row = places(np.array([family.row]))
    children = places(family.children[:_MOST_CHILDREN])
    return FamilyPoints(row, places(family.parents), places(family.neighbours), children, family.region)


def _boundary_class(shown: Stage, first: Stage, choices: _Choices) -> tuple[int | None, Message | None]:
    """Return the class that was smallest before any balancing, and the caption's sentence on its boundary."""
    if shown.target is not None and shown.target.name in choices:
        return None, Message("To see the boundary, choose axes other than the target.")
    counts = first.real_counts if first.classes is shown.classes else shown.real_counts
    if len(filled := np.flatnonzero(counts)) < 2:
        return None, None
    label = int(filled[counts[filled].argmin()])
    name = in_quotes(shown.class_names[label])
    return label, Message("The line separates class {name} (linear SVM).", name=name)
