"""Each candidate's difference from no balancing, as a dot with its interval."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ....insight.answer.score_tables import ranking_differently
from ....insight.evaluation.candidates import Candidate
from ....insight.evaluation.evaluate import Evaluation
from ....insight.evaluation.scores import Difference, Judgement, signed
from ...theme import Colours, colours

_WORDS: dict[Judgement, str] = {
    "gain": "helps",
    "harm": "harms",
    "no_useful_gain": "no useful gain",
    "cannot_tell": "cannot tell",
}
_TICK_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
_LEAST_REACH, _MARGIN = 0.03, 12
_MIDDLE, _LEFT, _RIGHT = (
    Qt.AlignmentFlag.AlignVCenter,
    Qt.AlignmentFlag.AlignLeft,
    Qt.AlignmentFlag.AlignRight,
)


@dataclass(frozen=True)
class _Bar:
    candidate: Candidate
    difference: Difference

    @property
    def text(self) -> str:
        return f"{signed(self.difference.mean)}  {_WORDS[self.difference.outcome]}"


class DifferencesChart(QWidget):
    clicked = Signal(object)
    """A Candidate."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Differences from no balancing")
        self.own_colours: Colours | None = None
        self.bars: list[_Bar] = []
        self._chosen: Candidate | None = None
        self._baseline = ""

    def show_differences(self, evaluation: Evaluation, baseline: Candidate, chosen: Candidate | None) -> None:
        shown = [one for one in ranking_differently(evaluation) if one is not baseline]
        if baseline is not evaluation.baseline and not evaluation.balancing:
            shown.remove(evaluation.baseline)  # It is the recipe over again.
        self.bars, self._chosen = [_Bar(one, evaluation.difference(one, baseline)) for one in shown], chosen
        self._baseline = f"{baseline.title.lower()} ({baseline.mean('pr_auc'):.2f})"
        self.setAccessibleDescription("; ".join(f"{bar.candidate.title} {bar.text}" for bar in self.bars))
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
                self._paint(painter, look)

    def _paint(self, painter: QPainter, look: Colours) -> None:
        metrics, line = self.fontMetrics(), self.fontMetrics().height()
        names = min(
            max(metrics.horizontalAdvance(bar.candidate.title) for bar in self.bars) + 2, self.width() // 3
        )
        words = max(metrics.horizontalAdvance(bar.text) for bar in self.bars)
        plot = QRectF(
            names + 2 * _MARGIN,
            2 * line,
            self.width() - names - words - 4 * _MARGIN,
            self.row(0).height() * len(self.bars),
        )
        # Intervals from tiny folds can be wider than any difference can be.
        low = 1.08 * max(min(-_LEAST_REACH, *(bar.difference.low for bar in self.bars)), -1)
        high = 1.08 * min(max(_LEAST_REACH, *(bar.difference.high for bar in self.bars)), 1)

        def x(value: float) -> float:
            return plot.left() + plot.width() * (min(max(value, low), high) - low) / (high - low)

        for at, bar in enumerate(self.bars):
            if bar.candidate is self._chosen:
                painter.fillRect(self.row(at), QColor(look.window))
        room = metrics.horizontalAdvance("−0.00") + _MARGIN
        step = next((step for step in _TICK_STEPS if x(0) - x(-step) >= room or x(step) - x(0) >= room), 1)
        for tick in range(int(low / step), int(high / step) + 1):
            painter.setPen(QPen(QColor(look.line if tick else look.ink), 1))
            painter.drawLine(QPointF(x(tick * step), plot.top()), QPointF(x(tick * step), plot.bottom()))
            painter.setPen(QColor(look.muted))
            text = f"{tick * step:+g}".replace("-", "−") if tick else "0"
            painter.drawText(
                QRectF(x(tick * step) - room, plot.bottom() + 2, 2 * room, line),
                Qt.AlignmentFlag.AlignCenter,
                text,
            )
        for side, text, align in ((-1, "← worse", _RIGHT), (0, "better →", _LEFT)):
            painter.drawText(
                QRectF(x(0) + side * 200, plot.bottom() + line + 4, 200, line).adjusted(10, 0, -10, 0),
                align,
                text,
            )
        for at, bar in enumerate(self.bars):
            row, difference = self.row(at), bar.difference
            colour = QColor({"gain": look.classes[2], "harm": look.alarm}.get(difference.outcome, look.muted))
            y, size = row.center().y(), min(row.height() / 3.5, 8)
            painter.setPen(QPen(colour, size / 2, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QPointF(x(difference.low), y), QPointF(x(difference.high), y))
            painter.setPen(QPen(QColor(look.paper), 1))
            painter.setBrush(colour)
            painter.drawEllipse(QPointF(x(difference.mean), y), size, size)
            painter.setPen(QColor(look.ink))
            title = metrics.elidedText(bar.candidate.title, Qt.TextElideMode.ElideMiddle, names)
            painter.drawText(row.adjusted(_MARGIN, 0, 0, 0), _LEFT | _MIDDLE, title)
            painter.drawText(row.adjusted(plot.right() + _MARGIN, 0, 0, 0), _LEFT | _MIDDLE, bar.text)
        heading = QFont(self.font())
        heading.setWeight(QFont.Weight.DemiBold)
        painter.setFont(heading)
        title = f"Difference in PR-AUC from {self._baseline}"
        painter.drawText(QRectF(_MARGIN, 0, self.width(), 2 * line), _LEFT | _MIDDLE, title)
