"""Shows the scatter plots and their folded controls, with panning, zooming, tooltips and row selection."""

import html
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QPushButton, QSlider, QToolTip, QWidget

from ...engine.result import Result
from ...messages import Message, tr
from ...view_data.scatter.axes import Derived, axis_title
from ...view_data.scatter.family import origin_of, values_of
from ...view_data.scatter.layers import Rect
from ...view_data.scatter.scene import Scene, SceneMaker, ViewSettings
from ..plots.marks import MarkerSettings
from ..plots.scatter_figure import ScatterFigure, ScatterPlot
from ..searching import Picker
from ..state.document import Document
from ..state.saved_preferences import SavedPreferences
from ..widgets import (
    STRETCH,
    FoldButton,
    as_widget,
    column,
    drop_down,
    label,
    named,
    row,
    tool_button,
    tooltip,
)
from ..workers import Worker
from .view import View

_PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}
_COMPONENTS = (Derived.FIRST_COMPONENT, Derived.SECOND_COMPONENT)
_HINT = Message("Click a point to see where it came from. Drag to move, and scroll to zoom.")


class ScatterView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.scene: Scene | None = None
        self._maker = SceneMaker()
        self._selection_worker = Worker(self)
        self.settings = ViewSettings()
        self.figure = ScatterFigure()
        self.preset = Picker(tr("Axes"), lambda axes: self._change(axes=axes), letters=12)
        self.x_axis = Picker(tr("X axis"), lambda x: self._change(axes=(x, self.y_axis.value)))
        self.y_axis = Picker(tr("Y axis"), lambda y: self._change(axes=(self.x_axis.value, y)))
        self.display = DisplayButton(document.preferences)
        self.display.changed.connect(self.refresh)
        self.display.equal_scales.toggled.connect(lambda on: self._change(equal_scales=on, ranges={}))
        self.boundary = QCheckBox(tr("Class boundary"))
        hint = tr("Draw the line that best separates the classes on these two columns (a linear SVM).")
        self.boundary.setToolTip(tooltip(hint))
        self.boundary.toggled.connect(lambda on: self._change(boundary=on))
        self.select = tool_button("select", tr("Select rows by dragging (or hold Shift and drag)"))
        self.select.setCheckable(True)
        self.select.toggled.connect(self._let_drag_select)
        self.fit = tool_button("fit", tr("Zoom to show all rows (or double-click the plot)"), self._fit)
        self.caption = label(style="muted", wrap=True)
        self.caption.setFixedHeight(2 * self.fontMetrics().height())
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._lay_out()
        for plot in self.figure.plots:
            plot.box.sigRangeChangedManually.connect(lambda _, plot=plot: self._keep_view(plot))
            plot.box.sigResized.connect(self.refresh)
            plot.box.double_clicked.connect(self._fit)
            plot.box.clicked.connect(partial(self._click, plot))
            plot.box.rectangle_selected.connect(partial(self._select_within, plot))
            plot.scene().sigMouseMoved.connect(partial(self._hover, plot))
            plot.installEventFilter(self)
        self.figure.legend.changed.connect(self.refresh)
        self.worker.abandoned.connect(self._drop_caches)
        document.selection_changed.connect(self.refresh)
        document.opened.connect(self._forget_table)

    def _lay_out(self) -> None:
        controls = row(self.preset, label(tr("X")), self.x_axis, label(tr("Y")), self.y_axis)
        controls.setStretch(2, 3)
        controls.setStretch(4, 3)
        controls.addLayout(row(self.boundary, STRETCH, self.display, self.select, self.fit), 1)
        self.controls = as_widget(controls)
        self.fold = FoldButton(tr("Axes and display"), self.controls)
        """The workspace places this button, beside the names of the plots."""
        layout = column(self.controls, self.figure, self.caption, on=self, spacing=4, grow=self.figure)
        layout.setContentsMargins(0, 4, 0, 0)

    def show_result(self, result: Result) -> None:
        # This comes before the plots are measured, so that the rows are not placed twice.
        self.figure.show_first_plot(bool(result.outcomes))
        # Large markers count as a small plot, which has large density cells.
        scale = self.display.markers.scale
        pixels = (plot.pixels for plot in self.figure.plots)
        sizes = tuple((round(width / scale), round(height / scale)) for width, height in pixels)
        settings = replace(self.settings, step=self.document.viewed_step, selection=self.document.selection)
        settings = replace(settings, hidden=self.figure.legend.hidden, sizes=sizes)
        show = partial(self._show, result, settings)
        # The maker is looked up when the task starts, since an abandoned task may still use the present one.
        self.worker.submit(lambda progress: self._maker.make(result, settings, progress), show)

    def _show(self, result: Result, settings: ViewSettings, scene: Scene) -> None:
        if self.document.result is None or result.source is not self.document.result.source:
            return
        self.scene = scene
        # A scene that was made before the latest pan must not pull the view back.
        self.figure.show_scene(scene, self.display.markers, move=settings.ranges is self.settings.ranges)
        self.caption.setText(str(scene.caption or _HINT))
        self.caption.setToolTip(tooltip(scene.full_caption))
        self.boundary.setEnabled(len(scene.pictures[1].side.stage.class_names) > 1)
        if settings.axes == self.settings.axes:
            self._show_axes(scene)

    def _show_axes(self, scene: Scene) -> None:
        choices = list(dict.fromkeys([*scene.offered, *scene.choices]))
        titled = [(axis_title(choice, scene.pictures[1].side.stage), choice) for choice in choices]
        for picker, choice in zip((self.x_axis, self.y_axis), scene.choices, strict=True):
            picker.offer(titled, choice)
        presets: list[tuple[str, Any]] = [(tr("Automatic axes"), None)]
        if _COMPONENTS[0] in choices:
            presets.append((tr("Principal components"), _COMPONENTS))
        if self.settings.axes not in (None, _COMPONENTS):
            presets.append((tr("Your choice"), self.settings.axes))
        self.preset.offer(presets, self.settings.axes)

    def _change(self, **changes: Any) -> None:
        self.settings = replace(self.settings, **changes)
        self.refresh()

    def _fit(self) -> None:
        self._change(ranges={})

    def _keep_view(self, moved: ScatterPlot) -> None:
        """Remember the view by its units, and move the other plot where they agree."""
        if moved.picture is None:
            return
        ranges: dict[Hashable, tuple[float, float]] = dict(self.settings.ranges)
        for direction, axis in enumerate(moved.picture.axes):
            ranges[direction, axis.units] = span = tuple(moved.box.viewRange()[direction])
            for plot in self.figure.plots:
                if plot is not moved and plot.picture and plot.picture.axes[direction].units == axis.units:
                    set_range = plot.box.setXRange if direction == 0 else plot.box.setYRange
                    set_range(*span, padding=0)
        self._change(ranges=ranges)

    def _forget_table(self) -> None:
        self.settings = replace(self.settings, axes=None, ranges={})
        self.figure.legend.show_all()

    def _drop_caches(self) -> None:
        self._maker = SceneMaker()

    def _let_drag_select(self, on: bool) -> None:
        for plot in self.figure.plots:
            plot.box.selecting = on
            plot.viewport().setCursor(Qt.CursorShape.CrossCursor if on else Qt.CursorShape.ArrowCursor)

    def eventFilter(self, plot: QObject, event: QEvent) -> bool:
        """Let the keys pan, zoom and select in a plot."""
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        assert isinstance(plot, ScatterPlot)
        key = Qt.Key(event.key())
        if key in _PANS:
            across, up = _PANS[key]
            left, right, bottom, top = plot.view
            plot.box.translateBy(x=across * (right - left) / 10, y=up * (top - bottom) / 10)
            self._keep_view(plot)
        elif key in _ZOOMS:
            plot.box.scaleBy((_ZOOMS[key], _ZOOMS[key]))
            self._keep_view(plot)
        elif key == Qt.Key.Key_Home:
            self._fit()
        elif key == Qt.Key.Key_Return:
            self._select_within(plot, plot.view)
        elif key == Qt.Key.Key_Escape:
            self.document.select(np.empty(0, np.intp))
        else:
            return False
        return True

    def _hover(self, plot: ScatterPlot, point: QPointF) -> None:
        inside = plot.box.sceneBoundingRect().contains(point)
        row_id = plot.row_at(plot.box.mapSceneToView(point)) if inside else None
        if row_id is None or plot.picture is None or self.scene is None:
            QToolTip.hideText()
            return
        stage = plot.picture.side.stage
        plotted = [choice for choice in self.scene.choices if isinstance(choice, str)]
        cells = "".join(
            f"<tr><td>{html.escape(name)}&nbsp;&nbsp;</td><td>{html.escape(str(value))}</td></tr>"
            for name, value in values_of(stage, row_id, plotted)
        )
        heading = html.escape(str(origin_of(stage, row_id)))
        text = f"<b style='white-space:pre'>{heading}</b><table>{cells}</table>"
        QToolTip.showText(plot.mapToGlobal(plot.mapFromScene(point)), text, plot)

    def _click(self, plot: ScatterPlot, point: QPointF, adding: bool) -> None:
        row_id = plot.row_at(point)
        clicked = np.array([] if row_id is None else [row_id], np.intp)
        self.document.select(np.setxor1d(self.document.selection, clicked) if adding else clicked)

    def _select_within(self, plot: ScatterPlot, rect: Rect) -> None:
        if (scene := self.scene) is not None:
            side = self.figure.plots.index(plot)
            self._selection_worker.submit(lambda _: scene.rows_within(side, rect), self.document.select)


