"""Turning whatever a plugin raises into a message."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ...api.array_checks import MalformedResult
from ...messages import Refusal, place_of, shortened
from ...numerics.progress import Cancelled
from .running import running

STOPS = (Cancelled, KeyboardInterrupt)
"""The analyst's own ways to stop. Anything else that a plugin raises is its fault."""
OUT_OF_MEMORY = "The computer ran out of memory. Close other programs, or use fewer rows or columns."

log = logging.getLogger("balancer")
log.addHandler(logging.NullHandler())


def described(fault: BaseException) -> str:
    """What it is, and where in the plugin it was raised. The traceback goes to the log."""
    log.error("A plugin failed", exc_info=fault)
    where = place_of(fault)
    if isinstance(fault, SystemExit):
        return f"It tried to exit the program with sys.exit{where}."
    try:
        text = shortened(str(fault), 300).rstrip(".")
    except Exception:  # Putting it into words runs the plugin's code too.
        text = ""
    return f"{type(fault).__name__}: {text}{where}." if text else f"{type(fault).__name__}{where}."


@contextmanager
def calling_plugin(plugin: str, hint: str = "", way_out: str = "Remove the step") -> Iterator[None]:
    """Anything that goes wrong inside becomes a Refusal."""
    advice = f"{way_out}, or ask the plugin's author. {hint}".strip()
    try:
        with running(plugin), np.errstate(all="ignore"):  # The host checks the results instead.
            yield
    except (Refusal, *STOPS):
        raise
    except MemoryError:
        raise Refusal(OUT_OF_MEMORY) from None
    except MalformedResult as fault:
        log.error("A plugin gave a malformed result", exc_info=fault)
        raise Refusal(
            f"The plugin '{plugin}' gave a malformed result: {fault}{place_of(fault)}. {advice}"
        ) from fault
    except BaseException as fault:
        raise Refusal(
            f"The plugin '{plugin}' failed. {described(fault)} {advice}", flag="--traceback"
        ) from fault
