"""Draws an evaluation's precision-recall curves with the chosen threshold, and its calibration plot."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from ...engine.training.thresholds import Risks, Threshold
from ...evaluation.candidates import Candidate
from ...evaluation.evaluate import Evaluation
from ...evaluation.model_comparison import ComparedModel, ModelComparison
from ...evaluation.score_tables import without_moved_threshold
from ...evaluation.scores import FALSE_POSITIVE_RATES, RECALLS
from ...messages import shortened, tr
from ...numerics.arrays import Floats
from ..theme import Colours
from .marks import stroke
from .plot import Plot

_STYLES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)


class _UnitPlot(Plot):
    """Both axes of this plot are fixed from 0 to 1. `key` is its legend."""

    def __init__(self, name: str, line_count: int) -> None:
        super().__init__(name)
        self.box.setMouseEnabled(False, False)
        self.box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.03)
        self.key = pg.LegendItem(offset=(4, 2), verSpacing=-8)
        self.key.setParentItem(self.box)
        self.lines = [self.add_item(pg.PlotDataItem(antialias=True)) for _ in range(line_count)]


class CalibrationPlot(_UnitPlot):
    def __init__(self) -> None:
        super().__init__(tr("Calibration"), line_count=3)

    def show_risks(self, risks: Risks, colours: Colours) -> None:
        axes = tr("Predicted probability"), tr("Observed proportion")
        self.set_labels(colours, tr("Calibration"), axes)
        diagonal, raw, calibrated = self.lines
        diagonal.setData([0, 1], [0, 1], pen=stroke(colours.muted, style=Qt.PenStyle.DotLine))
        self.key.clear()
        self.key.setLabelTextColor(colours.ink)
        for line, title, bands, colour, symbol in (
            (raw, tr("Not calibrated"), risks.raw_curve, colours.muted, "t"),
            (calibrated, tr("Calibrated"), risks.calibrated_curve, colours.ink, "o"),
        ):
            pen = stroke(colour, width=1.5)
            line.setData(*bands, pen=pen, symbol=symbol, symbolSize=7, symbolBrush=colour, symbolPen=None)
            self.key.addItem(line, html.escape(title))


class CurvesPlot(_UnitPlot):
    def __init__(self) -> None:
        super().__init__(tr("Precision-recall curves"), line_count=len(_STYLES))
        self.point = self.add_item(pg.ScatterPlotItem(size=13))

    def show_curves(self, evaluation: Evaluation, chosen: Candidate, colours: Colours) -> None:
        """Draw curves whose areas are the PR-AUCs. Of many candidates, draw the baseline and `chosen`."""
        shown = without_moved_threshold(evaluation)
        if len(shown) > len(_STYLES):
            shown = list(dict.fromkeys([evaluation.baseline, chosen]))
        axes = tr("Recall"), tr("Precision")
        self.set_labels(colours, tr("Precision and recall"), axes)
        self.key.clear()
        self.key.setOffset((4, -2) if shown[0].precisions[40] > 0.5 else (-4, 2))  # This corner is emptier.
        self.key.setLabelTextColor(colours.ink)
        for line in self.lines:
            line.clear()
        # These lines are not classes, so they differ by dashes and shades, and not by colour.
        shades = (colours.muted, colours.ink, colours.ink, colours.muted)
        for line, style, colour, candidate in zip(self.lines, _STYLES, shades, shown, strict=False):
            pen = stroke(colour, width=2, style=style)
            line.setData(np.repeat(RECALLS, 2)[1:-1], np.repeat(candidate.precisions, 2), pen=pen)
            self.key.addItem(line, html.escape(shortened(str(candidate.title), 30)))
        self.point.setBrush(colours.ink)
        self.point.setPen(stroke(colours.paper, width=2))
        self.show_threshold(evaluation.threshold_of(chosen))

    def show_threshold(self, threshold: Threshold | None) -> None:
        x, y = ([threshold.recall], [threshold.precision]) if threshold and threshold.found else ([], [])
        self.point.setData(x, y)


class ModelCurvesPlot(_UnitPlot):
    """Overlays the ROC or precision-recall curves of all models, and highlights the selected one."""

    def __init__(self, *, is_roc: bool) -> None:
        super().__init__(tr("ROC curves") if is_roc else tr("Precision-recall curves"), line_count=2)
        self._is_roc = is_roc

    def show_models(self, comparison: ModelComparison, selected: ComparedModel, colours: Colours) -> None:
        axes = (tr("1 − specificity"), tr("Sensitivity")) if self._is_roc else (tr("Recall"), tr("Precision"))
        self.set_labels(colours, self.accessibleName(), axes)
        all_models, highlighted = self.lines
        # One line draws all the curves, with a break after each.
        curves = [
            np.pad(self._curve(row), ((0, 0), (0, 1)), constant_values=np.nan) for row in comparison.rows
        ]
        all_models.setData(*np.hstack(curves), connect="finite", pen=stroke(colours.muted, width=0.6))
        highlighted.setData(*self._curve(selected), pen=stroke(colours.ink, width=3))
        self.key.clear()
        if self._is_roc:  # A ROC curve leaves the lower right corner empty.
            self.key.setOffset((-4, -2))
            self.key.setLabelTextColor(colours.ink)
            self.key.addItem(highlighted, html.escape(shortened(str(selected.model.entry.title), 30)))

    def _curve(self, row: ComparedModel) -> Floats:
        if self._is_roc:
            return np.array([np.append(0, FALSE_POSITIVE_RATES), np.append(0, row.candidate.sensitivities)])
        return np.array([np.repeat(RECALLS, 2)[1:-1], np.repeat(row.candidate.precisions, 2)])
