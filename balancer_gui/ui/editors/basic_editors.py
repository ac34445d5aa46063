"""Editors for switches, numbers, choices and text."""

import math
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QSlider, QWidget

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ..widgets import STRETCH, Picker, escape_ampersands, named, row


class Editor(QWidget):
    changed = Signal(object)
    """Only for the analyst's own changes."""

    def display(self, value: Any, outcome: Outcome | None) -> None:
        """Show the value. A recipe may hold any value at all here, and the step reports a bad one."""
        raise NotImplementedError


def editor_for(option: Option) -> Editor:
    if option.type in ("integer", "number"):
        return NumberEditor(option)
    return {"boolean": SwitchEditor, "choice": ChoiceEditor, "text": TextEditor}[option.type](option)


class SwitchEditor(Editor):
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
        self._choices = [(str(choice).replace("_", " "), choice) for choice in option.choices]
        self.picker = Picker(option.title, self.changed.emit)
        row(self.picker, on=self)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        self.picker.offer(self._choices, value)


class TextEditor(Editor):
    def __init__(self, option: Option) -> None:
        super().__init__()
        self.line = named(QLineEdit(), option.title)
        self.line.textEdited.connect(lambda text: self.changed.emit(text))
        row(self.line, on=self)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        if self.line.text() != str(value):
            self.line.setText(str(value))


class NumberEditor(Editor):
    def __init__(self, option: Option) -> None:
        super().__init__()
        self._whole = option.type == "integer"
        self.box = NumberBox(option)
        self.box.valueChanged.connect(self._emit)
        self.slider = named(_Slider(Qt.Orientation.Horizontal, self), f"{option.title} slider")
        self.slider.setVisible(option.slider is not None)
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        low, high = option.slider or (0, 100 if self._whole else 10)
        self._notch = 10.0 ** math.floor(math.log10((high - low or 1) / 50))
        self._notch = max(self._notch, 1) if self._whole else self._notch
        self.slider.setRange(math.ceil(low / self._notch - 1e-9), math.floor(high / self._notch + 1e-9))
        self.slider.valueChanged.connect(lambda notches: self.box.setValue(notches * self._notch))
        self.box.setSingleStep(self._notch)
        row(*([self.slider, self.box] if option.slider else [self.box, STRETCH]), on=self)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        if isinstance(value, int | float):
            value = min(max(value, self.box.minimum()), self.box.maximum())
            with QSignalBlocker(self.box), QSignalBlocker(self.slider):
                if value != self.box.value():  # Setting it anyway would wipe what is being typed.
                    self.box.setValue(value)
                self.slider.setValue(round(min(max(value / self._notch, -1e9), 1e9)))

    def _emit(self, value: float) -> None:
        self.changed.emit(round(value) if self._whole else float(f"{value:.14g}"))


class NumberBox(QDoubleSpinBox):
    """Shows no more digits than the value has, and takes a decimal point or a decimal comma."""

    def __init__(self, option: Option) -> None:
        super().__init__()
        self.setAccessibleName(option.title)
        self.setKeyboardTracking(False)
        self.setDecimals(0 if option.type == "integer" else 20)
        low, high = option.minimum, option.maximum
        self.setRange(-1e15 if low is None else low, 1e15 if high is None else high)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 7) + 30)

    def textFromValue(self, value: float) -> str:
        return f"{value:.14g}"

    def valueFromText(self, text: str) -> float:
        return float(text.removesuffix(self.suffix()).replace(",", "."))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            value = self.valueFromText(text)
        except ValueError:
            value = math.nan
        fits = self.minimum() <= value <= self.maximum()
        if not self.decimals() and any(mark in text for mark in ".,"):
            return QValidator.State.Invalid, text, position
        return (QValidator.State.Acceptable if fits else QValidator.State.Intermediate), text, position

    def fixup(self, text: str) -> str:
        """A number past a limit becomes that limit, where Qt would forget it without a sign."""
        try:
            return self.textFromValue(min(max(self.valueFromText(text), self.minimum()), self.maximum()))
        except ValueError:
            return text

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the form must not change the option that passes under the pointer."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()
