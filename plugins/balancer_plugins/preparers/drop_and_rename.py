"""Defines the steps that drop columns and that rename them."""

from collections.abc import Sequence

from pydantic import Field

from balancer_gui.api import (
    Batch,
    Column,
    ColumnName,
    Context,
    Edit,
    Message,
    Preparer,
    Purpose,
    Refusal,
    State,
)

from .. import references
from .base import OneWayPreparer


class DropColumns(OneWayPreparer):
    """Removes the columns that you choose.

    Use it for IDs, and for columns that reveal the target.
    """

    id = "drop_columns"
    title = "Drop columns"
    also_called = ("delete columns", "remove columns", "delete variables", "exclude columns")
    purpose = Purpose.CHOOSE_COLUMNS
    rank = 1
    main_options = ()
    source = "McKinney, 2010 (pandas' DataFrame.drop)"
    citations = (references.PANDAS,)

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Drop {columns}", columns=columns)

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        return Edit(drop=[column.name for column in batch.columns])

    def optional_columns(self, columns: Sequence[str], state: State) -> Sequence[str]:
        return columns


class Rename(Preparer):
    """Gives columns new names.

    Use it to make names clearer. Later steps use the new names.
    """

    id = "rename"
    title = "Rename columns"
    also_called = ("rename variables", "column names", "headers")
    purpose = Purpose.CHOOSE_COLUMNS
    rank = 2
    rarely_needed = True
    main_options = ("names",)
    source = "McKinney, 2010 (pandas' DataFrame.rename)"
    citations = (references.PANDAS,)
    picks_columns = False

    names: dict[ColumnName, str] = Field(
        default={}, title="New names", description="Enter a new name for each column that you want to rename."
    )

    def sentence(self, columns: str, rows: str) -> Message:
        match list(self.names.items()):
            case [(old, new)]:
                return Message("Rename {old} to {new}", old=old, new=new)
            case [(old, new), (old_2, new_2), *others]:
                template = Message(
                    "Rename {old} to {new}, {old_2} to {new_2} and {count} more"
                    if others
                    else "Rename {old} to {new} and {old_2} to {new_2}"
                )
                return Message(template, old=old, new=new, old_2=old_2, new_2=new_2, count=len(others))
        return Message("Rename columns")

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        return list(self.names)

    def check(self, batch: Batch, context: Context) -> None:
        if not self.names:
            raise Refusal.of(
                "nothing_to_rename", "Give at least one column a new name.", flag='names=\'{"old": "new"}\''
            )
        for old, new in self.names.items():
            if not new or new != new.strip():
                raise Refusal.of(
                    "invalid_column_name",
                    "The new name for {name!q} is empty, or it starts or ends with a space. Enter another "
                    "name.",
                    name=old,
                )

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        return Edit(rename={old: new for old, new in self.names.items() if old in batch})

    def inverse(self, batch: Batch, state: State, context: Context) -> Edit:
        return Edit(rename={new: old for old, new in self.names.items() if new in batch})
