"""Lays out plots side by side above a legend. On a narrow page they go one above the other."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QLayout

from ..widgets import column, row
from .legend import Key
from .picture import Picture
from .plot import Plot

_NARROWEST_PLOT = 230
_MARGIN = 2


class Figure(Picture):
    def __init__(self, name: str, plots: Sequence[Plot], key: Key) -> None:
        super().__init__()
        self._plots = plots
        self._key = key
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Its plots take the focus, and pass on the menu key.
        self._side_by_side = row()
        for plot in plots:
            self._side_by_side.addWidget(plot, stretch=1)
        layout = column(self._side_by_side, key, on=self, margin=_MARGIN)
        layout.setSpacing(0)
        layout.setStretch(0, 1)

    def show_first_plot(self, shown: bool) -> None:
        if shown == self._plots[0].isHidden():
            self._plots[0].setVisible(shown)
            cast(QLayout, self.layout()).activate()

    def height_for_print(self, width: int) -> int:
        plots = self._shown_plots()
        is_stacked = self._is_stacked(width)
        each = width if is_stacked else width // len(plots)
        height = max(plot.height_for_print(each) for plot in plots) * (len(plots) if is_stacked else 1)
        return height + self._key.height_at(width - 2 * _MARGIN)

    def fit_for_print(self) -> None:
        if self._is_stacked(self.width()):
            self._side_by_side.setDirection(QBoxLayout.Direction.TopToBottom)
        self._key.place_entries()
        cast(QLayout, self.layout()).activate()
        plots = self._shown_plots()
        for _ in range(2):  # The labels decide the axes' lengths, and the lengths decide how labels wrap.
            needs = [plot.fit_labels() for plot in plots]
            for plot in plots:  # Equal margins line the plots up, so that they can be compared.
                plot.make_room(*map(max, zip(*needs, strict=True)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_background(painter)

    def _shown_plots(self) -> list[Plot]:
        return [plot for plot in self._plots if plot.isVisibleTo(self)]

    def _is_stacked(self, width: int) -> bool:
        return width < _NARROWEST_PLOT * len(self._shown_plots())
