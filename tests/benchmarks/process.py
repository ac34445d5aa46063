"""Whole processes, start-up included."""

import subprocess
import sys
from functools import partial

from .measuring import Race
from .tables import MILLION, as_csv, clustered

OUR_COMMAND = "import sys; from balancer_gui.cli import main; sys.exit(main())"
THEIR_SCRIPT = """
import sys
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.preprocessing import MinMaxScaler

frame = pd.read_csv(sys.argv[1])
numbers, labels = SMOTE().fit_resample(frame.drop(columns="label"), frame["label"])
scaled = MinMaxScaler().set_output(transform="pandas").fit_transform(numbers)
scaled.assign(label=labels).to_csv(sys.argv[2], index=False)
"""
EXIT_ON_FIRST_PAINT = """
import os
from PySide6.QtCore import QTimer

def show_and_exit(window, show):
    paint = window.paintEvent
    window.paintEvent = lambda event: (paint(event), QTimer.singleShot(0, lambda: os._exit(0)))
    show(window)
"""
OUR_WINDOW = """
from balancer_gui.ui import app
show = app.Window.show
app.Window.show = lambda window: show_and_exit(window, show)
app.main()
"""
BARE_WINDOW = """
import pyqtgraph
pyqtgraph.mkQApp()
window = pyqtgraph.PlotWidget()
show_and_exit(window, pyqtgraph.PlotWidget.show)
pyqtgraph.exec()
"""


def python(script, *arguments):
    return partial(
        subprocess.run, [sys.executable, "-c", script, *arguments], check=True, capture_output=True
    )


def rows(folder):
    yield Race(
        "Start to first window",
        1 / 1.5,
        *(python(EXIT_ON_FIRST_PAINT + s) for s in (OUR_WINDOW, BARE_WINDOW)),
        9,
    )
    source, output = as_csv(clustered(MILLION, 8), folder), folder / "out.csv"
    ours = python(OUR_COMMAND, "run", source, "-o", output, "--step", "smote", "--step", "min_max")
    yield Race("CSV to SMOTE and min-max to CSV, 1M x 8", 6, ours, python(THEIR_SCRIPT, source, output), 3)
