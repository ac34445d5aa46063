"""Draws a column's histograms by class, before and after the steps. Added rows are a dashed outline."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from ...engine.stages.stage import Part
from ...messages import Message, tr
from ...view_data.bins import are_even, heights_of
from ...view_data.distributions import Distributions, Histogram
from ..theme import Colours
from .figure import Figure
from .legend import Legend
from .marks import group_colour, marker, origin_names, stroke
from .plot import Plot
from .svg_items import Curve, Markers

_PRINTED_MARKERS = 6


class HistogramFigure(Figure):
    def __init__(self) -> None:
        self.plots = Plot(tr("Histogram before")), Plot(tr("Histogram after"))
        self.legend = Legend()
        super().__init__(tr("Histograms"), self.plots, self.legend)
        self._shown: tuple[Distributions, bool] | None = None
        self._items: list[list[tuple[Curve, Markers]]] = [[], []]
        for plot in self.plots:
            plot.box.setMouseEnabled(False, False)

    def show_distributions(self, shown: Distributions, as_shares: bool = False) -> None:
        self._shown = (shown, as_shares)
        self.show_first_plot(len(shown.histograms) > 1)
        placed = list(enumerate(shown.histograms, 2 - len(shown.histograms)))
        top = max(self._draw(side, histogram, shown, as_shares) for side, histogram in placed)
        for side, histogram in placed:
            if are_even(histogram.edges):
                unit = tr("% of group" if as_shares else "Rows")
            else:
                unit = tr("% of group per median bin width" if as_shares else "Rows per median bin width")
            plot = self.plots[side]
            axis = histogram.axis
            plot.set_labels(self.colours, histogram.title, (axis.title, unit), (axis.ticks, ()))
            plot.box.setRange(xRange=histogram.edges[[0, -1]], yRange=(0, top * 1.04 or 1), padding=0.01)
        parts: list[Part] = list(dict.fromkeys(series.part for series in shown.histograms[-1].series))
        template = Message("{origin} (dashed)" if as_shares else "{origin} (dashed, stacked on real rows)")
        new = Message(template, origin=origin_names(shown.groups)["new"])
        names: dict[Part, Message] = {"real": Message("Real (filled)"), "new": new}
        self.legend.show_entries(shown.groups, parts, self.colours, names)

    def in_colours(self, colours: Colours) -> "HistogramFigure":
        copy = HistogramFigure()
        copy.own_colours = colours
        copy.legend.hidden = self.legend.hidden
        if self._shown is not None:
            copy.show_distributions(*self._shown)
        return copy

    def _draw(self, side: int, histogram: Histogram, shown: Distributions, as_shares: bool) -> float:
        """Draw the outlines, each with its class's marker at its peak, and return the greatest height."""
        items = self._items[side]
        edges = histogram.edges
        hidden = self.legend.hidden
        wanted = [series for series in histogram.series if hidden.isdisjoint({series.group, series.part})]
        while len(items) < len(wanted):
            items.append((self.plots[side].add_item(Curve()), self.plots[side].add_item(Markers())))
        for curve, peak in items:
            curve.clear()
            peak.clear()
        real = {series.group: series.counts for series in wanted if series.part == "real" and not as_shares}
        top = 0.0
        for (curve, peak), series in zip(items, wanted, strict=False):
            counts = series.counts + (real.get(series.group, 0) if series.part == "new" else 0)
            heights = heights_of(counts, edges) * (100 / max(series.counts.sum(), 1) if as_shares else 1)
            colour = group_colour(self.colours, shown.groups, series.group)
            fill = QColor(colour)
            is_real = series.part == "real"
            fill.setAlpha(60 if is_real else 0)
            pen = stroke(colour, width=1.6, style=Qt.PenStyle.SolidLine if is_real else Qt.PenStyle.DashLine)
            outline = np.concatenate([[0], np.repeat(heights, 2), [0]])
            curve.setData(np.repeat(edges, 2), outline, pen=pen, fillLevel=0, brush=pg.mkBrush(fill))
            best = int(heights.argmax())
            marked = np.array([best])
            if self.is_for_print:  # In greyscale, only its markers let an outline be followed across others.
                marked = np.arange(len(heights))
                step = max(len(heights) // _PRINTED_MARKERS, 1)
                marked = marked[((marked - best) % step == 0) & (heights > 0.03 * heights[best])]
            style = marker(
                self.colours, shown.groups, series.group, series.part, 6.5 if self.is_for_print else 9
            )
            peak.show_marks(
                np.column_stack([edges[marked] / 2 + edges[marked + 1] / 2, heights[marked]]), [style]
            )
            top = max(top, float(heights[best]))
        return top
