"""The calibration plot compares the risks that a model predicts with how often they come true."""

import html

import pyqtgraph as pg
from PySide6.QtCore import Qt

from ....engine.training.thresholds import Risks
from ....messages import tr
from ...theme import Colours
from ..marks import stroke
from ..plot import UnitPlot


class CalibrationPlot(UnitPlot):
    def __init__(self) -> None:
        super().__init__(tr("Calibration"), key_offset=(4, 2))
        self._diagonal = self.add_item(pg.PlotDataItem(antialias=True))
        self.own = self.add_item(pg.PlotDataItem(antialias=True))
        self.calibrated = self.add_item(pg.PlotDataItem(antialias=True))

    def show_risks(self, risks: Risks, colours: Colours) -> None:
        axes = tr("Risk that the model gives"), tr("How often it comes true")
        self.set_labels(colours, tr("Are the risks true?"), axes)
        self._diagonal.setData([0, 1], [0, 1], pen=stroke(colours.muted, style=Qt.PenStyle.DotLine))
        self.key.clear()
        self.key.setLabelTextColor(colours.ink)
        for line, title, bands, colour, symbol in (
            (self.own, tr("As trained"), risks.raw_curve, colours.classes[3], "t"),
            (self.calibrated, tr("Calibrated"), risks.calibrated_curve, colours.ink, "o"),
        ):
            pen = stroke(colour, width=1.5)
            line.setData(*bands, pen=pen, symbol=symbol, symbolSize=7, symbolBrush=colour, symbolPen=None)
            self.key.addItem(line, html.escape(title))
