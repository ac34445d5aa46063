"""Converts between number codes and the extended missing values of Stata and SAS, such as .a and .b.

It builds the table of such a file, in which each letter gets a code above all its column's real values.
"""

from string import ascii_lowercase
from typing import Any

import numpy as np
import pyarrow as pa

from balancer_gui.api import ColumnMetadata, Floats, LabelledTable

from .reading import as_column, is_declared_missing, value_labels

_LETTERS = ascii_lowercase + "_"
CODE_BEFORE_A = "code_before_letter_a"
"""Under this key, a column's extra metadata holds the number from which its letters are counted."""


def labelled_table(cells: dict[str, Any], header: Any, format_key: str, *, undecoded: bool) -> LabelledTable:
    """Build the table from what pyreadstat read, with a number code in place of each letter."""
    columns = {}
    metadata = {}
    for name, column in cells.items():
        kind = header.readstat_variable_types.get(name)
        labels = value_labels(header, name)
        extra = {format_key: header.original_variable_types.get(name) or ""}
        ranges = []
        is_float32 = kind == "float"
        has_letters = name in header.missing_user_values or any(isinstance(code, str) for code in labels)
        if kind != "string" and has_letters:
            base = _number_above([*column, *labels])
            codes = {letter: base + position for position, letter in enumerate(_LETTERS, 1)}
            codes |= {letter.upper(): code for letter, code in codes.items()}
            column = [codes.get(cell) if isinstance(cell, str) else cell for cell in column]
            labels = {codes.get(code, code): text for code, text in labels.items()}
            extra[CODE_BEFORE_A] = str(base)
            ranges.append((base + 1, base + len(_LETTERS)))
            is_float32 &= base < 10**7  # 32 bits cannot keep larger codes apart.
        columns[name] = as_column(column, is_float32)
        label = header.column_names_to_labels.get(name) or ""
        metadata[name] = ColumnMetadata(label, labels, missing_ranges=tuple(ranges), extra=extra)
    return LabelledTable(pa.table(columns), metadata, undecoded)


def letters_for(numbers: Floats, about: ColumnMetadata) -> dict[float, str]:
    """Return a letter for each code that means missing. Codes beyond the alphabet get empty text."""
    known = [code for code in (*about.value_labels, *about.missing_values) if not isinstance(code, str)]
    candidates = np.unique(np.append(numbers, known))
    letters = {}
    for rank, code in enumerate(candidates[is_declared_missing(candidates, about)].tolist()):
        position = int(code) - int(about.extra[CODE_BEFORE_A]) - 1 if CODE_BEFORE_A in about.extra else rank
        letters[code] = ascii_lowercase[position : position + 1]
    return letters


def _number_above(cells: list[Any]) -> int:
    """Return 900, 9000 or the like, with one digit more than the largest cell has."""
    sizes = (abs(cell) for cell in cells if isinstance(cell, int | float) and abs(cell) < 1e14)
    return int(9 * 10 ** max(len(f"{max(sizes, default=0):.0f}"), 2))
