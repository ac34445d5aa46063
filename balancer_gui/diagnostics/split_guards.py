"""Tables for which a random split, row by row, is too kind."""

from functools import partial
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Result
from ..engine.splitting.split_rule import repeated_ids
from ..engine.stages.schema import StageColumn
from ..messages import Note, Remedy, command_line
from ..numerics import arrow
from ..numerics.arrays import NONE
from ..numerics.cell_text import as_text
from ..tables.columns.dates.date_spellings import depends_on_order
from ..tables.columns.names import names_a_birth_date, names_a_date
from ..tables.settings import DateOrder

_EARLIEST_NUMBERED_DATE = 19_000_000
"""Both 20200131 and a count of seconds are above it."""


def repeated_entity(result: Result) -> Note | None:
    """Warn of an ID whose rows fall on both sides of a random split, as chosen or since it has few values."""
    rule = result.split
    crossing = [
        column for column in repeated_ids(result.opened) if rule.group is None or _crosses(column, rule.group)
    ]
    if not crossing or rule.times is not None:
        return None
    name = crossing[0].name
    return Note.of(
        "repeated_entity",
        "{columns} repeats, and its rows are not kept together. A model may score well just by recognising "
        "the ones that it learned from.",
        "warning",
        columns=[name],
        remedies=[
            Remedy(
                "Keep their rows together",
                partial(RecipeSpec.with_group, column=name),
                command_line("--group", name),
            )
        ],
    )


def time_ignored(result: Result) -> Note | None:
    if result.split.times is not None:
        return None
    if not (dated := [column for column in result.opened.columns.values() if _is_dated(column)]):
        return None
    column = min(dated, key=lambda one: one.untouched.missing)
    return Note.of(
        "time",
        "{columns} holds dates. If things change over time, a model will do worse on later rows than a "
        "random split says.",
        "warning",
        columns=[column.name],
        remedies=_orders(column),
    )


def _crosses(column: StageColumn, group: StageColumn) -> bool:
    """Whether it names something smaller than a group, such as a ward's patient, that lies in two groups."""
    if len(column.levels) <= len(group.levels):
        return False
    values, groups = column.levels.codes, group.levels.codes
    last = np.empty(len(column.levels) + 1, groups.dtype)
    last[values] = groups
    return bool(((last[values] != groups) & (values != NONE)).any())


def _is_dated(column: StageColumn) -> bool:
    cells = column.untouched
    if column.kind == "integer" and column.role != "target" and names_a_date(column.name):
        return (pc.min(cells.values).as_py() or 0) > _EARLIEST_NUMBERED_DATE
    if column.kind != "date" or column.role == "target" or names_a_birth_date(column.name):
        return False
    if pa.types.is_duration(cells.values.type) or cells.missing > len(cells.values) / 2:
        return False
    seen = as_text(arrow.sample(cells.values, 200)).drop_null()
    return len(seen.unique()) > 2 and not arrow.matches(seen, r"^\s*\d\d?:\d\d").all()  # Not times of day.


def _orders(column: StageColumn) -> list[Remedy]:
    name, order, flag = column.name, column.untouched.date_order, command_line("--order-by", column.name)
    seen = as_text(arrow.sample(column.untouched.values, 200)).drop_null().to_pylist()
    days = [cell.strip().partition(" ")[0] for cell in seen]
    if order is None or not any(map(depends_on_order, days)) or order.found:
        return [Remedy("Test on the latest rows", partial(RecipeSpec.with_order, column=name), flag)]

    def ordered(first: DateOrder, recipe: RecipeSpec) -> RecipeSpec:
        return recipe.with_column(name, dates=first).with_order(name)

    return [
        Remedy(
            f"By time, {first.replace('-', ' ')}", partial(ordered, first), f"{flag} {order.flag_for(first)}"
        )
        for first in get_args(DateOrder)
    ]
