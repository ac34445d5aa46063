"""What the hold-out and the folds both respect: groups, the order in time, and rows that are not real."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.errors import Refusal
from ...api.phrases import in_quotes
from ...numerics import arrow
from ...numerics.arrays import NONE, Flags, Ints
from ...numerics.levels import Levels
from ...tables.columns.dates.true_dates import holds_dates
from ...tables.columns.names import provenance_name
from ...tables.table import require_columns
from ..recipes.spec import RecipeSpec
from ..stages.block import Block
from ..stages.lookup import ORIGINS
from ..stages.schema import StageColumn
from ..stages.stage import Stage

_ENOUGH_DAYS = 20
"""With fewer, rows are split by their time of day too."""


@dataclass(frozen=True, eq=False)
class SplitRule:
    """A step may have dropped its columns since. Its arrays go by row id."""

    made_earlier: Flags
    """The rows that an earlier balancing made, going by the provenance of an export."""
    group: StageColumn | None = None
    order: StageColumn | None = None
    times: Ints | None = None
    """Each row's rank in time, or -1 if it has no date. None for a random split."""

    @classmethod
    def of(cls, recipe: RecipeSpec, stages: Sequence[Stage]) -> "SplitRule":
        """`stages` run from the table as it was read to the one that is split."""
        columns = {name: column for stage in stages for name, column in stage.columns.items()}
        require_columns(filter(None, [recipe.grouped_by, recipe.order_by]), columns)
        group, order = (columns[name] if name else None for name in (recipe.grouped_by, recipe.order_by))
        for column in filter(None, [group, order]):
            if pa.types.is_nested(column.untouched.values.type):
                raise Refusal(
                    f"Column {in_quotes(column.name)} holds lists or records, so it cannot split rows. "
                    "Choose another."
                )
        if group is not None and group.role == "target":
            raise Refusal(
                f"{in_quotes(group.name)} is the target, so it cannot be the group too. "
                "Choose a column that tells whose rows belong together, such as a customer's ID."
            )
        times = np.arange(stages[0].source_rows) if recipe.in_order else None
        return cls(_made_earlier(stages[0]), group, order, _times(order, stages[-1]) if order else times)

    @property
    def order_words(self) -> str:
        return f"by {in_quotes(self.order.name)}" if self.order else "in the file's order"

    def truly_real(self, rows: Block) -> Block:
        return rows.where(~self.made_earlier[rows.ids]) if self.made_earlier.any() else rows

    def groups(self, rows: Block) -> Ints:
        """A number from 0 for each row's group. A row with a gap there is a group of its own."""
        if self.group is None:
            return np.arange(len(rows))
        codes = self.group.levels.codes[rows.ids]
        alone = np.where(codes == NONE, codes.max(initial=0) + 1 + np.arange(len(rows)), codes)
        return (np.cumsum(np.bincount(alone) > 0) - 1)[alone]


def origin_columns(stage: Stage) -> list[StageColumn]:
    """Those that tell an export's new rows from its real ones."""
    named = [column for name, column in stage.columns.items() if provenance_name(name) == "_origin"]
    return [column for column in named if {*column.levels.names} & {*ORIGINS}]


def _made_earlier(opened: Stage) -> Flags:
    made = np.zeros(opened.source_rows, bool)
    for column in origin_columns(opened):
        # It is empty in the rows that a second balancing made.
        made |= np.append(np.isin(column.levels.names, ORIGINS[1:]), True)[column.levels.codes]
    return made


def _times(order: StageColumn, stage: Stage) -> Ints:
    if order.role == "target":
        raise Refusal(
            f"{in_quotes(order.name)} is the target, so it cannot give the order too. Choose a date column."
        )
    cells = order.untouched.values.take(stage.real.ids)
    if arrow.is_text(cells):
        if order.kind != "date" and not holds_dates(cells):
            raise Refusal(
                f"Column {in_quotes(order.name)} holds neither dates nor numbers, "
                "so it gives no order in time. "
                "Choose another column, or the file's order.",
                flag="--in-order",
            )
        cells = order.untouched.dates.of(cells, order.name)
    if pa.types.is_timestamp(cells.type):
        days = cells.cast(pa.date32(), safe=False)
        cells = days if pc.count_distinct(days).as_py() >= _ENOUGH_DAYS else cells
    times = np.full(stage.source_rows, NONE)
    times[stage.real.ids] = Levels.of(cells).codes
    return times
