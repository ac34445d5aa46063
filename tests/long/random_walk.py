"""The window's random walk, at any length: python -m tests.long.random_walk --actions 2000 --seed 1"""

import sys
from argparse import ArgumentParser
from pathlib import Path

import pytest

TEST = Path(__file__).parent.parent / "ui" / "test_random_walk.py"


def main():
    parser = ArgumentParser(prog="python -m tests.long.random_walk", description="Use the window at random.")
    parser.add_argument("--actions", type=int, default=2000, help="how many actions (default: 2000)")
    parser.add_argument("--seed", type=int, default=0, help="which actions (default: 0)")
    flags = parser.parse_args()
    if flags.actions < 2:
        parser.error("--actions must be 2 or more")
    # Through pytest, whose fixtures fail the walk on an error in a slot or on a thread left running.
    return pytest.main(
        [str(TEST), "-n0", "-s", "-m=slow", f"--walk-actions={flags.actions}", f"--walk-seed={flags.seed}"]
    )


if __name__ == "__main__":
    sys.exit(main())
