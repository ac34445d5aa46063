"""Spreading numpy and Arrow work, which releases the GIL, over the machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from threading import Event, Lock
from typing import TypeVar

from .progress import Cancelled, Progress

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def thread_count() -> int:
    asked = os.environ.get("BALANCER_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else min(os.cpu_count() or 1, 8)


def in_parallel(
    work: Callable[[Item], Answer],
    items: Sequence[Item],
    progress: Callable[[float], None] = lambda _share: None,
    *,
    worthwhile: bool = True,
) -> Iterator[Answer]:
    """Yield `work(item)` in order. Only a few items run ahead, so memory is bounded and Cancel is quick."""
    threads = min(thread_count(), len(items)) if worthwhile else 1
    if threads <= 1:
        for done, item in enumerate(items):
            progress(done / len(items))
            yield work(item)
        return
    pool = ThreadPoolExecutor(threads, "balancer-part")
    ahead: deque[Future[Answer]] = deque()
    try:
        for done in range(len(items)):
            progress(done / len(items))
            for item in items[done + len(ahead) : done + 2 * threads]:
                # The copied context carries numpy's error settings to the other thread.
                ahead.append(pool.submit(copy_context().run, work, item))
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def slices(total: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def long_tasks(
    work: Callable[[Item, Progress], Answer], items: Sequence[Item], progress: Progress, threads: int
) -> list[Answer]:
    """For work that reports its own progress. After an error, the rest stop at their next report."""
    shares, stop, lock = [0.0] * len(items), Event(), Lock()
    rounds = progress.rounds * max(len(items) / threads, 1)

    def report(at: int, share: float, _label: str) -> None:
        if stop.is_set():
            raise Cancelled
        with lock:
            shares[at] = max(shares[at], share)
            progress(sum(shares) / len(items))

    def run(at: int) -> Answer:
        report(at, 0, "")
        answer = work(items[at], Progress(partial(report, at), forewarn=progress.forewarn, rounds=rounds))
        report(at, 1, "")
        return answer

    if threads <= 1:
        return [run(at) for at in range(len(items))]
    pool = ThreadPoolExecutor(threads, "balancer-part")
    try:
        # In order, so that of several failures the same one is told on any number of threads.
        return [
            task.result() for task in [pool.submit(copy_context().run, run, at) for at in range(len(items))]
        ]
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
