"""Precision-recall curves, with the cut-off's place on the chosen one."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from ....engine.training.thresholds import CutOff
from ....evaluation.candidates import Candidate
from ....evaluation.evaluate import Evaluation
from ....evaluation.score_tables import ranking_differently
from ....evaluation.scores import RECALLS
from ...theme import Colours
from ..marks import stroke
from ..plot import Plot

_STYLES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)


class CurvesPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Precision-recall curves")
        self.box.setMouseEnabled(False, False)
        self.box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.03)
        self.lines, self.point = (
            [pg.PlotDataItem(antialias=True) for _ in _STYLES],
            pg.ScatterPlotItem(size=13),
        )
        self._key = pg.LegendItem(offset=(-4, 2), verSpacing=-8)
        self._key.setParentItem(self.box)
        for item in (*self.lines, self.point):
            self.box.addItem(item)

    def show_curves(self, evaluation: Evaluation, chosen: Candidate, colours: Colours) -> None:
        """Of many candidates, only no balancing and the chosen one. The area under each is its PR-AUC."""
        shown = ranking_differently(evaluation)
        if len(shown) > len(_STYLES):
            shown = list(dict.fromkeys([evaluation.baseline, chosen]))
        self.set_labels(
            colours, "Precision and recall", ("Recall: the share found", "Precision: the share right")
        )
        self._key.clear()
        self._key.setOffset((4, -2) if shown[0].precisions[40] > 0.5 else (-4, 2))  # In the emptier corner.
        self._key.setLabelTextColor(colours.ink)
        for line in self.lines:
            line.clear()
        for line, style, colour, one in zip(self.lines, _STYLES, colours.classes, shown, strict=False):
            pen = stroke(colour, width=2, style=style)
            line.setData(np.repeat(RECALLS, 2)[1:-1], np.repeat(one.precisions, 2), pen=pen)
            self._key.addItem(line, html.escape(one.title[:30]))
        self.point.setBrush(colours.ink)
        self.point.setPen(stroke(colours.paper, width=2))
        self.show_cut_off(evaluation.cut_off(chosen))

    def show_cut_off(self, cut_off: CutOff | None) -> None:
        self.point.setData(
            *(([cut_off.recall], [cut_off.precision]) if cut_off and cut_off.found else ([], []))
        )
