"""Writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ...api.errors import Refusal

_REMEDIES = {
    errno.ENOENT: "Its folder does not exist. Create it, or choose another.",
    errno.ENOTDIR: "Its folder does not exist. Create it, or choose another.",
    errno.ENOSPC: "The disk is full. Free some space, or choose another disk.",
    errno.EDQUOT: "The disk is full. Free some space, or choose another disk.",
    errno.EACCES: "Another program has it open, or you may not write there. "
    "Close it, or choose another folder.",
}


@contextmanager
def whole_file(path: Path, sources: Collection[Path] = ()) -> Iterator[IO[bytes]]:
    """Gives a hidden file beside `path`, which takes its place only if the block ends well."""
    final = Path(os.path.realpath(path))
    draft = final.with_name(f".{final.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        check_writable(path, sources)
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if final.exists():
            shutil.copymode(final, draft)
        draft.replace(final)
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, f"{error.strerror or error}. Choose another name or folder.")
        raise Refusal(f"Cannot write '{path}'. {remedy}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def check_writable(path: Path, sources: Collection[Path] = ()) -> None:
    """Refuse now what is sure to fail, so that no work is spent first."""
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


def is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)
