"""Draws the plots, in the window and in reports. `view_data` computes what they show."""

import pyqtgraph

pyqtgraph.setConfigOptions(imageAxisOrder="row-major", antialias=True, exitCleanup=False)
