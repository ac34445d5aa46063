"""Moves the keyboard focus through the window in reading order.

Qt's own order is that in which the widgets were made, which would put a step's options after all else.
"""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget


def move_focus(parts: Iterable[QWidget], current: QWidget | None, forward: bool) -> None:
    stops = [stop for part in parts for stop in _tab_stops(part, current)]
    if not forward:
        stops.reverse()
    position = stops.index(current) if current is not None and current in stops else -1
    reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
    if stops:
        stops[(position + 1) % len(stops)].setFocus(reason)


def _tab_stops(widget: QWidget, current: QWidget | None) -> Iterator[QWidget]:
    """Yield what Tab stops at, and in its own place the focused widget, which may have just been hidden."""
    is_usable = widget.isVisible() and widget.isEnabled()
    holds_focus = current is not None and widget.isAncestorOf(current)
    if widget.isWindow() or not (is_usable or holds_focus):
        return
    takes_focus = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value and not widget.focusProxy()
    is_area = isinstance(widget, QScrollArea)
    if isinstance(widget, QScrollArea) and not widget.verticalScrollBar().maximum():
        takes_focus = False  # There is nothing for the arrow keys to scroll.
    if widget is current or (is_usable and takes_focus):
        yield widget
    if is_area or holds_focus or not takes_focus:
        for child in _in_reading_order(widget):
            yield from _tab_stops(child, current)


def _in_reading_order(widget: QWidget) -> Iterator[QWidget]:
    """Yield the children line by line. Walking the layout would make PySide lose track of their owners."""
    children = [child for child in widget.children() if isinstance(child, QWidget)]
    shown = [child for child in children if not child.isHidden()]
    line: list[QWidget] = []
    for child in sorted(shown, key=QWidget.y):
        if line and child.y() > line[0].geometry().center().y():
            yield from sorted(line, key=QWidget.x)
            line = []
        line.append(child)
    yield from sorted(line, key=QWidget.x)
    yield from (child for child in children if child.isHidden())
