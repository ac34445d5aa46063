"""Message boxes. None of them stops the event loop, and all show their text as it is."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def message_box(parent: QWidget | None, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "Balancer", text, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def warn(parent: QWidget, text: str) -> None:
    message_box(parent, text, QMessageBox.Icon.Warning).open()


def inform(parent: QWidget, text: str) -> None:
    message_box(parent, text, QMessageBox.Icon.Information).open()


def confirm(parent: QWidget, text: str, verb: str, then: Callable[[], object]) -> None:
    box = message_box(parent, text, QMessageBox.Icon.Question)
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.accepted.connect(then)
    box.open()
