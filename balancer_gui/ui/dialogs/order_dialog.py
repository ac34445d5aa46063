"""Putting an ordinal column's labels in order."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from ...engine.plugins.options import Option
from ...engine.stages.stage import Stage
from ...messages import Message, shortened
from ..editors.list_editors import OrderEditor
from ..widgets import STRETCH, button, column, row


class OrderDialog(QDialog):
    chosen = Signal(list)
    """The labels from lowest to highest, or none if the order on show was accepted as it is."""

    def __init__(self, parent: QWidget, stage: Stage, name: str, chosen: tuple[str, ...]) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Order of {shortened(name, 40)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._order = list(chosen)
        self.editor = OrderEditor(Option("order", Message("From lowest to highest"), Message(""), "list", []))
        self.editor.display(self._order, None)
        self.editor.follow(stage, [name])
        self.editor.changed.connect(self._remember)
        self.use = button("Use this order", self._finish, primary=True)
        self.use.setDefault(True)
        column(
            self.editor, STRETCH, row(STRETCH, button("Cancel", self.reject), self.use), on=self, margin=14
        )
        self.resize(420, 300)

    def _remember(self, order: list[str]) -> None:
        self._order = order

    def _finish(self) -> None:
        self.accept()
        self.chosen.emit(self._order)
