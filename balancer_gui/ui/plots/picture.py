"""Defines `Picture`, the base of every figure that can be copied, saved or put in a report."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter
from PySide6.QtWidgets import QMenu, QWidget

from ...messages import tr
from ..picture_requests import PictureRequests
from ..theme import Colours, colours


class Picture(QWidget):
    """A right click or the menu key offers to copy or save it. `printout.py` then draws a copy of it."""

    def __init__(self) -> None:
        super().__init__()
        self.own_colours: Colours | None = None
        """A copy for print has these, and does not follow the window's theme."""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def colours(self) -> Colours:
        return self.own_colours or colours()

    @property
    def is_for_print(self) -> bool:
        return self.own_colours is not None

    def in_colours(self, colours: Colours) -> "Picture":
        """Return a new, hidden picture of the same data, which can be laid out at any size for print."""
        raise NotImplementedError

    def height_for_print(self, width: int) -> int:
        """Return the height that suits this width on a page. Both are in pixels, at 96 to the inch."""
        return round(width * 0.5)

    def fit_for_print(self) -> None:
        """Arrange whatever depends on the size and the font, once a copy for print has been given both."""

    def paint_background(self, painter: QPainter) -> None:
        """Paint the paper. On screen it has a frame, which also shows the keyboard's focus."""
        if not self.is_for_print:
            painter.fillRect(self.rect(), QColor(self.colours.paper))
            painter.setPen(QColor(self.colours.accent if self.hasFocus() else self.colours.line))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self.window())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.add_menu_entries(menu)
        menu.popup(event.globalPos())

    def add_menu_entries(self, menu: QMenu) -> None:
        if requests := PictureRequests.of(self):
            menu.addSeparator()
            menu.addAction(tr("Copy the figure"), lambda: requests.copy_requested.emit(self))
            menu.addAction(tr("Save the figure…"), lambda: requests.save_requested.emit(self))
