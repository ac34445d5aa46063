"""A file that is being written beside the one that it will replace."""

import io
import os
import re
import secrets
import shutil
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ...api.errors import Refusal

_OPEN_FILES = Path("/proc/self/fd")
_ABANDONED_SECONDS = 3600
_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
_SENT_AT_ONCE = 2**24


class _EagerFile(io.BufferedRandom):
    """It is sent to the disk while the rest is still being made, so that the last wait is short."""

    def __init__(self, file: io.FileIO) -> None:
        super().__init__(file)
        self._unsent, self._sender = 0, ThreadPoolExecutor(1, "balancer-disk")
        self._sendings: list[Future[None]] = []

    def write(self, data: Any, /) -> int:
        self._unsent += (size := super().write(data))
        if self._unsent > _SENT_AT_ONCE and all(one.done() for one in self._sendings[-1:]):
            self._unsent = 0
            self._sendings.append(self._sender.submit(os.fsync, self.fileno()))
        return size

    def finish(self) -> None:
        self.flush()
        for sending in self._sendings:  # The system tells of a failure only once.
            sending.result()
        os.fsync(self.fileno())

    def close(self) -> None:
        self._sender.shutdown()
        super().close()


class Draft:
    """On Linux it has no name until it is whole, so that not even a killed process leaves it behind."""

    def __init__(self, path: Path) -> None:
        self.path, self._final = path, Path(os.path.realpath(path))
        self._start = f".{self._final.name[:40]}."
        self._new = self._final.with_name(f"{self._start}{secrets.token_hex(4)}.part")
        self._old: Path | None = None
        self._file: _EagerFile | None = None
        self._may_be_undone = False

    def open(self) -> IO[bytes]:
        self._remove_abandoned()
        with suppress(OSError, AttributeError):
            self._file = _EagerFile(
                io.FileIO(os.open(self._final.parent, os.O_TMPFILE | os.O_RDWR, 0o666), "w+")
            )
        self._file = self._file or _EagerFile(io.FileIO(self._new, "x+"))
        return self._file

    def finish(self) -> None:
        assert self._file is not None
        self._file.finish()

    def get_ready(self, *, may_be_undone: bool) -> None:
        """All that is slow or likely to fail, so that only a renaming is left."""
        assert self._file is not None
        if not self._new.exists():
            self._name(self._file)
        self._file.close()
        self._may_be_undone = may_be_undone
        if self._final.exists():
            shutil.copymode(self._final, self._new)
        if self._final.exists() and may_be_undone:
            self._old = self._new.with_suffix(".old")
            try:
                self._old.hardlink_to(self._final)
            except OSError:
                shutil.copy2(self._final, self._old)

    def replace(self) -> None:
        _rename(self._new, self._final)

    def undo(self) -> None:
        if self._new.exists() or not self._may_be_undone:
            return
        old, self._old = self._old, None
        try:
            _rename(old, self._final) if old else self._final.unlink()
        except OSError:
            earlier = f" The earlier one is '{old}'." if old else ""
            raise Refusal(
                f"The export failed half way, and '{self.path}' could not be put back. Export again.{earlier}"
            ) from None

    def clear_away(self) -> None:
        with suppress(OSError):
            if self._file:
                self._file.close()
        for path in filter(None, (self._new, self._old)):
            with suppress(OSError):
                path.unlink()

    def _name(self, file: IO[bytes]) -> None:
        try:
            folder = os.open(_OPEN_FILES, os.O_RDONLY)
            try:
                os.link(str(file.fileno()), self._new, src_dir_fd=folder)
            finally:
                os.close(folder)
        except OSError:
            file.seek(0)
            with self._new.open("xb") as copy:
                shutil.copyfileobj(file, copy)

    def _remove_abandoned(self) -> None:
        """What a power cut left of an earlier export to this name."""
        ours = re.compile(re.escape(self._start) + r"[0-9a-f]{8}\.part")
        with suppress(OSError):
            for path in self._final.parent.glob(".*.part"):
                if ours.fullmatch(path.name) and path.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    path.unlink()


def _rename(path: Path, final: Path) -> None:
    """On Windows, a virus scanner or a synced folder can hold either file for a moment."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            path.replace(final)
            return
        time.sleep(pause)
    path.replace(final)
