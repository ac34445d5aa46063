"""Draws an evaluation's precision-recall and ROC curves with the chosen threshold, and its calibration."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from ...engine.training.thresholds import Risks, Threshold
from ...evaluation.candidates import Candidate
from ...evaluation.evaluate import Evaluation
from ...evaluation.model_comparison import ComparedModel, ModelComparison
from ...evaluation.score_tables import without_moved_threshold
from ...evaluation.scores import FALSE_POSITIVE_RATES, RECALLS
from ...messages import tr
from ...numerics.arrays import Floats
from ..theme import Colours
from .figure import Figure
from .legend import Entry, Key
from .marks import marker_style, stroke
from .plot import Plot
from .svg_items import Curve, Markers

_STYLES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)


class _UnitPlot(Plot):
    """Both axes of this plot are fixed from 0 to 1."""

    narrowest_axis = 46

    def __init__(self, name: str, line_count: int) -> None:
        super().__init__(name)
        self.setMinimumSize(140, 120)
        self.box.setMouseEnabled(False, False)
        self.box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.03)
        self.diagonal = self.add_item(Curve())
        self.lines = [self.add_item(Curve()) for _ in range(line_count)]
        self.points = self.add_item(Markers())

    def height_for_print(self, width: int) -> int:
        return min(round(0.92 * width), 400)

    def show_diagonal(self, colours: Colours) -> QPen:
        faint = QColor(colours.muted)
        faint.setAlphaF(0.5)
        pen = stroke(faint)
        self.diagonal.setData([0, 1], [0, 1], pen=pen)
        return pen


class _CurvePlot(_UnitPlot):
    """This plot has either ROC curves or precision-recall curves."""

    def __init__(self, line_count: int, *, is_roc: bool) -> None:
        super().__init__(tr("ROC curves") if is_roc else tr("Precision-recall curves"), line_count)
        self._is_roc = is_roc

    def show_axes(self, colours: Colours) -> None:
        if self._is_roc:
            self.set_labels(colours, tr("ROC curve"), (tr("1 − specificity"), tr("Sensitivity")))
            self.show_diagonal(colours)
        else:
            self.set_labels(colours, tr("PR curve"), (tr("Recall"), tr("Precision")))

    def curve_of(self, candidate: Candidate) -> Floats:
        """Return the x and y of the folds' mean curve, whose area is the ROC-AUC or the PR-AUC."""
        if self._is_roc:
            return np.array([np.append(0, FALSE_POSITIVE_RATES), np.append(0, candidate.sensitivities)])
        return np.array([np.repeat(RECALLS, 2)[1:-1], np.repeat(candidate.precisions, 2)])


class CalibrationFigure(Figure):
    def __init__(self) -> None:
        self.plot = _UnitPlot(tr("Calibration"), line_count=2)
        self.key = Key()
        super().__init__(tr("Calibration"), [self.plot], self.key)
        self._risks: Risks | None = None

    def show_risks(self, risks: Risks) -> None:
        self._risks = risks
        colours = self.colours
        self.plot.set_labels(
            colours, tr("Calibration"), (tr("Predicted probability"), tr("Observed proportion"))
        )
        diagonal = self.plot.show_diagonal(colours)
        curves = [np.array(risks.raw_curve), np.array(risks.calibrated_curve)]
        entries = [
            Entry(
                tr("Not calibrated"),
                marker_style("t", 7, None, QColor(colours.muted)),
                stroke(colours.muted, 1.5, Qt.PenStyle.DashLine),
            ),
            Entry(
                tr("Calibrated"), marker_style("o", 7, None, QColor(colours.ink)), stroke(colours.ink, 1.5)
            ),
        ]
        for line, curve, entry in zip(self.plot.lines, curves, entries, strict=True):
            line.setData(*curve, pen=entry.line)
        style_of = np.repeat([0, 1], [curve.shape[1] for curve in curves])
        self.plot.points.show_marks(np.hstack(curves).T, [entry.marker for entry in entries], style_of)
        if self.is_for_print:
            entries.append(Entry(tr("Perfect calibration"), line=diagonal))
        self.key.show_key(entries, colours)

    def in_colours(self, colours: Colours) -> "CalibrationFigure":
        copy = CalibrationFigure()
        copy.own_colours = colours
        if self._risks is not None:
            copy.show_risks(self._risks)
        return copy


