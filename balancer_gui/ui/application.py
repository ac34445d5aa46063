"""Creates the QApplication in the current language, and on Linux explains why if Qt cannot start.

It also applies the system's locale, receives the files that macOS asks to open, and tunes Python's garbage
collection for GUI threads.
"""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path

from PySide6.QtCore import (
    QCollator,
    QCoreApplication,
    QEvent,
    QLibraryInfo,
    QLocale,
    QObject,
    QTimer,
    QtMsgType,
    QTranslator,
    Signal,
    qInstallMessageHandler,
    qWarning,
)
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from ..language_choice import system_languages
from ..languages import ENGLISH, available_languages, current_language
from ..messages import tr
from ..messages.collation import set_collation
from ..messages.date_format import set_date_pattern
from ..messages.number_format import NumberFormat, set_number_format
from .system_libraries import X11_PACKAGES, how_to_install

_ENGLISH_KEYBOARDS = {"tr"}
"""The keys of these languages' keyboards say Ctrl, Shift and Alt, although Qt translates those names."""


class Application(QApplication):
    file_opened = Signal(Path)
    """On macOS, Finder and the Dock send their files as events."""

    def __init__(self, *qt_flags: str) -> None:
        if os.environ.get("BALANCER_IGNORE_DESKTOP"):
            QApplication.setDesktopSettingsAware(False)
        with _explain_startup_failure() if sys.platform == "linux" else nullcontext():
            super().__init__([*sys.argv[:1], *qt_flags])
        translate_qt()
        self.focusWindowChanged.connect(lambda: translate_file_dialog(self.activeModalWidget()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def use_locale(locale: QLocale | None = None) -> None:
    """Format numbers and dates and sort text by this locale, or the system's. Call it on the GUI thread."""
    locale = locale or QLocale.system()
    decimal = locale.decimalPoint()
    thousands = locale.groupSeparator()
    # Balancer always writes the digits 0 to 9, and the marks of other digits do not go with them.
    if locale.zeroDigit() != "0":
        decimal = "."
        thousands = ","
    set_number_format(NumberFormat(decimal, "" if thousands == decimal else thousands))
    set_date_pattern(None if locale.name() == "C" else locale.dateFormat(QLocale.FormatType.ShortFormat))
    alphabet = locale.collation()
    # The C locale sorts by character code, which puts every accented letter after z.
    collator = QCollator(QLocale("en_US") if alphabet.language() == QLocale.Language.C else alphabet)
    collator.compare("a", "b")  # Qt sets the collator up on first use, which must not be on a worker.
    set_collation(collator.compare)


def desktop_languages() -> list[str]:
    """Ask Qt on macOS, where a program that Finder starts has no language in its environment."""
    return QLocale.system().uiLanguages() if sys.platform == "darwin" else system_languages()


def translate_qt() -> None:
    """Load the current language for the text that Qt supplies, such as the Cancel button of a dialog."""
    app = QCoreApplication.instance()
    assert app is not None
    translator = app.findChild(QTranslator) or QTranslator(app)
    app.removeTranslator(translator)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if translator.load(f"qtbase_{current_language()}", folder):
        if current_language() in _ENGLISH_KEYBOARDS:
            translator.load(_without_key_names(translator.filePath()))
        app.installTranslator(translator)


@cache  # A translator does not copy these bytes, so they must outlive it.
def _without_key_names(path: str) -> bytes:
    """Return Qt's catalogue with the context of the keys' names renamed, so that Qt does not find them."""
    return Path(path).read_bytes().replace(b"QShortcut", b"_Shortcut")


def translate_file_dialog(dialog: QWidget | None) -> None:
    """Translate two labels of Qt's own file dialog, which some of its catalogues know only without an &."""
    if not isinstance(dialog, QFileDialog):
        return
    for label in (QFileDialog.DialogLabel.LookIn, QFileDialog.DialogLabel.FileType):
        text = dialog.labelText(label).replace("&", "")
        if (translated := dialog.tr(text)) != text:
            dialog.setLabelText(label, translated)


def language_names() -> dict[str, str]:
    """Return the name that each available language has for itself, by its code."""
    return {
        code: "English" if code == ENGLISH else QLocale(code).nativeLanguageName().title()
        for code in available_languages()
    }


@contextmanager
def _explain_startup_failure() -> Iterator[None]:
    qt_messages: list[str] = []

    def handle(kind: QtMsgType, _context: object, text: str) -> None:
        qt_messages.append(text)
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts if this returns.
            reason = _startup_failure_reason(qt_messages)
            print(tr("Balancer cannot open its window. {reason}", reason=reason), file=sys.stderr, flush=True)
            os._exit(1)

    previous_handler = qInstallMessageHandler(handle)
    yield
    qInstallMessageHandler(previous_handler)
    for text in qt_messages:
        qWarning(text)


def _startup_failure_reason(qt_messages: list[str]) -> str:
    """Find the real cause, since Qt itself always blames libxcb-cursor0."""
    if (name := os.environ.get("QT_QPA_PLATFORM")) and "xcb" not in name:
        return tr(
            "The environment variable QT_QPA_PLATFORM is set to '{name}', which Qt cannot use. Unset it.",
            name=name,
        )
    if not os.environ.get("DISPLAY") or any("could not connect to display" in text for text in qt_messages):
        return tr("No display was found. Start Balancer on a desktop, or use the command 'balancer' instead.")
    return tr("Some of Qt's X11 libraries are missing. {advice}", advice=how_to_install(*X11_PACKAGES))


def prepare_for_threads(owner: QObject) -> None:
    """Let the GUI thread get the GIL promptly, and collect garbage only on that thread."""
    sys.setswitchinterval(0.0002)
    # A collection that starts on a worker would free Qt objects there, and crash.
    gc.disable()
    timer = QTimer(owner)
    timer.timeout.connect(_collect_garbage)
    timer.start(1000)


def _collect_garbage() -> None:
    """Collect by Python's own thresholds."""
    new, young, middle = gc.get_count()
    if new > 700:
        generation = 1 if young >= 10 else 0
        gc.collect(2 if middle >= 10 else generation)
    # Only an import makes so many objects. They last, and scanning them again would cause a pause.
    if new > 50_000:
        gc.freeze()
