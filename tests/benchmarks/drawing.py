"""From a change to the painted picture, in the real window."""

from dataclasses import replace
from itertools import count

import pyqtgraph as pg
from imblearn.over_sampling import SMOTE
from PySide6.QtWidgets import QApplication

from balancer_gui.numerics.progress import SILENT
from balancer_gui.ui.plots.marks import MarkerSettings
from balancer_gui.ui.plots.scatter_figure import ScatterPlot
from balancer_gui.ui.theme import LIGHT
from balancer_gui.view_data.scatter.frame import FrameMaker
from balancer_gui.view_data.scatter.layers import fitting_view, layers_of

from .measuring import Race
from .tables import MILLION, as_csv, clustered
from .window import add, settle, start, until_drawn


def rows(folder):
    frame = clustered(MILLION, 8)
    window = start()
    turn = count(1)
    window.open(as_csv(frame, folder))
    settle(window)
    yield from _one_plot(window, frame)
    add(window, "smote")
    settle(window)
    editors = window.workspace.recipe.steps.options.editors
    features = frame.drop(columns="label")

    def theirs():
        SMOTE().fit_resample(features, frame["label"])

    def changing(change):
        return lambda: (change(next(turn)), until_drawn(window))

    for name, change in (
        ("amount", lambda n: editors["amount"].ratio.box.setValue(1 - n / 1000)),
        ("seed", lambda n: editors[":seed"].box.setValue(n)),
    ):
        title = f"Changing SMOTE's {name}, to the new picture, 1M x 8"
        yield Race(title, 15, changing(change), theirs, rounds=7, between=lambda: settle(window))
    window.close()


def _one_plot(window, frame):
    """One plot of ours against one ScatterPlotItem of the same size, in one colour."""
    result = window.document.result
    plot = ScatterPlot("ours")
    peer = pg.PlotWidget()
    item = pg.ScatterPlotItem(size=5, pen=None)
    peer.addItem(item)
    for widget in (plot, peer):
        widget.resize(640, 480)
        widget.show()
    QApplication.processEvents()
    scene = window.workspace.scatter.scene
    picture = scene.pictures[0]
    (x, y) = (frame[name].to_numpy() for name in scene.choices)

    def show(layers, view):
        drawn = FrameMaker().frame(layers, view, plot.pixels, SILENT)
        plot.show_picture(replace(picture, frame=drawn), scene.groups, LIGHT, None, MarkerSettings())
        plot.set_view(view)
        plot.viewport().repaint()

    def draw():
        layers = layers_of(result.first.real, "real", picture.axes, scene.groups)
        show(layers, fitting_view(layers))

    def pan():
        show(picture.layers, plot.view._replace(left=plot.view.left + 0.1, right=plot.view.right + 0.1))

    yield Race("Drawing 1M points", 50, draw, lambda: (item.setData(x, y), peer.viewport().repaint()))
    yield Race(
        "Panning 1M points", 8, pan, lambda: (peer.getViewBox().translateBy(x=0.1), peer.viewport().repaint())
    )
    item.clear()
