"""The two stages that the views compare."""

import weakref
from dataclasses import dataclass, replace

from ..engine.result import Result
from ..engine.stages.schema import StageColumn
from ..engine.stages.stage import Stage

_relabelled = weakref.WeakKeyDictionary[Stage, Stage]()


@dataclass(frozen=True, eq=False)
class Side:
    title: str
    stage: Stage
    other: Stage
    """The stage that it is compared with."""

    def column(self, name: str) -> StageColumn:
        """A column that only the other side has is shown here as carried, with its untouched cells."""
        if name in self.stage.columns:
            return self.stage.columns[name]
        theirs = self.other.columns[name]
        renamed = (column for column in self.stage.columns.values() if column.untouched is theirs.untouched)
        units = (theirs.units, "untouched") if theirs.rescaled else theirs.units
        return next(renamed, None) or replace(theirs, kind=theirs.untouched.kind, role="carried", units=units)


def sides(result: Result, step: int | None = None) -> tuple[Side, Side]:
    """The table around one step, or around them all. Both sides have the later one's classes."""
    if step is None or step >= len(result.outcomes):
        # Before the hold-out, the test rows would seem to be training rows that the steps took away.
        before = result.first if result.recipe.hold_out or not result.head else result.opened
        after, titles = result.last, ("Before", "After") if result.outcomes else ("", "")
    else:
        outcome = result.outcomes[step]
        before, after, titles = (
            outcome.before,
            outcome.after,
            (f"Before {outcome.title}", f"After {outcome.title}"),
        )
    if after.classes is not None and before.classes is not after.classes:
        if before not in _relabelled or _relabelled[before].classes is not after.classes:
            _relabelled[before] = before.with_classes(after.classes)
        before = _relabelled[before]
    return Side(titles[0], before, after), Side(titles[1], after, before)
