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
    """With the library's own words, if it had any."""


class TooManyCells(ReadstatFailed):
    pass


def call(name: str, progress: Callable[[float], None], *arguments: Any, **options: Any) -> Any:
    """One of pyreadstat's functions. It tells nothing of its progress, so the bar only creeps."""
    # The other process runs this module too, and must start fast.
    from balancer_gui.api import scratch_folder

    with scratch_folder() as folder:
        Path(folder, "request").write_bytes(pickle.dumps((name, arguments, options)))
        start, quiet = time.monotonic(), subprocess.DEVNULL
        process = subprocess.Popen(
            [sys.executable, "-m", __name__, str(folder)],
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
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
            raise ReadstatFailed("the library stopped on it")
        with Path(folder, "answer").open("rb") as file:
            fault, answer = pickle.load(file)
    if fault:
        raise {"MemoryError": MemoryError, "TooManyCells": TooManyCells}.get(fault, ReadstatFailed)(answer)
    return answer


def _read(read: Callable[..., Any], path: Path, **options: Any) -> tuple[dict[str, Any], Any]:
    _, about = read(path, metadataonly=True, output_format="dict", **options)
    cells = (about.number_rows or 0) * about.number_columns  # Memory is set aside for them all.
    if cells > 2000 * path.stat().st_size:
        raise ReadstatFailed("it claims far more rows than it can hold")
    if cells > _MOST_CELLS:
        raise TooManyCells
    # The library knows few date formats, and gives up the whole file for one date that is out of range.
    columns, about = read(
        path, user_missing=True, disable_datetime_conversion=True, output_format="dict", **options
    )
    return {name: _packed(column) for name, column in columns.items()}, about


def _packed(cells: list[Any]) -> Any:
    """Unpickling millions of Python's own numbers would hold up the window."""
    return np.array(cells, float) if set(map(type, cells)) <= {float, int, type(None)} else cells


def _serve(folder: Path) -> None:
    import pyreadstat

    name, arguments, options = pickle.loads((folder / "request").read_bytes())
    function = getattr(pyreadstat, name)
    try:
        is_data = name in ("read_sav", "read_dta", "read_sas7bdat")
        answer = "", _read(function, *arguments, **options) if is_data else function(*arguments, **options)
    except Exception as error:  # It raises whatever it runs into.
        answer = type(error).__name__, str(error).rstrip(".")
    with (folder / "answer").open("wb") as file:
        pickle.dump(answer, file)


if __name__ == "__main__":
    _serve(Path(sys.argv[-1]))
