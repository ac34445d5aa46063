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
    rarely_needed = True
    main_options = ("name", "formula")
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
                "The column name is empty, or it starts or ends with a space. Enter another name.",
                flag="name=NAME",
            )


class Compute(FormulaStep):
    """Calculates a column from a formula.

    Use it for ratios, age groups or parts of a date. Formulas work as they do in a spreadsheet.
    """

    id = "compute"
    title = "Compute a column"
    also_called = ("compute variable", "calculate", "formula", "derive", "new column", "add column")
    rank = 1

    name: str = Field(
        default="computed",
        title="Column name",
        description="If a column already has this name, it is replaced.",
    )
    formula: Formula = Field(
        default=Formula(),
        title="Formula",
        description="Put column names in square brackets, such as [charges] / [months].",
    )

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Set {name} to {formula}", name=self.name, formula=self.formula.as_message() or "…")

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        if self.name in self.formula.names and self.name not in batch:  # Another file may lack the target.
            return Edit()
        return Edit(add=[self.formula.new_column(self.name, batch, context)])


class MakeTarget(FormulaStep):
    """Creates the target column from a rule.

    Use it when the classes come from a condition, such as [age] > 60. The previous target becomes a feature.
    """

    id = "make_target"
    title = "Make a target"
    also_called = ("binarise", "dichotomise", "threshold", "outcome", "dependent variable")
    rank = 2

    name: str = Field(
        default="target",
        title="Column name",
        description="If a column already has this name, it is replaced.",
    )
    formula: Condition = Field(
        default=Formula(),
        title="Rule",
        description="A condition gives class 1 where it is true and class 0 where it is false. A formula "
        "can also give class names.",
    )
    drop_sources: bool = Field(
        default=True,
        title="Drop the rule's columns",
        description="The columns in the rule reveal the target, which makes scores look better than they "
        "are.",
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
