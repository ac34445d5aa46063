"""Writes an SPSS or Stata file with pyreadstat, after fitting names, labels and cells to its limits.

A function that works on one column takes that column's own context, which names it in notes.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from balancer_gui.api import ColumnMetadata, Context, LabelledTable, Refusal, most_digits

from ..readstat_process import ReadstatCrashed, ReadstatFailed, call

Variable = tuple[Any, dict[str, Any]]
"""A variable is a column's cells, and its entry in each of pyreadstat's arguments that go by column name."""


@dataclass(frozen=True)
class NameRules:
    """SPSS's or Stata's rules for column names. `forbidden`, `may_start` and `reserved` are patterns."""

    package: str
    forbidden: str
    may_start: str
    reserved: str
    shorten: Callable[[str], str]
    key: Callable[[str], str]
    """Names with the same key count as the same name."""

    def allowed_names(self, names: list[str], context: Context) -> dict[str, str]:
        """Map each name to an allowed one. A name that is allowed already stays, whatever others become."""
        kept: dict[str, str] = {}
        for name in names:
            if self._corrected(name) == name:
                kept.setdefault(self.key(name), name)
        taken = set(kept)
        allowed = {}
        for name in names:
            is_kept = kept.get(self.key(name)) == name
            allowed[name] = name if is_kept else self._unique(self._corrected(name), taken)
            taken.add(self.key(allowed[name]))
            if allowed[name] != name:
                context.note(
                    "name_changed",
                    "Column {columns} is renamed to {new!q}, because {package} does not allow its name.",
                    merged="{notes} columns are renamed, because {package} does not allow their names: "
                    "{columns}. The first is renamed to {new!q}.",
                    columns=[name],
                    package=self.package,
                    new=allowed[name],
                )
        return allowed

    def _corrected(self, name: str) -> str:
        new = "".join(character if character.isalpha() or character.isascii() else " " for character in name)
        new = re.sub(f"(?:{self.forbidden})+", "_", new)
        new = new if new == name else new.strip("_") or "v"
        new = new if re.match(self.may_start, new) else f"v{new}"
        new = self.shorten(new).rstrip(".")
        return f"{new}_" if re.fullmatch(self.reserved, self.key(new)) else new

    def _unique(self, name: str, taken: Collection[str]) -> str:
        suffixes = ("", *(f"_{number}" for number in range(2, len(taken) + 3)))
        candidates = (self.shorten(suffix + name).removeprefix(suffix) + suffix for suffix in suffixes)
        return next(candidate for candidate in candidates if self.key(candidate) not in taken)


def truncate(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")


def truncate_label(label: str, most_bytes: int, context: Context, most_letters: int | None = None) -> str:
    if (short := truncate(label[:most_letters], most_bytes)) != label:
        context.note(
            "label_cut",
            "A label in column {columns} is shortened, because it is too long for this format.",
            merged="Some labels in columns {columns} are shortened, "
            "because they are too long for this format.",
        )
    return short


def cells_of(column: pa.ChunkedArray, most_bytes: int, context: Context) -> Any:
    """Return the cells as an array of floats, or else of Python strings."""
    kind = column.type
    if pa.types.is_boolean(kind) or kind == pa.float64():
        return np.asarray(column.cast(pa.float64()))
    text = column.cast(pa.large_string())
    if not pa.types.is_large_string(kind) and not pa.types.is_string(kind):
        numbers = np.asarray(text.cast(pa.float64()))  # Through text, a 32-bit 0.1 is still 0.1.
        if pa.types.is_floating(kind) or most_digits(column) <= 15:
            return numbers
        context.note(
            "long_numbers_as_text",
            "Column {columns} is written as text, because this format keeps only 15 digits of a number.",
        )
    longest = pc.max(pc.binary_length(text)).as_py() or 0
    if longest > most_bytes or pc.any(pc.match_substring(text, "\0")).as_py():
        raise Refusal.of(
            "text_not_writable",
            "Column '{name}' contains text that is longer than {most} bytes or has a null character. "
            "This format cannot store it, so export as CSV or Parquet instead.",
            name=context.columns[0],
            most=most_bytes,
        )
    return np.array(text.fill_null("").to_pylist(), object)


def variables_of(
    data: LabelledTable,
    rules: NameRules,
    convert: Callable[[pa.ChunkedArray, ColumnMetadata, Context], Variable],
    context: Context,
) -> dict[str, Variable]:
    """Convert each column, under a name that is allowed. If it has no label, its old name becomes one."""
    variables = {}
    for done, (name, new_name) in enumerate(rules.allowed_names(data.table.column_names, context).items()):
        context.progress(0.3 * done / data.table.num_columns)
        about = data.about(name)
        if new_name != name and not about.label:
            about = replace(about, label=name)
        variables[new_name] = convert(data.table[name], about, context.for_column(name))
    return variables


def write_file(
    function: str, variables: dict[str, Variable], path: Path, context: Context, **options: Any
) -> None:
    import pandas as pd
    import pyreadstat

    for name, (_, entries) in variables.items():
        for argument, entry in entries.items():
            if entry:
                options.setdefault(argument, {})[name] = entry
    frame = pd.DataFrame(
        {name: pd.Series(cells, dtype=cells.dtype) for name, (cells, _) in variables.items()}
    )
    library_errors = (pyreadstat.PyreadstatError, pyreadstat.ReadstatError, ReadstatFailed)
    try:
        if frame.size < 100_000:  # Starting a process takes longer than writing a small table.
            getattr(pyreadstat, function)(frame, path, **options)
        else:
            call(function, context.part(0.3, 1).progress, frame, path, **options)
    except (*library_errors, ValueError, TypeError, OverflowError, OSError) as error:
        raise _refusal(error) from None


def _refusal(error: Exception) -> Refusal:
    cause = str(error).rstrip(".")
    if isinstance(error, OSError) or re.search("(?i)unable to write|could not open|no space", cause):
        return Refusal.of(
            "temporary_folder_full",
            "Cannot create the file in the temporary folder ({cause}). Free some space on that disk.",
            cause=cause,
        )
    return Refusal.of(
        "table_not_writable",
        "The table cannot be written in this format, because the file writer crashed. "
        "Export as CSV or Parquet instead."
        if isinstance(error, ReadstatCrashed)
        else "The table cannot be written in this format ({cause}). Export as CSV or Parquet instead.",
        cause=cause,
    )