class DisplayButton(QPushButton):
    changed = Signal()

    def __init__(self, preferences: SavedPreferences) -> None:
        super().__init__(tr("Display"))
        self.setToolTip(tooltip(tr("Change the size and opacity of the points.")))
        self._preferences = preferences
        choices = QWidget()
        self.size_slider = self._slider(tr("Point size"), "marker_size", 40, 250)
        self.opacity_slider = self._slider(tr("Opacity"), "marker_opacity", 5, 100)
        self.equal_scales = QCheckBox(tr("Equal scales on X and Y"))
        self.equal_scales.setToolTip(tooltip(tr("One unit then has the same length on both axes.")))
        form = QFormLayout(choices)
        form.addRow(tr("Point size"), self.size_slider)
        form.addRow(tr("Opacity"), self.opacity_slider)
        form.addRow(self.equal_scales)
        drop_down(self, choices, self.size_slider)

    @property
    def markers(self) -> MarkerSettings:
        return MarkerSettings(self.size_slider.value() / 100, self.opacity_slider.value() / 100)

    def _slider(self, name: str, preference: str, least: int, most: int) -> QSlider:
        slider = named(QSlider(Qt.Orientation.Horizontal), name)
        slider.setRange(least, most)
        slider.setSingleStep(5)
        slider.setMinimumWidth(180)
        slider.setValue(getattr(self._preferences.current, preference))
        slider.valueChanged.connect(partial(self._save_preference, preference))
        return slider

    def _save_preference(self, preference: str, percent: int) -> None:
        self._preferences.change(**{preference: percent})
        self.changed.emit()
