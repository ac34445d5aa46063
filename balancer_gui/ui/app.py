"""`balancer-gui`: starting and ending the program."""

import gc
import logging
import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from .. import __version__
from .dialogs import error_dialog
from .theme import icon
from .window import Window


def main() -> None:
    parser = ArgumentParser(prog="balancer-gui", description="Open Balancer's window.", allow_abbrev=False)
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table or a recipe to open")
    parser.add_argument("--built-ins-only", action="store_true", help="load no third-party plugin")
    parser.add_argument("--version", action="version", version=f"Balancer {__version__}")
    flags = parser.parse_args()
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Balancer")
    app.setDesktopFileName("balancer")
    app.setWindowIcon(icon("balancer"))
    error_dialog.catch_and_log()
    share_interpreter(app)
    window = Window(flags.built_ins_only)
    window.show()
    if flags.file:
        window.open(flags.file)
    status = app.exec()
    logging.shutdown()
    # All is saved by now. An orderly exit would wait for any plugin that never returns.
    os._exit(status)


def share_interpreter(owner: QObject) -> None:
    """Make Python safe and fair for a GUI thread that runs beside workers."""
    sys.setswitchinterval(0.0002)
    # A collection that starts on a worker would free Qt objects there, and crash.
    gc.disable()
    timer = QTimer(owner, interval=1000)
    timer.timeout.connect(_collect)
    timer.start()


def _collect() -> None:
    new, young, middle = gc.get_count()
    if new <= 700:
        return
    if middle >= 10:
        gc.collect(2)
    elif young >= 10:
        gc.collect(1)
    else:
        gc.collect(0)
    # Only an import makes so many. They last, and looking through them again would be a pause.
    if new > 50_000:
        gc.freeze()
