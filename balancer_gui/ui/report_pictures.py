"""Draws a report's pictures with the window's own figures, as PNG at 300 dpi for the width of a page.

A picture's name is that of its group, and then a column's name if the group has several pictures.
"""

import os
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from ..engine.plugins.faults import log
from ..engine.result import Result
from ..engine.stages.stage import Stage
from ..evaluation.evaluate import Evaluation
from ..evaluation.verdict import verdict_on
from ..messages import Message, Text, plain_numbers, tr
from ..numerics.progress import SILENT, Progress
from ..reports.report import ReportPicture
from ..view_data.box_plots import BoxPlots, box_plots_of
from ..view_data.class_rates import ClassRates, class_rates_of, rate_columns
from ..view_data.correlations import Correlations, correlations_of
from ..view_data.distributions import Distributions, distributions_of
from ..view_data.groups import Groups
from ..view_data.overview.column_profile import Profiler
from ..view_data.scatter.axes import AxisChoice
from ..view_data.scatter.scene import Scene, SceneMaker, ViewSettings
from .application import Application
from .plots.box_chart import BoxChart
from .plots.correlation_chart import CorrelationChart
from .plots.differences_chart import DifferencesChart
from .plots.histogram_figure import HistogramFigure
from .plots.marks import MarkerSettings
from .plots.painted_chart import PaintedChart
from .plots.picture import Picture
from .plots.printout import Printout
from .plots.rate_chart import RateChart
from .plots.scatter_figure import ScatterFigure
from .plots.score_curves import CalibrationFigure, CurvesFigure
from .theme import apply_theme

PICTURE_GROUPS = ("rows", "column", "boxes", "rates", "correlations", "differences", "curves", "calibration")
_MOST_RATES = 3
_LEAST_CORRELATED_COLUMNS = 3

_Figures = Iterator[tuple[str, Text, Picture]]


@dataclass(frozen=True, eq=False)
class ReportContents:
    wanted: Collection[str]
    scene: Scene | None
    distributions: list[Distributions]
    boxes: BoxPlots | None
    rates: list[ClassRates]
    correlations: Correlations | None
    last: Stage

    def title_of(self, choice: AxisChoice) -> Text:
        """Return an axis's title with its whole variable label, for which a caption has room."""
        return self.last.title_of(choice) if isinstance(choice, str) else choice.value


@plain_numbers()
def report_contents(
    result: Result, view: ViewSettings, progress: Progress = SILENT, wanted: Collection[str] = PICTURE_GROUPS
) -> ReportContents:
    """Compute what is wanted, on any thread. Of `view`, only axes, boundary and equal scales count."""
    last = result.last
    scene = None
    distributions = []
    if "rows" in wanted or "column" in wanted:  # The histograms are of the scatter plot's columns.
        size = (480, 360) if result.outcomes else (1080, 680)
        plain = ViewSettings(axes=view.axes, boundary=view.boundary, equal_scales=view.equal_scales)
        scene = SceneMaker().make(result, replace(plain, sizes=(size, size)), progress.part(0, 0.3))
    if scene and "column" in wanted:
        columns = [choice for choice in dict.fromkeys(scene.choices) if isinstance(choice, str)]
        distributions = [distributions_of(result, None, name, progress.part(0.3, 0.4)) for name in columns]
    has_boxes = "boxes" in wanted and any(last.columns[name].rescaled for name in last.number_names)
    boxes = box_plots_of(result, None, progress.part(0.4, 0.6)) if has_boxes else None
    names = _most_predictive(result, progress.part(0.6, 0.7)) if "rates" in wanted else []
    rates = [class_rates_of(result, name, progress.part(0.7, 0.8)) for name in names]
    correlations = correlations_of(result, None, progress.part(0.8, 1)) if "correlations" in wanted else None
    return ReportContents(wanted, scene, distributions, boxes, rates, correlations, last)


def _most_predictive(result: Result, progress: Progress) -> list[str]:
    """Rank the features as the Columns tab does, each at the first stage that has it after the head."""
    if result.last.classes is None:
        return []
    waiting = [column.name for column in rate_columns(result) if column.role == "feature"]
    strengths: dict[str, float] = {}
    for stage in (result.first, result.last, result.opened):
        present = [name for name in waiting if name in stage.columns and name not in strengths]
        if present:
            profiler = Profiler(stage, Groups.of(stage, result))
            for name in present:
                progress(len(strengths) / len(waiting))
                strengths[name] = profiler.profile(name).strength or 0
    return sorted(filter(strengths.get, strengths), key=lambda name: -strengths[name])[:_MOST_RATES]


