"""Long fuzzing of reading and writing tables: `python -m tests.long.fuzz --minutes 10`. It needs Linux."""

import multiprocessing
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

import pytest

from tests.tables.damaging import DAMAGED
from tests.tables.fuzzing import CHECKS

MEMORY_BYTES = 2**30
HANG_SECONDS = 20
READERS = {name: (check,) for name, check in DAMAGED.items()} | {"text": (DAMAGED["text"], *CHECKS)}


def main():
    parser = ArgumentParser(prog="python -m tests.long.fuzz", description="Read and write messy files.")
    parser.add_argument("--minutes", type=float, default=5, help="how long, for each reader (default: 5)")
    parser.add_argument("--seed", type=int, default=1000, help="the first seed (default: 1000)")
    parser.add_argument("--reader", choices=READERS, action="append", help="default: all")
    flags = parser.parse_args()
    return 1 if sum(fuzz(name, flags.seed, 60 * flags.minutes) for name in flags.reader or READERS) else 0


def fuzz(reader, first, seconds):
    """In a process of its own, so that a crash or a hang is counted too."""
    spawn = multiprocessing.get_context("spawn")
    end = time.monotonic() + seconds
    seed = spawn.Value("q", first)
    failures = spawn.Value("q", 0)
    while seed.value == first or time.monotonic() < end:
        with tempfile.TemporaryDirectory() as folder:
            worker = spawn.Process(target=work, args=(reader, seed, failures, end, Path(folder)))
            worker.start()
            worker.join()
        if worker.exitcode:
            fail(reader, seed, failures, "hangs" if worker.exitcode == -signal.SIGALRM else "crashes")
            seed.value += 1
    print(f"{reader}: seeds {first} to {seed.value - 1}, {failures.value} failed.", flush=True)
    return failures.value


def work(reader, seed, failures, end, folder):
    resource.setrlimit(resource.RLIMIT_DATA, (2 * MEMORY_BYTES, 2 * MEMORY_BYTES))
    warnings.simplefilter("error", RuntimeWarning)
    outcomes = Counter()
    while not outcomes or time.monotonic() < end:
        for check in READERS[reader]:
            signal.alarm(HANG_SECONDS)
            try:
                outcomes[check(seed.value, folder)] += 1
            except (Exception, pytest.fail.Exception):
                outcomes["failed"] += 1
                fail(reader, seed, failures, f"fails:\n{traceback.format_exc()}")
        if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 > MEMORY_BYTES:
            sys.exit("It took over a gigabyte.")
        seed.value += 1
    print(f"{reader}: {dict(outcomes)}", flush=True)


def fail(reader, seed, failures, how):
    failures.value += 1
    print(f"--reader {reader} --minutes 0 --seed {seed.value} {how}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
