"""Message boxes. None of them stops the event loop, and all show their text as it is."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from ...api.notes import Note


def message_box(parent: QWidget | None, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "Balancer", text, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def warn(parent: QWidget, text: str) -> None:
    message_box(parent, text, QMessageBox.Icon.Warning).open()


def inform(parent: QWidget, text: str) -> None:
    message_box(parent, text, QMessageBox.Icon.Information).open()


def warn_if_blocked(parent: QWidget, notes: Iterable[Note]) -> bool:
    """Whether a question or an error stands in the way of an export. If so, it is shown."""
    if blocking := [note.text for note in notes if note.blocks]:
        warn(parent, f"Settle this first, in the notes or the steps:\n\n{blocking[0]}")
    return bool(blocking)


def confirm(parent: QWidget, text: str, verb: str, then: Callable[[], object]) -> None:
    box = message_box(parent, text, QMessageBox.Icon.Question)
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.accepted.connect(then)
    box.open()
