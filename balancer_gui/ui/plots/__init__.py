"""Figures. They paint what `view_data` worked out, in the window and in reports alike."""

import pyqtgraph

pyqtgraph.setConfigOptions(imageAxisOrder="row-major", antialias=True, exitCleanup=False)
