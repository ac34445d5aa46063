"""A report's pictures, drawn with the window's own plots, and always on white."""

import os
import sys
from dataclasses import replace

from PySide6.QtCore import QEvent, Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.plugins.faults import log
from ...engine.result import Result
from ...insight.evaluation.evaluate import Evaluation
from ...insight.plots.distributions import Distributions, distributions_of
from ...insight.plots.scatter.scene import Look, Scene, SceneMaker
from ...numerics.progress import SILENT, Progress
from ..theme import LIGHT, apply_theme
from .curves import CurvesPlot
from .figure import Figure, png
from .histogram_figure import HistogramFigure
from .scatter_figure import ScatterFigure

ReportContents = tuple[Scene, list[Distributions]]


def contents_of(result: Result, look: Look, progress: Progress = SILENT) -> ReportContents:
    """The slow part, which needs no GUI thread. Of the look, only the axes and the boundary count."""
    plain = Look(axes=look.axes, boundary=look.boundary, equal_scales=look.equal_scales)
    scene = SceneMaker().make(result, replace(plain, sizes=((340, 340), (340, 340))), progress)
    columns = [choice for choice in dict.fromkeys(scene.choices) if isinstance(choice, str)]
    return scene, [distributions_of(result, None, name, progress) for name in columns]


def draw(contents: ReportContents, evaluation: Evaluation | None = None) -> dict[str, QImage]:
    (scene, distributions), scatter, histograms = contents, ScatterFigure(), HistogramFigure()
    scatter.own_colours = histograms.own_colours = LIGHT
    _lay_out_unseen(scatter, 980, 440)
    _lay_out_unseen(histograms, 980, 300)
    for _ in range(3):  # The titles change the size of the plots, and equal scales go by that.
        scatter.show_scene(scene)
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    pictures = {f"The rows before and after all steps. {scene.caption}": _settled(scatter)}
    for shown in distributions:
        histograms.show_distributions(shown)
        pictures[f"The distribution of '{shown.column}', by class."] = _settled(histograms)
    if evaluation is not None:
        curves = CurvesPlot()
        figure = Figure([curves], QWidget())
        figure.own_colours = LIGHT
        _lay_out_unseen(figure, 980, 340)
        curves.show_curves(evaluation, None, LIGHT)
        pictures["Precision against recall, over all folds."] = _settled(figure)
        figure.deleteLater()
    scatter.deleteLater()
    histograms.deleteLater()
    return pictures


def draw_offscreen(result: Result) -> dict[str, bytes]:
    """For the command line, which may have no display."""
    if QApplication.instance() is None:
        qInstallMessageHandler(_log_remark)
        # On Windows the offscreen platform finds no fonts, and there is always a display.
        QApplication(["balancer", *(["-platform", "offscreen"] if os.name == "posix" else [])])
        apply_theme("light")
    return {caption: png(image) for caption, image in draw(contents_of(result, Look())).items()}


def _lay_out_unseen(figure: Figure, width: int, height: int) -> None:
    figure.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    figure.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    figure.resize(width, height)
    figure.show()


def _settled(figure: Figure) -> QImage:
    """Titles and the legend take their room only once their layouts have been told."""
    for _ in range(2):
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    return figure.image()


def _log_remark(kind: QtMsgType, _where: object, text: str) -> None:
    """Standard error is for notes, and for why Qt cannot start."""
    if kind == QtMsgType.QtFatalMsg:
        print(text, file=sys.stderr)
    else:
        log.info(text)
