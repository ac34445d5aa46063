"""Running the kit's trials, and the rules that hold for every kind of method."""

from collections.abc import Callable, Mapping, Sequence
from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...messages import Refusal, place_of
from ...numerics.progress import Cancelled
from ..array_checks import MalformedResult
from ..context import Context


class Broken(Exception):
    """A rule that a method broke, as 'rule: what happened'."""


@singledispatch
def trials_for(method: object) -> Mapping[str, Callable[[], object]]:
    """A trial for each of the kit's tables. Each kind of method registers its own."""
    raise NotImplementedError


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Broken(fault)


def faults_in(trials: Mapping[str, Callable[[], object]]) -> list[str]:
    """Run each table's trial. A fault is told once, with the first table that showed it."""
    faults: dict[str, str] = {}
    refusals = []
    for table, trial in trials.items():
        try:
            with np.errstate(all="ignore"):  # As in the host, which checks the results instead.
                trial()
        except Refusal as refusal:
            refusals.append(str(refusal))
            if not str(refusal):
                faults.setdefault("refusal: it gives the analyst no advice", table)
        except Broken as fault:
            faults.setdefault(str(fault), table)
        except MalformedResult as fault:
            faults.setdefault(f"malformed result: {fault}{place_of(fault)}", table)
        except (Exception, SystemExit) as fault:
            rule = "input untouched" if "read-only" in str(fault) else "failure"
            faults.setdefault(f"{rule}: {fault!r}{place_of(fault)}", table)
    if len(refusals) == len(trials):
        return [f"refusal: it refused every table, so nothing could be checked ({refusals[0]})"]
    return [f"{fault} (on a table with {table})" for fault, table in faults.items()]


def same(ones: Sequence[NDArray[Any]], others: Sequence[NDArray[Any]]) -> bool:
    return len(ones) == len(others) and all(
        np.array_equal(one, other, equal_nan=True) for one, other in zip(ones, others, strict=True)
    )


def check_cancel(work: Callable[[Context], object]) -> None:
    calls: list[float] = []
    work(Context(progress=calls.append))
    require(calls, "cancel: it never calls context.progress, so the analyst cannot stop it")
    for allowed in {0, len(calls) - 1}:
        require(_stops(work, allowed), "cancel: it goes on after context.progress has raised")


def _stops(work: Callable[[Context], object], allowed: int) -> bool:
    left = iter(range(allowed))

    def progress(_share: float) -> None:
        if next(left, None) is None:
            raise Cancelled

    try:
        work(Context(progress=progress))
    except Cancelled:
        return True
    return False
