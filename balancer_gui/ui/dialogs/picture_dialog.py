"""Asks for the format and the printed width of a figure, and remembers them."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from ...engine.preferences import NARROWEST_PICTURE, WIDEST_PICTURE, PictureFormat
from ...messages import Message, tr
from ..state.saved_preferences import SavedPreferences
from ..widgets import AnswerDialog, button, column, label, named, row

FORMATS: dict[PictureFormat, Message] = {
    "png": Message("PNG picture at 300 dpi"),
    "svg": Message("SVG drawing"),
    "pdf": Message("PDF drawing"),
}
_USUAL_WIDTHS = {8.5: Message("One column"), 16.0: Message("Page"), 25.0: Message("Slide")}


class PictureDialog(AnswerDialog):
    chosen = Signal(str, float)
    """This gives the format, and the width in centimetres."""

    def __init__(self, parent: QWidget, preferences: SavedPreferences) -> None:
        super().__init__(parent, tr("Save the figure"))
        self._preferences = preferences
        self.file_format = named(QComboBox(), tr("Format"))
        for ending, title in FORMATS.items():
            self.file_format.addItem(str(title), ending)
        self.file_format.setCurrentIndex(self.file_format.findData(preferences.current.picture_format))
        self.usual_width = named(QComboBox(), tr("Width"))
        for width, title in _USUAL_WIDTHS.items():
            self.usual_width.addItem(str(title), width)
        self.usual_width.addItem(tr("Another width"))
        self.centimetres = named(QDoubleSpinBox(decimals=1, singleStep=0.5), tr("Width in centimetres"))
        self.centimetres.setRange(NARROWEST_PICTURE, WIDEST_PICTURE)
        self.centimetres.setKeyboardTracking(False)
        self.centimetres.setValue(preferences.current.picture_width)
        self._name_width()
        self.centimetres.valueChanged.connect(self._name_width)
        self.usual_width.currentIndexChanged.connect(self._use_usual_width)
        form = QFormLayout()
        form.addRow(tr("Format"), self.file_format)
        form.addRow(
            tr("Width"), row(self.usual_width, self.centimetres, label(tr("cm")), grow=self.usual_width)
        )
        hint = label(tr("At this width, the text has the right size for print."), "muted")
        self.save = button(tr("Save…"), self._save, primary=True)
        column(form, hint, self.button_row(self.save), on=self, margin=14, spacing=10)

    def _name_width(self) -> None:
        index = self.usual_width.findData(self.centimetres.value())
        self.usual_width.setCurrentIndex(index if index >= 0 else len(_USUAL_WIDTHS))

    def _use_usual_width(self) -> None:
        if width := self.usual_width.currentData():
            self.centimetres.setValue(width)

    def _save(self) -> None:
        self.centimetres.interpretText()
        file_format = self.file_format.currentData()
        width = self.centimetres.value()
        self._preferences.change(picture_format=file_format, picture_width=width)
        self.answer(file_format, width)
