"""Works out what every split must respect: repeated IDs, duplicate rows, time, and earlier oversampling."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...messages import Message, Note, Refusal, Remedy
from ...numerics import arrow
from ...numerics.arrays import MISSING_CODE, Floats, Ints
from ...numerics.equal_rows import equal_row_sample
from ...numerics.levels import Levels
from ...numerics.oversampling_detection import repeated_shares
from ...tables.columns.column_notes import column_remedy
from ...tables.columns.dates.date_formats import holds_dates
from ...tables.columns.names import names_a_birth_date
from ...tables.roles.carried import count_repeated_ids
from ...tables.table import require_columns
from ..recipes.spec import RecipeSpec
from ..stages.block import Block
from ..stages.schema import BaseCells, StageColumn
from ..stages.stage import Stage
from .earlier_balancing import ALREADY_BALANCED, EarlierBalancing, guessed_balancing, marked_balancing

_ENOUGH_DAYS = 20
"""With fewer days, rows are split by their time of day too."""
_MANY_ENTERED_TWICE = 0.02
"""This is a share of the distinct rows that have a copy, beyond what chance gives."""
_MOST_ENTRIES = 20
"""A row that is there more often is a common case, such as all zeros, and no mistake."""


@dataclass(frozen=True, eq=False)
class SplitRule:
    """Says how to split rows. Arrays are by row id. A step may have dropped its group and order columns."""

    recipe: RecipeSpec
    opened: Stage
    """This is the table as it was read."""
    stage: Stage
    """This is the stage that is split."""
    group: StageColumn | None
    order: StageColumn | None
    times: Ints | None
    """It holds each row's rank in time, or -1 if the row has no date. It is None for a random split."""
    is_guessed: bool
    """It was left to Balancer to find which rows belong together. An order in time takes priority."""

    @classmethod
    def of(cls, recipe: RecipeSpec, stages: Sequence[Stage]) -> "SplitRule":
        """Work out the rule. `stages` run from the table as it was read to the one that is split."""
        columns = {name: column for stage in stages for name, column in stage.columns.items()}
        require_columns(filter(None, [recipe.group, recipe.order_by]), columns)
        group, order = (columns[name] if name else None for name in (recipe.group, recipe.order_by))
        if recipe.hold_out and recipe.hold_out.start and not (order or recipe.in_order):
            order = _only_date_column(stages[0])
        for column in filter(None, [group, order]):
            if pa.types.is_nested(column.base.values.type):
                template = Message(
                    "Column {name!q} contains lists or records, so it cannot be used to split the rows. "
                    "Choose another column."
                )
                raise Refusal.of("nested_column", template, name=column.name)
        if group is not None and group.role == "target":
            template = Message(
                "Column {name!q} is the target, so it cannot also be the group column. "
                "Choose a column that shows which rows belong together, such as a customer ID."
            )
            raise Refusal.of("group_is_target", template, name=group.name)
        is_guessed = recipe.guess_group and not (group or order or recipe.in_order)
        if is_guessed:
            group = next((column for column in repeated_ids(stages[0]) if column.role == "carried"), None)
        file_order = np.arange(stages[0].source_rows) if recipe.in_order else None
        times = _time_ranks(order, stages[-1]) if order else file_order
        return cls(recipe, stages[0], stages[-1], group, order, times, is_guessed)

    @cached_property
    def marked(self) -> EarlierBalancing | None:
        return marked_balancing(self.opened, self.stage)

    @cached_property
    def earlier_balancing(self) -> EarlierBalancing | None:
        if self.marked or ALREADY_BALANCED in self.recipe.allow:
            return self.marked
        return guessed_balancing(self.opened, self.stage)

    def without_synthetic(self, rows: Block) -> Block:
        """Leave out the rows that an earlier balancing is known to have made."""
        earlier = self.earlier_balancing
        return (
            rows
            if earlier is None or earlier.is_synthetic is None
            else rows.where(~earlier.is_synthetic[rows.ids])
        )

    @cached_property
    def entered_twice(self) -> Ints | None:
        """Return the id of the first equal row for each row, or None unless those must be kept together."""
        if not self.is_guessed or self.group is not None:
            return None
        rows = self.without_synthetic(self.stage.real)
        columns: list[Floats | Ints] = [*rows.numbers.values(), *rows.categories.values()]
        sample = equal_row_sample(columns, len(rows), min(50_000, max(2_000_000 // (len(columns) or 1), 500)))
        share, by_chance = repeated_shares([column[sample] for column in columns]) if len(sample) else (0, 0)
        if share < _MANY_ENTERED_TWICE + 4 * by_chance:
            return None
        return self._first_equal_ids(rows)

    @cached_property
    def _entered_twice_in_any_class(self) -> Ints:
        rows = self.without_synthetic(self.stage.real)
        return self._first_equal_ids(replace(rows, labels=np.zeros_like(rows.labels)))

    def _first_equal_ids(self, rows: Block) -> Ints:
        firsts = rows.first_equal_rows()
        is_entered_again = np.bincount(firsts)[firsts] <= _MOST_ENTRIES
        first_ids = np.arange(self.stage.source_rows)
        first_ids[rows.ids[is_entered_again]] = rows.ids[firsts[is_entered_again]]
        return first_ids

    def groups(self, rows: Block) -> Ints:
        """Number the rows' groups from 0. A row whose group is missing is a group of its own."""
        by_id = self.entered_twice if self.group is None else self.group.levels.codes
        if by_id is None:
            return np.arange(len(rows))
        codes = by_id[rows.ids]
        alone = np.where(codes == MISSING_CODE, codes.max(initial=0) + 1 + np.arange(len(rows)), codes)
        return (np.cumsum(np.bincount(alone) > 0) - 1)[alone]

    def groups_in_any_class(self, rows: Block) -> Ints:
        """Do as `groups` does, but join duplicates of different classes, so that a group reveals no class."""
        if self.entered_twice is None:
            return self.groups(rows)
        return np.unique(self._entered_twice_in_any_class[rows.ids], return_inverse=True)[1]

    @property
    def notes(self) -> list[Note]:
        """Say which column was found to order the rows or keep them together, if one was."""
        hold_out = self.recipe.hold_out
        if self.order and not self.recipe.order_by:
            template = Message("The rows are ordered by {columns}, which is the only date column.")
            return [Note.of("order_guessed", template, columns=[self.order.name])]
        if self.group is None or not self.is_guessed or (hold_out and hold_out.from_file):
            return []
        template = Message(
            "Column {columns} is not used as a feature, because it contains IDs. "
            "Rows with the same ID are kept together in the test set and in evaluations."
        )
        name = self.group.name
        remedies = [ROW_BY_ROW, column_remedy(name, Message("Use as a feature"), role="feature")]
        return [Note.of("rows_grouped", template, columns=[name], remedies=remedies)]


ROW_BY_ROW = Remedy(Message("Ignore the groups"), lambda recipe: recipe.with_group(None), "--no-group")
_id_counts: WeakKeyDictionary[BaseCells, int] = WeakKeyDictionary()


def repeated_ids(opened: Stage) -> list[StageColumn]:
    """Return the IDs that repeat. The one with most values is first: it is the person, and not their shop."""
    for column in opened.non_targets:
        if (cells := column.base) not in _id_counts:
            _id_counts[cells] = count_repeated_ids(column.name, column.kind, cells.values)
    found = [column for column in opened.non_targets if _id_counts[column.base]]
    return sorted(found, key=lambda column: -_id_counts[column.base])


def _only_date_column(opened: Stage) -> StageColumn | None:
    dated = [one for one in opened.non_targets if one.kind == "date" and not names_a_birth_date(one.name)]
    return dated[0] if len(dated) == 1 else None


def days_of(order: StageColumn, ids: Ints) -> pa.Array | None:
    """Return the day of each of these rows, or None if the column has numbers and not dates."""
    times = _times_of(order, ids)
    if not (pa.types.is_timestamp(times.type) or pa.types.is_date(times.type)):
        return None
    return times.cast(pa.date32(), safe=False)


def _time_ranks(order: StageColumn, stage: Stage) -> Ints:
    cells = _times_of(order, stage.real.ids)
    if pa.types.is_timestamp(cells.type):
        days = cells.cast(pa.date32(), safe=False)
        cells = days if pc.count_distinct(days).as_py() >= _ENOUGH_DAYS else cells
    times = np.full(stage.source_rows, MISSING_CODE)
    times[stage.real.ids] = Levels.of(cells).codes
    return times


def _times_of(order: StageColumn, ids: Ints) -> pa.Array:
    if order.role == "target":
        template = Message(
            "Column {name!q} is the target, so it cannot also be used to order the rows. "
            "Choose a date column."
        )
        raise Refusal.of("order_is_target", template, name=order.name)
    cells = order.base.values.take(ids)
    if arrow.is_text(cells) or (order.kind == "date" and arrow.is_numeric(cells)):
        if order.kind != "date" and not holds_dates(cells):
            template = Message(
                "Column {name!q} cannot be used to order the rows, because it does not contain dates or "
                "numbers. Choose another column, or use the file order."
            )
            raise Refusal.of("order_not_dates", template, flag="--in-order", name=order.name)
        cells = order.base.dates.in_one_zone(cells, order.name)
    return cells
