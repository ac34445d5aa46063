"""Opens an SQLite database for reading only, leaves no files beside it, and explains its errors."""

import math
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from balancer_gui.api import Context, Message, Refusal, scratch_folder

_SECONDS_TO_WAIT = 1.0
_STEPS_BETWEEN_CHECKS = 100_000
_IN_USE = Message("Another program is writing to the database. Wait until it has finished, or close it.")


@contextmanager
def read_only(path: Path, context: Context) -> Iterator[sqlite3.Connection]:
    """Yield a connection whose queries can be cancelled. An error inside the block becomes a refusal."""
    stops: list[BaseException] = []
    started = time.monotonic()

    def is_cancelled() -> bool:
        try:
            context.progress(-math.expm1((started - time.monotonic()) / 20))  # A view's end is not known.
        except BaseException as stop:  # SQLite would swallow it.
            stops.append(stop)
        return bool(stops)

    try:
        with (
            _address_of(path.resolve()) as address,
            closing(sqlite3.connect(address, timeout=_SECONDS_TO_WAIT, uri=True)) as database,
        ):
            database.execute("PRAGMA trusted_schema = OFF")  # A view may then call only harmless functions.
            database.set_progress_handler(is_cancelled, _STEPS_BETWEEN_CHECKS)
            yield database
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_INTERRUPT":  # Ctrl+C may also arrive just before the check.
            raise (stops[0] if stops else KeyboardInterrupt()) from None
        raise _refusal(name, str(error)) from None


@contextmanager
def _address_of(path: Path) -> Iterator[str]:
    """Even a reader creates the -wal and -shm files of a database that has a write-ahead log, if it can."""
    log, index = (path.with_name(path.name + ending) for ending in ("-wal", "-shm"))
    with path.open("rb") as file:
        uses_log = file.read(19)[18:] == b"\2"
    if not uses_log or (log.exists() and index.exists()):
        yield _uri(path, "mode=ro")
        return
    # No program has it open. Neither way of reading it below takes a lock, so look for changes afterwards.
    before = _state_of(path)
    with ExitStack() as cleanup:
        if log.exists():  # It may hold committed rows.
            folder = cleanup.enter_context(scratch_folder())
            shutil.copyfile(log, folder / "copy-wal")
            yield _uri(Path(shutil.copyfile(path, folder / "copy")), "mode=ro")
        else:
            yield _uri(path, "mode=ro&immutable=1")
    if _state_of(path) != before:
        raise Refusal.of("file_locked", _IN_USE)


def _state_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _uri(path: Path, options: str) -> str:
    """`Path.as_uri` would put a Windows server's name where SQLite refuses one."""
    place = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{'' if place.startswith('/') else '/'}{place}?{options}"


def _refusal(name: str, cause: str) -> Refusal:
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return Refusal.of("file_locked", _IN_USE)
    if name == "SQLITE_NOTADB":
        return Refusal.of(
            "unsupported_file",
            "The file is not an SQLite database, or it is encrypted. "
            "Export the table as CSV from the program that made it.",
        )
    if name.startswith("SQLITE_CORRUPT"):
        return Refusal.of(
            "damaged_file", "The database is damaged or incomplete. Get a new copy of the file."
        )
    if name.startswith("SQLITE_READONLY"):
        return Refusal.of(
            "damaged_file",
            "A change to the database was interrupted. Open it once in the program that made it, "
            "which repairs it.",
        )
    return Refusal.of(
        "unsupported_file",
        "Balancer cannot read part of the database ({cause}). Choose another table, or export it as CSV.",
        cause=cause,
    )
