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
from .extended_missing import BEFORE_A
from .spss_weight import set_weight, weight_position
from .stat_reading import as_column, plain_code, read_cells, with_dates
from .writing import NameRules, cells_of, cut, fitted_label, write_cells

_NAMES = NameRules(
    "SPSS",
    r"[^\w.$#@]",
    r"[^\W\d_]",
    "ALL|AND|BY|EQ|GE|GT|LE|LT|NE|NOT|OR|TO|WITH",
    partial(cut, most_bytes=64),
    str.upper,
)
_ENCRYPTED = b"\x1c\0\0\0\0\0\0\0ENCRYPTED"


class Spss(FileFormat):
    """SPSS data files, with their labels and declared missing values."""

    id = "spss"
    title = "SPSS"
    rank = 1
    extensions = ("sav", "zsav")
    signatures = (b"$FL2", b"$FL3", _ENCRYPTED)
    keeps_codes = True

    def read(self, path: Path, context: Context) -> LabelledTable:
        with path.open("rb") as file:
            header = file.read(len(_ENCRYPTED))
        if header.startswith(_ENCRYPTED):
            raise Refusal("It is protected by a password. Open it in SPSS, and save a copy without one.")
        cells, about = read_cells("read_sav", path, "SPSS", context, undecoded=bool(context.encoding))
        weight = weight_position(path)
        table = pa.table({name: as_column(column) for name, column in cells.items()})
        metadata = {name: _metadata(about, name) for name in cells}
        if weight is not None:
            name = list(cells)[weight]
            metadata[name] = replace(metadata[name], is_weight=True)
        return with_dates(
            LabelledTable(table, metadata, bool(context.encoding)), SPSS_DATES, "spss_format", context
        )

    def write(self, data: LabelledTable, path: Path, context: Context) -> None:
        columns, labels, values, missing, formats, measures = (dict[str, Any]() for _ in range(6))
        for done, (name, new) in enumerate(_NAMES.allowed(data.table.column_names, context).items()):
            context.progress(0.3 * done / data.table.num_columns)
            about, kind = data.about(name), data.table[name].type
            labels[new] = fitted_label(about.label or (name if new != name else ""), 255, name, context)
            measures[new], earlier = about.measure, about.extra.get("spss_format", "")
            if pa.types.is_temporal(kind):
                columns[new], formats[new] = as_numbers(data.table[name], SPSS_DATES, earlier, name)
                continue
            cells = columns[new] = cells_of(data.table[name], name, 32_767, context)
            is_text = cells.dtype == object
            formats[new] = "" if is_text else _shown_as(cells, earlier)
            given = {0: "FALSE", 1: "TRUE"} if pa.types.is_boolean(kind) else about.value_labels
            values[new] = {
                code: fitted_label(label, 120, name, context)
                for code, label in given.items()
                if isinstance(code, str) == is_text
            }
            codes = [code for code in about.missing_values if isinstance(code, str) == is_text]
            ranges = [] if is_text else [{"lo": low, "hi": high} for low, high in about.missing_ranges]
            missing[new] = [*ranges, *codes]
            if is_text and about.measure == "scale":  # SPSS does not allow that.
                measures[new] = "nominal"
            if BEFORE_A in about.extra:
                context.note(
                    "letters_as_codes",
                    "SPSS has no letters for missing values, so in {columns}, .a is written as {code}, and "
                    "so on.",
                    merged="SPSS has no letters for missing values, so those of {columns} are written as "
                    "codes.",
                    columns=[name],
                    code=str(int(about.extra[BEFORE_A]) + 1),
                )
        write_cells(
            "write_sav",
            columns,
            path,
            context,
            column_labels=_filled(labels),
            variable_value_labels=_filled(values),
            missing_ranges=_filled(missing),
            variable_format=_filled(formats),
            variable_measure=_filled(measures),
            compress=path.suffix == ".zsav",
        )
        for position, name in enumerate(data.table.column_names):
            if data.about(name).is_weight:
                set_weight(path, position)


def _metadata(about: Any, name: str) -> ColumnMetadata:
    spans = [(plain_code(span["lo"]), plain_code(span["hi"])) for span in about.missing_ranges.get(name, ())]
    measure = about.variable_measure.get(name, "")
    return ColumnMetadata(
        label=about.column_names_to_labels.get(name) or "",
        value_labels={
            plain_code(code): text for code, text in about.variable_value_labels.get(name, {}).items()
        },
        missing_values=tuple(low for low, high in spans if low == high),
        missing_ranges=tuple(
            (low, high)
            for low, high in spans
            if not isinstance(low, str) and not isinstance(high, str) and low < high
        ),
        ordered=measure == "ordinal",
        extra={"spss_format": about.original_variable_types.get(name) or ""},
        measure=measure if measure in ("nominal", "ordinal", "scale") else None,
    )


def _shown_as(cells: Floats, before: str) -> str:
    if re.fullmatch(r"(?:F|COMMA|DOT|DOLLAR|PCT|E|N|[DM]?TIME|WKDAY|MONTH)\d+(?:\.\d+)?", before):
        return before
    finite = cells[np.isfinite(cells)]
    digits, decimals = len(f"{np.abs(finite).max(initial=0):.0f}"), 4 if (finite % 1).any() else 0
    return f"F{min(max(digits + decimals + 2, 8), 40)}.{decimals}"


def _filled(by_name: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in by_name.items() if value}
