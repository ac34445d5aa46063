"""Long fuzzing of reading and writing tables: `python -m tests.long.fuzz --minutes 10`."""

import sys
import tempfile
import time
import traceback
import warnings
from argparse import ArgumentParser
from pathlib import Path

import pytest

from tests.tables.fuzzing import CHECKS


def main():
    parser = ArgumentParser(prog="python -m tests.long.fuzz", description="Read and write messy files.")
    parser.add_argument("--minutes", type=float, default=5, help="how long to go on (default: 5)")
    parser.add_argument("--seed", type=int, default=1000, help="the first seed (default: 1000)")
    flags = parser.parse_args()
    warnings.simplefilter("error", RuntimeWarning)
    seed, failures, end = flags.seed, 0, time.monotonic() + 60 * flags.minutes
    with tempfile.TemporaryDirectory() as folder:
        while seed == flags.seed or time.monotonic() < end:
            for check in CHECKS:
                try:
                    check(seed, Path(folder))
                except (Exception, pytest.fail.Exception):
                    failures += 1
                    print(f"{check.__name__} fails. To repeat it: --minutes 0 --seed {seed}", flush=True)
                    traceback.print_exc()
            seed += 1
    print(f"Seeds {flags.seed} to {seed - 1}: {failures} failed.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
