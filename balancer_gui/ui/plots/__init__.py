"""Figures. They paint what `insight` worked out, in the window and in reports alike."""

import pyqtgraph

pyqtgraph.setConfigOptions(imageAxisOrder="row-major", antialias=True, exitCleanup=False)
