"""Choosing the cut-off, and seeing what it does to 1,000 rows."""

import math
from itertools import accumulate

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QRadioButton, QSlider, QSpinBox, QWidget

from ...engine.training.thresholds import CutOff, Goal
from ...evaluation.candidates import Candidate
from ...evaluation.evaluate import Evaluation
from ...evaluation.evaluation_text import own_scale, per_1000, percent, shortfall
from ...messages import quoted
from ..theme import colours
from ..widgets import column, label, named, tooltip

_STEPS = 100
_LEAST_COST, _BEYOND_USUAL = 0.05, 20


class CutOffPanel(QWidget):
    goal_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._most_cost = float(_BEYOND_USUAL)
        self.title, self._whose = label(look="heading", wrap=True), label(wrap=True)
        self._remark = label(look="muted", wrap=True)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Cut-off")
        self.slider.setMaximum(_STEPS)
        self.slider.setToolTip(tooltip("To the left, more rows are flagged."))
        self.by_cost, self.by_recall = QRadioButton("A miss costs"), QRadioButton("Find at least")
        self.cost = named(QDoubleSpinBox(minimum=0.01, maximum=1e6, suffix=" false alarms"), "Cost of a miss")
        self.recall = named(QSpinBox(minimum=1, maximum=100, suffix="%"), "Share to find")
        self.counts, self._dots = [label(look="figure") for _ in range(3)], _ThousandRows()
        goals, figures = QGridLayout(), QGridLayout()
        for at, (choice, box) in enumerate(((self.by_cost, self.cost), (self.by_recall, self.recall))):
            goals.addWidget(choice, at, 0)
            goals.addWidget(box, at, 1)
            box.setKeyboardTracking(False)
            choice.clicked.connect(self._use_boxes)
        figures.setVerticalSpacing(0)
        for at, name in enumerate(("missed", "found", "false alarms")):
            figures.addWidget(named(self.counts[at], name.capitalize()), 0, at)
            figures.addWidget(label(name), 1, at)
            figures.addWidget(_Swatch(at), 2, at)
            figures.setColumnStretch(at, 1)
        column(
            self.title, self.slider, goals, self._whose, figures, self._dots, self._remark, on=self
        ).setStretch(5, 1)
        self.cost.valueChanged.connect(self.by_cost.click)
        self.recall.valueChanged.connect(self.by_recall.click)
        self.slider.valueChanged.connect(self._use_slider)

    def show_cut_off(self, evaluation: Evaluation, candidate: Candidate, cut_off: CutOff) -> None:
        assert candidate.risks is not None
        goal, name = evaluation.settings.goal, quoted([evaluation.rare_name or ""])
        self._most_cost = _BEYOND_USUAL * candidate.risks.usual_cost
        self.title.setText(f"Flag a row as {name} at a risk of {percent(cut_off.value)} or more")
        self._whose.setText(f"Of 1,000 rows, with {quoted([candidate.title])}:")
        remark = (
            shortfall(goal, cut_off) if goal else "That cost is a guess from the class sizes: type your own."
        )
        self._remark.setText(
            "This model does little better than guessing, so no cut-off serves well."
            if candidate.only_guesses
            else f"In the model's raw scores, that cut-off is {own_scale(cut_off)}. {remark}"
        )
        counts = (cut_off.missed, cut_off.found, cut_off.false_alarms)
        for figure, count in zip(self.counts, counts, strict=True):
            figure.setText(per_1000(count))
        self._dots.show_counts(counts)
        (self.by_cost if goal.min_recall is None else self.by_recall).setChecked(True)
        with QSignalBlocker(self.cost), QSignalBlocker(self.recall), QSignalBlocker(self.slider):
            self.cost.setValue(cut_off.miss_cost)
            self.recall.setValue(round(100 * (goal.min_recall or cut_off.recall)))
            if goal != self._goal_at(self.slider.value()):  # Nearby places can round to one cost.
                self.slider.setValue(self._place_of(goal.min_recall, cut_off.miss_cost))

    def _use_boxes(self) -> None:
        by_cost = self.by_cost.isChecked()
        self.goal_changed.emit(Goal(self.cost.value(), None if by_cost else self.recall.value() / 100))

    def _use_slider(self, place: int) -> None:
        self.goal_changed.emit(self._goal_at(place))

    def _goal_at(self, place: int) -> Goal:
        if self.by_recall.isChecked():
            return Goal(self.cost.value(), max(_STEPS - place, 1) / _STEPS)
        cost = self._most_cost * (_LEAST_COST / self._most_cost) ** (place / _STEPS)
        return Goal(round(float(f"{cost:.2g}"), 2))

    def _place_of(self, recall: float | None, cost: float) -> int:
        if recall is not None:
            return round(_STEPS * (1 - recall))
        return round(_STEPS * math.log(cost / self._most_cost) / math.log(_LEAST_COST / self._most_cost))


def _outcome_colours() -> list[QColor]:
    """Missed, found, false alarms and the rest. Blue lies between the two that some readers mix up."""
    look = colours()
    return [QColor(colour) for colour in (look.alarm, look.classes[0], look.classes[1], look.line)]


class _Swatch(QWidget):
    def __init__(self, outcome: int) -> None:
        super().__init__()
        self._outcome = outcome
        self.setFixedHeight(4)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), _outcome_colours()[self._outcome])


class _ThousandRows(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._ends = [0, 0, 0]
        self.setMinimumHeight(50)

    def show_counts(self, counts: tuple[float, float, float]) -> None:
        self._ends = list(accumulate(round(count) for count in counts))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        across = min(
            (25, 40, 50, 100), key=lambda n: abs(math.log(n * n / 1000 * self.height() / self.width()))
        )
        width, height, fills = self.width() / across, self.height() / (1000 // across), _outcome_colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row in range(1000):
                cell = QRectF(row % across * width, row // across * height, 0.82 * width, 0.82 * height)
                painter.fillRect(cell, fills[sum(row >= end for end in self._ends)])
