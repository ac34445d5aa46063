"""Lets the analyst put the labels of an ordinal column in order, from lowest to highest."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...engine.plugins.options import Option
from ...engine.stages.stage import Stage
from ...messages import Message, tr
from ..editors.list_editors import OrderEditor
from ..widgets import STRETCH, AnswerDialog, button, column


class OrderDialog(AnswerDialog):
    chosen = Signal(list)
    """This gives the labels from lowest to highest, or none if the order on show was accepted as it is."""

    def __init__(self, parent: QWidget, stage: Stage, name: str, chosen: tuple[str, ...]) -> None:
        super().__init__(parent, tr("Order the categories of {name:.40t}", name=name))
        self._order = list(chosen)
        self.editor = OrderEditor(Option("order", Message("From lowest to highest"), Message(""), "list", []))
        self.editor.display(self._order, None)
        self.editor.follow(stage, [name])
        self.editor.changed.connect(self._remember)
        self.use = button(tr("Use this order"), lambda: self.answer(self._order), primary=True)
        column(self.editor, STRETCH, self.button_row(self.use), on=self, margin=14)
        self.resize(480, 300)

    def _remember(self, order: list[str]) -> None:
        self._order = order
