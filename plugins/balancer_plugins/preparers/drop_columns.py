from collections.abc import Sequence

from balancer_gui.api import Batch, Context, Edit, Preparer, Purpose, State

from .. import references


class DropColumns(Preparer):
    """Removes columns from everything after this step. Use it for IDs, and for what gives the class away."""

    id = "drop_columns"
    title = "Drop columns"
    also_called = ("delete columns", "remove columns")
    purpose = Purpose.CHOOSE_COLUMNS
    rank = 1
    source = "McKinney, 2010 (pandas' DataFrame.drop)"
    citations = (references.PANDAS,)

    def sentence(self, columns: str, rows: str) -> str:
        return f"Drop {columns}"

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        return Edit(drop=[column.name for column in batch.columns])

    def optional_columns(self, columns: Sequence[str], state: State) -> Sequence[str]:
        return columns

    def inverse(self, batch: Batch, state: State, context: Context) -> Edit:
        """The columns are gone, and the others never left their units."""
        return Edit()
