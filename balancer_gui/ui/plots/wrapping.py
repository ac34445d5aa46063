"""Breaks a name into lines, since print has no tooltip to show what was cut off."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

_BREAKS = " _/"
"""A line may end after these. A break at a comma, a point or a hyphen could split a number."""


def wrapped(text: str, metrics: QFontMetrics, room: float, most_lines: int = 5) -> list[str]:
    """Return lines that are at most `room` wide. If they run out, the last one loses its middle."""
    rest = " ".join(text.split())
    lines: list[str] = []
    while len(lines) < most_lines - 1 and len(rest) > 1 and metrics.horizontalAdvance(rest) > room:
        fitting = 1
        while metrics.horizontalAdvance(rest[: fitting + 1].rstrip()) <= room:
            fitting += 1
        end = max(rest.rfind(mark, 1, fitting) for mark in _BREAKS) + 1 or fitting
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    if metrics.horizontalAdvance(rest) > room:
        rest = metrics.elidedText(rest, Qt.TextElideMode.ElideMiddle, int(room))
    return [*lines, rest]
