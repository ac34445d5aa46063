"""Defines what the steps that match rows by a key share: their checks, and how they name and copy columns."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Annotated, ClassVar

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from balancer_gui.api import (
    Answer,
    Batch,
    Blank,
    Column,
    ColumnName,
    Context,
    Message,
    OtherColumnName,
    Preparer,
    Purpose,
    Question,
    Refusal,
    ShortList,
    State,
    TableName,
)

from .keys import Key, cells_of

OtherTable = Annotated[
    TableName, Field(title="Table", description="This is the name of the table that the values come from.")
]
KeyColumns = Annotated[
    list[ColumnName],
    Field(title="Key", description="Rows match if they have the same values in these columns."),
]
OtherKeyColumns = Annotated[
    list[OtherColumnName],
    Blank("the same names"),
    Field(title="Key in the other table", description="Choose these if the key has other names there."),
]
MOST_ANSWERS = 3


class Made(State):
    """This is one column that a step adds."""

    source: str
    """It is the other table's column, or the summary."""
    name: str = Field(min_length=1)


class Layout(State):
    """The columns are settled in training, so that another file gets the same ones."""

    columns: list[Made] = Field(min_length=1)
    other_time: str = ""


class KeyedStep(Preparer):
    purpose = Purpose.COMBINE
    picks_columns = False
    learns: ClassVar[type[State]] = Layout

    def answerable_options(self) -> set[str]:
        return {"similar_keys", "time_zone"} & type(self).model_fields.keys()


def require_key(key: Sequence[str], columns: Sequence[Column], offered: Sequence[str] = ()) -> None:
    if not key:
        answers = [Answer(Message("Match by {name!q}", name=name), {"key": [name]}) for name in offered]
        template = Message("This step needs a key. Choose the column by which rows match.")
        question = Question.of("no_key", template, flag="" if answers else "key=COLUMN")
        raise question.offering(*answers[:MOST_ANSWERS])
    for column in columns:
        if column.role == "target" and column.name in key:
            template = Message(
                "Column {name!q} is the target, so as a key it would reveal the class (data leakage). "
                "Choose another key, or another target."
            )
            raise Refusal.of("target_as_key", template, name=column.name)


def shared_names(columns: Sequence[Column], other: Batch) -> list[str]:
    """Return the columns that could be the key, with IDs first."""
    shared = [column for column in columns if column.name in other and column.role != "target"]
    return [column.name for column in sorted(shared, key=lambda column: column.role != "carried")]


def other_key_of(key: Sequence[str], other_key: Sequence[str], table: str, context: Context) -> Key:
    if other_key and len(other_key) != len(key):
        template = Message(
            "The key has {count:# column|# columns} in this table, but {other} in the table {table!q}. "
            "Choose the same number in both."
        )
        raise Refusal.of("keys_unequal", template, count=len(key), other=len(other_key), table=table)
    other = context.table(table)
    require_in_table(other_key or key, other, table)
    return Key(other, tuple(other_key or key))


def require_in_table(names: Sequence[str], other: Batch, table: str) -> None:
    if absent := [name for name in names if name not in other]:
        by_case = {name.casefold(): name for name in other.names}
        close = get_close_matches(absent[0].casefold(), by_case, n=1)
        template = Message(
            "The table {table!q} has no column {name!q}. Did you mean {names!q}?"
            if close
            else "The table {table!q} has no column {name!q}. Its columns are {names!q}."
        )
        offered = ShortList.of([by_case[close[0]]] if close else other.names, most=12)
        raise Refusal.of("unknown_other_column", template, table=table, name=absent[0], names=offered)


def free_name(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    return next(free for free in (name, *numbered) if free not in taken)


def cells_to_copy(column: Column) -> pa.Array:
    """Return its cells. Dates such as 01/02/2024 become true dates, as only their table knows their order."""
    cells = cells_of(column)
    is_text = pa.types.is_large_string(cells.type) or pa.types.is_string(cells.type)
    if column.kind == "date" and is_text:
        with suppress(Refusal):
            has_order = pc.match_substring_regex(cells, r"^\d\d?[-/.]\d\d?[-/.]").true_count
            if has_order and column.utc_offsets is None:
                return column.dates
    return cells
