"""Provides temporary folders, and removes those that a killed process has left behind."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "balancer-scratch-"
_LOCK = "lock"
_FILES = "files"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Give an empty folder for temporary files, and remove it afterwards."""
    from filelock import FileLock  # It is slow to import, and most runs need no folder.

    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder,
        FileLock(Path(folder, _LOCK)),
    ):
        (files := Path(folder, _FILES)).mkdir()
        yield files


def remove_abandoned_scratch_folders() -> None:
    """Remove each folder that is not locked. The system releases a lock when its process ends in any way."""
    with suppress(OSError):
        for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            with suppress(OSError):  # Its process still runs, or it is another user's.
                _remove_if_abandoned(folder)


def _remove_if_abandoned(folder: Path) -> None:
    from filelock import FileLock

    if not folder.is_symlink() and (folder / _FILES).is_dir():  # Until then, it may not be locked yet.
        with FileLock(folder / _LOCK, timeout=0):
            pass
        shutil.rmtree(folder)
