"""Draws how far each candidate's PR-AUC is from the baseline's, as a dot with its interval."""

from dataclasses import dataclass
from statistics import median

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen

from ...evaluation.candidates import Candidate
from ...evaluation.evaluate import Evaluation
from ...evaluation.score_tables import without_moved_threshold
from ...evaluation.scores import Difference, Judgement, signed
from ...messages import Message, Text, number_text, tr
from ..theme import Colours
from .picture import Picture
from .wrapping import wrapped

_JUDGEMENTS: dict[Judgement, Message] = {
    "gain": Message("helps"),
    "harm": Message("lowers the score"),
    "no_useful_gain": Message("no useful gain"),
    "cannot_tell": Message("no clear gain"),
}
_TICK_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
_LEAST_REACH = 0.03
"""The axis reaches at least this far on each side of zero."""
_MARGIN = 12
_NARROW = 450
"""On a narrower page, a difference and its judgement share a column."""
_WIDEST_NUMBER = "−0.000"
_ARROW = ((-1.6, 0), (0.4, -1.1), (0.4, 1.1))
_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft
_RIGHT = Qt.AlignmentFlag.AlignRight


@dataclass(frozen=True)
class _Bar:
    candidate: Candidate
    title: str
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


class DifferencesChart(Picture):
    clicked = Signal(object)
    """It carries the Candidate that was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Differences in PR-AUC"))
        self._shown: tuple[Evaluation, Candidate] | None = None
        self.bars: list[_Bar] = []
        self._chosen: Candidate | None = None
        self._title: Text = ""

    def show_differences(self, evaluation: Evaluation, baseline: Candidate, chosen: Candidate | None) -> None:
        self._shown = (evaluation, baseline)
        shown = [baseline, *(other for other in without_moved_threshold(evaluation) if other is not baseline)]
        if baseline is not evaluation.baseline and not evaluation.balancing:
            shown.remove(evaluation.baseline)  # It would be the same as the recipe.
        self.bars = [_Bar(other, str(other.title), evaluation.difference(other, baseline)) for other in shown]
        self._chosen = chosen
        template = Message("Difference in PR-AUC from {baseline!l} ({score:.2f})")
        self._title = Message(template, baseline=baseline.title, score=baseline.mean("pr_auc"))
        self.setAccessibleDescription("; ".join(f"{bar.title} {bar.difference}" for bar in self.bars))
        self.setMinimumHeight((len(self.bars) + 4) * self.fontMetrics().height() + _MARGIN)
        self.update()

    def in_colours(self, colours: Colours) -> "DifferencesChart":
        copy = DifferencesChart()
        copy.own_colours = colours
        if self._shown is not None:
            copy.show_differences(*self._shown, None)
        return copy

    def height_for_print(self, width: int) -> int:
        lines = max((len(self._name_lines(bar, width)) for bar in self.bars), default=1)
        line = self.fontMetrics().height()
        pitch = max(lines, 2 if width < _NARROW else 1) * line + 10
        return len(self.bars) * pitch + (len(self._title_lines(width)) + 3) * line + _MARGIN

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index, bar in enumerate(self.bars):
            if event.button() == Qt.MouseButton.LeftButton and self.row(index).contains(event.position()):
                self.clicked.emit(bar.candidate)

    def row(self, index: int) -> QRectF:
        line = self.fontMetrics().height()
        top = (len(self._title_lines(self.width())) + 1) * line
        height = (self.height() - top - 2 * line - _MARGIN) / len(self.bars)
        return QRectF(1, top + index * height, self.width() - 2, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self.colours
        with QPainter(self) as painter:
            self.paint_background(painter)
            if self.bars:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                scale = self._scale()
                self._paint_axis(painter, theme, scale)
                for index, bar in enumerate(self.bars):
                    self._paint_bar(painter, theme, scale, self.row(index), bar)
                self._paint_title(painter, theme)

    @property
    def _is_narrow(self) -> bool:
        return self.is_for_print and self.width() < _NARROW

    def _heading_font(self) -> QFont:
        heading = self.font()
        heading.setWeight(QFont.Weight.DemiBold)
        return heading

    def _title_lines(self, width: int) -> list[str]:
        metrics = QFontMetrics(self._heading_font())
        return wrapped(str(self._title), metrics, width - 2 * _MARGIN, 4 if self.is_for_print else 1)

    def _name_lines(self, bar: _Bar, width: int) -> list[str]:
        share = 0.27 if self.is_for_print and width < _NARROW else 0.38
        return wrapped(bar.title, self.fontMetrics(), share * width, 5 if self.is_for_print else 1)

    def _scale(self) -> _Scale:
        advance = self.fontMetrics().horizontalAdvance
        names = max(advance(line) for bar in self.bars for line in self._name_lines(bar, self.width()))
        words = max(advance(str(_JUDGEMENTS[bar.difference.outcome])) for bar in self.bars)
        right = self.width() - advance(_WIDEST_NUMBER) - words - 3 * _MARGIN
        if self._is_narrow:
            right = self.width() - max(advance(_WIDEST_NUMBER), words) - _MARGIN - 4
        lows = [min(bar.difference.low, -_LEAST_REACH) for bar in self.bars]
        highest = max(_LEAST_REACH, *(bar.difference.high for bar in self.bars))
        # One method that does great harm must not squeeze all the others into a dot.
        lowest = max(min(lows), 2.5 * median(lows), -1)
        return _Scale(1.08 * lowest, 1.08 * min(highest, 1), names + 2 * _MARGIN, right)

    def _paint_axis(self, painter: QPainter, theme: Colours, scale: _Scale) -> None:
        for index, bar in enumerate(self.bars):
            if bar.candidate is self._chosen:
                painter.fillRect(self.row(index), QColor(theme.window))
        line = self.fontMetrics().height()
        room = self.fontMetrics().horizontalAdvance(_WIDEST_NUMBER) + _MARGIN
        top = self.row(0).top()
        bottom = self.row(len(self.bars)).top()
        least = room * (scale.high - scale.low) / max(scale.right - scale.left, 1)
        step = next((step for step in _TICK_STEPS if step >= least), 1)
        ticks = range(int(scale.low / step), int(scale.high / step) + 1)
        if len(ticks) == 1:  # Zero alone would give no scale.
            step = max(step for step in _TICK_STEPS if step <= max(-scale.low, scale.high))
            ticks = range(max(int(scale.low / step), -1), min(int(scale.high / step), 1) + 1)
        for tick in ticks:
            x = scale.x(tick * step)
            text = str(number_text(tick * step, "+g")).replace("-", "−") if tick else "0"
            painter.setPen(QColor(theme.line if tick else theme.ink))
            painter.drawLine(QPointF(x, top), QPointF(x, bottom))
            painter.setPen(QColor(theme.muted))
            painter.drawText(QRectF(x - room, bottom + 2, 2 * room, line), Qt.AlignmentFlag.AlignCenter, text)
        below = bottom + line + 4
        painter.drawText(QRectF(0, below, scale.x(0) - _MARGIN, line), _RIGHT, tr("← worse"))
        painter.drawText(QRectF(scale.x(0) + _MARGIN, below, self.width(), line), _LEFT, tr("better →"))

    def _paint_bar(self, painter: QPainter, theme: Colours, scale: _Scale, row: QRectF, bar: _Bar) -> None:
        difference = bar.difference
        y = row.center().y()
        size = min(row.height() / 6, 4 if self.is_for_print else 8)
        colour = QColor({"gain": theme.gain, "harm": theme.alarm}.get(difference.outcome, theme.muted))
        painter.setPen(QPen(colour, size / 2))
        painter.drawLine(QPointF(scale.x(difference.low), y), QPointF(scale.x(difference.high), y))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        if difference.low < scale.low:  # It runs on beyond the picture.
            painter.drawPolygon([QPointF(scale.left + dx * size, y + dy * size) for dx, dy in _ARROW])
        if difference.mean >= scale.low:
            painter.drawEllipse(QPointF(scale.x(difference.mean), y), size, size)
        painter.setPen(QColor(theme.ink))
        metrics = self.fontMetrics()
        title = "\n".join(self._name_lines(bar, self.width()))
        painter.drawText(row.adjusted(_MARGIN, 0, 0, 0), _LEFT | _MIDDLE, title)
        if bar is self.bars[0]:  # The baseline has no difference to show.
            return
        mean = str(signed(difference.mean))
        judgement = str(_JUDGEMENTS[difference.outcome])
        if self._is_narrow:
            painter.drawText(
                row.adjusted(scale.right + _MARGIN, 0, 0, 0), _LEFT | _MIDDLE, f"{mean}\n{judgement}"
            )
        else:
            end = scale.right + _MARGIN + metrics.horizontalAdvance(_WIDEST_NUMBER)
            painter.drawText(QRectF(0, row.top(), end, row.height()), _RIGHT | _MIDDLE, mean)
            painter.drawText(row.adjusted(end + _MARGIN, 0, 0, 0), _LEFT | _MIDDLE, judgement)

    def _paint_title(self, painter: QPainter, theme: Colours) -> None:
        painter.setFont(self._heading_font())
        painter.setPen(QColor(theme.ink))
        title = "\n".join(self._title_lines(self.width()))
        painter.drawText(QRectF(_MARGIN, 0, self.width(), self.row(0).top()), _LEFT | _MIDDLE, title)
