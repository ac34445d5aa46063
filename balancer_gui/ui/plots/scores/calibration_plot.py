"""A model's risks against how often they come true."""

import pyqtgraph as pg
from PySide6.QtCore import Qt

from ....engine.training.thresholds import Risks
from ...theme import Colours
from ..marks import stroke
from ..plot import Plot


class CalibrationPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Calibration")
        self.box.setMouseEnabled(False, False)
        self.box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.03)
        self._diagonal, self.own, self.calibrated = (pg.PlotDataItem(antialias=True) for _ in range(3))
        self._key = pg.LegendItem(offset=(4, 2), verSpacing=-8)
        self._key.setParentItem(self.box)
        for line in (self._diagonal, self.own, self.calibrated):
            self.box.addItem(line)

    def show_risks(self, risks: Risks, colours: Colours) -> None:
        self.set_labels(
            colours, "Are the risks true?", ("Risk that the model gives", "How often it comes true")
        )
        self._diagonal.setData([0, 1], [0, 1], pen=stroke(colours.muted, style=Qt.PenStyle.DotLine))
        self._key.clear()
        self._key.setLabelTextColor(colours.ink)
        for line, title, bands, colour, symbol in (
            (self.own, "As trained", risks.own_bands, colours.classes[3], "t"),
            (self.calibrated, "Calibrated", risks.calibrated_bands, colours.ink, "o"),
        ):
            line.setData(
                *bands,
                pen=stroke(colour, width=1.5),
                symbol=symbol,
                symbolSize=7,
                symbolBrush=colour,
                symbolPen=None,
            )
            self._key.addItem(line, title)
