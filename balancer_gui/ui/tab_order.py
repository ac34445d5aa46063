"""Moves the keyboard focus through the window in reading order.

Qt's own order is that in which the widgets were made, which would put a step's options after all else.
"""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QTabWidget, QWidget


def move_focus(parts: list[QWidget], current: QWidget | None, forward: bool) -> None:
    stops = [stop for part in parts for stop in _tab_stops(part)]
    if not forward:
        stops.reverse()
    position = stops.index(current) if current in stops else _position_near(stops, current)
    reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
    if stops:
        stops[(position + 1) % len(stops)].setFocus(reason)


def _position_near(stops: list[QWidget], widget: QWidget | None) -> int:
    """Return the position of the innermost stop that holds the widget, or -1."""
    while widget is not None and widget not in stops:
        widget = widget.parentWidget()
    return -1 if widget is None else stops.index(widget)


def _tab_stops(widget: QWidget) -> Iterator[QWidget]:
    if not (widget.isVisible() and widget.isEnabled()) or widget.isWindow():
        return
    takes_focus = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value and not widget.focusProxy()
    if isinstance(widget, QScrollArea):
        if takes_focus and widget.verticalScrollBar().maximum():  # The arrow keys then scroll it.
            yield widget
    elif takes_focus:
        yield widget
        return
    for child in _children_in_order(widget):
        yield from _tab_stops(child)


def _children_in_order(widget: QWidget) -> list[QWidget]:
    if isinstance(widget, QTabWidget):
        return list(filter(None, [widget.tabBar(), widget.cornerWidget(), widget.currentWidget()]))
    if (layout := widget.layout()) is not None:
        return list(_widgets_in(layout))
    children = [child for child in widget.children() if isinstance(child, QWidget)]
    return sorted(children, key=lambda child: (child.y(), child.x()))


def _widgets_in(layout: QLayout) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if (widget := item.widget()) is not None:
            yield widget
        elif (inner := item.layout()) is not None:
            yield from _widgets_in(inner)
