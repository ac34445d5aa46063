"""The profiles of all a stage's columns, worked out a few at a time."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...engine.stages.stage import Stage
from ...numerics.arrays import Floats, Ints
from ...numerics.progress import SILENT, Progress
from ..groups import Groups
from .column_profile import ColumnProfile, Profiler


@dataclass(frozen=True, eq=False)
class Survey:
    stage: Stage
    groups: Groups
    profiles: Mapping[str, ColumnProfile]
    """Those that are ready."""
    _profiler: Profiler

    @classmethod
    def begun(cls, stage: Stage, earlier: "Survey | None" = None, progress: Progress = SILENT) -> "Survey":
        """With the earlier profiles of columns that are still the same, under whatever name."""
        groups, profiles = Groups.of(stage), {}
        if earlier is not None and earlier.groups == groups and _same_rows(earlier.stage, stage):
            old_names = {earlier.stage.columns[name].untouched: name for name in earlier.profiles}
            for name, column in stage.columns.items():
                progress(0.0)
                old = old_names.get(column.untouched)
                if old is not None and _same_column(earlier.stage, old, stage, name):
                    profiles[name] = earlier.profiles[old]
        return cls(stage, groups, profiles, Profiler(stage, groups))

    @property
    def complete(self) -> bool:
        return len(self.profiles) == len(self.stage.columns)

    def continued(self, seconds: float = math.inf, progress: Progress = SILENT) -> "Survey":
        """With one more profile, and as many others as this time allows."""
        profiles, end = dict(self.profiles), time.monotonic() + seconds
        for name in self.stage.columns:
            if name not in profiles:
                progress(len(profiles) / len(self.stage.columns))
                profiles[name] = self._profiler.profile(name)
                if time.monotonic() > end:
                    break
        return replace(self, profiles=profiles)


def _same_rows(one: Stage, other: Stage) -> bool:
    return (
        one.class_names == other.class_names
        and _equal(one.real.ids, other.real.ids)
        and _equal(one.real.labels, other.real.labels)
    )


def _same_column(before: Stage, old: str, after: Stage, new: str) -> bool:
    """Given that the two have the same untouched cells, which are all that a carried column has."""
    one, other = before.columns[old], after.columns[new]
    if (one.kind, one.role) != (other.kind, other.role):
        return False
    return one.role != "feature" or _equal(_feature(before, old), _feature(after, new))


def _feature(stage: Stage, name: str) -> Floats | Ints:
    return stage.real.numbers[name] if name in stage.real.numbers else stage.real.categories[name]


def _equal(one: Floats | Ints, other: Floats | Ints) -> bool:
    return one is other or np.array_equal(one, other, equal_nan=True)
