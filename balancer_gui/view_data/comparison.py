"""Picks the tables before and after one step, or the whole recipe, for the plots and the other tabs.

It gives both the later table's classes, and supplies a stand-in for a column that only one of them has.
"""

import weakref
from dataclasses import dataclass, replace

from ..engine.result import Result
from ..engine.stages.schema import StageColumn
from ..engine.stages.stage import Stage
from ..messages import Message, Text

_relabelled = weakref.WeakKeyDictionary[Stage, Stage]()


@dataclass(frozen=True, eq=False)
class Side:
    title: Text
    stage: Stage
    other: Stage
    """This is the stage that it is compared with."""

    def column(self, name: str) -> StageColumn:
        """Find the column, even if renamed. If this side lacks it, show its source cells as carried."""
        if name in self.stage.columns:
            return self.stage.columns[name]
        theirs = self.other.columns[name]
        renamed = (column for column in self.stage.columns.values() if column.base is theirs.base)
        units = (theirs.units, "unscaled") if theirs.rescaled else theirs.units
        return next(renamed, None) or replace(theirs, kind=theirs.base.kind, role="carried", units=units)


def sides(result: Result, step: int | None = None) -> tuple[Side, Side]:
    """Return the stages around one step, or around all steps. Both sides have the later one's classes."""
    titles: tuple[Text, Text]
    if step is None or step >= len(result.outcomes):
        # Before the split, the test set would look like training rows that the steps removed.
        before = result.first if result.recipe.hold_out or not result.head else result.opened
        after = result.last
        titles = (Message("Before"), Message("After")) if result.outcomes else ("", "")
    else:
        outcome = result.outcomes[step]
        before = outcome.before
        after = outcome.after
        titles = (Message("Before {step}", step=outcome.title), Message("After {step}", step=outcome.title))
    if after.classes is not None and before.classes is not after.classes:
        if before not in _relabelled or _relabelled[before].classes is not after.classes:
            _relabelled[before] = before.with_classes(after.classes)
        before = _relabelled[before]
    return Side(titles[0], before, after), Side(titles[1], after, before)
