"""Spreading numpy and Arrow work, which releases the GIL, over the machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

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
