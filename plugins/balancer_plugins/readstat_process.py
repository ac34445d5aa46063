"""Runs pyreadstat in another process, since a damaged file can crash it and it cannot be cancelled.

This module is outside `formats`, so that the other process need not import the rest of Balancer.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

_MOST_CELLS = 500_000_000


class ReadstatFailed(Exception):
    """pyreadstat could not do the work. The text, if there is any, is the library's own."""


class ReadstatCrashed(ReadstatFailed):
    """The other process died."""


class ImpossibleRowCount(ReadstatFailed):
    """The header claims far more cells than a file of its size can hold."""


class TooManyCells(ReadstatFailed):
    pass


def call(name: str, progress: Callable[[float], None], *arguments: Any, **options: Any) -> Any:
    """Call the pyreadstat function of this name. It reports no progress, so the bar moves with time alone."""
    # The other process runs this module too, and must start fast.
    from balancer_gui.api import scratch_folder

    with scratch_folder() as folder:
        Path(folder, "request").write_bytes(pickle.dumps((name, arguments, options)))
        start = time.monotonic()
        process = subprocess.Popen(
            [sys.executable, "-m", __name__, str(folder)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            while process.poll() is None:
                progress(1 - 3 / (3 + time.monotonic() - start))
                time.sleep(0.01)
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            raise ReadstatCrashed
        with Path(folder, "answer").open("rb") as file:
            error_name, answer = pickle.load(file)
    if error_name:
        known = {error.__name__: error for error in (MemoryError, ImpossibleRowCount, TooManyCells)}
        raise known.get(error_name, ReadstatFailed)(answer)
    return answer


def _read(read: Callable[..., Any], path: Path, **options: Any) -> tuple[dict[str, Any], Any]:
    _, header = read(path, metadataonly=True, output_format="dict", **options)
    cells = (header.number_rows or 0) * header.number_columns  # Memory is set aside for them all.
    if cells > 2000 * path.stat().st_size:
        raise ImpossibleRowCount
    if cells > _MOST_CELLS:
        raise TooManyCells
    # The library knows few date formats, and gives up the whole file for one date that is out of range.
    columns, header = read(
        path, user_missing=True, disable_datetime_conversion=True, output_format="dict", **options
    )
    return {name: _as_array_if_numeric(column) for name, column in columns.items()}, header


def _as_array_if_numeric(cells: list[Any]) -> Any:
    """Pack numbers into an array, since unpickling millions of Python numbers would hold up the window."""
    return np.array(cells, float) if set(map(type, cells)) <= {float, int, type(None)} else cells


def _serve(folder: Path) -> None:
    import pyreadstat

    name, arguments, options = pickle.loads((folder / "request").read_bytes())
    function = getattr(pyreadstat, name)
    try:
        is_data = name in ("read_sav", "read_dta", "read_sas7bdat")
        answer = "", _read(function, *arguments, **options) if is_data else function(*arguments, **options)
    except Exception as error:  # The library raises errors of many types.
        answer = type(error).__name__, str(error).rstrip(".")
    with (folder / "answer").open("wb") as file:
        pickle.dump(answer, file)


if __name__ == "__main__":
    _serve(Path(sys.argv[-1]))
