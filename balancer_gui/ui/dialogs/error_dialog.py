"""Logs each unexpected exception and shows it in a dialog, so that the window can go on."""

import faulthandler
import logging
import platform
import sys
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QApplication, QMessageBox

from ...engine.plugins.faults import log
from ...home import home
from ...messages import tr
from ...version import __version__
from .standard_dialogs import message_box

_NAME = "error_dialog"


def log_file() -> Path:
    return home() / "balancer.log"


def install_exception_hook() -> None:
    sys.excepthook = _show_exception
    with suppress(OSError):
        home().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=2**20, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(handler)
        faulthandler.enable((home() / "crash.log").open("a"))  # The other log's file changes as it fills.


def _show_exception(_kind: type[BaseException], error: BaseException, _stack: TracebackType | None) -> None:
    log.error("An unexpected error", exc_info=error)
    # An error in painting would otherwise bring one dialog after another.
    if any(box.objectName() == _NAME and box.isVisible() for box in QApplication.topLevelWidgets()):
        return
    details = f"Balancer {__version__} on {platform.platform()}\n{''.join(traceback.format_exception(error))}"
    text = tr("Balancer had an unexpected error. Your table and steps are still open.")
    box = message_box(QApplication.activeWindow(), text, QMessageBox.Icon.Critical)
    box.setObjectName(_NAME)
    box.setInformativeText(
        tr("To report the error, copy the details. They are also saved in {file}.", file=log_file())
    )
    box.setDetailedText(details)
    copy = box.addButton(tr("Copy details"), QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    box.open()
    box.destroyed.connect(lambda: box)  # With no parent, this keeps it alive until it is closed.
