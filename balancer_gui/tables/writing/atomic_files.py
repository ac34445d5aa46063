"""Writes files atomically: each is written whole or not at all, and several are replaced all or none.

A file is first written as a hidden draft in the same folder, and is renamed at the end. It also refuses paths
that cannot be written or are source files, and explains why a write failed.
"""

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

from ...messages import Message, Refusal

_OPEN_FILES = Path("/proc/self/fd")
_ABANDONED_SECONDS = 3600
_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
_SYNC_BYTES = 2**24
_NO_FOLDER = ("no_folder", Message("The folder does not exist. Create it, or choose another folder."))
_DISK_FULL = ("disk_full", Message("The disk is full. Free some space, or choose another disk."))
_LOCKED = (
    "file_locked",
    Message(
        "The file is open in another program, or you do not have permission to write there. "
        "Close the file, or choose another folder."
    ),
)
_PATH_TOO_LONG = (
    "path_too_long",
    Message("The path is too long for Windows. Choose a shorter file name, or a folder with a shorter path."),
)
_REASONS = {
    **dict.fromkeys((errno.ENOENT, errno.ENOTDIR), _NO_FOLDER),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), _DISK_FULL),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EBUSY), _LOCKED),
}
_LONG_PATH = 244
"""Windows stops at 259 characters, and a draft's name is up to 15 longer."""
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)


class Draft:
    """A file being written. On Linux it has no name until it is whole, so a killed process leaves nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._final = Path(os.path.realpath(path))
        self._prefix = f".{self._final.name[:40]}."
        self._new = self._final.with_name(f"{self._prefix}{secrets.token_hex(4)}.part")
        self._old: Path | None = None
        self._file: _SyncingFile | None = None
        self._may_be_undone = False

    def open(self) -> IO[bytes]:
        self._remove_abandoned()
        with suppress(OSError, AttributeError):
            descriptor = os.open(self._final.parent, os.O_TMPFILE | os.O_RDWR, 0o666)
            self._file = _SyncingFile(io.FileIO(descriptor, "w+"))
        self._file = self._file or _SyncingFile(io.FileIO(self._new, "x+"))
        return self._file

    def finish(self) -> None:
        assert self._file is not None
        self._file.finish()

    def prepare(self, *, may_be_undone: bool) -> None:
        """Do all that is slow or likely to fail, so that only a renaming is left."""
        assert self._file is not None
        if not self._new.exists():
            self._give_name(self._file)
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
        old = self._old
        self._old = None
        try:
            _rename(old, self._final) if old else self._final.unlink()
        except OSError:
            template = Message(
                "The export failed before it finished, and the change to '{path}' could not be undone. "
                "Export again."
            )
            earlier = (
                Message("The previous version of the file is saved as '{path}'.", path=str(old))
                if old
                else None
            )
            message = Message.join([Message(template, path=str(self.path)), earlier])
            raise Refusal.of("undo_failed", message) from None

    def clean_up(self) -> None:
        with suppress(OSError):
            if self._file:
                self._file.close()
        for path in filter(None, (self._new, self._old)):
            with suppress(OSError):
                path.unlink()

    def _give_name(self, file: IO[bytes]) -> None:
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
        """Remove what a power cut left of an earlier export to this name."""
        ours = re.compile(re.escape(self._prefix) + r"[0-9a-f]{8}\.part")
        with suppress(OSError):
            for path in self._final.parent.glob(".*.part"):
                if ours.fullmatch(path.name) and path.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    path.unlink()


_pending_drafts: ContextVar[list[Draft] | None] = ContextVar("pending_drafts", default=None)


class _SyncingFile(io.BufferedRandom):
    """A file that is synced to the disk while the rest is still being made, so the last wait is short."""

    def __init__(self, file: io.FileIO) -> None:
        super().__init__(file)
        self._unsynced = 0
        self._executor = ThreadPoolExecutor(1, "balancer-disk")
        self._syncs: list[Future[None]] = []

    def write(self, data: Any, /) -> int:
        self._unsynced += (size := super().write(data))
        if self._unsynced > _SYNC_BYTES and all(sync.done() for sync in self._syncs[-1:]):
            self._unsynced = 0
            self._syncs.append(self._executor.submit(os.fsync, self.fileno()))
        return size

    def finish(self) -> None:
        self.flush()
        for sync in self._syncs:  # The system reports a failure only once.
            sync.result()
        os.fsync(self.fileno())

    def close(self) -> None:
        self._executor.shutdown()
        super().close()


def _rename(path: Path, final: Path) -> None:
    """Rename with retries, since on Windows a virus scanner or a synced folder can hold a file briefly."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            path.replace(final)
            return
        time.sleep(pause)
    path.replace(final)


