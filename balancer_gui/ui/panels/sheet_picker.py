"""The choice of sheet, for a workbook that has several."""

from PySide6.QtWidgets import QWidget

from ..searching import Picker
from ..state.document import Document
from ..widgets import label, row, tooltip


class SheetPicker(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.picker = document, Picker("Sheet", self._open, letters=14)
        self.picker.setToolTip(tooltip("Another sheet gets the same steps and settings."))
        row(label("Sheet"), self.picker, on=self).setStretch(1, 1)
        document.result_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        source = self._document.result.source if self._document.result else None
        self.setHidden(source is None or len(source.sheets) < 2)
        if source is not None:
            self.picker.offer([(name, name) for name in source.sheets], source.sheet)

    def _open(self, sheet: str) -> None:
        recipe = self._document.recipe.with_reading(sheet=sheet, header_row=None)
        self._document.edit(recipe, "the change of sheet", adapt=True)
