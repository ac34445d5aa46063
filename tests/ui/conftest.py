import gc
import threading

import pytest
from shiboken6 import isValid

from balancer_gui.ui.window import Window
from tests.ui.analyst import Analyst, spin, wait_until


@pytest.fixture
def start(qtbot, monkeypatch):
    """Starts windows. Afterwards, a thread that outlives them fails the test."""
    windows = []

    def start_window(**flags):
        windows.append(window := Window(**flags))
        window.resize(1280, 720)
        window.show()
        analyst = Analyst(window, monkeypatch)
        analyst.settle()
        return analyst

    gc.disable()  # As in the app: a collection on a worker would free Qt objects there.
    yield start_window
    windows = list(filter(isValid, windows))  # A change of language deletes one.
    for window in windows:
        window.close_unsaved()
    wait_until(lambda: not any(thread.name.startswith("balancer") for thread in threading.enumerate()), 10)
    for window in windows:
        window.deleteLater()
    spin()
    gc.collect(1)
    gc.enable()


@pytest.fixture
def analyst(start):
    return start()


@pytest.fixture
def two_classes(analyst):
    analyst.press("Two classes")
    return analyst
