"""Histograms before and after. Real rows are filled, and a dashed outline adds the new rows."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from ...engine.stages.stage import Part
from ...view_data.bins import are_even, heights_of
from ...view_data.distributions import Distributions, Histogram
from .figure import Figure
from .items import Curve, Markers
from .legend import Legend
from .marks import group_colour, marker, stroke
from .plot import Plot


class HistogramFigure(Figure):
    def __init__(self) -> None:
        plots, legend = (Plot("Histogram before"), Plot("Histogram after")), Legend()
        super().__init__(plots, legend)
        self.plots, self.legend = plots, legend
        self._items: list[list[tuple[Curve, Markers]]] = [[], []]
        for plot in plots:
            plot.box.setMouseEnabled(False, False)

    def show_distributions(self, shown: Distributions, as_shares: bool = False) -> None:
        self.show_first_plot(len(shown.histograms) > 1)
        placed = list(enumerate(shown.histograms, 2 - len(shown.histograms)))
        top = max(self._draw(at, one, shown, as_shares) for at, one in placed)
        for at, one in placed:
            plot, unit = self.plots[at], "% of its rows" if as_shares else "Rows"
            titles = (one.axis.title, unit if are_even(one.edges) else f"{unit} per usual bin")
            plot.set_labels(self.colours, one.title, titles, (one.axis.ticks, ()))
            plot.box.setRange(xRange=one.edges[[0, -1]], yRange=(0, top * 1.04 or 1), padding=0.01)
        parts: list[Part] = list(dict.fromkeys(series.part for series in shown.histograms[-1].series))
        self.legend.show_entries(
            shown.groups, parts, self.colours, "dashed" if as_shares else "dashed, stacked on the real"
        )

    def _draw(self, at: int, histogram: Histogram, shown: Distributions, as_shares: bool) -> float:
        """Returns the greatest height. Each outline carries its class's shape at its peak."""
        items, top, edges = self._items[at], 0.0, histogram.edges
        wanted = [one for one in histogram.series if self.legend.hidden.isdisjoint({one.group, one.part})]
        while len(items) < len(wanted):
            items.append((Curve(), Markers()))
            for item in items[-1]:
                self.plots[at].box.addItem(item)
        for curve, peak in items:
            curve.clear()
            peak.clear()
        real = {one.group: one.counts for one in wanted if one.part == "real" and not as_shares}
        for (curve, peak), series in zip(items, wanted, strict=False):
            counts = series.counts + (real.get(series.group, 0) if series.part == "new" else 0)
            heights = heights_of(counts, edges) * (100 / max(series.counts.sum(), 1) if as_shares else 1)
            colour = group_colour(self.colours, shown.groups, series.group)
            fill, is_real = QColor(colour), series.part == "real"
            fill.setAlpha(60 if is_real else 0)
            pen = stroke(colour, width=1.6, style=Qt.PenStyle.SolidLine if is_real else Qt.PenStyle.DashLine)
            outline = np.concatenate([[0], np.repeat(heights, 2), [0]])
            curve.setData(np.repeat(edges, 2), outline, pen=pen, fillLevel=0, brush=pg.mkBrush(fill))
            best = int(heights.argmax())
            style = marker(self.colours, shown.groups, series.group, series.part, 9)
            peak.show_marks(np.array([[edges[best] / 2 + edges[best + 1] / 2, heights[best]]]), [style])
            top = max(top, float(heights[best]))
        return top
