"""Reads and writes SPSS data files (.sav and .zsav), with their labels, missing codes and weight."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from balancer_gui.api import ColumnMetadata, Context, FileFormat, Floats, LabelledTable, Refusal

from .dates import SPSS_DATES, as_numbers
from .extended_missing import CODE_BEFORE_A
from .reading import as_column, normalised_code, read_cells, value_labels, with_dates
from .spss_weight import set_weight, weight_position
from .writing import NameRules, Variable, cells_of, truncate, truncate_label, variables_of, write_file

_NAMES = NameRules(
    "SPSS",
    forbidden=r"[^\w.$#@]",
    may_start=r"[^\W\d_]",
    reserved="ALL|AND|BY|EQ|GE|GT|LE|LT|NE|NOT|OR|TO|WITH",
    shorten=partial(truncate, most_bytes=64),
    key=str.upper,
)
_ENCRYPTED = b"\x1c\0\0\0\0\0\0\0ENCRYPTED"


class Spss(FileFormat):
    """SPSS data files, with their labels and user-defined missing values."""

    id = "spss"
    title = "SPSS"
    rank = 1
    extensions = ("sav", "zsav")
    signatures = (b"$FL2", b"$FL3", _ENCRYPTED)
    keeps_codes = True

    def read(self, path: Path, context: Context) -> LabelledTable:
        with path.open("rb") as file:
            if file.read(len(_ENCRYPTED)) == _ENCRYPTED:
                raise Refusal.of(
                    "password_protected",
                    "The file is protected by a password. "
                    "Open it in SPSS, and save a copy without a password.",
                )
        undecoded = bool(context.encoding)
        cells, header = read_cells("read_sav", path, "SPSS", context, undecoded=undecoded)
        table = pa.table({name: as_column(column) for name, column in cells.items()})
        metadata = {name: _metadata(header, name) for name in cells}
        if (weight := weight_position(path)) is not None:
            name = list(cells)[weight]
            metadata[name] = replace(metadata[name], is_weight=True)
        return with_dates(LabelledTable(table, metadata, undecoded), SPSS_DATES, "spss_format", context)

    def write(self, data: LabelledTable, path: Path, context: Context) -> None:
        variables = variables_of(data, _NAMES, _variable, context)
        write_file("write_sav", variables, path, context, compress=path.suffix == ".zsav")
        for position, name in enumerate(data.table.column_names):
            if data.about(name).is_weight:
                set_weight(path, position)


def _metadata(header: Any, name: str) -> ColumnMetadata:
    declared = header.missing_ranges.get(name, ())
    spans = [(normalised_code(span["lo"]), normalised_code(span["hi"])) for span in declared]
    measure = header.variable_measure.get(name, "")
    return ColumnMetadata(
        label=header.column_names_to_labels.get(name) or "",
        value_labels=value_labels(header, name),
        missing_values=tuple(low for low, high in spans if low == high),
        missing_ranges=tuple(
            (low, high)
            for low, high in spans
            if not isinstance(low, str) and not isinstance(high, str) and low < high
        ),
        ordered=measure == "ordinal",
        extra={"spss_format": header.original_variable_types.get(name) or ""},
        measure=measure if measure in ("nominal", "ordinal", "scale") else None,
    )


def _variable(column: pa.ChunkedArray, about: ColumnMetadata, context: Context) -> Variable:
    column_label = truncate_label(about.label, 255, context)
    entries: dict[str, Any] = {"column_labels": column_label, "variable_measure": about.measure}
    earlier_format = about.extra.get("spss_format", "")
    if pa.types.is_temporal(column.type):
        cells, entries["variable_format"] = as_numbers(column, SPSS_DATES, earlier_format, context.columns[0])
        return cells, entries
    cells = cells_of(column, 32_767, context)
    is_text = cells.dtype == object
    labels = {0: "FALSE", 1: "TRUE"} if pa.types.is_boolean(column.type) else about.value_labels
    entries["variable_value_labels"] = {
        code: truncate_label(label, 120, context)
        for code, label in labels.items()
        if isinstance(code, str) == is_text
    }
    codes = [code for code in about.missing_values if isinstance(code, str) == is_text]
    ranges = [] if is_text else [{"lo": low, "hi": high} for low, high in about.missing_ranges]
    entries["missing_ranges"] = [*ranges, *codes]
    if not is_text:
        entries["variable_format"] = _number_format(cells, earlier_format)
    elif about.measure == "scale":  # SPSS does not allow that for text.
        entries["variable_measure"] = "nominal"
    if CODE_BEFORE_A in about.extra:
        context.note(
            "letters_as_codes",
            "SPSS has no missing values such as .a and .b, so they are written as number codes in column "
            "{columns}. For example, .a is written as {code:d}.",
            merged="SPSS has no missing values such as .a and .b, "
            "so they are written as number codes in columns {columns}.",
            code=int(about.extra[CODE_BEFORE_A]) + 1,
        )
    return cells, entries


def _number_format(cells: Floats, earlier_format: str) -> str:
    if re.fullmatch(r"(?:F|COMMA|DOT|DOLLAR|PCT|E|N|[DM]?TIME|WKDAY|MONTH)\d+(?:\.\d+)?", earlier_format):
        return earlier_format
    finite = cells[np.isfinite(cells)]
    digits = len(f"{np.abs(finite).max(initial=0):.0f}")
    decimals = 4 if (finite % 1).any() else 0
    return f"F{min(max(digits + decimals + 2, 8), 40)}.{decimals}"
