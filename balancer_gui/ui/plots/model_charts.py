"""Draws what a saved model relies on: the columns that drive its predictions, and a single tree's rules."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ...messages import Text, number_text, tr
from ...prediction.model_file import ModelFacts
from ...prediction.prediction_text import drivers_of, tree_rows
from ..theme import colours

_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_INDENT = 18
_GAP = 10


class _BarList(QWidget):
    """Each line has a name, a bar and a figure. Lines with a depth are joined up as a tree."""

    def __init__(self, title: Text, lines: Sequence[tuple[int, str, float, str]], name_share: float) -> None:
        """A line is its depth, its name, its bar's length from 0 to 1, and its figure."""
        super().__init__()
        self.lines = lines
        self._name_share = name_share
        self._pitch = self.fontMetrics().height() + 6
        self.setFixedHeight(len(lines) * self._pitch)
        self.setAccessibleName(str(title))
        self.setAccessibleDescription("; ".join(f"{name}: {figure}" for _, name, _, figure in lines))

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        theme = colours()
        widths = [depth * _INDENT + metrics.horizontalAdvance(name) for depth, name, _, _ in self.lines]
        left = min(max(widths, default=0) + 2, self.width() * self._name_share) + _GAP
        figures = max((metrics.horizontalAdvance(figure) for *_, figure in self.lines), default=0)
        room = max(self.width() - left - figures - _GAP, _GAP)
        parents: dict[int, float] = {}
        with QPainter(self) as painter:
            for index, (depth, name, length, figure) in enumerate(self.lines):
                indent = depth * _INDENT
                line = QRectF(indent, index * self._pitch, self.width() - indent, self._pitch)
                parents[depth] = line.bottom()
                if depth - 1 in parents:
                    corner = QPointF(indent - _INDENT + 5, line.center().y())
                    painter.setPen(QColor(theme.muted))
                    painter.drawLine(QPointF(corner.x(), parents[depth - 1] - 2), corner)
                    painter.drawLine(corner, QPointF(indent - 3, corner.y()))
                painter.setPen(QColor(theme.ink))
                width = int(left - indent - _GAP)
                painter.drawText(line, _MIDDLE, metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, width))
                painter.drawText(line, _MIDDLE | Qt.AlignmentFlag.AlignRight, figure)
                bar = QRectF(left, line.top() + 0.2 * self._pitch, max(length * room, 1), 0.6 * self._pitch)
                painter.fillRect(bar, QColor(theme.accent))


class DriversChart(_BarList):
    def __init__(self, facts: ModelFacts) -> None:
        falls = {column.name: column.importance or 0 for column in drivers_of(facts)}
        largest = max(falls.values(), default=1)
        lines = [(0, name, fall / largest, str(number_text(fall, ".3f"))) for name, fall in falls.items()]
        super().__init__(tr("What drives the predictions"), lines, 0.4)


class TreeChart(_BarList):
    def __init__(self, facts: ModelFacts) -> None:
        lines = [(row.depth, str(row.condition), row.share, str(row.outcome)) for row in tree_rows(facts)]
        super().__init__(tr("Decision tree"), lines, 0.55)
