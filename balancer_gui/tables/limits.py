"""The sizes past which Balancer refuses, before memory is spent."""

from ..messages import Refusal, in_quotes

FILE_BYTES = 4 * 2**30
COLUMNS = 10_000
CLASSES = 1_000
RESULT_CELLS = 500_000_000
EMPTY_CELLS = 2_000_000
"""As many as a few stray cells may add to a table."""
RECIPE_BYTES = 50 * 2**20


def check_size(size: int, what: str = "The file") -> None:
    if size > FILE_BYTES:
        raise Refusal(f"{what} is over the limit of 4 GB. Split it, or leave out rows or columns.")


def check_width(columns: int) -> None:
    if columns > COLUMNS:
        raise Refusal(
            f"The table has {columns:,} columns, over the limit of {COLUMNS:,}. "
            "Leave some out, or check the separator."
        )


def check_classes(target: str, classes: int, are_numbers: bool = False) -> None:
    if classes > CLASSES and are_numbers:
        raise Refusal(
            f"Column {in_quotes(target)} is a measurement: it has {classes:,} different values, "
            "over the limit of "
            f"{CLASSES:,} classes. Make classes of it with the step 'Make a target', "
            "or choose another column.",
            flag="--no-target --step make_target formula=CONDITION",
        )
    if classes > CLASSES:
        raise Refusal(
            f"Column {in_quotes(target)} has {classes:,} different values, "
            f"over the limit of {CLASSES:,} classes. "
            "Choose a column that holds classes as the target."
        )
