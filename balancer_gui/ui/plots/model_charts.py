"""Draws what a saved model relies on: the columns that drive its predictions, and a single tree's rules."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from ...messages import Text, number_text, tr
from ...prediction.model_file import ModelFacts
from ...prediction.prediction_text import drivers_of, tree_rows
from ..theme import Colours
from .picture import Picture
from .wrapping import wrapped

_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_INDENT = 18
_GAP = 10
_PADDING = 6
_PAGE_MARGIN = 4


class _BarList(Picture):
    """Each line has a name, a bar and a figure. Lines with a depth are joined up as a tree."""

    def __init__(self, title: Text, lines: Sequence[tuple[int, str, float, str]], name_share: float) -> None:
        """A line is its depth, its name, its bar's length from 0 to 1, and its figure."""
        super().__init__()
        self.lines = lines
        self.printed_title = str(title)
        self._name_share = name_share
        self.setFixedHeight(len(lines) * (self.fontMetrics().height() + _PADDING))
        self.setAccessibleName(str(title))
        self.setAccessibleDescription("; ".join(f"{name}: {figure}" for _, name, _, figure in lines))

    def height_for_print(self, width: int) -> int:
        return sum(map(self._height_of, self._texts(width))) + self._heading_height(width) + 2 * _PAGE_MARGIN

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        theme = self.colours
        margin = _PAGE_MARGIN if self.is_for_print else 0
        width = self.width() - 2 * margin
        texts = self._texts(self.width())
        ends = (
            depth * _INDENT + metrics.horizontalAdvance(text)
            for (depth, *_), (name, _) in zip(self.lines, texts, strict=True)
            for text in name
        )
        left = max(ends, default=0) + _GAP
        figures = max((metrics.horizontalAdvance(text) for _, figure in texts for text in figure), default=0)
        room = max(width - left - figures - _GAP, _GAP)
        top = self._heading_height(self.width())
        parents: dict[int, float] = {}
        with QPainter(self) as painter:
            painter.translate(margin, margin)
            if self.is_for_print:
                painter.setPen(QColor(theme.ink))
                painter.drawText(QRectF(0, 0, width, top), _MIDDLE, "\n".join(self._heading(self.width())))
            for (depth, _, length, _), (name, figure) in zip(self.lines, texts, strict=True):
                indent = depth * _INDENT
                line = QRectF(indent, top, width - indent, self._height_of((name, figure)))
                top += self._height_of((name, figure))
                parents[depth] = line.bottom()
                if depth - 1 in parents:
                    corner = QPointF(indent - _INDENT + 5, line.center().y())
                    painter.setPen(QColor(theme.muted))
                    painter.drawLine(QPointF(corner.x(), parents[depth - 1] - 2), corner)
                    painter.drawLine(corner, QPointF(indent - 3, corner.y()))
                painter.setPen(QColor(theme.ink))
                painter.drawText(line, _MIDDLE, "\n".join(name))
                painter.drawText(line, _MIDDLE | Qt.AlignmentFlag.AlignRight, "\n".join(figure))
                thickness = 0.8 * metrics.height()
                bar = QRectF(left, line.center().y() - thickness / 2, max(length * room, 1), thickness)
                painter.fillRect(bar, QColor(theme.accent))
            if self.hasFocus():
                painter.setPen(QColor(theme.accent))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def _texts(self, width: int) -> list[tuple[list[str], list[str]]]:
        """Return the lines of each name and each figure. Only print has more than one."""
        metrics = self.fontMetrics()
        most = 6 if self.is_for_print else 1
        return [
            (
                wrapped(name, metrics, max(width * self._name_share - depth * _INDENT, 40), most),
                wrapped(figure, metrics, width * 0.3, most) if self.is_for_print else [figure],
            )
            for depth, name, _, figure in self.lines
        ]

    def _height_of(self, texts: tuple[list[str], list[str]]) -> int:
        return max(map(len, texts)) * self.fontMetrics().height() + _PADDING

    def _heading(self, width: int) -> list[str]:
        return wrapped(self.printed_title, self.fontMetrics(), width - 2 * _PAGE_MARGIN)

    def _heading_height(self, width: int) -> int:
        return self._height_of((self._heading(width), [])) if self.is_for_print else 0


class DriversChart(_BarList):
    def __init__(self, facts: ModelFacts) -> None:
        falls = {column.name: column.importance or 0 for column in drivers_of(facts)}
        largest = max(falls.values(), default=1)
        lines = [(0, name, fall / largest, str(number_text(fall, ".3f"))) for name, fall in falls.items()]
        super().__init__(tr("What drives the predictions"), lines, 0.4)
        self.printed_title = tr("Fall in PR-AUC on unseen rows when the column is shuffled")
        self._facts = facts

    def in_colours(self, colours: Colours) -> "DriversChart":
        copy = DriversChart(self._facts)
        copy.own_colours = colours
        return copy


class TreeChart(_BarList):
    def __init__(self, facts: ModelFacts) -> None:
        lines = [(row.depth, str(row.condition), row.share, str(row.outcome)) for row in tree_rows(facts)]
        super().__init__(tr("Decision tree"), lines, 0.55)
        self._facts = facts

    def in_colours(self, colours: Colours) -> "TreeChart":
        copy = TreeChart(self._facts)
        copy.own_colours = colours
        return copy
