"""Sets the size limits for files, tables and classes, and refuses what exceeds them before it uses memory."""

from typing import Literal

from ..messages import Message, Refusal, in_quotes

FILE_BYTES = 4 * 2**30
COLUMNS = 10_000
CLASSES = 1_000
RESULT_CELLS = 500_000_000
EMPTY_CELLS = 2_000_000
"""Stray cells far from a table may add at most this many empty cells to it."""
RECIPE_BYTES = 50 * 2**20

_TOO_LARGE = {
    "file": Message("The file is larger than the limit of 4 GB."),
    "unpacked_file": Message("The uncompressed file is larger than the limit of 4 GB."),
    "unpacked_workbook": Message("The uncompressed workbook is larger than the limit of 4 GB."),
}


def check_size(size: int, what: Literal["file", "unpacked_file", "unpacked_workbook"] = "file") -> None:
    if size > FILE_BYTES:
        template = Message("{problem} Split it into smaller files, or remove some rows or columns.")
        raise Refusal.of("file_too_large", template, problem=_TOO_LARGE[what])


def check_width(columns: int) -> None:
    if columns > COLUMNS:
        template = Message(
            "The table has {count} columns, and the limit is {most}. "
            "Remove some columns, or check that the separator is correct."
        )
        raise Refusal.of("too_many_columns", template, count=columns, most=COLUMNS)


def check_classes(target: str, classes: int, are_numbers: bool = False) -> None:
    if classes > CLASSES:
        template = Message(
            "Column {name} has {count} different numbers, but a target can have at most {most} classes. "
            "Turn the numbers into classes with the step 'Make a target', or choose another column."
            if are_numbers
            else "Column {name} has {count} different values, but a target can have at most {most} classes. "
            "Choose another column as the target."
        )
        flag = "--no-target --step make_target formula=CONDITION" if are_numbers else ""
        name = in_quotes(target)
        raise Refusal.of("too_many_classes", template, flag=flag, name=name, count=classes, most=CLASSES)
