"""Keeps a dialog whose content grows or shrinks at the right height, and on the screen."""

from PySide6.QtWidgets import QDialog, QLayout


def fit_to_content(dialog: QDialog) -> None:
    for layout in reversed(dialog.findChildren(QLayout)):
        layout.activate()
    dialog.resize(dialog.width(), dialog.heightForWidth(dialog.width()))
    screen = dialog.screen().availableGeometry()
    if dialog.isVisible() and (hidden := dialog.frameGeometry().bottom() - screen.bottom()) > 0:
        dialog.move(dialog.x(), max(dialog.y() - hidden, screen.top()))
