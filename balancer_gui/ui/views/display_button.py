"""The button for how the scatter plots draw rows: size, opacity and equal scales."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QPushButton, QSlider, QWidget

from ..plots.marks import MarkerLook
from ..state.saved_preferences import SavedPreferences
from ..widgets import drop_down, named, tooltip


class DisplayButton(QPushButton):
    changed = Signal()

    def __init__(self, preferences: SavedPreferences) -> None:
        super().__init__("Display")
        self.setToolTip(tooltip("The size and opacity of the markers, and equal scales."))
        self._preferences, choices = preferences, QWidget()
        self.size_slider = self._slider("Size", "marker_size", 40, 250)
        self.opacity_slider = self._slider("Opacity", "marker_opacity", 5, 100)
        self.equal_scales = QCheckBox("Equal scales on X and Y")
        self.equal_scales.setToolTip(tooltip("Distances on the screen are then those that a model sees."))
        form = QFormLayout(choices)
        form.addRow("Size", self.size_slider)
        form.addRow("Opacity", self.opacity_slider)
        form.addRow(self.equal_scales)
        drop_down(self, choices, self.size_slider)

    @property
    def look(self) -> MarkerLook:
        return MarkerLook(self.size_slider.value() / 100, self.opacity_slider.value() / 100)

    def _slider(self, name: str, preference: str, least: int, most: int) -> QSlider:
        slider = named(QSlider(Qt.Orientation.Horizontal), name)
        slider.setRange(least, most)
        slider.setSingleStep(5)
        slider.setMinimumWidth(180)
        slider.setValue(getattr(self._preferences.current, preference))
        slider.valueChanged.connect(partial(self._keep, preference))
        return slider

    def _keep(self, preference: str, percent: int) -> None:
        self._preferences.change(**{preference: percent})
        self.changed.emit()
