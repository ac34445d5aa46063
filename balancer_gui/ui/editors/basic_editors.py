"""Defines the base class of option editors, and the editors for a switch, choice, column or number."""

import math
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSlider, QWidget

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.stage import Stage
from ...messages import Message, localised, tr
from ..searching import Picker
from ..widgets import STRETCH, escape_ampersands, row
from .typed_values import editable_text

_MOST_ARROW_STEPS = 30
"""A whole number with so few values needs no slider, since the box's arrows reach them all."""


class Editor(QWidget):
    changed = Signal(object)
    """It carries the new value, and is emitted only for the analyst's own changes."""
    explanation_changed = Signal()
    """It is emitted when `explains` may give another answer."""
    wide = False
    """A wide editor takes a whole row of the form, and shows its own title."""
    rare_part: QWidget | None = None
    """The form shows this part of the editor with the folded options."""

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        """Take note of the table that the step receives, and of the columns that are picked for it."""

    def display(self, value: Any, outcome: Outcome | None) -> None:
        """Show the value. A recipe may hold any value at all here, and the step reports a bad one."""
        raise NotImplementedError

    def explains(self, error: Message) -> bool:
        """Return whether the editor shows this error of the step, so that the panel need not."""
        return False

    def start_editing(self) -> None:
        """Take the keyboard focus if the analyst is likely to type here. The step has just been added."""


class SwitchEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self.box = QCheckBox(escape_ampersands(option.title))
        self.box.clicked.connect(lambda on: self.changed.emit(on))
        row(self.box, on=self)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        self.box.setChecked(value is True)


class ChoiceEditor(Editor):
    def __init__(self, option: Option) -> None:
        super().__init__()
        self._choices = list(zip(option.choice_titles, option.choices, strict=True))
        self.picker = Picker(option.title, self.changed.emit)
        row(self.picker, on=self)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        self.picker.offer(self._choices, value)


class ColumnEditor(Editor):
    def __init__(self, option: Option) -> None:
        super().__init__()
        self._blank = option.blank or Message("Choose a column…")
        self._names: list[str] = []
        self.picker = Picker(option.title, self.changed.emit)
        row(self.picker, on=self)

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        self._names = list(stage.columns)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        chosen = editable_text(value)
        names = filter(None, dict.fromkeys([*self._names, chosen]))
        self.picker.offer([(self._blank, ""), *((name, name) for name in names)], chosen)


class NumberEditor(Editor):
    def __init__(self, option: Option) -> None:
        super().__init__()
        self._is_integer = option.type == "integer"
        self.box = NumberBox(option)
        self.box.valueChanged.connect(self._emit)
        self.slider = _Slider(Qt.Orientation.Horizontal, self)
        self.slider.setAccessibleName(tr("{option} slider", option=option.title))
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        low, high = option.slider or (0, 100 if self._is_integer else 10)
        has_slider = option.slider is not None and not (self._is_integer and high - low <= _MOST_ARROW_STEPS)
        self.slider.setVisible(has_slider)
        notch = 10.0 ** math.floor(math.log10((high - low or 1) / 50))
        self._notch = max(notch, 1) if self._is_integer else notch
        self.slider.setRange(math.ceil(low / self._notch - 1e-9), math.floor(high / self._notch + 1e-9))
        self.slider.valueChanged.connect(lambda notches: self.box.setValue(notches * self._notch))
        self.box.setSingleStep(self._notch)
        row(*([self.slider, self.box] if has_slider else [self.box, STRETCH]), on=self)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        if isinstance(value, int) or (isinstance(value, float) and not math.isnan(value)):
            value = min(max(value, self.box.minimum()), self.box.maximum())
            with QSignalBlocker(self.box), QSignalBlocker(self.slider):
                if value != self.box.value():  # Setting it anyway would wipe what is being typed.
                    self.box.setValue(value)
                self.slider.setValue(round(min(max(value / self._notch, -1e9), 1e9)))

    def _emit(self, value: float) -> None:
        self.changed.emit(round(value) if self._is_integer else float(f"{value:.14g}"))


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Ignore the wheel unless focused, so that scrolling the form changes no option."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class NumberBox(QDoubleSpinBox):
    """This box shows no more digits than its value has, and accepts a decimal point or a decimal comma."""

    def __init__(self, option: Option) -> None:
        super().__init__()
        self.setAccessibleName(str(option.title))
        self.setKeyboardTracking(False)
        self.setDecimals(0 if option.type == "integer" else 20)
        self.setMinimum(-1e15 if option.minimum is None else option.minimum)
        self.setMaximum(1e15 if option.maximum is None else option.maximum)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 7) + 30)

    def textFromValue(self, value: float) -> str:
        return localised(f"{value:.14g}", grouped=False)

    def valueFromText(self, text: str) -> float:
        return float(text.removeprefix(self.prefix()).removesuffix(self.suffix()).replace(",", "."))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            value = self.valueFromText(text)
        except ValueError:
            value = math.nan
        if not self.decimals() and any(mark in text for mark in ".,"):
            return QValidator.State.Invalid, text, position
        fits = self.minimum() <= value <= self.maximum()
        return (QValidator.State.Acceptable if fits else QValidator.State.Intermediate), text, position

    def fixup(self, text: str) -> str:
        """Replace a number beyond a limit with that limit. Qt would silently discard it."""
        try:
            return self.textFromValue(min(max(self.valueFromText(text), self.minimum()), self.maximum()))
        except ValueError:
            return text

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()
