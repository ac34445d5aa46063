"""Runs the `balancer-gui` command: opens the main window, or says why it cannot, and runs the event loop."""

import gc
import logging
import os
import sys
import traceback
from argparse import ArgumentParser
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from ..language_choice import start_in_chosen_language
from ..messages import Refusal, tr
from ..version import __version__

if TYPE_CHECKING:
    from .application import Application
    from .window import Window


def main() -> None:
    start_in_chosen_language()
    description = tr("Open Balancer's window.")
    parser = ArgumentParser(prog="balancer-gui", description=description, allow_abbrev=False)
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=tr("the table or recipe to open"))
    parser.add_argument("--built-ins-only", action="store_true", help=tr("do not load third-party plugins"))
    parser.add_argument("--version", action="version", version=f"Balancer {__version__}")
    flags = parser.parse_args()
    try:
        app = _start(flags.file, flags.built_ins_only)
    except Exception as error:
        _show_failure(error)
    from .workers import any_task_running

    status = app.exec()
    if not any_task_running():  # A running task might be using Qt.
        app.shutdown()  # Only now does Qt hand the system what was copied to the clipboard.
    logging.shutdown()
    # Everything is saved by this point. An orderly exit would wait for any plugin that never returns.
    os._exit(status)


def _start(file: Path | None, built_ins_only: bool) -> "Application":
    gc.disable()  # `prepare_for_threads` takes garbage collection over later.
    # Once PySide is loaded, it reads the source of every module that is imported. So these go first.
    for name in ("..tables.reading", "..evaluation.recommendation"):
        import_module(name, __package__)
    from .system_libraries import DRAWING_PACKAGES, X11_PACKAGES, importing_qt

    try:
        with importing_qt(*DRAWING_PACKAGES, *X11_PACKAGES):
            from .application import Application, desktop_languages, prepare_for_threads, use_locale
    except Refusal as refusal:
        sys.exit(tr("Balancer cannot open its window. {reason}", reason=refusal.message))
    from .dialogs import error_dialog
    from .theme import icon
    from .window import Window

    start_in_chosen_language(desktop_languages())
    # macOS sends the command line's file again as an event, unless Qt has seen it.
    app = Application(*(sys.argv[1:] if sys.platform == "darwin" else ()))
    use_locale()
    app.setApplicationName("Balancer")
    app.setDesktopFileName("balancer")
    app.setWindowIcon(icon("balancer"))
    error_dialog.install_exception_hook()
    prepare_for_threads(app)
    Window.latest = Window(built_ins_only)
    app.file_opened.connect(lambda path: Window.latest.open(path))
    show(Window.latest, file)
    return app


def _show_failure(error: Exception) -> NoReturn:
    """Say why the window cannot open. An app that is started from a menu has no terminal to say it on."""
    details = "".join(traceback.format_exception(error))
    logging.getLogger("balancer").error("The window could not open", exc_info=error)
    text = tr("Balancer cannot open its window.")
    print(details + text, file=sys.stderr, flush=True)
    with suppress(Exception):  # Qt itself may be what failed.
        from PySide6.QtWidgets import QApplication, QMessageBox

        from .application import Application

        _app = QApplication.instance() or Application()
        box = QMessageBox(QMessageBox.Icon.Critical, "Balancer", text)
        advice = tr("To report this problem, copy the details. Your files and saved work are not affected.")
        box.setInformativeText(advice)
        box.setDetailedText(details)
        box.exec()
    logging.shutdown()
    os._exit(1)


def show(window: "Window", file: Path | None) -> None:
    window.show()
    if file:
        window.open(file)
