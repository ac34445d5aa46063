"""The Scatter tab: its controls, and asking for a new scene whenever anything changes."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QPushButton, QSlider, QWidget

from ...engine.result import Result
from ...view_data.scatter.axes import AxisChoice, Derived, axis_title
from ...view_data.scatter.scene import Look, Scene, SceneMaker
from ..plots.marks import MarkerLook
from ..plots.scatter_figure import ScatterFigure
from ..plots.scatter_plot import ScatterPlot
from ..searching import Picker
from ..state.document import Document
from ..state.saved_preferences import SavedPreferences
from ..widgets import STRETCH, column, drop_down, label, named, row, tool_button, tooltip
from .scatter_interaction import ScatterInteraction
from .view import View

_COMPONENTS = (Derived.FIRST_COMPONENT, Derived.SECOND_COMPONENT)
_HINT = "Click a row to see its story. Drag to pan, scroll to zoom, and Shift-drag to select."


class ScatterView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.scene: Scene | None = None
        self._maker, self.look = SceneMaker(), Look()
        self.figure = ScatterFigure()
        self.interaction = ScatterInteraction(self, self.figure, document)
        self.preset = Picker("Axes", lambda axes: self._change(axes=axes), letters=12)
        self.x_axis = Picker("X axis", lambda x: self._change(axes=(x, self.y_axis.value)))
        self.y_axis = Picker("Y axis", lambda y: self._change(axes=(self.x_axis.value, y)))
        self.display = DisplayButton(document.preferences)
        self.display.changed.connect(self.refresh)
        self.display.equal_scales.toggled.connect(lambda on: self._change(equal_scales=on, ranges={}))
        self.boundary = QCheckBox("Boundary")
        self.boundary.setToolTip(tooltip("Where a linear SVM on these two columns would part the classes."))
        self.boundary.toggled.connect(lambda on: self._change(boundary=on))
        self.select = tool_button("select", "Drag to select rows (or hold Shift)")
        self.select.setCheckable(True)
        self.select.toggled.connect(self.interaction.drag_selects)
        self.fit = tool_button("fit", "Show all rows (double-click, or Home)", self._fit)
        self.caption = label(look="muted", wrap=True)
        self.caption.setFixedHeight(2 * self.fontMetrics().height())
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._lay_out()
        for plot in self.figure.plots:
            plot.box.sigRangeChangedManually.connect(lambda _, plot=plot: self._keep_view(plot))
            plot.box.sigResized.connect(self.refresh)
            plot.box.double_clicked.connect(self._fit)
        self.interaction.moved.connect(self._keep_view)
        self.interaction.home.connect(self._fit)
        self.figure.legend.changed.connect(self.refresh)
        self.worker.abandoned.connect(self._drop_caches)
        document.selection_changed.connect(self.refresh)
        document.opened.connect(self._forget_table)

    def _lay_out(self) -> None:
        controls = row(self.preset, label("X"), self.x_axis, label("Y"), self.y_axis)
        controls.setStretch(2, 3)
        controls.setStretch(4, 3)
        controls.addLayout(row(self.boundary, STRETCH, self.display, self.select, self.fit), 1)
        layout = column(controls, self.figure, self.caption, on=self)
        layout.setContentsMargins(0, 6, 0, 0)
        layout.setSpacing(4)
        layout.setStretch(1, 1)

    def show_result(self, result: Result) -> None:
        # Before the sizes are taken, so that the rows are not placed twice.
        self.figure.show_first_plot(bool(result.outcomes))
        scale = self.display.look.scale  # On a smaller plot, cells of density are larger.
        look = replace(
            self.look,
            step=self.document.viewed,
            hidden=self.figure.legend.hidden,
            selection=self.document.selection,
            sizes=tuple(
                (round(width / scale), round(height / scale))
                for width, height in (plot.pixels for plot in self.figure.plots)
            ),
        )
        self.worker.submit(
            lambda progress: self._maker.make(result, look, progress),
            lambda scene: self._show(scene, result, look),
        )

    def _show(self, scene: Scene, result: Result, look: Look) -> None:
        if self.document.result is None or result.source is not self.document.result.source:
            return
        self.scene = self.interaction.scene = scene
        # A scene that a later pan has overtaken must not pull the view back.
        self.figure.show_scene(scene, self.display.look, move=look.ranges is self.look.ranges)
        self.caption.setText(scene.caption or _HINT)
        self.boundary.setEnabled(len(scene.pictures[1].side.stage.class_names) > 1)
        if look.axes == self.look.axes:
            self._show_axes(scene, scene.offered)

    def _show_axes(self, scene: Scene, choices: list[AxisChoice]) -> None:
        choices = list(dict.fromkeys([*choices, *scene.choices]))
        titled = [(axis_title(one, scene.pictures[1].side.stage), one) for one in choices]
        for picker, choice in zip((self.x_axis, self.y_axis), scene.choices, strict=True):
            picker.offer(titled, choice)
        presets: list[tuple[str, Any]] = [("Best pair", None)]
        if _COMPONENTS[0] in choices:
            presets.append(("Principal components", _COMPONENTS))
        if self.look.axes not in (None, _COMPONENTS):
            presets.append(("Chosen columns", self.look.axes))
        self.preset.offer(presets, self.look.axes)

    def _change(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self.refresh()

    def _fit(self) -> None:
        self._change(ranges={})

    def _keep_view(self, moved: ScatterPlot) -> None:
        """Remember the view by its units, and move the other plot where they agree."""
        if moved.picture is None:
            return
        ranges: dict[Hashable, tuple[float, float]] = dict(self.look.ranges)
        for direction, axis in enumerate(moved.picture.axes):
            ranges[direction, axis.units] = span = tuple(moved.box.viewRange()[direction])
            for plot in self.figure.plots:
                if plot is not moved and plot.picture and plot.picture.axes[direction].units == axis.units:
                    set_range = plot.box.setXRange if direction == 0 else plot.box.setYRange
                    set_range(*span, padding=0)
        self._change(ranges=ranges)

    def _forget_table(self) -> None:
        self.look = replace(self.look, axes=None, ranges={})
        self.figure.legend.show_all()

    def _drop_caches(self) -> None:
        self._maker = SceneMaker()


class DisplayButton(QPushButton):
    changed = Signal()

    def __init__(self, preferences: SavedPreferences) -> None:
        super().__init__("Display")
        self.setToolTip(tooltip("The size and opacity of the markers, and equal scales."))
        self._preferences, choices = preferences, QWidget()
        self.size_slider = self._slider("Size", "marker_size", 40, 250)
        self.opacity_slider = self._slider("Opacity", "marker_opacity", 5, 100)
        self.equal_scales = QCheckBox("Equal scales on X and Y")
        self.equal_scales.setToolTip(tooltip("Distances on the screen are then those that a model sees."))
        form = QFormLayout(choices)
        form.addRow("Size", self.size_slider)
        form.addRow("Opacity", self.opacity_slider)
        form.addRow(self.equal_scales)
        drop_down(self, choices, self.size_slider)

    @property
    def look(self) -> MarkerLook:
        return MarkerLook(self.size_slider.value() / 100, self.opacity_slider.value() / 100)

    def _slider(self, name: str, preference: str, least: int, most: int) -> QSlider:
        slider = named(QSlider(Qt.Orientation.Horizontal), name)
        slider.setRange(least, most)
        slider.setSingleStep(5)
        slider.setMinimumWidth(180)
        slider.setValue(getattr(self._preferences.current, preference))
        slider.valueChanged.connect(partial(self._keep, preference))
        return slider

    def _keep(self, preference: str, percent: int) -> None:
        self._preferences.change(**{preference: percent})
        self.changed.emit()
