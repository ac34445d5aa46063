"""Defines the step that adds the columns of another table's one matching row."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from balancer_gui.api import (
    Answer,
    Batch,
    Blank,
    Column,
    Context,
    Edit,
    Message,
    NewColumn,
    OtherColumnName,
    Question,
    Refusal,
)

from .keyed_step import (
    KeyColumns,
    KeyedStep,
    Layout,
    Made,
    OtherKeyColumns,
    OtherTable,
    cells_to_copy,
    free_name,
    other_key_of,
    require_in_table,
    require_key,
    shared_names,
)
from .keys import NO_KEY, Groups, Key, SimilarKeys, cells_of, taken


class Join(KeyedStep):
    """Adds columns from another table.

    Use it when the other table has one row for each key, such as a list of customers or products. No row is
    added, lost or moved.
    """

    id = "join"
    title = "Join a table"
    also_called = ("merge", "lookup", "vlookup", "xlookup", "match files", "add variables", "left join")
    rank = 1
    main_options = ("table", "key")
    rarely_needed = True
    source = "Codd, 1979 (outer join)"
    citations = (
        "Codd, E. F. (1979). Extending the database relational model to capture more meaning. ACM "
        "Transactions on Database Systems, 4(4), 397–434.",
    )

    table: OtherTable = ""
    key: KeyColumns = Field(default=[])
    other_key: OtherKeyColumns = Field(default=[])
    take: Annotated[list[OtherColumnName], Blank("all but the key")] = Field(
        default=[], title="Columns to add", description="These columns of the other table are added."
    )
    similar_keys: SimilarKeys = "ask"

    def sentence(self, columns: str, rows: str) -> Message:
        if not (self.table and self.key):
            return Message(self.title)
        return Message("Add columns from {table!q} by {key!q}", table=self.table, key=self.key)

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        return self.key

    def lay_out(self, columns: Sequence[Column], context: Context) -> Layout:
        other = context.table(self.table)
        require_key(self.key, columns, shared_names(columns, other))
        key = other_key_of(self.key, self.other_key, self.table, context)
        sources = list(dict.fromkeys(self.take)) or [name for name in other.names if name not in key.names]
        if not sources:
            template = Message("The table {table!q} has no columns besides the key. Choose another table.")
            raise Refusal.of("nothing_to_join", template, table=self.table)
        own = {column.name for column in columns}
        used = {*own, *sources}
        made = []
        for source in sources:
            name = free_name(f"{self.table}_{source}", used) if source in own else source
            used.add(name)
            made.append(Made(source=source, name=name))
        return Layout(columns=made)

    def transform(self, batch: Batch, state: Layout, context: Context) -> Edit:
        other_key = other_key_of(self.key, self.other_key, self.table, context)
        other = other_key.batch
        sources = [made.source for made in state.columns]
        require_in_table(sources, other, self.table)
        key = Key(batch, tuple(self.key))
        groups, found = other_key.find(key, self.similar_keys)
        cells = other.cached(("join", groups, *sources), partial(self._cells, other_key, groups, sources))
        context.count_matches(self.table, found != NO_KEY, key.examples(found == NO_KEY), expects_all=True)
        rows = pa.array(taken(groups.first_rows, found), mask=found == NO_KEY)
        added = []
        for made, values in zip(state.columns, cells, strict=True):
            source = other[made.source]
            added.append(NewColumn(made.name, values.take(rows), kind=source.kind, role=source.role))
        return Edit(add=added)

    def _cells(self, key: Key, groups: Groups, sources: Sequence[str]) -> list[pa.Array]:
        """Return the columns to add, unless two rows of one key disagree in them."""
        columns = [key.batch[name] for name in sources]
        firsts = taken(groups.first_rows, groups.codes)
        repeats = np.flatnonzero((groups.codes != NO_KEY) & (firsts != np.arange(len(firsts))))
        for column in columns if len(repeats) else ():
            cells = cells_of(column)
            if (row := _first_difference(cells.take(repeats), cells.take(firsts[repeats]))) is not None:
                raise self._repeated(key.text(repeats[row]), column.name, columns)
        return list(map(cells_to_copy, columns))

    def _repeated(self, key: str, differing: str, columns: Sequence[Column]) -> Question:
        template = Message(
            "The table {table!q} has several rows for the key {key!q}, and they differ in {name!q}. "
            "Summarise those rows instead, or add a column to the key."
        )
        numeric = [column for column in columns if column.kind in ("number", "integer")]
        means = [f"mean:{column.name}" for column in numeric if column.role == "feature"]
        options = self.model_dump(exclude={"take"}, exclude_defaults=True) | {"summaries": ["count", *means]}
        question = Question.of("key_repeats", template, table=self.table, key=key, name=differing)
        return question.offering(Answer(Message("Summarise the rows"), options, method="summarise"))


def _first_difference(first: pa.Array, second: pa.Array) -> int | None:
    if first.equals(second):
        return None
    if pa.types.is_nested(first.type) or isinstance(first.type, pa.BaseExtensionType):
        return next((row for row in range(len(first)) if first[row] != second[row]), None)
    differs = pc.or_(pc.not_equal(first, second).fill_null(False), pc.xor(first.is_null(), second.is_null()))
    return int(np.asarray(differs).argmax())
