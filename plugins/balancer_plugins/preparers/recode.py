from collections import defaultdict

from pydantic import Field

from balancer_gui.api import Batch, Context, Edit, Label, NewColumn, Preparer, Purpose, Refusal, State, listed

from .. import references
from .unknown_labels import note_unknown_labels


class Recode(Preparer):
    """Renames or merges labels, the target's too. Use it to join classes that are too small to learn from."""

    id = "recode"
    title = "Merge or rename labels"
    also_called = ("map values", "replace", "group labels")
    purpose = Purpose.MAKE_COLUMNS
    rank = 3
    source = "McKinney, 2010 (pandas' Series.replace)"
    citations = (references.PANDAS,)
    takes_target = True

    labels: dict[Label, Label] = Field(
        default={}, title="New labels", description="Labels with one new name are merged. Others stay."
    )

    def sentence(self, columns: str, rows: str) -> str:
        olds = defaultdict(list)
        for old, new in self.labels.items():
            olds[new or "a gap"].append(old)
        changes = [f"{listed(labels, 3)} into {new}" for new, labels in olds.items()]
        return f"Turn {listed(changes, 2)} in {columns}" if changes else f"Merge labels of {columns}"

    def check(self, batch: Batch, context: Context) -> None:
        if not self.labels:
            raise Refusal("Give at least one label a new name.", flag='labels=\'{"old": "new"}\'')
        note_unknown_labels(list(self.labels), batch, context)

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        added = []
        for column in batch.columns:
            values = column.relabelled(self.labels)
            kind = column.kind if column.kind in ("text", "category") else None
            added.append(NewColumn(column.name, values, instead_of=column.name, kind=kind))
        return Edit(add=added)
