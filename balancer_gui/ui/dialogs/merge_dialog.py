"""Asks which classes to merge or rename, and for their new name."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from ...engine.stages.stage import Stage
from ...messages import Message, tr
from ..editors.columns_editor import TickList
from ..widgets import AnswerDialog, button, column, label, named, row


class MergeDialog(AnswerDialog):
    chosen = Signal(list, str)
    """This gives the classes' positions in the stage's list, and their new name."""

    def __init__(self, parent: QWidget, stage: Stage, ticked: Sequence[int]) -> None:
        super().__init__(parent, tr("Merge or rename classes"))
        self._sizes = stage.counts
        self._ticked = sorted(ticked)
        template = Message("{name} ({count:# row|# rows})")
        self._positions = {
            tr(template, name=stage.class_names[position], count=self._sizes[position]): position
            for position in np.argsort(self._sizes, kind="stable").tolist()
            if self._sizes[position]
        }
        ticks = TickList(tr("Classes"), 12)
        texts = list(self._positions)
        ticks.fill(texts, [text for text in texts if self._positions[text] in ticked])
        self.list = ticks.list
        self.name = named(QLineEdit("other"), tr("New class name"))
        self.merge = button(tr("Merge classes"), self._finish, primary=True)
        self._summary = label(style="muted")
        buttons = self.button_row(self.merge, self._summary)
        column(ticks, row(label(tr("New class name")), self.name), buttons, on=self, margin=14, spacing=10)
        ticks.ticked.connect(self._tick)
        self.name.textChanged.connect(self._update)
        self.name.selectAll()
        self.name.setFocus()
        self._update()

    def _tick(self, texts: Sequence[str]) -> None:
        self._ticked = sorted(self._positions[text] for text in texts)
        self._update()

    def _update(self) -> None:
        self._summary.setText(tr("{count:# row|# rows} selected", count=self._sizes[self._ticked].sum()))
        self.merge.setText(tr("Merge classes" if len(self._ticked) > 1 else "Rename the class"))
        self.merge.setEnabled(bool(self._ticked and self.name.text().strip()))

    def _finish(self) -> None:
        self.answer(self._ticked, self.name.text().strip())
