"""Reads and writes Stata data files (.dta), with their labels and extended missing values."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from balancer_gui.api import ColumnMetadata, Context, FileFormat, Floats, LabelledTable, Refusal

from .dates import STATA_DATES, as_numbers
from .extended_missing import BEFORE_A, labelled_table, letters_for
from .stat_reading import plain_code, read_cells, with_dates
from .writing import NameRules, cells_of, fitted_label, write_cells

_RESERVED = (
    r"_(?:all|b|coef|cons|n|N|pi|pred|rc|se|skip)"
    r"|byte|double|float|if|in|int|long|str\d+|strL|using|with"
)
_NAMES = NameRules("Stata", r"\W", r"[^\W\d]", _RESERVED, lambda name: name[:32], str)
_LARGEST_CODE = 2_147_483_620


class Stata(FileFormat):
    """Stata data files, with their labels and their missing values from .a to .z."""

    id = "stata"
    title = "Stata"
    rank = 2
    extensions = ("dta",)
    signatures = (b"<stata_dta>",)
    keeps_codes = True

    def read(self, path: Path, context: Context) -> LabelledTable:
        undecoded = bool(context.encoding) or not _is_unicode(path)
        cells, about = read_cells("read_dta", path, "Stata", context, undecoded=undecoded)
        data = labelled_table(cells, about, "stata_format", undecoded=undecoded)
        return with_dates(data, STATA_DATES, "stata_format", context)

    def write(self, data: LabelledTable, path: Path, context: Context) -> None:
        columns, labels, values, letters, formats = (dict[str, Any]() for _ in range(5))
        for done, (name, new) in enumerate(_NAMES.allowed(data.table.column_names, context).items()):
            context.progress(0.3 * done / data.table.num_columns)
            about, kind = data.about(name), data.table[name].type
            if pa.types.is_boolean(kind):
                about = ColumnMetadata(about.label, {0: "FALSE", 1: "TRUE"})
            label, earlier = about.label or (name if new != name else ""), about.extra.get("stata_format", "")
            labels[new] = fitted_label(label, 320, name, context, most_letters=80) or None
            if pa.types.is_temporal(kind):
                columns[new], formats[new] = as_numbers(data.table[name], STATA_DATES, earlier, name)
                continue
            cells = cells_of(data.table[name], name, 2_000_000_000, context)
            if cells.dtype == object:
                columns[new] = _as_labels(cells, about, name, context)
                continue
            columns[new], used, lettered = _with_letters(cells, about, name, context)
            values |= {new: lettered} if lettered else {}
            letters |= {new: used} if used else {}
            if earlier and not earlier.endswith("s"):
                formats[new] = earlier
        write_cells(
            "write_dta",
            columns,
            path,
            context,
            version=14,
            column_labels=labels,
            variable_value_labels=values,
            missing_user_values=letters,
            variable_format=formats,
        )


def _is_unicode(path: Path) -> bool:
    """The files of Stata 13 and earlier name no encoding. Their release is 117, or they have no tags."""
    with path.open("rb") as file:
        release = re.match(rb"<stata_dta><header><release>(\d+)", file.read(32))
    return release is not None and int(release[1]) > 117


def _with_letters(
    numbers: Floats, about: ColumnMetadata, name: str, context: Context
) -> tuple[Any, list[str], dict[Any, str]]:
    """The cells, the letters among them, and the value labels."""
    letters = letters_for(numbers, about)
    if (np.abs(numbers) > 8.9e307).any():
        raise Refusal(f"Column '{name}' holds infinite values, which Stata cannot. Export as CSV or Parquet.")
    labels: dict[Any, str] = {c: text for c, text in about.value_labels.items() if not isinstance(c, str)}
    if letters and BEFORE_A not in about.extra:
        labels = {code: str(plain_code(code)) for code in letters} | labels
        context.note(
            "missing_as_letters",
            "Stata declares no numbers as missing, so in {columns}, {code} is written as .a, and so on.",
            merged="Stata declares no numbers as missing, so those of {columns} are written as .a, .b and so "
            "on.",
            columns=[name],
            code=str(plain_code(min(letters))),
        )
    fitting = {
        letters.get(code) or int(code): fitted_label(text, 32_000, name, context)
        for code, text in labels.items()
        if letters.get(code, abs(code) <= _LARGEST_CODE and code % 1 == 0)
    }
    if len(fitting) < len(labels):
        template = "Stata has labels only for whole numbers and 26 kinds of gap, so {columns} loses some."
        context.note("labels_left_out", template, columns=[name])
    is_missing = np.isin(numbers, list(letters))
    real = numbers[~is_missing & ~np.isnan(numbers)]
    are_whole = len(real) and np.abs(real).max() <= _LARGEST_CODE and not (real % 1).any()
    if not are_whole and not is_missing.any():
        return numbers, sorted(filter(None, letters.values())), fitting
    cells = (
        np.nan_to_num(np.where(is_missing, 0, numbers)).astype(np.int64) if are_whole else numbers
    ).astype(object)
    cells[np.isnan(numbers)] = None
    cells[is_missing] = [letters[code] or None for code in numbers[is_missing]]
    return cells, sorted(filter(None, letters.values())), fitting


def _as_labels(cells: Any, about: ColumnMetadata, name: str, context: Context) -> Any:
    shown: dict[Any, str] = {**about.value_labels, **dict.fromkeys(about.missing_values, "")}
    if not any(isinstance(code, str) for code in shown):
        return cells
    template = "Stata has no labels or missing values for text, so {columns} is written with labels and gaps."
    context.note("text_codes_replaced", template, columns=[name])
    return np.array([shown.get(cell, cell) for cell in cells], object)
