"""Makes the single-shot timers that put work off until the analyst pauses."""

from PySide6.QtCore import QObject, QTimer


def single_shot_timer(parent: QObject, milliseconds: int) -> QTimer:
    """Return a timer that fires once, this long after it was last started.

    Under a Turkish locale, PySide6 fails on a constructor's keyword that starts with 'i', such as `interval`.
    """
    timer = QTimer(parent)
    timer.setSingleShot(True)
    timer.setInterval(milliseconds)
    return timer
