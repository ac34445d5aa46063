"""Choosing classes, and one name for them."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from ...engine.stages.stage import Stage
from ...messages import counted
from ..editors.columns_editor import TickList
from ..widgets import STRETCH, button, column, label, named, row


class MergeDialog(QDialog):
    chosen = Signal(list, str)
    """The classes' positions among the stage's, and their new name."""

    def __init__(self, parent: QWidget, stage: Stage, ticked: Sequence[int]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Merge or rename classes")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._sizes, order = stage.counts, np.argsort(stage.counts, kind="stable").tolist()
        self._labels = {
            f"{stage.class_names[one]}  ({counted(self._sizes[one], 'row')})": one
            for one in order
            if self._sizes[one]
        }
        self._ticked = sorted(ticked)
        ticks, self.name = TickList("Classes", 12), named(QLineEdit("other"), "New name")
        ticks.fill(list(self._labels), [text for text, one in self._labels.items() if one in ticked])
        self.list = ticks.list
        self._summary, self.merge = label(look="muted"), button("Merge", self._finish, primary=True)
        self.merge.setDefault(True)
        buttons = row(self._summary, STRETCH, button("Cancel", self.reject), self.merge)
        column(ticks, row(label("New name"), self.name), buttons, on=self, margin=14).setSpacing(10)
        ticks.ticked.connect(self._tick)
        self.name.textChanged.connect(self._follow)
        self.name.selectAll()
        self.name.setFocus()
        self.setMinimumWidth(380)
        self._follow()

    def _tick(self, texts: Sequence[str]) -> None:
        self._ticked = sorted(self._labels[text] for text in texts)
        self._follow()

    def _follow(self) -> None:
        ticked = self._ticked
        self._summary.setText(counted(self._sizes[ticked].sum(), "row"))
        self.merge.setText("Merge" if len(ticked) > 1 else "Rename")
        self.merge.setEnabled(bool(ticked and self.name.text().strip()))

    def _finish(self) -> None:
        self.accept()
        self.chosen.emit(self._ticked, self.name.text().strip())
