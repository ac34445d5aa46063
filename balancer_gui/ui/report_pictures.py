"""Draws a report's pictures with the window's own plots, always on a white background."""

import os
import sys
from dataclasses import replace

from PySide6.QtCore import QEvent, Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from ..engine.plugins.faults import log
from ..engine.result import Result
from ..evaluation.evaluate import Evaluation
from ..evaluation.verdict import verdict_on
from ..messages import in_quotes, tr
from ..numerics.progress import SILENT, Progress
from ..reports.report_page import ReportPicture
from ..view_data.distributions import Distributions, distributions_of
from ..view_data.scatter.scene import Scene, SceneMaker, ViewSettings
from .application import Application
from .plots.differences_chart import DifferencesChart
from .plots.figure import Figure, image_of, png
from .plots.histogram_figure import HistogramFigure
from .plots.marks import MarkerSettings
from .plots.plot import Plot
from .plots.scatter_figure import ScatterFigure
from .plots.score_curves import CalibrationPlot, CurvesPlot
from .theme import LIGHT, apply_theme

ReportContents = tuple[Scene, list[Distributions]]
_Images = dict[str, tuple[str, QImage]]
"""This holds each picture's caption and image, by the picture's name."""


def report_contents(result: Result, view: ViewSettings, progress: Progress = SILENT) -> ReportContents:
    """Compute the plots' data, on any thread. Of `view`, only axes, boundary and equal scales count."""
    size = (410, 330) if result.outcomes else (900, 360)
    plain = ViewSettings(axes=view.axes, boundary=view.boundary, equal_scales=view.equal_scales)
    scene = SceneMaker().make(result, replace(plain, sizes=(size, size)), progress)
    columns = [choice for choice in dict.fromkeys(scene.choices) if isinstance(choice, str)]
    return scene, [distributions_of(result, None, name, progress) for name in columns]


def draw(contents: ReportContents, evaluation: Evaluation | None = None) -> _Images:
    scene, distributions = contents
    scatter = ScatterFigure()
    histograms = HistogramFigure()
    _lay_out_offscreen(scatter, 980, 440)
    _lay_out_offscreen(histograms, 980, 300)
    for _ in range(3):  # The titles change the size of the plots, and equal scales go by that.
        scatter.show_scene(scene, MarkerSettings())
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    subject = tr("The rows." if scene.is_single else "The rows before and after all steps.")
    pictures = {"rows": (f"{subject} {scene.caption}", _final_image(scatter))}
    for shown in distributions:
        histograms.show_distributions(shown)
        caption = tr("The distribution of {name}, by class.", name=in_quotes(shown.column))
        pictures[f"column {shown.column}"] = (caption, _final_image(histograms))
    return pictures | (_draw_evaluation(evaluation) if evaluation else {})


def encode(images: _Images) -> dict[str, ReportPicture]:
    """Turn the images into PNG, which needs no GUI thread."""
    return {name: ReportPicture(caption, png(image)) for name, (caption, image) in images.items()}


def draw_offscreen(result: Result, evaluation: Evaluation | None) -> dict[str, ReportPicture]:
    """Draw the pictures for the command line, which may have no display."""
    if QApplication.instance() is None:
        qInstallMessageHandler(_log_qt_message)
        # On Windows the offscreen platform finds no fonts, and there is always a display.
        Application(*(["-platform", "offscreen"] if os.name == "posix" else []))
        apply_theme("light")
    return encode(draw(report_contents(result, ViewSettings()), evaluation))


def _draw_evaluation(evaluation: Evaluation) -> _Images:
    verdict = verdict_on(evaluation)
    chart = DifferencesChart()
    curves = CurvesPlot()
    chosen = verdict.recommendation.candidate
    plots: list[Plot] = [curves]
    curves.show_curves(evaluation, chosen, LIGHT)
    caption = tr("Precision against recall, as the mean of the folds.")
    if chosen.risks:
        calibration = CalibrationPlot()
        plots.append(calibration)
        calibration.show_risks(chosen.risks, LIGHT)
        caption += " " + tr(
            "The dot is the cut-off, and the risks are those of '{title}'. True ones lie on the diagonal.",
            title=chosen.title,
        )
    figure = Figure(plots, QWidget())
    chart.show_differences(evaluation, verdict.baseline, None)
    _lay_out_offscreen(figure, 860, 330)
    _lay_out_offscreen(chart, 760, 70 + 24 * len(chart.bars) + 24)
    ranges = tr("Each line is the range in which the difference very likely lies.")
    return {"differences": (ranges, image_of(chart)), "curves": (caption, _final_image(figure))}


def _lay_out_offscreen(figure: Figure | DifferencesChart, width: int, height: int) -> None:
    """Ready a figure for drawing in light colours. It lasts until control returns to the event loop."""
    figure.own_colours = LIGHT
    figure.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    figure.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    figure.resize(width, height)
    figure.show()
    figure.deleteLater()


def _final_image(figure: Figure) -> QImage:
    """Render the figure after its pending layout requests, which give the titles and legend their room."""
    for _ in range(2):
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    return image_of(figure)


def _log_qt_message(kind: QtMsgType, _context: object, text: str) -> None:
    """Log Qt's messages, since standard error is only for notes and for why Qt cannot start."""
    if kind == QtMsgType.QtFatalMsg:
        print(text, file=sys.stderr)
    else:
        log.info(text)
