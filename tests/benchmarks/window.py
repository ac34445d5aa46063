"""Starts and drives a real window for the benchmarks."""

import sys
from functools import partial

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from balancer_gui.ui.application import prepare_for_threads
from balancer_gui.ui.window import Window
from balancer_gui.ui.workers import Worker


def start():
    app = QApplication.instance() or QApplication(sys.argv[:1])
    prepare_for_threads(app)
    window = Window()
    window.resize(1280, 720)
    window.show()
    settle(window)
    return window


def run_until(condition):
    """Wait in a real event loop, which sleeps while it waits."""
    loop = QEventLoop()
    timer = QTimer()
    timer.setInterval(2)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


def settle(window):
    """Wait until all work is done, advice and checks included."""
    for _ in range(2):
        workers = window.findChildren(Worker)
        pauses = [timer for timer in window.findChildren(QTimer) if timer.isSingleShot()]
        run_until(partial(are_done, workers, pauses))


def are_done(workers, pauses):
    """An editor takes its workers and timers with it."""
    return all(worker.idle for worker in filter(isValid, workers)) and not any(
        timer.isActive() for timer in filter(isValid, pauses)
    )


def until_drawn(window):
    scatter = window.workspace.scatter
    run_until(lambda: window.document.worker.idle and scatter.worker.idle)
    QApplication.processEvents()


def add(window, method):
    entry = window.document.plugins.catalogue.entry(method)
    window.document.add_step(entry.step(), entry.title)
