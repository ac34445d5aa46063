"""Profiles all of a stage's columns for the overview, a few at a time, and reuses the unchanged profiles."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...engine.result import Result
from ...engine.stages.stage import Stage
from ...numerics.arrays import Floats, Ints
from ...numerics.progress import SILENT, Progress
from ..groups import Groups
from .column_profile import ColumnProfile, Profiler


@dataclass(frozen=True, eq=False)
class Overview:
    stage: Stage
    groups: Groups
    profiles: Mapping[str, ColumnProfile]
    """It holds only the profiles that are ready."""
    _profiler: Profiler

    @classmethod
    def start(
        cls,
        stage: Stage,
        earlier: "Overview | None" = None,
        progress: Progress = SILENT,
        result: Result | None = None,
    ) -> "Overview":
        """Start with the earlier profiles of the columns that are unchanged, even if they were renamed."""
        groups = Groups.of(stage, result)
        profiles = {}
        if earlier is not None and earlier.groups == groups and _same_rows(earlier.stage, stage):
            old_names = {earlier.stage.columns[name].base: name for name in earlier.profiles}
            for name, column in stage.columns.items():
                progress(0.0)
                old = old_names.get(column.base)
                if old is not None and _same_column(earlier.stage, old, stage, name):
                    profiles[name] = earlier.profiles[old]
        return cls(stage, groups, profiles, Profiler(stage, groups))

    @property
    def complete(self) -> bool:
        return len(self.profiles) == len(self.stage.columns)

    def advance(self, seconds: float = math.inf, progress: Progress = SILENT) -> "Overview":
        """Return the overview with one more profile, and as many others as this time allows."""
        profiles = dict(self.profiles)
        end = time.monotonic() + seconds
        for name in self.stage.columns:
            if name not in profiles:
                progress(len(profiles) / len(self.stage.columns))
                profiles[name] = self._profiler.profile(name)
                if time.monotonic() > end:
                    break
        return replace(self, profiles=profiles)


def _same_rows(before: Stage, after: Stage) -> bool:
    same_ids = before.class_names == after.class_names and _equal(before.real.ids, after.real.ids)
    return same_ids and _equal(before.real.labels, after.real.labels)


def _same_column(before: Stage, old: str, after: Stage, new: str) -> bool:
    """Compare two columns with the same source cells, which are all that a carried column has."""
    column = after.columns[new]
    if (before.columns[old].kind, before.columns[old].role) != (column.kind, column.role):
        return False
    return column.role != "feature" or _equal(_feature(before, old), _feature(after, new))


def _feature(stage: Stage, name: str) -> Floats | Ints:
    return stage.real.numbers[name] if name in stage.real.numbers else stage.real.categories[name]


def _equal(first: Floats | Ints, second: Floats | Ints) -> bool:
    return first is second or np.array_equal(first, second, equal_nan=True)
