import threading

import shiboken6
from PySide6.QtCore import QObject

from balancer_gui.ui import workers
from tests.ui.analyst import spin, wait_until


def test_a_worker_may_be_deleted_with_its_dialog_just_as_its_task_ends(qapp):
    answers = []
    for turn in range(300):
        owner = QObject()
        workers.Worker(owner).submit(lambda _, turn=turn: sum(range(turn * 10)), answers.append)
        shiboken6.delete(owner)
    wait_until(lambda: not any(thread.name.startswith("balancer") for thread in threading.enumerate()))
    spin()
    assert answers == []
