"""Runs numpy and Arrow work, which releases the GIL, on several threads, and can limit BLAS to one thread."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache, partial
from threading import Event, Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from .progress import Cancelled, OnProgress, Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread_pools = cache(ThreadpoolController)


def thread_count() -> int:
    asked = os.environ.get("BALANCER_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else min(os.cpu_count() or 1, 8)


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    progress: OnProgress = lambda _share: None,
    *,
    worthwhile: bool = True,
    most_threads: int | None = None,
) -> Iterator[Result]:
    """Yield `work(item)` in order. Only a few items run ahead, so memory is bounded and Cancel is quick."""
    threads = min(thread_count(), len(items), most_threads or len(items)) if worthwhile else 1
    if threads <= 1:
        for done, item in enumerate(items):
            progress(done / len(items))
            yield work(item)
        return
    pool = ThreadPoolExecutor(threads, "balancer-part")
    ahead: deque[Future[Result]] = deque()
    try:
        for done in range(len(items)):
            progress(done / len(items))
            for item in items[done + len(ahead) : done + 2 * threads]:
                # The copied context carries numpy's error settings to the other thread.
                ahead.append(pool.submit(copy_context().run, work, item))
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def read_ahead(items: Iterator[Item]) -> Generator[Item, None, None]:
    """Yield the items, while another thread makes the next one. None is not an item."""
    if thread_count() == 1:
        yield from items
        return

    def following() -> Item | None:
        return next(items, None)

    with ThreadPoolExecutor(1, "balancer-part") as pool:
        coming = pool.submit(copy_context().run, following)
        while (item := coming.result()) is not None:
            coming = pool.submit(copy_context().run, following)
            yield item


def slices(total: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def run_tasks(
    work: Callable[[Item, Progress], Result], items: Sequence[Item], progress: Progress, threads: int
) -> list[Result]:
    """Run tasks that report their own progress. After an error, the rest stop at their next report."""
    shares = [0.0] * len(items)
    stop = Event()
    lock = Lock()
    rounds = progress.rounds * max(len(items) / threads, 1)

    def report(index: int, share: float, _label: str) -> None:
        if stop.is_set():
            raise Cancelled
        with lock:
            shares[index] = max(shares[index], share)
            progress(sum(shares) / len(items))

    def run(index: int) -> Result:
        report(index, 0, "")
        own_progress = Progress(partial(report, index), forewarn=progress.forewarn, rounds=rounds)
        result = work(items[index], own_progress)
        report(index, 1, "")
        return result

    if threads <= 1:
        return [run(index) for index in range(len(items))]
    pool = ThreadPoolExecutor(threads, "balancer-part")
    try:
        tasks = [pool.submit(copy_context().run, run, index) for index in range(len(items))]
        # Waiting in order means that, of several failures, the same one is raised on any number of threads.
        return [task.result() for task in tasks]
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def one_blas_thread() -> AbstractContextManager[object]:
    """Hold numpy's matrix products to one thread. More would compete with work that is already parallel."""
    return _thread_pools().limit(limits=1, user_api="blas")
