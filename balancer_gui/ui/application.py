"""Qt's application object, and its dealings with the system."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from PySide6.QtCore import QEvent, QMessageLogContext, QtMsgType, Signal, qInstallMessageHandler, qWarning
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from .system_libraries import FOR_X11, how_to_install


class Application(QApplication):
    file_opened = Signal(Path)
    """On macOS, Finder and the Dock send their files as events."""

    def __init__(self, *qt_flags: str) -> None:
        if os.environ.get("BALANCER_IGNORE_DESKTOP"):
            QApplication.setDesktopSettingsAware(False)
        with _explaining_a_failure() if sys.platform == "linux" else nullcontext():
            super().__init__([*sys.argv[:1], *qt_flags])

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


@contextmanager
def _explaining_a_failure() -> Iterator[None]:
    remarks: list[str] = []

    def hear(kind: QtMsgType, _where: QMessageLogContext, text: str) -> None:
        remarks.append(text)
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts if this returns.
            print(f"Balancer cannot open its window. {_why_no_window(remarks)}", file=sys.stderr, flush=True)
            os._exit(1)

    earlier = qInstallMessageHandler(hear)
    yield
    qInstallMessageHandler(earlier)
    for remark in remarks:
        qWarning(remark)


def _why_no_window(remarks: list[str]) -> str:
    """Qt itself blames libxcb-cursor0, whatever the cause."""
    if (platform := os.environ.get("QT_QPA_PLATFORM")) and "xcb" not in platform:
        return f"Qt cannot use '{platform}', which the variable QT_QPA_PLATFORM asks for. Unset it."
    if not os.environ.get("DISPLAY") or any("could not connect to display" in one for one in remarks):
        return "It finds no display. Start it on a desktop, or use the command 'balancer', which needs none."
    return f"Some of Qt's X11 libraries are missing. {how_to_install(*FOR_X11)}"
