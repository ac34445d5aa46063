"""What every editor does, and those for switches, numbers and choices."""

import math
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSlider, QWidget

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.stage import Stage
from ..searching import Picker
from ..widgets import STRETCH, escape_ampersands, named, row
from .typed_values import as_typed


class Editor(QWidget):
    changed = Signal(object)
    """Only for the analyst's own changes."""
    explained = Signal()
    """The answer of `explains` may have changed."""
    wide = False
    """It takes the whole row, and shows its own title."""

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        """The table that the step is given, and the columns that are picked for it."""

    def display(self, value: Any, outcome: Outcome | None) -> None:
        """Show the value. A recipe may hold any value at all here, and the step reports a bad one."""
        raise NotImplementedError

    def explains(self, error: str) -> bool:
        """Whether it tells of the step's error itself."""
        return False

    def invite(self) -> None:
        """The step has just been added. Take the keyboard, if typing is what comes next."""


class SwitchEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self.box = QCheckBox(escape_ampersands(str(option.title)))
        self.box.clicked.connect(lambda on: self.changed.emit(on))
        row(self.box, on=self)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        self.box.setChecked(value is True)


class ChoiceEditor(Editor):
    def __init__(self, option: Option) -> None:
        super().__init__()
        self._choices = list(zip(map(str, option.choice_titles), option.choices, strict=True))
        self.picker = Picker(str(option.title), self.changed.emit)
        row(self.picker, on=self)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        self.picker.offer(self._choices, value)


class ColumnEditor(Editor):
    def __init__(self, option: Option) -> None:
        super().__init__()
        self._blank, self._names = str(option.blank) or "Choose a column…", list[str]()
        self.picker = Picker(str(option.title), self.changed.emit)
        row(self.picker, on=self)

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        self._names = list(stage.columns)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        chosen = as_typed(value)
        names = filter(None, dict.fromkeys([*self._names, chosen]))
        self.picker.offer([(self._blank, ""), *((name, name) for name in names)], chosen)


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
        if isinstance(value, int) or (isinstance(value, float) and not math.isnan(value)):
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
        self.setAccessibleName(str(option.title))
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
