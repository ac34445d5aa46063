"""Defines the steps that make a new column, or a new target, from a formula."""

from collections.abc import Sequence

from pydantic import Field

from balancer_gui.api import (
    Batch,
    Column,
    Condition,
    Context,
    Edit,
    Formula,
    Message,
    NewColumn,
    Preparer,
    Purpose,
    Refusal,
    State,
)

from .. import references


class FormulaStep(Preparer):
    purpose = Purpose.MAKE_COLUMNS
    source = "OASIS, 2021 (spreadsheet formulas)"
    citations = (references.OPEN_FORMULA,)
    picks_columns = False

    name: str
    formula: Formula

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        return self.formula.reads(columns)

    def check(self, batch: Batch, context: Context) -> None:
        if not self.name or self.name != self.name.strip():
            raise Refusal.of(
                "invalid_column_name",
                "The column's name is empty, or has a space at one end. Correct it.",
                flag="name=NAME",
            )


class Compute(FormulaStep):
    """Makes a column from a formula, as in a spreadsheet. Use it for ratios, bands and date parts."""

    id = "compute"
    title = "Compute a column"
    also_called = ("calculate", "derive", "new column")
    rank = 1

    name: str = Field(default="computed", title="Name", description="A column of that name is replaced.")
    formula: Formula = Field(
        default=Formula(),
        title="Formula",
        description="With columns in square brackets: [charges] / [months].",
    )

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Set {name} to {formula}", name=self.name, formula=self.formula.as_message() or "…")

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        if self.name in self.formula.names and self.name not in batch:  # Another file may lack the target.
            return Edit()
        return Edit(add=[self.formula.new_column(self.name, batch, context)])


class MakeTarget(FormulaStep):
    """Makes the classes from a rule, such as age > 60. An earlier target becomes a feature."""

    id = "make_target"
    title = "Make a target"
    also_called = ("binarise", "threshold")
    rank = 2

    name: str = Field(default="target", title="Name", description="A column of that name is replaced.")
    formula: Condition = Field(
        default=Formula(),
        title="Rule",
        description="A condition gives the classes 1 and 0. A formula may give labels instead.",
    )
    drop_sources: bool = Field(
        default=True, title="Drop the columns that it reads", description="They would give the answer away."
    )

    def sentence(self, columns: str, rows: str) -> Message:
        formula = self.formula.as_message() or "…"
        if self.name == "target":
            return Message("Make the target from {formula}", formula=formula)
        return Message("Make the target {name} from {formula}", name=self.name, formula=formula)

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        sources = [name for name in self.formula.names if name in batch]
        dropped = sources if self.drop_sources else []
        if sources != self.formula.names:  # Another file's rows seldom have their outcome yet.
            return Edit(drop=dropped)
        classes = self.formula.values(batch, context)
        return Edit(add=[NewColumn(self.name, classes, instead_of=self.name, role="target")], drop=dropped)

    def optional_columns(self, columns: Sequence[str], state: State) -> Sequence[str]:
        return columns if self.drop_sources else ()
