"""Writing files whole or not at all, and several files together or none of them."""

import errno
import os
import re
import stat
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO

from ...api.errors import Refusal
from .draft import Draft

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
_waiting: ContextVar[list[Draft] | None] = ContextVar("waiting", default=None)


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
