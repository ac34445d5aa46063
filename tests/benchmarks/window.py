"""A real window to measure."""

import sys

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from balancer_gui.ui.app import share_interpreter
from balancer_gui.ui.window import Window
from balancer_gui.ui.workers import Worker


def start():
    app = QApplication.instance() or QApplication(sys.argv[:1])
    share_interpreter(app)
    window = Window()
    window.resize(1280, 720)
    window.show()
    settle(window)
    return window


def run_until(condition):
    """In a real event loop, which sleeps while it waits."""
    loop, timer = QEventLoop(), QTimer(interval=2)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


def settle(window):
    """Until all work is done, advice and checks included."""
    for _ in range(2):
        workers = window.findChildren(Worker)
        pauses = [timer for timer in window.findChildren(QTimer) if timer.isSingleShot()]
        run_until(
            lambda w=workers, p=pauses: all(one.idle for one in w) and not any(one.isActive() for one in p)
        )


def until_drawn(window):
    scatter = window.workspace.scatter
    run_until(lambda: window.document.worker.idle and scatter.worker.idle)
    QApplication.processEvents()


def add(window, method):
    entry = window.document.plugins.catalogue.entry(method)
    window.document.add_step(entry.step(), entry.title)
