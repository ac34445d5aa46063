"""Converts between number codes and the extended missing values of Stata and SAS, such as .a and .b.

In a table that was read, each letter has a code above all the real values of its column.
"""

from string import ascii_lowercase
from typing import Any

import numpy as np
import pyarrow as pa

from balancer_gui.api import ColumnMetadata, Floats, LabelledTable

from .stat_reading import as_column, is_declared_missing, plain_code

LETTERS = ascii_lowercase + "_"
BEFORE_A = "code_before_letter_a"


def labelled_table(cells: dict[str, Any], about: Any, format_key: str, *, undecoded: bool) -> LabelledTable:
    columns, metadata = {}, {}
    for name, column in cells.items():
        kind = about.readstat_variable_types.get(name)
        labels = {plain_code(code): text for code, text in about.variable_value_labels.get(name, {}).items()}
        extra, ranges = (
            {format_key: about.original_variable_types.get(name) or ""},
            list[tuple[float, float]](),
        )
        if kind != "string" and (
            name in about.missing_user_values or any(isinstance(c, str) for c in labels)
        ):
            base = _beyond([*column, *labels])
            codes = {
                one: base + at for at, letter in enumerate(LETTERS, 1) for one in (letter, letter.upper())
            }
            column = [codes.get(cell) if isinstance(cell, str) else cell for cell in column]
            labels = {
                codes.get(code, code) if isinstance(code, str) else code: text
                for code, text in labels.items()
            }
            extra[BEFORE_A], ranges = str(base), [(base + 1, base + len(LETTERS))]
        columns[name] = as_column(column, is_single=kind == "float" and not (ranges and ranges[0][0] > 10**7))
        label = about.column_names_to_labels.get(name) or ""
        metadata[name] = ColumnMetadata(label, labels, missing_ranges=tuple(ranges), extra=extra)
    return LabelledTable(pa.table(columns), metadata, undecoded)


def letters_for(numbers: Floats, about: ColumnMetadata) -> dict[float, str]:
    """For each code that means missing. Those beyond the alphabet get no letter, but empty text."""
    known = [code for code in (*about.value_labels, *about.missing_values) if not isinstance(code, str)]
    candidates = np.unique(np.append(numbers, known))
    codes = candidates[is_declared_missing(candidates, about)].tolist()
    places = (
        [int(code) - int(about.extra[BEFORE_A]) - 1 for code in codes]
        if BEFORE_A in about.extra
        else range(len(codes))
    )
    return {code: ascii_lowercase[at : at + 1] for code, at in zip(codes, places, strict=True)}


def _beyond(cells: list[Any]) -> int:
    """900, 9000 or the like."""
    largest = max(
        (abs(cell) for cell in cells if isinstance(cell, int | float) and abs(cell) < 1e14), default=0
    )
    return int(9 * 10 ** max(len(f"{largest:.0f}"), 2))
