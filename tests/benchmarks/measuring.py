"""Timing two rivals in turn, and peak memory."""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import pyarrow as pa


@dataclass
class Race:
    name: str
    target: float
    """How many times faster than the peer Balancer should be."""
    ours: Callable
    peer: Callable
    rounds: int = 5
    between: Callable = lambda: None
    """Lets Balancer's background work end, so that it does not slow the peer."""

    def cells(self):
        times = []
        for _ in range(self.rounds):
            ours = seconds(self.ours)
            self.between()
            times.append((ours, seconds(self.peer)))
        ours, peer = map(median, zip(*times, strict=True))
        if self.target < 1:
            ratio = [f"{ours / peer:.2f} times as long", f"at most {1 / self.target:g}"]
        else:
            ratio = [f"{peer / ours:.{1 if peer > 4 * ours else 2}f} times as fast", f"{self.target:g}"]
        return [f"{ours:.3g} s", f"{peer:.3g} s", *ratio, peer / ours >= self.target]


@dataclass
class Limit:
    name: str
    unit: str
    ours: Callable
    most: float | Callable
    """A figure, or the peer's way of getting one."""
    times: float = 1
    """Balancer's figure may be this many times the peer's."""

    def cells(self):
        ours, has_peer = self.ours(), callable(self.most)
        most = self.most() if has_peer else self.most
        ours_text, most_text = (f"{value:,.0f} {self.unit}" for value in (ours, most))
        return [
            ours_text,
            most_text if has_peer else "",
            f"{ours / most:.1f} times as much" if has_peer else "",
            f"at most {self.times:g}" if has_peer else f"under {most_text}",
            ours <= self.times * most,
        ]


def print_rows(rows, only):
    for row in rows:
        if only in row.name:
            *cells, met = row.cells()
            print(
                f"| {' | '.join([row.name, *cells, '' if met is None else 'yes' if met else 'no'])} |",
                flush=True,
            )


def seconds(work):
    gc.collect()
    time.sleep(0.2)  # A rival's idle BLAS threads spin for a moment.
    start = time.perf_counter()
    answer = work()
    elapsed = time.perf_counter() - start
    del answer
    return elapsed


def extra_megabytes(work):
    """The peak of resident memory during the work, above what was in use before."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = megabytes("VmRSS")
    work()
    return megabytes("VmHWM") - before


def megabytes(figure):
    return int(re.search(rf"{figure}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
