"""Draws a report's pictures with the window's own plots, always on a white background."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

from PySide6.QtCore import QEvent, Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from ..engine.plugins.faults import log
from ..engine.result import Result
from ..evaluation.evaluate import Evaluation
from ..evaluation.verdict import verdict_on
from ..messages import in_quotes, plain_numbers, tr
from ..numerics.progress import SILENT, Progress
from ..reports.report import ReportPicture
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


@plain_numbers()
def report_contents(result: Result, view: ViewSettings, progress: Progress = SILENT) -> ReportContents:
    """Compute the plots' data, on any thread. Of `view`, only axes, boundary and equal scales count."""
    size = (410, 330) if result.outcomes else (900, 360)
    plain = ViewSettings(axes=view.axes, boundary=view.boundary, equal_scales=view.equal_scales)
    scene = SceneMaker().make(result, replace(plain, sizes=(size, size)), progress)
    columns = [choice for choice in dict.fromkeys(scene.choices) if isinstance(choice, str)]
    return scene, [distributions_of(result, None, name, progress) for name in columns]


class ReportDrawing:
    """Draws the pictures in short steps on the GUI thread, so that the window can respond between them."""

    def __init__(self, contents: ReportContents, evaluation: Evaluation | None) -> None:
        self._images: dict[str, tuple[str, QImage]] = {}
        scene, distributions = contents
        self._steps = chain(
            self._draw_rows(scene),
            self._draw_distributions(distributions),
            self._draw_evaluation(evaluation) if evaluation else (),
        )

    @plain_numbers()
    def advance(self) -> bool:
        """Take the next step. Return False if none was left."""
        return any(True for _ in self._steps)

    def encoded(self) -> dict[str, ReportPicture]:
        """Return the pictures as PNG, by name. This needs no GUI thread."""
        return {name: ReportPicture(caption, png(image)) for name, (caption, image) in self._images.items()}

    def _draw_rows(self, scene: Scene) -> Iterator[None]:
        scatter = ScatterFigure()
        yield
        with _offscreen(scatter, 980, 440):
            for _ in range(3):  # The titles change the size of the plots, and equal scales go by that.
                yield
                scatter.show_scene(scene, MarkerSettings())
                QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            subject = tr(
                "A scatter plot of the rows." if scene.is_single else "The rows before and after all steps."
            )
            yield from self._render("rows", f"{subject} {scene.full_caption}", scatter)

    def _draw_distributions(self, distributions: list[Distributions]) -> Iterator[None]:
        histograms = HistogramFigure()
        yield
        with _offscreen(histograms, 980, 300):
            for shown in distributions:
                yield
                histograms.show_distributions(shown)
                caption = tr("The distribution of {name}, by class.", name=in_quotes(shown.column))
                yield from self._render(f"column {shown.column}", caption, histograms)

    def _draw_evaluation(self, evaluation: Evaluation) -> Iterator[None]:
        verdict = verdict_on(evaluation)
        chart = DifferencesChart()
        chart.show_differences(evaluation, verdict.baseline, None)
        with _offscreen(chart, 760, 70 + 24 * len(chart.bars) + 24):
            caption = tr("Each dot is a difference in PR-AUC, and its line shows the likely range.")
            yield from self._render("differences", caption, chart)
        chosen = verdict.recommendation.candidate
        curves = CurvesPlot()
        plots: list[Plot] = [curves]
        curves.show_curves(evaluation, chosen, LIGHT)
        caption = tr("Precision against recall, averaged over the folds.")
        if chosen.risks:
            yield
            calibration = CalibrationPlot()
            plots.append(calibration)
            calibration.show_risks(chosen.risks, LIGHT)
            caption += " " + tr(
                "The dot marks the threshold. The calibration plot is for '{title}', and accurate "
                "probabilities lie on its diagonal.",
                title=chosen.title,
            )
        yield
        figure = Figure(plots, QWidget())
        with _offscreen(figure, 860, 330):
            yield from self._render("curves", caption, figure)

    def _render(self, name: str, caption: str, figure: QWidget) -> Iterator[None]:
        """Render the figure after its pending layout requests, which make room for the titles and legend."""
        for _ in range(2):
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        yield
        figure.setUpdatesEnabled(True)
        self._images[name] = (caption, image_of(figure))
        figure.setUpdatesEnabled(False)
        yield


def draw_offscreen(result: Result, evaluation: Evaluation | None) -> dict[str, ReportPicture]:
    """Draw the pictures for the command line, which may have no display."""
    if QApplication.instance() is None:
        qInstallMessageHandler(_log_qt_message)
        # On Windows the offscreen platform finds no fonts, and there is always a display.
        Application(*(["-platform", "offscreen"] if os.name == "posix" else []))
        apply_theme("light")
    drawing = ReportDrawing(report_contents(result, ViewSettings()), evaluation)
    while drawing.advance():
        pass
    return drawing.encoded()


@contextmanager
def _offscreen(figure: Figure | DifferencesChart, width: int, height: int) -> Iterator[None]:
    """Lay the figure out in light colours, and delete it after this block."""
    figure.own_colours = LIGHT
    figure.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    figure.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    figure.setUpdatesEnabled(False)  # Qt would otherwise paint it after every step.
    figure.resize(width, height)
    figure.show()
    try:
        yield
    finally:
        figure.deleteLater()


def _log_qt_message(kind: QtMsgType, _context: object, text: str) -> None:
    """Log Qt's messages, since standard error is only for notes and for why Qt cannot start."""
    if kind == QtMsgType.QtFatalMsg:
        print(text, file=sys.stderr)
    else:
        log.info(text)
