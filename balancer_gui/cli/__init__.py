"""Starts the `balancer` command. The engine is imported late, so that --help need not wait for it."""

import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from ..language_choice import start_in_chosen_language
from .arguments import parser

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main(arguments: Sequence[str] | None = None) -> int:
    flags = _parse(arguments)
    from .exit_status import run_command

    return run_command(flags)


def start() -> int:
    """Do what `main` does, tuned for a process that runs only this command.

    The libraries' objects last, so the garbage collector is told to pass them over. That is done before any
    plugin loads, whose open files must still be closed at the exit.
    """
    if os.name == "nt" and "PYTHONIOENCODING" not in os.environ:
        # A file or pipe would get the code page there, which has no minus sign and few languages' letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    start_in_chosen_language()
    flags = _parse(None)
    gc.disable()
    from .exit_status import run_command

    if "file" in flags:
        import_module("pandas")  # Arrow would, for any table.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    return run_command(flags)


def _parse(arguments: Sequence[str] | None) -> Namespace:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    return parser().parse_args(arguments)
