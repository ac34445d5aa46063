"""Passes a figure's menu choices to the window, which knows how to copy and save."""

from PySide6.QtCore import QObject, Signal


class PictureRequests(QObject):
    """The main window has one, as a descendant. Each signal carries the figure."""

    copy_requested = Signal(object)
    save_requested = Signal(object)

    @classmethod
    def of(cls, part: QObject) -> "PictureRequests | None":
        """Find the one that serves this part of the window, or of one of its dialogs."""
        while parent := part.parent():
            part = parent
        return part.findChild(cls)
