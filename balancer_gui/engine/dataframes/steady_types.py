"""Every partition of a Dask frame must come back in the same types, so extreme rows decide them."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...api.errors import Refusal
from ...numerics import arrow
from ...tables.columns.source_column import SourceColumn
from ...tables.table import Table
from ..replaying.replay import Replay
from ..stages.cell_values import column_of
from ..stages.stage import Stage

_UNSEEN = "\0"
"""A label that no table has."""


def wider_types(
    new_replay: Callable[[], Replay],
    table: Table,
    stage: Stage,
    dtypes: Iterable[object],
    blanked: Collection[str],
) -> tuple[set[str], set[str]]:
    """The whole-number columns that could get a fraction, and the columns that could get a gap.

    That is in these rows or in any others. `blanked` are the table's columns in which a value means missing.
    """
    repaired = {
        name
        for name, column in stage.columns.items()
        if column.edits and not column.rescaled and pa.types.is_integer(column.untouched.values.type)
    }
    read = {id(column.values) for column in table.columns.values()}
    made = {
        name
        for name, column in stage.columns.items()
        if id(cells := column.untouched.values) not in read and pa.types.is_integer(cells.type)
    }
    at_risk = set(stage.columns) if blanked else made
    if not repaired and not at_risk:
        return set(), set()
    probe = new_replay()  # Its notes are of no interest.
    labelled = {name for name, found in probe.saved.recipe.found.items() if found.kind == "category"}
    extremes = {
        name: _extremes(column, name in blanked or not _is_plain_integer(dtype), name in labelled)
        for (name, column), dtype in zip(table.columns.items(), dtypes, strict=True)
    }
    try:
        tried = probe.apply(replace(table, columns=extremes))
    except Refusal:
        return repaired, at_risk
    fractions = {name for name in repaired if (tried.real.numbers[name] % 1 > 0).any()}
    return fractions, {name for name in at_risk if column_of(tried, [tried.real], name).null_count}


def _is_plain_integer(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iu"


def _extremes(column: SourceColumn, may_have_gaps: bool, is_category: bool) -> SourceColumn:
    kind = column.values.type
    if is_category and arrow.is_text(column.values):
        return replace(column, values=pa.array([_UNSEEN, None, None], kind))
    if not pa.types.is_integer(kind):
        return replace(column, values=pa.nulls(3, kind))
    limits = np.iinfo(kind.to_pandas_dtype())
    return replace(
        column, values=pa.array([limits.min, limits.max, None if may_have_gaps else limits.min], kind)
    )
