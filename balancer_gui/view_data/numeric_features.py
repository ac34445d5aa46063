"""Pairs each numeric feature with itself before the steps, and names columns for a chart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..engine.stages.schema import StageColumn
from .comparison import Side


@dataclass(frozen=True, eq=False)
class Feature:
    before: StageColumn | None
    """It is None if a step made the column, or made it numeric."""
    after: StageColumn

    @property
    def is_changed(self) -> bool:
        old = self.before
        return old is None or old.base is not self.after.base or old.edits != self.after.edits


def numeric_features(before: Side, after: Side, least: int) -> list[Feature]:
    """List the later side's numeric features. Encoded categories count only with under `least` others."""
    earlier = {name: before.stage.columns[name] for name in before.stage.number_names}
    by_cells = {column.base: column for column in earlier.values()}
    columns = [column for name, column in after.stage.columns.items() if name in after.stage.real.numbers]
    amounts = [column for column in columns if column.encodes is None]
    return [
        Feature(by_cells.get(column.base) or earlier.get(column.name), column)
        for column in (amounts if len(amounts) >= least else columns)
    ]


def chart_titles(columns: Sequence[StageColumn]) -> list[str]:
    """Return each column's variable label or else its name. Columns that share a label get both."""
    titles = [column.label or column.name for column in columns]
    counts = Counter(titles)
    return [
        column.title if counts[title] > 1 else title for column, title in zip(columns, titles, strict=True)
    ]