class CurvesFigure(Figure):
    def __init__(self) -> None:
        self.precision_recall = _CurvePlot(len(_STYLES), is_roc=False)
        self.roc = _CurvePlot(len(_STYLES), is_roc=True)
        self.key = Key()
        super().__init__(tr("Precision-recall and ROC curves"), [self.precision_recall, self.roc], self.key)
        self._shown: tuple[Evaluation, Candidate] | None = None
        self._threshold: Threshold | None = None
        self._entries: list[Entry] = []

    def show_curves(self, evaluation: Evaluation, chosen: Candidate) -> None:
        """Draw each candidate's curves. Of many candidates, draw the baseline and `chosen`."""
        self._shown = (evaluation, chosen)
        colours = self.colours
        shown = without_moved_threshold(evaluation)
        if len(shown) > len(_STYLES):
            shown = list(dict.fromkeys([evaluation.baseline, chosen]))
        # These lines are not classes, so they differ by dashes and shades, and not by colour.
        shades = (colours.muted, colours.ink, colours.ink, colours.muted)
        width = 1.5 if self.is_for_print else 2
        pens = [stroke(shade, width, style) for shade, style in zip(shades, _STYLES, strict=True)]
        for plot in (self.precision_recall, self.roc):
            plot.show_axes(colours)
            for line in plot.lines:
                line.clear()
            for line, pen, candidate in zip(plot.lines, pens, shown, strict=False):
                line.setData(*plot.curve_of(candidate), pen=pen)
        self._entries = [
            Entry(self._title_of(candidate), line=pen) for candidate, pen in zip(shown, pens, strict=False)
        ]
        self.show_threshold(evaluation.threshold_of(chosen))

    def show_threshold(self, threshold: Threshold | None) -> None:
        self._threshold = threshold
        colours = self.colours
        dot: dict[str, Any] = marker_style("o", 11, stroke(colours.paper, width=1.5), QColor(colours.ink))
        places = np.empty((2, 0, 2))
        entries = self._entries
        if threshold and threshold.found:
            false_positive_rate = threshold.false_alarms / (1000 - threshold.found - threshold.missed)
            places = np.array(
                [[(threshold.recall, threshold.precision)], [(false_positive_rate, threshold.recall)]]
            )
            if self.is_for_print and self._shown:
                entries = [*entries, Entry(tr("Threshold for {title!q}", title=self._shown[1].title), dot)]
        self.precision_recall.points.show_marks(places[0], [dot])
        self.roc.points.show_marks(places[1], [dot])
        self.key.show_key(entries, colours)

    def in_colours(self, colours: Colours) -> "CurvesFigure":
        copy = CurvesFigure()
        copy.own_colours = colours
        if self._shown is not None:
            copy.show_curves(*self._shown)
            copy.show_threshold(self._threshold)
        return copy

    def _title_of(self, candidate: Candidate) -> str:
        if not self.is_for_print:
            return str(candidate.title)
        areas = {measure: candidate.mean(measure) for measure in ("pr_auc", "roc_auc")}
        return tr("{title} (PR-AUC {pr_auc:.2f}, ROC-AUC {roc_auc:.2f})", title=candidate.title, **areas)


class ModelCurvesFigure(Figure):
    """Overlays the ROC or precision-recall curves of all models, and highlights the selected one."""

    def __init__(self, *, is_roc: bool) -> None:
        self.plot = _CurvePlot(line_count=2, is_roc=is_roc)
        self.key = Key()
        super().__init__(self.plot.accessibleName(), [self.plot], self.key)
        self._is_roc = is_roc
        self._shown: tuple[ModelComparison, ComparedModel] | None = None

    def show_models(self, comparison: ModelComparison, selected: ComparedModel) -> None:
        self._shown = (comparison, selected)
        colours = self.colours
        self.plot.show_axes(colours)
        all_models, highlighted = self.plot.lines
        # One line draws all the curves, with a break after each.
        curves = [
            np.pad(self.plot.curve_of(row.candidate), ((0, 0), (0, 1)), constant_values=np.nan)
            for row in comparison.rows
        ]
        thin = stroke(colours.muted, width=0.6)
        thick = stroke(colours.ink, width=3)
        all_models.setData(*np.hstack(curves), connect="finite", pen=thin)
        highlighted.setData(*self.plot.curve_of(selected.candidate), pen=thick)
        entries = [Entry(str(selected.model.entry.title), line=thick), Entry(tr("Other models"), line=thin)]
        self.key.show_key(entries, colours)

    def in_colours(self, colours: Colours) -> "ModelCurvesFigure":
        copy = ModelCurvesFigure(is_roc=self._is_roc)
        copy.own_colours = colours
        if self._shown is not None:
            copy.show_models(*self._shown)
        return copy
