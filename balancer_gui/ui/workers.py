"""Runs slow work on background threads, with progress and Cancel, and delivers results on the GUI thread.

A worker runs one task at a time, and a new request replaces the one before it.
"""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from ..engine.plugins.faults import OUT_OF_MEMORY
from ..messages import Message, Refusal, Text
from ..numerics.progress import Cancelled, Progress
from .widgets import single_shot_timer

Output = TypeVar("Output")

_GRACE_SECONDS = 0.25
"""A replaced task may finish if it is this quick. Otherwise a dragged slider would never get a picture."""
_ABANDON_AFTER_MS = 3000
_THREAD_NAME = "balancer-task"


def any_task_running() -> bool:
    return any(thread.name == _THREAD_NAME for thread in threading.enumerate())


@dataclass(eq=False)
class Task:
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[str], object]
    label: Text
    share: float = 0.0
    started: float = 0.0
    deadline: float = math.inf
    wanted: bool = True
    forewarning: Text = ""
    """This is the task's warning of a long wait, if it gave one."""

    def report(self, share: float, label: Text) -> None:
        if time.monotonic() > self.deadline:
            raise Cancelled
        self.share = share
        self.label = label or self.label

    def forewarn(self, sentence: Message) -> None:
        self.forewarning = sentence


class _Dispatcher(QObject):
    """Passes finished tasks to the GUI thread. A worker's own signal would crash if it were just deleted."""

    finished = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.finished.connect(self._deliver)

    def _deliver(self, finished: tuple["Worker", Task, Any, BaseException | None]) -> None:
        worker, task, output, error = finished
        if isValid(worker):
            worker._deliver(task, output, error)


_shared_dispatcher = cache(_Dispatcher)


class Worker(QObject):
    busy_changed = Signal()
    abandoned = Signal()
    """A task ignored Cancel and was left to itself. Whatever it was using must not be used again."""
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: Task | None = None
        self._waiting: Task | None = None
        self._threads: dict[Task, threading.Thread] = {}
        self._abandon_timer = single_shot_timer(self, _ABANDON_AFTER_MS)
        self._abandon_timer.timeout.connect(self._abandon)
        self._dispatcher = _shared_dispatcher()

    @property
    def busy(self) -> bool:
        return self.latest_task is not None and self.latest_task.wanted

    @property
    def idle(self) -> bool:
        """This is true when nothing runs, not even a cancelled task that has yet to notice."""
        return self._running is None

    @property
    def latest_task(self) -> Task | None:
        return self._waiting or self._running

    def submit(
        self,
        work: Callable[[Progress], Output],
        done: Callable[[Output], object],
        failed: Callable[[str], object] | None = None,
        label: Text = "",
    ) -> None:
        """`work` runs on a thread and must touch no widget. `done` and `failed` run on the GUI thread."""
        self._waiting = Task(work, done, failed or self.refused.emit, label or Message("Working"))
        if self._running is None:
            self._start_next()
        else:
            self._stop_by(self._running.started + _GRACE_SECONDS)
        self.busy_changed.emit()

    def cancel(self) -> None:
        self._waiting = None
        if self._running is not None:
            self._running.wanted = False
            self._stop_by(0.0)
        self.busy_changed.emit()

    @staticmethod
    def stop_all(owner: QObject, seconds: float) -> None:
        """Cancel every worker under `owner`, and give their threads this long to tidy up."""
        workers = owner.findChildren(Worker)
        end = time.monotonic() + seconds
        for worker in workers:
            worker.cancel()
        for thread in [thread for worker in workers for thread in worker._threads.values()]:
            thread.join(max(end - time.monotonic(), 0))

    def _stop_by(self, deadline: float) -> None:
        assert self._running is not None
        self._running.deadline = min(self._running.deadline, deadline)
        if not self._abandon_timer.isActive():
            self._abandon_timer.start()

    def _start_next(self) -> None:
        self._abandon_timer.stop()
        self._running = self._waiting
        self._waiting = None
        if (task := self._running) is not None:
            task.started = time.monotonic()
            # Unlike a QThread or a pool, a daemon thread lets the program end while a plugin hangs.
            self._threads[task] = threading.Thread(None, self._perform, _THREAD_NAME, [task], daemon=True)
            self._threads[task].start()

    def _perform(self, task: Task) -> None:
        output = None
        error: BaseException | None = None
        # An expected error is made anew, so that its traceback does not keep the task's data alive.
        try:
            output = task.work(Progress(task.report, forewarn=task.forewarn))
        except Refusal as refusal:
            error = Refusal.of(refusal.kind, refusal.message)
        except MemoryError:
            error = Refusal.of("out_of_memory", OUT_OF_MEMORY)
        except Cancelled:
            error = Cancelled()
        except BaseException as unexpected:
            error = unexpected
        self._dispatcher.finished.emit((self, task, output, error))

    def _deliver(self, task: Task, output: Any, error: BaseException | None) -> None:
        self._threads.pop(task).join()
        if task is not self._running:
            return
        is_replaced = self._waiting is not None
        try:
            if task.wanted and error is None:
                task.done(output)
            elif task.wanted and not is_replaced and not isinstance(error, Cancelled):
                task.failed(str(error.message) if isinstance(error, Refusal) else "")
        finally:
            self._start_next()
            self.busy_changed.emit()
        if error is not None and not isinstance(error, Refusal | Cancelled):
            raise error

    def _abandon(self) -> None:
        self.abandoned.emit()
        self._start_next()
        self.busy_changed.emit()
