"""Tables for which a random split, row by row, is too kind."""

from collections.abc import Iterator
from functools import partial
from typing import get_args
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.notes import Note, Remedy
from ...api.phrases import command_line
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...engine.stages.schema import StageColumn, Untouched
from ...numerics import arrow
from ...numerics.arrays import NONE
from ...numerics.cell_text import as_text
from ...numerics.levels import comparable
from ...tables.columns.dates.date_spellings import depends_on_order
from ...tables.columns.names import names_a_birth_date, names_a_date, names_an_entity, provenance_name
from ...tables.settings import DateOrder
from ..sampling import sample_positions

_LEAST_NAMED, _LEAST_UNNAMED = 5, 30
"""Fewer values are a plain category."""
_MANY_REPEAT = 0.1
_CODE = r"^(?:\S*\d\S*\d\S*|\S+@\S+)$"
_SAMPLE = 20_000
_EARLIEST_NUMBERED_DATE = 19_000_000
"""Both 20200131 and a count of seconds are above it."""

_repeats: WeakKeyDictionary[Untouched, tuple[int, float]] = WeakKeyDictionary()


def repeated_entity(result: Result) -> Note | None:
    found, group = list(_repeating(result)), result.split.group
    if group is not None:  # A shop's customers are kept together, or a ward's patients.
        found = [(one, count) for one, count in found if count > len(group.levels) and _crosses(one, group)]
    if not found:
        return None
    # The one with most values is the person, and the others are their shop or ward.
    column, count = max(found, key=lambda pair: pair[1])
    return Note.of(
        "repeated_entity",
        "{columns} repeats: {rows} rows have only {count} values. Unless they are kept together, a model "
        "is tested on the very ones that it learned from, and may score well just by knowing them again.",
        "warning",
        columns=[column.name],
        remedies=[
            Remedy(
                "Keep their rows together",
                partial(RecipeSpec.with_group, column=column.name),
                command_line("--group", column.name),
            )
        ],
        rows=len(column.untouched.values) - column.untouched.missing,
        count=count,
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


def _repeating(result: Result) -> Iterator[tuple[StageColumn, int]]:
    for name, column in result.opened.columns.items():
        if column.role == "target" or column.kind in ("number", "date") or provenance_name(name):
            continue
        is_named = names_an_entity(name)
        if is_named or _holds_codes(column):
            count, share = _repeats[column.untouched] = _repeats.get(column.untouched) or _counted(column)
            if count >= (_LEAST_NAMED if is_named else _LEAST_UNNAMED) and share >= _MANY_REPEAT:
                yield column, count


def _crosses(column: StageColumn, group: StageColumn) -> bool:
    """Whether any of its values lies in two groups."""
    values, groups = column.levels.codes, group.levels.codes
    last = np.empty(len(column.levels) + 1, groups.dtype)
    last[values] = groups
    return bool(((last[values] != groups) & (values != NONE)).any())


def _holds_codes(column: StageColumn) -> bool:
    values = column.untouched.values
    if not arrow.is_text(values) or (column.role == "feature" and len(column.levels) < _LEAST_UNNAMED):
        return False
    seen = arrow.sample(values, 200).drop_null()
    # Numbers that were read as labels, such as postcodes, have no letter.
    is_code = arrow.matches(seen, _CODE) & arrow.matches(seen, r"\pL")
    return bool(len(seen)) and is_code.mean() >= 0.9


def _counted(column: StageColumn) -> tuple[int, float]:
    """How many values it has, and the share of its rows that have another row's."""
    values = comparable(column.untouched.values)
    seen = values.take(sample_positions(len(values), _SAMPLE)).drop_null()
    if pc.count_distinct(seen).as_py() == len(seen):  # Counting a million IDs is slow.
        return len(values), 0.0
    sizes = np.asarray(pc.value_counts(values.drop_null()).field("counts"))
    return len(sizes), float(sizes[sizes > 1].sum() / sizes.sum())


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
