"""Draws the curves of an evaluation: precision against recall with the threshold marked, and calibration."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from ...engine.training.thresholds import Risks, Threshold
from ...evaluation.candidates import Candidate
from ...evaluation.evaluate import Evaluation
from ...evaluation.score_tables import without_moved_threshold
from ...evaluation.scores import RECALLS
from ...messages import tr
from ..theme import Colours
from .marks import stroke
from .plot import UnitPlot

_STYLES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)


class CalibrationPlot(UnitPlot):
    def __init__(self) -> None:
        super().__init__(tr("Calibration"), key_offset=(4, 2))
        self._diagonal = self.add_item(pg.PlotDataItem(antialias=True))
        self.own = self.add_item(pg.PlotDataItem(antialias=True))
        self.calibrated = self.add_item(pg.PlotDataItem(antialias=True))

    def show_risks(self, risks: Risks, colours: Colours) -> None:
        axes = tr("Risk that the model gives"), tr("How often it comes true")
        self.set_labels(colours, tr("Are the risks true?"), axes)
        self._diagonal.setData([0, 1], [0, 1], pen=stroke(colours.muted, style=Qt.PenStyle.DotLine))
        self.key.clear()
        self.key.setLabelTextColor(colours.ink)
        for line, title, bands, colour, symbol in (
            (self.own, tr("As trained"), risks.raw_curve, colours.classes[3], "t"),
            (self.calibrated, tr("Calibrated"), risks.calibrated_curve, colours.ink, "o"),
        ):
            pen = stroke(colour, width=1.5)
            line.setData(*bands, pen=pen, symbol=symbol, symbolSize=7, symbolBrush=colour, symbolPen=None)
            self.key.addItem(line, html.escape(title))


class CurvesPlot(UnitPlot):
    def __init__(self) -> None:
        super().__init__(tr("Precision-recall curves"), key_offset=(-4, 2))
        self.lines = [self.add_item(pg.PlotDataItem(antialias=True)) for _ in _STYLES]
        self.point = self.add_item(pg.ScatterPlotItem(size=13))

    def show_curves(self, evaluation: Evaluation, chosen: Candidate, colours: Colours) -> None:
        """The area under a curve is its PR-AUC. Of many candidates, the baseline and `chosen` are drawn."""
        shown = without_moved_threshold(evaluation)
        if len(shown) > len(_STYLES):
            shown = list(dict.fromkeys([evaluation.baseline, chosen]))
        axes = tr("Recall: the share found"), tr("Precision: the share right")
        self.set_labels(colours, tr("Precision and recall"), axes)
        self.key.clear()
        self.key.setOffset((4, -2) if shown[0].precisions[40] > 0.5 else (-4, 2))  # This corner is emptier.
        self.key.setLabelTextColor(colours.ink)
        for line in self.lines:
            line.clear()
        for line, style, colour, candidate in zip(self.lines, _STYLES, colours.classes, shown, strict=False):
            pen = stroke(colour, width=2, style=style)
            line.setData(np.repeat(RECALLS, 2)[1:-1], np.repeat(candidate.precisions, 2), pen=pen)
            self.key.addItem(line, html.escape(str(candidate.title)[:30]))
        self.point.setBrush(colours.ink)
        self.point.setPen(stroke(colours.paper, width=2))
        self.show_threshold(evaluation.threshold_of(chosen))

    def show_threshold(self, threshold: Threshold | None) -> None:
        x, y = ([threshold.recall], [threshold.precision]) if threshold and threshold.found else ([], [])
        self.point.setData(x, y)
