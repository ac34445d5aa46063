"""The first stage. From here on, nothing reads the source table."""

import numpy as np

from ...batches.batch import NUMERIC
from ...numerics import arrow
from ...numerics.arrays import NONE
from ...tables.columns.source_column import SourceColumn
from ...tables.table import Table
from .block import Block
from .lineage import Lineage
from .schema import Classes, StageColumn, Untouched
from .stage import Stage


def stage_of(table: Table) -> Stage:
    columns = {
        name: StageColumn(name, column.kind, table.roles[name], _untouched(column, table), units=name)
        for name, column in table.columns.items()
    }
    features = [column for column in columns.values() if column.role == "feature"]
    numeric = {column.name: column.untouched.values for column in features if column.kind in NUMERIC}
    classes = None if table.target is None else Classes.of(columns[table.target.name])
    real = Block(
        np.arange(len(table)),
        dict(zip(numeric, arrow.matrix(list(numeric.values()), len(table)).T, strict=True)),
        {column.name: column.levels.codes for column in features if column.kind == "category"},
        np.full(len(table), NONE, np.int32) if classes is None else classes.labels,
    )
    nothing = real.emptied()
    carried = tuple(column for column in columns.values() if column.role == "carried")
    lineage = Lineage(real.ids + 1 if table.file_rows is None else table.file_rows, len(table), carried)
    return Stage(columns, classes, real, nothing, nothing, nothing, lineage)


def _untouched(column: SourceColumn, table: Table) -> Untouched:
    """The levels that the table already has are not worked out again."""
    has_levels = column.kind == "category" and table.roles[column.name] != "carried"
    levels = column.levels if has_levels else None
    order = table.date_orders.get(column.name)
    return Untouched(column.values, column.kind, column.decimal, levels, order, column.codebook)
