"""A pyqtgraph plot in the window's style, whose titles are plain text."""

import html
from collections.abc import Sequence

import pyqtgraph as pg

from ...api.phrases import shortened
from ..theme import Colours


class Plot(pg.PlotWidget):
    def __init__(self, name: str, box: pg.ViewBox | None = None) -> None:
        super().__init__(viewBox=box, enableMenu=False)
        self.setAccessibleName(name)
        self.setMinimumSize(180, 140)
        self.box = self.plotItem.getViewBox()
        self.box.disableAutoRange()
        self.plotItem.hideButtons()
        self.plotItem.setContentsMargins(2, 2, 10, 2)
        self.plotItem.getAxis("left").setWidth(66)
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).enableAutoSIPrefix(False)
            self.plotItem.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=3)
        self._labelled: object = None

    def set_labels(
        self,
        colours: Colours,
        title: str,
        axes: tuple[str, str],
        ticks: tuple[Sequence[str], Sequence[str]] = ((), ()),
    ) -> None:
        if self._labelled == (colours, title, axes, ticks):
            return
        self._labelled = (colours, title, axes, ticks)
        self.setBackground(colours.paper)
        self.plotItem.setTitle(
            _plain(title, 44) or None, color=colours.ink, bold=True, size=f"{self.font().pointSize()}pt"
        )
        for side, text, names in zip(("bottom", "left"), axes, ticks, strict=True):
            axis = self.plotItem.getAxis(side)
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
            axis.setLabel(_plain(text, 56), color=colours.ink)
            marks = [(at, shortened(name, 12)) for at, name in enumerate(names)][:: len(names) // 12 + 1]
            axis.setTicks([marks] if names else None)
        self.plotItem.getAxis("left").setWidth(104 if ticks[1] else 66)


def _plain(text: str, most: int) -> str:
    return html.escape(shortened(text, most))
