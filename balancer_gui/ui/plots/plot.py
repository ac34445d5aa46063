"""A pyqtgraph plot in the window's style, whose titles are plain text."""

import html
from collections.abc import Sequence

import pyqtgraph as pg

from ...api.phrases import shortened
from ..theme import Colours
from .tick_axis import TickAxis, tick_text


class Plot(pg.PlotWidget):
    def __init__(self, name: str, box: pg.ViewBox | None = None) -> None:
        super().__init__(
            viewBox=box, enableMenu=False, axisItems={side: TickAxis(side) for side in ("left", "bottom")}
        )
        self.setAccessibleName(name)
        self.setMinimumSize(180, 140)
        self.box = self.plotItem.getViewBox()
        self.box.disableAutoRange()
        self.plotItem.hideButtons()
        self.plotItem.setContentsMargins(2, 2, 10, 2)
        self.plotItem.getAxis("left").setWidth(66)
        self.box.sigYRangeChanged.connect(self._make_room_for_ticks)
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
            axis.resizeEvent()  # Only this centres the title again.
            axis.show_categories(names)
        self.plotItem.getAxis("left").setWidth(104 if ticks[1] else 66)
        self._make_room_for_ticks()

    def settle_layout(self) -> None:
        """Left to itself, Qt would first paint the plot once more in its old shape."""
        self.plotItem.layout.activate()

    def _make_room_for_ticks(self) -> None:
        """The axis only widens: with equal scales, its width and its range would chase each other."""
        axis, (low, high) = self.plotItem.getAxis("left"), self.box.viewRange()[1]
        if spacing := high / 5 - low / 5:
            longest = max(
                self.fontMetrics().horizontalAdvance(tick_text(end, spacing)) for end in (low, high)
            )
            if (wanted := min(longest + 30, 130)) > axis.fixedWidth:
                axis.setWidth(wanted)


def _plain(text: str, most: int) -> str:
    return html.escape(shortened(text, most))
