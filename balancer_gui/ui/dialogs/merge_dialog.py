"""Choosing classes, and one name for them."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from ...api.phrases import counted, shortened
from ...engine.stages.stage import Stage
from ..widgets import STRETCH, button, column, label, named, row

_TICKED = Qt.CheckState.Checked


class MergeDialog(QDialog):
    chosen = Signal(list, str)
    """The classes' positions among the stage's, and their new name."""

    def __init__(self, parent: QWidget, stage: Stage, ticked: Sequence[int]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Merge or rename classes")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._sizes = stage.counts
        self._labels = [
            label for label in np.argsort(self._sizes, kind="stable").tolist() if self._sizes[label]
        ]
        self.list, self.name = named(QListWidget(), "Classes"), named(QLineEdit("other"), "New name")
        for one in self._labels:
            text = f"{shortened(stage.class_names[one])}  ({counted(self._sizes[one], 'row')})"
            QListWidgetItem(text, self.list).setCheckState(
                _TICKED if one in ticked else Qt.CheckState.Unchecked
            )
        self._summary, self.merge = label(look="muted"), button("Merge", self._finish, primary=True)
        self.merge.setDefault(True)
        buttons = row(self._summary, STRETCH, button("Cancel", self.reject), self.merge)
        column(self.list, row(label("New name"), self.name), buttons, on=self, margin=14).setSpacing(10)
        self.list.itemChanged.connect(self._follow)
        self.name.textChanged.connect(self._follow)
        self.name.selectAll()
        self.name.setFocus()
        self.resize(380, 340)
        self._follow()

    def _ticked(self) -> list[int]:
        return sorted(
            one for at, one in enumerate(self._labels) if self.list.item(at).checkState() == _TICKED
        )

    def _follow(self) -> None:
        ticked = self._ticked()
        self._summary.setText(counted(self._sizes[ticked].sum(), "row"))
        self.merge.setText("Merge" if len(ticked) > 1 else "Rename")
        self.merge.setEnabled(bool(ticked and self.name.text().strip()))

    def _finish(self) -> None:
        self.accept()
        self.chosen.emit(self._ticked(), self.name.text().strip())
