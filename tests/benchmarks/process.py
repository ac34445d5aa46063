"""Whole processes, start-up included."""

from .commands import balancer, csv_to_csv, python
from .measuring import Race
from .tables import MILLION, as_csv, clustered

EXIT_ON_FIRST_PAINT = """
import os

def exit_on_paint(window):
    from PySide6.QtCore import QTimer

    paint = window.paintEvent
    window.paintEvent = lambda event: (paint(event), QTimer.singleShot(0, lambda: os._exit(0)))
"""
OUR_WINDOW = """
from balancer_gui.ui import app
show = app.show
app.show = lambda window, file: (exit_on_paint(window), show(window, file))
app.main()
"""
BARE_WINDOW = """
import pyqtgraph
pyqtgraph.mkQApp()
window = pyqtgraph.PlotWidget()
exit_on_paint(window)
window.show()
pyqtgraph.exec()
"""


def rows(folder):
    yield Race(
        "Start to first window",
        1 / 1.5,
        *(python(EXIT_ON_FIRST_PAINT + s) for s in (OUR_WINDOW, BARE_WINDOW)),
        9,
    )
    for flag in ("--version", "--help"):
        yield Race(f"`balancer {flag}`", 1 / 2, balancer(flag), python("import numpy"), 9)
    source = as_csv(clustered(MILLION, 8), folder)
    yield Race("CSV to SMOTE and min-max to CSV, 1M x 8", 8, *csv_to_csv(source), 3)