class ReportDrawing:
    """Draws the pictures in short steps on the GUI thread, so that the window can respond between them."""

    def __init__(self, contents: ReportContents, evaluation: Evaluation | None) -> None:
        self._printouts: dict[str, tuple[str, Printout]] = {}
        self._steps = self._draw(contents, evaluation)

    @plain_numbers()
    def advance(self) -> bool:
        """Take the next step. Return False if none was left."""
        return any(True for _ in self._steps)

    def encoded(self) -> dict[str, ReportPicture]:
        """Return the pictures as PNG, by name. This needs no GUI thread."""
        return {name: ReportPicture(text, drawn.encoded()) for name, (text, drawn) in self._printouts.items()}

    def _draw(self, contents: ReportContents, evaluation: Evaluation | None) -> Iterator[None]:
        model_figures = _model_figures(evaluation, contents.wanted) if evaluation else ()
        for name, caption, figure in chain(_table_figures(contents), model_figures):
            yield
            if isinstance(figure, PaintedChart):
                figure.has_title = False
            printout = Printout(figure)
            figure.deleteLater()
            while printout.advance():
                yield
            self._printouts[name] = (str(caption), printout)
            yield


def _table_figures(contents: ReportContents) -> _Figures:
    if (scene := contents.scene) and "rows" in contents.wanted:
        scatter = ScatterFigure()
        scatter.show_scene(scene, MarkerSettings())
        x, y = map(contents.title_of, scene.choices)
        subject = Message(
            "Scatter plot of {y} against {x}."
            if scene.is_single
            else "Scatter plot of {y} against {x}, before and after all steps.",
            x=x,
            y=y,
        )
        yield "rows", Message.join([subject, scene.printed_caption]), scatter
    for shown in contents.distributions:
        histograms = HistogramFigure()
        histograms.show_distributions(shown)
        if len(shown.histograms) > 1:
            subject = Message("Distribution of {name}, before and after all steps.")
        else:
            subject = Message("Distribution of {name}.")
        caption: Text = Message(subject, name=contents.last.title_of(shown.column))
        yield f"column {shown.column}", caption, histograms
    if contents.boxes and contents.boxes.panels:
        boxes = BoxChart()
        boxes.show_boxes(contents.boxes)
        yield "boxes", tr("Box plots of the numeric features, before and after normalising."), boxes
    for rates in contents.rates:
        if rates.groups:
            chart = RateChart()
            chart.show_rates(rates)
            yield f"rates {rates.column}", tr("{title}.", title=rates.title), chart
    if contents.correlations and len(contents.correlations.columns) >= _LEAST_CORRELATED_COLUMNS:
        heat_map = CorrelationChart()
        heat_map.show_correlations(contents.correlations)
        caption = Message(
            "Pearson correlations of the numeric features, before and after all steps."
            if len(contents.correlations.panels) > 1
            else "Pearson correlations of the numeric features."
        )
        yield "correlations", caption, heat_map


def _model_figures(evaluation: Evaluation, wanted: Collection[str]) -> _Figures:
    verdict = verdict_on(evaluation)
    chosen = verdict.recommendation.candidate
    if "differences" in wanted:
        chart = DifferencesChart()
        chart.show_differences(evaluation, verdict.baseline, None)
        caption = tr(
            "Differences in cross-validated PR-AUC. Each dot is a mean, and its line is the likely range."
        )
        yield "differences", caption, chart
    if "curves" in wanted:
        curves = CurvesFigure()
        curves.show_curves(evaluation, chosen)
        caption = tr(
            "Precision-recall (PR) and ROC curves of the out-of-fold predictions, averaged over the folds."
            if chosen.risks
            else "Precision-recall (PR) and ROC curves of the out-of-fold predictions, averaged over the "
            "classes and the folds."
        )
        yield "curves", caption, curves
    if "calibration" in wanted and chosen.risks:
        calibration = CalibrationFigure()
        calibration.show_risks(chosen.risks)
        caption = tr(
            "Calibration plot for {title!q}. Accurate probabilities lie on the diagonal.", title=chosen.title
        )
        yield "calibration", caption, calibration


def draw_offscreen(
    result: Result, evaluation: Evaluation | None, wanted: Collection[str] = PICTURE_GROUPS
) -> dict[str, ReportPicture]:
    """Draw the pictures for the command line, which may have no display."""
    if QApplication.instance() is None:
        qInstallMessageHandler(_log_qt_message)
        # On Windows the offscreen platform finds no fonts, and there is always a display.
        Application(*(["-platform", "offscreen"] if os.name == "posix" else []))
        apply_theme("light")
    drawing = ReportDrawing(report_contents(result, ViewSettings(), wanted=wanted), evaluation)
    while drawing.advance():
        pass
    return drawing.encoded()


def _log_qt_message(kind: QtMsgType, _context: object, text: str) -> None:
    """Log Qt's messages, since standard error is only for notes and for why Qt cannot start."""
    if kind == QtMsgType.QtFatalMsg:
        print(text, file=sys.stderr)
    else:
        log.info(text)
