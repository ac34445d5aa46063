"""Sets the decision threshold by a cost, a recall or a share of rows, and shows its effect on 1,000 rows."""

import math
from itertools import accumulate

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QRadioButton, QSlider, QSpinBox, QWidget

from ...engine.training.thresholds import Goal, Threshold
from ...evaluation.candidates import Candidate
from ...evaluation.evaluate import Evaluation
from ...evaluation.evaluation_text import goal_shortfall, per_1000, percent, raw_threshold_text
from ...messages import Message, tr
from ..theme import colours
from ..widgets import column, label, named, show_percent_sign, tooltip

_STEPS = 100
_LEAST_COST = 0.05
_MOST_COST_RATIO = 20
_LEAST_SHARE = 0.001


class ThresholdPanel(QWidget):
    goal_changed = Signal(Goal)

    def __init__(self) -> None:
        super().__init__()
        self._most_cost = float(_MOST_COST_RATIO)
        self.title = label(style="heading", wrap=True)
        self._caption = label(wrap=True)
        self._remark = label(style="muted", wrap=True)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), tr("Threshold"))
        self.slider.setMaximum(_STEPS)
        self.slider.setToolTip(tooltip(tr("Move the slider to the left to flag more rows.")))
        self.by_cost = QRadioButton(tr("Cost of a miss:"))
        self.by_recall = QRadioButton(tr("Minimum recall:"))
        self.by_share = QRadioButton(tr("Share of rows to flag:"))
        self.cost = named(QDoubleSpinBox(minimum=0.01, maximum=1e6), tr("Cost of a miss"))
        self.cost.setToolTip(tooltip(tr("Enter how many false alarms cost as much as one missed row.")))
        self.recall = named(QSpinBox(minimum=1, maximum=100), tr("Minimum recall"))
        self.share = named(QDoubleSpinBox(minimum=0.01, maximum=100), tr("Share of rows to flag"))
        show_percent_sign(self.recall)
        show_percent_sign(self.share)
        self.share.setToolTip(tooltip(tr("Enter the percentage of all rows that you can follow up.")))
        self._rows_per_month = 0.0
        self._per_month_title = label(tr("Rows to flag a month:"))
        self._per_month_title.setIndent(22)
        self.per_month = named(QSpinBox(minimum=1), tr("Rows to flag a month"))
        self.per_month.setKeyboardTracking(False)
        self.counts = [label(style="figure") for _ in range(3)]
        self._dots = _ThousandRows()
        goals = QGridLayout()
        figures = QGridLayout()
        choices = ((self.by_cost, self.cost), (self.by_recall, self.recall), (self.by_share, self.share))
        for index, (choice, box) in enumerate(choices):
            goals.addWidget(choice, index, 0)
            goals.addWidget(box, index, 1)
            box.setKeyboardTracking(False)
            choice.clicked.connect(self._use_boxes)
        goals.addWidget(self._per_month_title, len(choices), 0)
        goals.addWidget(self.per_month, len(choices), 1)
        figures.setVerticalSpacing(0)
        for index, name in enumerate((tr("Missed"), tr("Found"), tr("False alarms"))):
            figures.addWidget(named(self.counts[index], name), 0, index)
            figures.addWidget(label(name), 1, index)
            figures.addWidget(_Swatch(index), 2, index)
            figures.setColumnStretch(index, 1)
        parts = (self.title, self.slider, goals, self._caption, figures, self._dots, self._remark)
        self._layout = column(*parts, on=self, grow=self._dots)
        self.cost.valueChanged.connect(self.by_cost.click)
        self.recall.valueChanged.connect(self.by_recall.click)
        self.share.valueChanged.connect(self.by_share.click)
        self.per_month.valueChanged.connect(self._use_rows_per_month)
        self.slider.valueChanged.connect(lambda position: self.goal_changed.emit(self._goal_at(position)))

    def show_threshold(self, evaluation: Evaluation, candidate: Candidate, threshold: Threshold) -> None:
        assert candidate.risks is not None
        goal = evaluation.settings.goal
        choice = self.by_cost if goal.min_recall is None else self.by_recall
        choice = choice if goal.flag_share is None else self.by_share
        self._most_cost = _MOST_COST_RATIO * candidate.risks.usual_cost
        title = Message("Flag a row as {name!q} if its probability is {risk} or more")
        self.title.setText(tr(title, name=evaluation.rare_name or "", risk=percent(threshold.value)))
        self._caption.setText(tr("Results per 1,000 rows for {title!q}:", title=candidate.title))
        if candidate.is_near_chance:
            remark = Message(
                "No threshold works well, because the model is only a little better than guessing."
            )
        else:
            score = raw_threshold_text(threshold).english  # It is to be typed into code.
            raw = Message(
                "If you train this model in another program, use {score}, since that is not calibrated.",
                score=score,
            )
            guess = Message("The cost of a miss is a guess from the class sizes.")
            unit = Message("A false alarm costs 1.") if choice is self.by_cost else None
            remark = Message.join([unit, goal_shortfall(goal, threshold) if goal else guess, raw])
        self._remark.setText(str(remark))
        counts = (threshold.missed, threshold.found, threshold.false_alarms)
        for figure, count in zip(self.counts, counts, strict=True):
            figure.setText(str(per_1000(count)))
        self._dots.show_counts(counts)
        choice.setChecked(True)
        with (
            QSignalBlocker(self.cost),
            QSignalBlocker(self.recall),
            QSignalBlocker(self.share),
            QSignalBlocker(self.slider),
        ):
            self.cost.setValue(threshold.miss_cost)
            self.recall.setValue(round(100 * (goal.min_recall or threshold.recall)))
            self.share.setValue(100 * (goal.flag_share or threshold.flagged_share))
            if goal != self._goal_at(self.slider.value()):  # Nearby positions can round to one cost.
                self.slider.setValue(self._position_of(goal, threshold.miss_cost))
        self._show_rows_per_month(
            evaluation.rows_per_month or 0.0, goal.flag_share or threshold.flagged_share
        )

    def _show_rows_per_month(self, rows: float, share: float) -> None:
        self._rows_per_month = rows
        self._per_month_title.setVisible(bool(rows))
        self.per_month.setVisible(bool(rows))
        self.per_month.setToolTip(tooltip(tr("The table has about {rows} rows a month.", rows=round(rows))))
        with QSignalBlocker(self.per_month):
            self.per_month.setMaximum(max(math.floor(rows), 1))
            self.per_month.setValue(round(share * rows))

    def _use_rows_per_month(self, count: int) -> None:
        self.goal_changed.emit(Goal(self.cost.value(), flag_share=min(count / self._rows_per_month, 1)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Ask for the height of the wrapped text. Beside the charts, Qt would count it as one line."""
        self.setMinimumHeight(max(self._layout.minimumHeightForWidth(self.width()), 0))

    def _use_boxes(self) -> None:
        recall = self.recall.value() / 100 if self.by_recall.isChecked() else None
        share = self.share.value() / 100 if self.by_share.isChecked() else None
        self.goal_changed.emit(Goal(self.cost.value(), recall, share))

    def _goal_at(self, position: int) -> Goal:
        if self.by_share.isChecked():
            return Goal(self.cost.value(), flag_share=float(f"{_LEAST_SHARE ** (position / _STEPS):.2g}"))
        if self.by_recall.isChecked():
            return Goal(self.cost.value(), max(_STEPS - position, 1) / _STEPS)
        cost = self._most_cost * (_LEAST_COST / self._most_cost) ** (position / _STEPS)
        return Goal(round(float(f"{cost:.2g}"), 2))

    def _position_of(self, goal: Goal, cost: float) -> int:
        if goal.flag_share is not None:
            return round(_STEPS * math.log(goal.flag_share) / math.log(_LEAST_SHARE))
        if goal.min_recall is not None:
            return round(_STEPS * (1 - goal.min_recall))
        return round(_STEPS * math.log(cost / self._most_cost) / math.log(_LEAST_COST / self._most_cost))


def _outcome_colours() -> list[QColor]:
    """Return the colours of missed, found, false alarms and the rest."""
    theme = colours()
    return [QColor(colour) for colour in (theme.alarm, theme.ink, theme.muted, theme.line)]


class _Swatch(QWidget):
    def __init__(self, outcome: int) -> None:
        super().__init__()
        self._outcome = outcome
        self.setFixedHeight(4)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), _outcome_colours()[self._outcome])


class _ThousandRows(QWidget):
    """Draws a cell for each of 1,000 rows, in the colour of its outcome."""

    def __init__(self) -> None:
        super().__init__()
        self._ends = [0, 0, 0]
        self.setMinimumHeight(50)

    def show_counts(self, counts: tuple[float, float, float]) -> None:
        self._ends = list(accumulate(round(count) for count in counts))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        aspect = self.height() / self.width()
        across = min((25, 40, 50, 100), key=lambda count: abs(math.log(count * count / 1000 * aspect)))
        width = self.width() / across
        height = self.height() / (1000 // across)
        fills = _outcome_colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row in range(1000):
                cell = QRectF(row % across * width, row // across * height, 0.82 * width, 0.82 * height)
                painter.fillRect(cell, fills[sum(row >= end for end in self._ends)])
