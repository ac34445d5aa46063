"""Precision-recall curves."""

import html

import pyqtgraph as pg
from PySide6.QtCore import Qt

from ...insight.evaluation.evaluate import Evaluation
from ...insight.evaluation.scores import RECALLS, Candidate
from ..theme import Colours
from .marks import stroke
from .plot import Plot

_STYLES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)


class CurvesPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Precision-recall curves")
        self.box.setMouseEnabled(False, False)
        self.box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.03)
        self.lines = [pg.PlotDataItem() for _ in _STYLES]
        self._key = pg.LegendItem(offset=(-4, 2), verSpacing=-8)
        self._key.setParentItem(self.box)
        for line in self.lines:
            self.box.addItem(line)

    def show_curves(self, evaluation: Evaluation, chosen: Candidate | None, colours: Colours) -> None:
        """Of many candidates, only no balancing and the chosen one.

        A moved threshold has no curve of its own.
        """
        shown = [one for one in evaluation.candidates if one.name != "threshold"]
        if len(shown) > len(_STYLES):
            shown = [one for one in shown if one.name == "none" or one is (chosen or shown[0])]
        self.set_labels(colours, "", ("Recall", "Precision"))
        self._key.clear()
        self._key.setOffset((4, -2) if shown[0].precisions[40] > 0.5 else (-4, 2))  # In the emptier corner.
        self._key.setLabelTextColor(colours.ink)
        for line in self.lines:
            line.clear()
        for line, style, colour, one in zip(self.lines, _STYLES, colours.classes, shown, strict=False):
            line.setData(RECALLS, one.precisions, pen=stroke(colour, width=2, style=style))
            self._key.addItem(line, html.escape(one.title))
