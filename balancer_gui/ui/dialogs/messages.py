"""Message boxes. None of them stops the event loop, and all show their text as it is."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QLabel, QMessageBox, QWidget

from ...messages import Note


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


def ask_about_saving(
    parent: QWidget, text: str, save: Callable[[], object], go_on: Callable[[], object]
) -> None:
    box = message_box(parent, text, QMessageBox.Icon.Question)
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(box.addButton("Save", QMessageBox.ButtonRole.AcceptRole))
    box.defaultButton().clicked.connect(lambda: save())
    box.addButton("Don't save", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: go_on())
    box.open()


def ask_for_text(parent: QWidget, question: str, first: str, then: Callable[[str], object]) -> None:
    """`then` is not called with an empty answer."""
    box = QInputDialog(parent)
    box.setWindowTitle("Balancer")
    box.setLabelText(question)
    box.setTextValue(first)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for text in box.findChildren(QLabel):
        text.setTextFormat(Qt.TextFormat.PlainText)
    box.textValueSelected.connect(lambda answer: answer.strip() and then(answer.strip()))
    box.open()
