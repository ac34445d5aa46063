"""`balancer`: the window's work, without a window."""

import io
import sys
from collections.abc import Sequence

from .arguments import parser


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parser().parse_args(arguments)
    from .exit_status import status_of  # It brings in the engine, which help and a wrong flag do not need.

    return status_of(options)
