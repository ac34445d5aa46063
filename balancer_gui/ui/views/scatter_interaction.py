"""Hovering over, clicking and framing rows in the scatter plots, and the keys that do the same."""

import html
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QToolTip, QWidget

from ...view_data.scatter.family import origin_of, values_of
from ...view_data.scatter.layers import Rect
from ...view_data.scatter.scene import Scene
from ..plots.scatter_figure import ScatterFigure
from ..plots.scatter_plot import ScatterPlot
from ..state.document import Document
from ..workers import Worker

_PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class ScatterInteraction(QObject):
    moved = Signal(object)
    """A key has panned or zoomed this plot."""
    home = Signal()

    def __init__(self, parent: QWidget, figure: ScatterFigure, document: Document) -> None:
        super().__init__(parent)
        self.scene: Scene | None = None
        self._figure, self._document, self._worker = figure, document, Worker(self)
        for plot in figure.plots:
            plot.installEventFilter(self)
            plot.scene().sigMouseMoved.connect(partial(self._hover, plot))
            plot.box.clicked.connect(partial(self._click, plot))
            plot.box.framed.connect(partial(self._frame, plot))

    def drag_selects(self, on: bool) -> None:
        for plot in self._figure.plots:
            plot.box.selecting = on
            plot.viewport().setCursor(Qt.CursorShape.CrossCursor if on else Qt.CursorShape.ArrowCursor)

    def eventFilter(self, plot: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress:
            return False
        assert isinstance(event, QKeyEvent)
        assert isinstance(plot, ScatterPlot)
        key, view = Qt.Key(event.key()), plot.view
        if key in _PANS:
            across, up = _PANS[key]
            plot.box.translateBy(
                x=across * (view.right - view.left) / 10, y=up * (view.top - view.bottom) / 10
            )
            self.moved.emit(plot)
        elif key in _ZOOMS:
            plot.box.scaleBy((_ZOOMS[key], _ZOOMS[key]))
            self.moved.emit(plot)
        elif key == Qt.Key.Key_Home:
            self.home.emit()
        elif key == Qt.Key.Key_Return:
            self._frame(plot, view)
        elif key == Qt.Key.Key_Escape:
            self._document.select(np.empty(0, np.intp))
        else:
            return False
        return True

    def _hover(self, plot: ScatterPlot, at: QPointF) -> None:
        inside = plot.box.sceneBoundingRect().contains(at)
        row = _row_at(plot, plot.box.mapSceneToView(at)) if inside else None
        if row is None or plot.picture is None or self.scene is None:
            QToolTip.hideText()
            return
        stage, plotted = plot.picture.side.stage, [c for c in self.scene.choices if isinstance(c, str)]
        cells = "".join(
            f"<tr><td>{html.escape(name)}&nbsp;&nbsp;</td><td>{html.escape(value)}</td></tr>"
            for name, value in values_of(stage, row, plotted)
        )
        text = f"<b style='white-space:pre'>{html.escape(origin_of(stage, row))}</b><table>{cells}</table>"
        QToolTip.showText(plot.mapToGlobal(plot.mapFromScene(at)), text, plot)

    def _click(self, plot: ScatterPlot, at: QPointF, adding: bool) -> None:
        row = _row_at(plot, at)
        clicked = np.array([] if row is None else [row], np.intp)
        self._document.select(np.setxor1d(self._document.selection, clicked) if adding else clicked)

    def _frame(self, plot: ScatterPlot, rect: Rect) -> None:
        if (scene := self.scene) is not None:
            which = self._figure.plots.index(plot)
            self._worker.submit(lambda _progress: scene.rows_within(which, rect), self._document.select)


def _row_at(plot: ScatterPlot, at: QPointF) -> int | None:
    return plot.picture.frame.row_at(at.x(), at.y(), plot.box.viewPixelSize()) if plot.picture else None
