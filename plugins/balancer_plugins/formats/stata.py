"""Reads and writes Stata data files (.dta), with their labels and extended missing values."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from balancer_gui.api import ColumnMetadata, Context, FileFormat, Floats, LabelledTable, Refusal

from .dates import STATA_DATES, as_numbers
from .extended_missing import CODE_BEFORE_A, labelled_table, letters_for
from .reading import normalised_code, read_cells, with_dates
from .writing import NameRules, Variable, cells_of, truncate_label, variables_of, write_file

_NAMES = NameRules(
    "Stata",
    forbidden=r"\W",
    may_start=r"[^\W\d]",
    reserved=r"_(?:all|b|coef|cons|n|N|pi|pred|rc|se|skip)"
    r"|byte|double|float|if|in|int|long|str\d+|strL|using|with",
    shorten=lambda name: name[:32],
    key=str,
)
_LARGEST_CODE = 2_147_483_620


class Stata(FileFormat):
    """Stata data files, with their labels and extended missing values (.a to .z)."""

    id = "stata"
    title = "Stata"
    rank = 2
    extensions = ("dta",)
    signatures = (b"<stata_dta>",)
    keeps_codes = True

    def read(self, path: Path, context: Context) -> LabelledTable:
        undecoded = bool(context.encoding) or not _is_unicode(path)
        cells, header = read_cells("read_dta", path, "Stata", context, undecoded=undecoded)
        data = labelled_table(cells, header, "stata_format", undecoded=undecoded)
        return with_dates(data, STATA_DATES, "stata_format", context)

    def write(self, data: LabelledTable, path: Path, context: Context) -> None:
        write_file("write_dta", variables_of(data, _NAMES, _variable, context), path, context, version=14)


def _is_unicode(path: Path) -> bool:
    """Return whether it is newer than Stata 13, whose files (release 117, or no tags) name no encoding."""
    with path.open("rb") as file:
        release = re.match(rb"<stata_dta><header><release>(\d+)", file.read(32))
    return release is not None and int(release[1]) > 117


def _variable(column: pa.ChunkedArray, about: ColumnMetadata, context: Context) -> Variable:
    if pa.types.is_boolean(column.type):
        about = ColumnMetadata(about.label, {0: "FALSE", 1: "TRUE"})
    label = truncate_label(about.label, 320, context, most_letters=80)
    earlier_format = about.extra.get("stata_format", "")
    if pa.types.is_temporal(column.type):
        numbers, date_format = as_numbers(column, STATA_DATES, earlier_format, context.columns[0])
        return numbers, {"column_labels": label, "variable_format": date_format}
    cells = cells_of(column, 2_000_000_000, context)
    if cells.dtype == object:
        return _text_cells(cells, about, context), {"column_labels": label}
    if (np.abs(cells) > 8.9e307).any():
        raise Refusal.of(
            "infinite_values",
            "Column '{name}' contains infinite values, which Stata cannot store. "
            "Export as CSV or Parquet instead.",
            name=context.columns[0],
        )
    letters = letters_for(cells, about)
    return _number_cells(cells, letters), {
        "column_labels": label,
        "variable_value_labels": _value_labels(about, letters, context),
        "missing_user_values": sorted(filter(None, letters.values())),
        "variable_format": "" if earlier_format.endswith("s") else earlier_format,
    }


def _value_labels(about: ColumnMetadata, letters: dict[float, str], context: Context) -> dict[Any, str]:
    """Return the labels that Stata can hold. A letter with no label gets its old code as one."""
    labels = {code: text for code, text in about.value_labels.items() if not isinstance(code, str)}
    if letters and CODE_BEFORE_A not in about.extra:
        labels = {code: str(normalised_code(code)) for code in letters} | labels
        context.note(
            "missing_as_letters",
            "Stata cannot define numbers as missing values, so these codes are written as .a, "
            ".b and so on in column {columns}. For example, {code} is written as .a.",
            merged="Stata cannot define numbers as missing values, so these codes are written as .a, "
            ".b and so on in columns {columns}.",
            code=str(normalised_code(min(letters))),
        )
    allowed = {
        letters.get(code) or int(code): truncate_label(text, 32_000, context)
        for code, text in labels.items()
        if letters.get(code, abs(code) <= _LARGEST_CODE and code % 1 == 0)
    }
    if len(allowed) < len(labels):
        context.note(
            "labels_left_out",
            "Some value labels of column {columns} are left out, "
            "because Stata can label only integers and the missing values .a to .z.",
        )
    return allowed


def _number_cells(numbers: Floats, letters: dict[float, str]) -> Any:
    """Return the numbers as integers if they all are whole, and with a letter for each missing code."""
    has_letter = np.isin(numbers, list(letters))
    real = numbers[~has_letter & ~np.isnan(numbers)]
    are_whole = len(real) and np.abs(real).max() <= _LARGEST_CODE and not (real % 1).any()
    if not are_whole and not has_letter.any():
        return numbers
    typed = np.nan_to_num(np.where(has_letter, 0, numbers)).astype(np.int64) if are_whole else numbers
    cells = typed.astype(object)
    cells[np.isnan(numbers)] = None
    cells[has_letter] = [letters[code] or None for code in numbers[has_letter]]
    return cells


def _text_cells(cells: Any, about: ColumnMetadata, context: Context) -> Any:
    replacements: dict[Any, str] = {**about.value_labels, **dict.fromkeys(about.missing_values, "")}
    if not any(isinstance(code, str) for code in replacements):
        return cells
    context.note(
        "text_codes_replaced",
        "Stata has no value labels or missing-value codes for text. In column {columns}, "
        "codes are replaced by their labels, and missing values are written as empty text.",
    )
    return np.array([replacements.get(cell, cell) for cell in cells], object)
