"""Making Python safe and fair for a GUI thread that runs beside workers."""

import gc
import sys

from PySide6.QtCore import QObject, QTimer


def share_interpreter(owner: QObject) -> None:
    sys.setswitchinterval(0.0002)
    # A collection that starts on a worker would free Qt objects there, and crash.
    gc.disable()
    timer = QTimer(owner)
    timer.timeout.connect(_collect)
    timer.start(1000)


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
