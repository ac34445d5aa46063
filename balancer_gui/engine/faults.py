"""Turning whatever a plugin raises into a message."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..api.errors import Refusal
from ..api.phrases import shortened
from ..api.result_checks import MalformedResult

PLUGIN_FAULTS = (Exception, SystemExit)
OUT_OF_MEMORY = "The computer ran out of memory. Close other programs, or use fewer rows or columns."

log = logging.getLogger("balancer")
log.addHandler(logging.NullHandler())


def described(fault: BaseException) -> str:
    log.error("A plugin failed", exc_info=fault)
    if isinstance(fault, SystemExit):
        return "It tried to exit the program (sys.exit)."
    return f"{type(fault).__name__}: {shortened(str(fault), 300).rstrip('.')}."


@contextmanager
def calling_plugin(plugin: str) -> Iterator[None]:
    """Anything that goes wrong inside becomes a Refusal."""
    advice = "Remove the step, or ask the plugin's author."
    try:
        with np.errstate(all="ignore"):  # The host checks the results instead.
            yield
    except Refusal:
        raise
    except MemoryError:
        raise Refusal(OUT_OF_MEMORY) from None
    except MalformedResult as fault:
        raise Refusal(f"The plugin '{plugin}' gave a malformed result: {fault}. {advice}") from fault
    except PLUGIN_FAULTS as fault:
        raise Refusal(f"The plugin '{plugin}' failed. {described(fault)} {advice}") from fault
