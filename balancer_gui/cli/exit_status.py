"""Runs a command, and turns the way that it ends into a message and an exit status."""

import errno
import io
import os
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..api.scratch_folders import remove_abandoned_scratch_folders
from ..diagnostics.guards import as_warnings
from ..engine.plugins.faults import OUT_OF_MEMORY
from ..engine.result import Unsettled
from ..messages import Refusal
from . import commands
from .terminal import print_error, print_json, showing_faults


def run_command(flags: Namespace) -> int:
    remove_abandoned_scratch_folders()
    try:
        with _unwinding_on_signals(), showing_faults(flags.traceback):
            getattr(commands, flags.command)(flags)
    except Refusal as refusal:
        print_error(f"balancer: {refusal.with_flags()}")
        if isinstance(refusal, Unsettled) and getattr(flags, "json", False):
            print_json({"warnings": as_warnings([refusal.note])} | commands.note_data([refusal.note]))
    except MemoryError:
        print_error(f"balancer: {OUT_OF_MEMORY}")
    except OSError as error:
        if not _is_closed_pipe(error):  # The reader, such as `head`, may have seen enough.
            raise
        sys.stdout = io.StringIO()
        return 0
    except _Terminated as stop:
        return 128 + stop.args[0]
    except KeyboardInterrupt:
        return 130
    else:
        return 0
    return 1


def _is_closed_pipe(error: OSError) -> bool:
    """Tell whether the reader closed the pipe, which Windows reports as an invalid argument."""
    if os.name != "nt" or error.errno != errno.EINVAL:
        return isinstance(error, BrokenPipeError)
    try:
        print(flush=True)
    except OSError:
        return True
    return False


class _Terminated(KeyboardInterrupt):
    """A signal asked the process to end. The argument is the signal's number."""


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Make a termination signal raise as Ctrl+C does, so that half-written files are removed."""

    def stop(number: int, _frame: object) -> None:
        raise _Terminated(number)

    names = ("SIGTERM", "SIGHUP", "SIGBREAK") if threading.current_thread() is threading.main_thread() else ()
    with ExitStack() as restore:
        for number in (getattr(signal, name) for name in names if hasattr(signal, name)):
            if signal.getsignal(number) == signal.SIG_DFL:
                restore.callback(signal.signal, number, signal.signal(number, stop))
        yield
