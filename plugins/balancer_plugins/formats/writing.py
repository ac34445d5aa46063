"""Writes an SPSS or Stata file with pyreadstat, after fitting names, labels and cells to its limits."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from balancer_gui.api import Context, Refusal, most_digits

from ..readstat_process import ReadstatFailed, call


@dataclass(frozen=True)
class NameRules:
    package: str
    forbidden: str
    """The pattern of a character that no name may hold."""
    may_start: str
    reserved: str
    shortened: Callable[[str], str]
    """It cuts a name to the length that is allowed."""
    key: Callable[[str], str]
    """Names with one key count as the same."""

    def allowed(self, names: list[str], context: Context) -> dict[str, str]:
        """A name that is allowed already is kept, whatever the others become."""
        kept: dict[str, str] = {}
        for name in names:
            if self._mended(name) == name:
                kept.setdefault(self.key(name), name)
        taken, found = set(kept), {}
        for name in names:
            found[name] = name if kept.get(self.key(name)) == name else self._free(self._mended(name), taken)
            taken.add(self.key(found[name]))
            if found[name] != name:
                context.note(
                    "name_changed",
                    "{package} does not allow the name {columns}, so it is called {new!q}.",
                    merged="{package} does not allow {notes} of the names, so they are changed: {columns}. "
                    "The first is called {new!q}.",
                    columns=[name],
                    package=self.package,
                    new=found[name],
                )
        return found

    def _mended(self, name: str) -> str:
        plain = re.sub(
            f"(?:{self.forbidden})+", "_", "".join(c if c.isalpha() or c.isascii() else " " for c in name)
        )
        plain = plain if plain == name else plain.strip("_") or "v"
        plain = plain if re.match(self.may_start, plain) else f"v{plain}"
        plain = self.shortened(plain).rstrip(".")
        return f"{plain}_" if re.fullmatch(self.reserved, self.key(plain)) else plain

    def _free(self, name: str, taken: Collection[str]) -> str:
        ends = ("", *(f"_{number}" for number in range(2, len(taken) + 3)))
        spellings = (self.shortened(end + name).removeprefix(end) + end for end in ends)
        return next(one for one in spellings if self.key(one) not in taken)


def cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")


def fitted_label(
    label: str, most_bytes: int, column: str, context: Context, most_letters: int | None = None
) -> str:
    if (short := cut(label[:most_letters], most_bytes)) != label:
        context.note(
            "label_cut",
            "A label of {columns} is longer than the format allows, and is cut short.",
            merged="Labels are longer than the format allows, and are cut short, in {columns}.",
            columns=[column],
        )
    return short


def cells_of(column: pa.ChunkedArray, name: str, most_bytes: int, context: Context) -> Any:
    """Return floats, or else Python's own text."""
    kind = column.type
    if pa.types.is_boolean(kind) or kind == pa.float64():
        return np.asarray(column.cast(pa.float64()))
    text = column.cast(pa.large_string())
    if not pa.types.is_large_string(kind) and not pa.types.is_string(kind):
        numbers = np.asarray(text.cast(pa.float64()))  # Through text, a 32-bit 0.1 is still 0.1.
        if pa.types.is_floating(kind) or most_digits(column) <= 15:
            return numbers
        template = "Column {columns} is written as text, since the format keeps only 15 of its digits."
        context.note("long_numbers_as_text", template, columns=[name])
    if (pc.max(pc.binary_length(text)).as_py() or 0) > most_bytes or pc.any(
        pc.match_substring(text, "\0")
    ).as_py():
        raise Refusal(
            f"Column '{name}' holds text of over {most_bytes:,} bytes, or with a null character, "
            "which this format cannot. Export as CSV or Parquet."
        )
    return np.array(text.fill_null("").to_pylist(), object)


def write_cells(function: str, columns: dict[str, Any], path: Path, context: Context, **about: Any) -> None:
    """Starting a process takes longer than writing a small table."""
    import pandas as pd
    import pyreadstat

    frame = pd.DataFrame({name: pd.Series(cells, dtype=cells.dtype) for name, cells in columns.items()})
    try:
        if frame.size < 100_000:
            getattr(pyreadstat, function)(frame, path, **about)
        else:
            call(function, context.part(0.3, 1).progress, frame, path, **about)
    except (
        *(pyreadstat.PyreadstatError, pyreadstat.ReadstatError, ReadstatFailed),
        *(ValueError, TypeError, OverflowError, OSError),
    ) as error:
        cause = str(error).rstrip(".")
        if isinstance(error, OSError) or re.search(
            "unable to write|could not open|no space", cause, re.IGNORECASE
        ):
            raise Refusal(
                f"The file cannot be put together in the temporary folder ({cause}). Free some space there."
            ) from None
        raise Refusal(
            f"The table cannot be written in this format: {cause}. Export as CSV or Parquet."
        ) from None