@contextmanager
def all_or_none() -> Iterator[list[Draft]]:
    """Put every `atomic_write` of the block in place together, when the outermost such block ends well."""
    if (drafts := _pending_drafts.get()) is not None:
        yield drafts
        return
    token = _pending_drafts.set(drafts := [])
    try:
        yield drafts
        _put_in_place(drafts)
    finally:
        _pending_drafts.reset(token)
        for draft in drafts:
            draft.clean_up()


@contextmanager
def atomic_write(path: Path, sources: Collection[Path] = ()) -> Iterator[IO[bytes]]:
    """Yield a hidden file beside `path`, which takes its place only if the block ends well."""
    with all_or_none() as drafts, _refusing(path), ExitStack() as on_failure:
        check_writable(path, sources)
        on_failure.callback((draft := Draft(path)).clean_up)
        yield draft.open()
        draft.finish()
        drafts.append(draft)
        on_failure.pop_all()


def _put_in_place(drafts: list[Draft]) -> None:
    for draft in drafts:
        with _refusing(draft.path):
            draft.prepare(may_be_undone=len(drafts) > 1)
    with ExitStack() as undo:
        for draft in drafts:
            undo.callback(draft.undo)
            with _refusing(draft.path, Message("No file was changed.") if len(drafts) > 1 else None):
                draft.replace()
        undo.pop_all()


@contextmanager
def _refusing(path: Path, outcome: Message | None = None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        other = Message("{reason}. Choose another name or folder.", reason=error.strerror or str(error))
        kind, reason = _REASONS.get(error.errno or 0, ("write_failed", other))
        if os.name == "nt" and error.errno == errno.ENOENT and len(str(path.absolute())) > _LONG_PATH:
            kind, reason = _PATH_TOO_LONG
        raise _cannot_write(path, kind, reason, outcome) from None


def _cannot_write(path: Path, kind: str, *sentences: Message | None) -> Refusal:
    return Refusal.of(kind, "Cannot write '{path}'. {reason}", path=str(path), reason=Message.join(sentences))


def check_writable(path: Path, sources: Collection[Path] = ()) -> None:
    """Refuse at once what is sure to fail, so that no work is spent first."""
    if os.name == "nt" and (problem := windows_name_problem(path.name)):
        raise _cannot_write(path, "invalid_file_name", problem, Message("Choose another name."))
    if any(is_same_file(path, source) for source in sources):
        template = Message(
            "'{name}' is an input file, and Balancer never overwrites input files. Choose another name."
        )
        raise Refusal.of("overwrites_source", template, name=path.name)
    if not os.path.isdir(path.absolute().parent):  # noqa: PTH112 - Path.is_dir raises where this says no.
        raise _cannot_write(path, *_NO_FOLDER)
    with suppress(OSError):
        if not stat.S_ISREG(mode := path.stat().st_mode):
            reason = Message("A folder or a device already has this name. Choose another name.")
            raise _cannot_write(path, "not_a_file", reason)
        if not mode & 0o222:
            reason = Message("The file is read-only. Choose another name, or allow changes to the file.")
            raise _cannot_write(path, "read_only", reason)
    if os.name == "nt":  # There, a file that Excel has open cannot be replaced.
        with _refusing(path), suppress(FileNotFoundError):
            path.open("r+b").close()


def windows_name_problem(name: str) -> Message | None:
    """Explain a name that Windows refuses, or writes to a device, a hidden stream or another name."""
    if device := _DEVICE.fullmatch(name):
        return Message("Windows reserves the name '{name}' for a device.", name=device[1])
    if re.search(r'[<>:"|?*\x00-\x1f]', name):
        return Message('On Windows, a file name cannot contain the characters < > : " | ? or *.')
    return (
        Message("On Windows, a file name cannot end with a dot or a space.")
        if name.endswith((".", " "))
        else None
    )


def is_same_file(first: Path, second: Path) -> bool:
    with suppress(OSError):
        return first.samefile(second)
    with suppress(OSError):  # Windows raises for some paths that it cannot follow.
        return os.path.realpath(first) == os.path.realpath(second)
    return False
