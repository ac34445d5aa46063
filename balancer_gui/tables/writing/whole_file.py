"""Writing files whole or not at all, and several files together or none of them."""

import errno
import io
import os
import re
import secrets
import shutil
import stat
import time
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

from ...messages import Refusal

_OPEN_FILES = Path("/proc/self/fd")
_ABANDONED_SECONDS = 3600
_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
_SENT_AT_ONCE = 2**24
_LOCKED = "Another program has it open, or you may not write there. Close it, or choose another folder."
_REMEDIES = {
    errno.ENOENT: "Its folder does not exist. Create it, or choose another.",
    errno.ENOTDIR: "Its folder does not exist. Create it, or choose another.",
    errno.ENOSPC: "The disk is full. Free some space, or choose another disk.",
    errno.EDQUOT: "The disk is full. Free some space, or choose another disk.",
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EBUSY), _LOCKED),
}
_LONG_PATH = 244
"""Windows stops at 259 characters, and a draft's name is up to 15 longer."""
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)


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


_waiting: ContextVar[list[Draft] | None] = ContextVar("waiting", default=None)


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


def _rename(path: Path, final: Path) -> None:
    """On Windows, a virus scanner or a synced folder can hold either file for a moment."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            path.replace(final)
            return
        time.sleep(pause)
    path.replace(final)


@contextmanager
def all_or_none() -> Iterator[list[Draft]]:
    """Every `whole_file` inside waits for the end of the outermost such block."""
    if (drafts := _waiting.get()) is not None:
        yield drafts
        return
    token = _waiting.set(drafts := [])
    try:
        yield drafts
        _put_in_place(drafts)
    finally:
        _waiting.reset(token)
        for draft in drafts:
            draft.clear_away()


@contextmanager
def whole_file(path: Path, sources: Collection[Path] = ()) -> Iterator[IO[bytes]]:
    """Gives a hidden file beside `path`, which takes its place only if the block ends well."""
    with all_or_none() as drafts, _refusing(path), ExitStack() as unless_whole:
        check_writable(path, sources)
        unless_whole.callback((draft := Draft(path)).clear_away)
        yield draft.open()
        draft.finish()
        drafts.append(draft)
        unless_whole.pop_all()


def _put_in_place(drafts: list[Draft]) -> None:
    for draft in drafts:
        with _refusing(draft.path):
            draft.get_ready(may_be_undone=len(drafts) > 1)
    with ExitStack() as undo:
        for draft in drafts:
            undo.callback(draft.undo)
            with _refusing(draft.path, " No file was changed." if len(drafts) > 1 else ""):
                draft.replace()
        undo.pop_all()


@contextmanager
def _refusing(path: Path, outcome: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, f"{error.strerror or error}. Choose another name or folder.")
        if os.name == "nt" and error.errno == errno.ENOENT and len(str(path.absolute())) > _LONG_PATH:
            remedy = "Its path is too long for Windows. Choose a shorter name, or a folder nearer the top."
        raise Refusal(f"Cannot write '{path}'. {remedy}{outcome}") from None


def check_writable(path: Path, sources: Collection[Path] = ()) -> None:
    """Refuse now what is sure to fail, so that no work is spent first."""
    if os.name == "nt" and (fault := windows_name_fault(path.name)):
        raise Refusal(f"Cannot write '{path}'. {fault} Choose another name.")
    if any(is_same_file(path, source) for source in sources):
        raise Refusal(
            f"'{path.name}' is a source file, which Balancer never overwrites. Choose another name."
        )
    if not os.path.isdir(path.absolute().parent):  # noqa: PTH112 - Path.is_dir raises where this says no.
        raise Refusal(f"Cannot write '{path}'. {_REMEDIES[errno.ENOENT]}")
    with suppress(OSError):
        if not stat.S_ISREG(mode := path.stat().st_mode):
            raise Refusal(f"Cannot write '{path}'. It is a folder or a device. Choose another name.")
        if not mode & 0o222:
            raise Refusal(
                f"Cannot write '{path}'. It is read-only. Choose another name, or allow changes to it."
            )
    if os.name == "nt":  # There, a file that Excel has open cannot be replaced.
        with _refusing(path), suppress(FileNotFoundError):
            path.open("r+b").close()


def windows_name_fault(name: str) -> str:
    """Windows would write some of these to a device, to a hidden part of a file, or under another name."""
    if device := _DEVICE.fullmatch(name):
        return f"Windows keeps the name '{device[1]}' for a device."
    if re.search(r'[<>:"|?*\x00-\x1f]', name):
        return 'On Windows a name cannot hold any of < > : " | ? *.'
    return "On Windows a name cannot end in a dot or a space." if name.endswith((".", " ")) else ""


def is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        with suppress(OSError):  # Windows raises for some paths that it cannot follow.
            return os.path.realpath(one) == os.path.realpath(other)
        return False
