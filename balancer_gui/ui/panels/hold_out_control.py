"""The control that sets test rows aside before any step."""

from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from ...engine.recipes.spec import HoldOut
from ..state.document import Document
from ..widgets import Picker, named, row, tooltip


class HoldOutControl(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.switch = QCheckBox("Hold out")
        self.share = named(QSpinBox(minimum=1, maximum=99, singleStep=5, suffix="%"), "Share to hold out")
        self.share.setKeyboardTracking(False)
        self.group = Picker(
            "Keep together the rows with one value in", lambda name: self._change(group=name), 6
        )
        self.switch.setToolTip(
            tooltip(
                "Set real rows aside for testing a model, before any step. They are never resampled, are "
                "normalised with the training rows' numbers, and are exported as a second file."
            )
        )
        self.group.setToolTip(tooltip("Keep the rows of one customer or patient together, on one side."))
        self.switch.clicked.connect(self._switch)
        self.share.valueChanged.connect(lambda percent: self._change(share=percent / 100))
        row(self.switch, self.share, self.group, on=self).setStretch(2, 1)
        document.recipe_changed.connect(self._show)
        document.result_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        hold_out, result = self._document.recipe.hold_out, self._document.result
        self.switch.setChecked(hold_out is not None)
        with QSignalBlocker(self.share):
            self.share.setValue(round((hold_out or HoldOut()).share * 100))
        names = (
            [name for name, one in result.opened.columns.items() if one.role != "target"] if result else []
        )
        self.group.offer(
            [("row by row", None), *((f"by {n}", n) for n in names)], hold_out and hold_out.group
        )
        self.share.setEnabled(hold_out is not None)
        self.group.setEnabled(hold_out is not None)

    def _switch(self, on: bool) -> None:
        self._document.edit(self._document.recipe.but(hold_out=HoldOut() if on else None), "the hold-out")

    def _change(self, **changes: Any) -> None:
        if (hold_out := self._document.recipe.hold_out) is not None:
            recipe = self._document.recipe.but(hold_out=hold_out.but(**changes))
            self._document.edit(recipe, "the change of hold-out", gesture=tuple(changes))
