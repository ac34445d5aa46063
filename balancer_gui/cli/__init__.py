"""`balancer`: the window's work, without a window."""

import io
import sys
from collections.abc import Sequence

from ..api.errors import Refusal
from ..engine.plugins.faults import OUT_OF_MEMORY
from .arguments import parser
from .terminal import tell


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parser().parse_args(arguments)
    try:
        options.command(options)
    except Refusal as refusal:
        tell(f"balancer: {refusal.with_flags()}")
    except MemoryError:
        tell(f"balancer: {OUT_OF_MEMORY}")
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        sys.stdout = io.StringIO()
        return 0
    except KeyboardInterrupt:
        return 130
    else:
        return 0
    return 1
