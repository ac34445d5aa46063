"""The kit's rules for file formats."""

import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import pyarrow as pa

from ...messages import Refusal
from ...numerics.cell_text import as_text
from ..context import Context
from ..formats.file_format import FileFormat, LabelledTable, checked_table
from .rules import require, trials_for

_TABLES = {
    "numbers and labels": {"age": [25, 40, 31], "fee": [0.1, -2.5, 1 / 3], "town": ["a", "b", "a"]},
    "gaps": {"age": [25, None, 31], "fee": [None, 1.5, 2.5], "town": ["a", "b", None]},
    "awkward text": {"x": [0.5, 1.5, 2.5], "text": ["Şişli", 'a, "b"; c', "d|e'f"]},
}


@trials_for.register
def format_trials(method: FileFormat, examples: Iterable[Path] = ()) -> dict[str, Callable[[], object]]:
    trials: dict[str, Callable[[], object]] = {
        f"the name {path.name}": partial(_try_file, method, path) for path in map(Path, examples)
    }
    if method.writes():
        trials |= {name: partial(_try_table, method, table) for name, table in _TABLES.items()}
    return trials or {"nothing in it": partial(_try_damaged, method, b"")}


def _try_table(method: FileFormat, columns: object) -> None:
    table = pa.table(columns)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"table.{method.extensions[0]}")
        method.write(LabelledTable(table), path, Context())
        require(path.is_file(), "written: it left no file at the path")
        if method.reads():
            found = _try_file(method, path)
            require(found == _cells(table), f"round trip: it wrote {_cells(table)}, and read {found}")


def _try_file(method: FileFormat, path: Path) -> dict[str, list[object]]:
    data = path.read_bytes()
    found = _cells(checked_table(method.read(path, Context())).table)
    require(path.read_bytes() == data, "input untouched: it changed the file that it read")
    for length in (0, len(data) // 2):
        _try_damaged(method, data[:length])
    return found


def _try_damaged(method: FileFormat, data: bytes) -> None:
    """It may read such a file or refuse it, but must not fail."""
    with tempfile.TemporaryDirectory() as folder, suppress(Refusal):
        (path := Path(folder, f"damaged.{method.extensions[0]}")).write_bytes(data)
        checked_table(method.read(path, Context()))


def _cells(table: pa.Table) -> dict[str, list[object]]:
    """As the host would take them: empty text is a gap, and text may spell a number."""

    def value(cell: str | None) -> object:
        try:
            return float(cell) if cell else None
        except ValueError:
            return cell

    return {
        name: list(map(value, as_text(table[name].combine_chunks()).to_pylist()))
        for name in table.column_names
    }
