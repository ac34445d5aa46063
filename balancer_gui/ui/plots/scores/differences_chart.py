"""Each candidate's difference from no balancing, as a dot with its interval."""

from dataclasses import dataclass
from statistics import median

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ....evaluation.candidates import Candidate
from ....evaluation.evaluate import Evaluation
from ....evaluation.score_tables import ranking_differently
from ....evaluation.scores import Difference, Judgement, signed
from ...theme import Colours, colours

_WORDS: dict[Judgement, str] = {
    "gain": "helps",
    "harm": "harms",
    "no_useful_gain": "no useful gain",
    "cannot_tell": "cannot tell",
}
_TICK_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
_LEAST_REACH, _MARGIN = 0.03, 12
_WIDEST = "−0.000"
_ARROW = ((-1.6, 0), (0.4, -1.1), (0.4, 1.1))
_MIDDLE, _LEFT, _RIGHT = (
    Qt.AlignmentFlag.AlignVCenter,
    Qt.AlignmentFlag.AlignLeft,
    Qt.AlignmentFlag.AlignRight,
)


@dataclass(frozen=True)
class _Bar:
    candidate: Candidate
    difference: Difference


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float
    left: float
    right: float

    def x(self, value: float) -> float:
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return self.left + share * (self.right - self.left)


class DifferencesChart(QWidget):
    clicked = Signal(object)
    """A Candidate."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Differences from no balancing")
        self.own_colours: Colours | None = None
        self.bars: list[_Bar] = []
        self._chosen: Candidate | None = None
        self._title = ""

    def show_differences(self, evaluation: Evaluation, baseline: Candidate, chosen: Candidate | None) -> None:
        shown = [baseline, *(one for one in ranking_differently(evaluation) if one is not baseline)]
        if baseline is not evaluation.baseline and not evaluation.balancing:
            shown.remove(evaluation.baseline)  # It is the recipe over again.
        self.bars, self._chosen = [_Bar(one, evaluation.difference(one, baseline)) for one in shown], chosen
        self._title = f"Difference in PR-AUC from {baseline.title.lower()} ({baseline.mean('pr_auc'):.2f})"
        self.setAccessibleDescription(
            "; ".join(f"{bar.candidate.title} {bar.difference}" for bar in self.bars)
        )
        self.setMinimumHeight((len(self.bars) + 4) * self.fontMetrics().height() + _MARGIN)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for at, bar in enumerate(self.bars):
            if self.row(at).contains(event.position()):
                self.clicked.emit(bar.candidate)

    def row(self, at: int) -> QRectF:
        line = self.fontMetrics().height()
        height = (self.height() - 4 * line - _MARGIN) / len(self.bars)
        return QRectF(1, 2 * line + at * height, self.width() - 2, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        look = self.own_colours or colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(look.paper))
            painter.setPen(QColor(look.line))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            if self.bars:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                scale = self._scale()
                self._paint_axis(painter, look, scale)
                for at, bar in enumerate(self.bars):
                    self._paint_bar(painter, look, scale, self.row(at), bar)
                self._paint_title(painter, look)

    def _scale(self) -> _Scale:
        advance = self.fontMetrics().horizontalAdvance
        names = min(max(advance(bar.candidate.title) for bar in self.bars) + 2, self.width() * 0.38)
        words = advance(_WIDEST) + _MARGIN + max(advance(_WORDS[bar.difference.outcome]) for bar in self.bars)
        lows = [min(bar.difference.low, -_LEAST_REACH) for bar in self.bars]
        highest = max(_LEAST_REACH, *(bar.difference.high for bar in self.bars))
        # One method that does great harm must not squeeze all the others into a dot.
        lowest = max(min(lows), 2.5 * median(lows), -1)
        return _Scale(
            1.08 * lowest, 1.08 * min(highest, 1), names + 2 * _MARGIN, self.width() - words - 2 * _MARGIN
        )

    def _paint_axis(self, painter: QPainter, look: Colours, scale: _Scale) -> None:
        for at, bar in enumerate(self.bars):
            if bar.candidate is self._chosen:
                painter.fillRect(self.row(at), QColor(look.window))
        line, room = self.fontMetrics().height(), self.fontMetrics().horizontalAdvance(_WIDEST) + _MARGIN
        top, bottom = self.row(0).top(), self.row(len(self.bars)).top()
        least = room * (scale.high - scale.low) / max(scale.right - scale.left, 1)
        step = next((step for step in _TICK_STEPS if step >= least), 1)
        for tick in range(int(scale.low / step), int(scale.high / step) + 1):
            x, text = scale.x(tick * step), f"{tick * step:+g}".replace("-", "−") if tick else "0"
            painter.setPen(QColor(look.line if tick else look.ink))
            painter.drawLine(QPointF(x, top), QPointF(x, bottom))
            painter.setPen(QColor(look.muted))
            painter.drawText(QRectF(x - room, bottom + 2, 2 * room, line), Qt.AlignmentFlag.AlignCenter, text)
        painter.drawText(QRectF(0, bottom + line + 4, scale.x(0) - _MARGIN, line), _RIGHT, "← worse")
        painter.drawText(
            QRectF(scale.x(0) + _MARGIN, bottom + line + 4, self.width(), line), _LEFT, "better →"
        )

    def _paint_bar(self, painter: QPainter, look: Colours, scale: _Scale, row: QRectF, bar: _Bar) -> None:
        difference, y, size = bar.difference, row.center().y(), min(row.height() / 6, 8)
        colour = QColor({"gain": look.classes[2], "harm": look.alarm}.get(difference.outcome, look.muted))
        is_baseline = bar is self.bars[0]
        painter.setPen(QPen(colour, size / 2))
        painter.drawLine(QPointF(scale.x(difference.low), y), QPointF(scale.x(difference.high), y))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        if difference.low < scale.low:  # It runs on beyond the picture.
            painter.drawPolygon([QPointF(scale.left + dx * size, y + dy * size) for dx, dy in _ARROW])
        if difference.mean >= scale.low:
            painter.drawEllipse(QPointF(scale.x(difference.mean), y), size, size)
        painter.setPen(QColor(look.ink))
        metrics, room = self.fontMetrics(), int(scale.left) - 2 * _MARGIN
        title = metrics.elidedText(bar.candidate.title, Qt.TextElideMode.ElideMiddle, room)
        painter.drawText(row.adjusted(_MARGIN, 0, 0, 0), _LEFT | _MIDDLE, title)
        end = scale.right + _MARGIN + metrics.horizontalAdvance(_WIDEST)
        painter.drawText(
            QRectF(0, row.top(), end, row.height()),
            _RIGHT | _MIDDLE,
            "" if is_baseline else signed(difference.mean),
        )
        painter.drawText(
            row.adjusted(end + _MARGIN, 0, 0, 0),
            _LEFT | _MIDDLE,
            "" if is_baseline else _WORDS[difference.outcome],
        )

    def _paint_title(self, painter: QPainter, look: Colours) -> None:
        heading = QFont(self.font())
        heading.setWeight(QFont.Weight.DemiBold)
        painter.setFont(heading)
        painter.setPen(QColor(look.ink))
        painter.drawText(QRectF(_MARGIN, 0, self.width(), self.row(0).top()), _LEFT | _MIDDLE, self._title)
