"""Decides where in the list a new step belongs, and traces which steps rename, drop or change a column.

A position is the number of steps before it. The head is the leading steps that learn nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..engine.plugins.catalogue import StepEntry
from ..engine.recipes.spec import RecipeSpec, Step
from ..engine.result import Outcome, Result
from ..engine.stages.preparer_input import column_in
from ..engine.stages.stage import Stage


def stage_at(result: Result, position: int) -> Stage:
    """Return the table after this many steps. At the end of the head, it still includes the test rows."""
    return result.outcomes[position - 1].after if position else result.opened


def insert_step(result: Result, step: Step, position: int) -> RecipeSpec:
    return with_fixed_target(result).with_step(step, position)


def with_fixed_target(result: Result) -> RecipeSpec:
    """Return the recipe with its target named, so that an edit never makes the guess jump to another."""
    target = result.opened.target
    return result.recipe.but(target=target.name if target else None, guess_target=False)


def position_for(entry: StepEntry, result: Result) -> int:
    """Place a step from the Add menu. One that learns nothing joins the head, if the columns allow."""
    if entry.id == "mark_missing":  # Any step after the head may fill the values.
        return result.head
    later = result.outcomes[result.head :]
    columns_change = (list(outcome.before.columns) != list(outcome.after.columns) for outcome in later)
    return len(result.outcomes) if entry.traits.learns or any(columns_change) else result.head


@dataclass(frozen=True)
class ColumnTrace:
    """Follows some columns up and down the list from the position where the analyst sees them."""

    result: Result
    seen_at: int
    names: Sequence[str]

    def names_at(self, position: int) -> list[str]:
        return [history[position] for history in self._histories]

    def reaches(self, position: int) -> bool:
        return self._first <= position <= self._last

    def nearest(self, position: int) -> int:
        """Return the nearest position where they all exist."""
        return min(max(position, self._first), self._last)

    def missing_at(self, position: int) -> int:
        stage = stage_at(self.result, position)
        return sum(int(column_in(stage, stage.real, name).gaps.sum()) for name in self.names_at(position))

    @property
    def early(self) -> int:
        """This is the end of the head, or as near to it as they all exist."""
        return self.nearest(self.result.head)

    @property
    def before_balancing(self) -> int:
        """This is the last position where they have their own units, and no row has been made."""
        for position in range(self.early, self._last):
            outcome = self.result.outcomes[position]
            names = self.names_at(position + 1)
            if _balances(outcome) or any(outcome.after.columns[name].rescaled for name in names):
                return position
        return self._last

    @property
    def after_repairs(self) -> int:
        """This is the first position where their missing values and outliers have been dealt with."""
        return self._after_last_use(self.before_balancing, count_defaults=True)

    def after_use(self, limit: int | None = None) -> int:
        """Return the first position after which no step names them."""
        end = self._last if limit is None else min(limit, self._last)
        return self._after_last_use(end, count_defaults=False)

    @property
    def first_balancing(self) -> int:
        outcomes = self.result.outcomes
        return next((at for at in range(self.early, len(outcomes)) if _balances(outcomes[at])), len(outcomes))

    def _after_last_use(self, end: int, count_defaults: bool) -> int:
        for position in reversed(range(self.early, end)):
            step = self.result.recipe.steps[position]
            fitted = self.result.outcomes[position].fitted
            taken = set(fitted.columns if count_defaults else step.columns or ())
            if not fitted.columns or fitted.ranges:  # Its options name what it reads, or its group.
                taken |= set(fitted.inputs)
            if taken.intersection(self.names_at(position)):
                return position + 1
        return self.early

    @cached_property
    def _first(self) -> int:
        return max(min(history) for history in self._histories)

    @cached_property
    def _last(self) -> int:
        return min(max(history) for history in self._histories)

    @cached_property
    def _histories(self) -> list[dict[int, str]]:
        """For each column, map each position where it exists to its name there."""
        histories = [{self.seen_at: name} for name in self.names]
        forwards = [(at, at + 1) for at in range(self.seen_at, len(self.result.outcomes))]
        for here, there in (*forwards, *((at, at - 1) for at in range(self.seen_at, 0, -1))):
            names = names_across(stage_at(self.result, here), stage_at(self.result, there))
            for history in histories:
                if history.get(here) in names:
                    history[there] = names[history[here]]
        return histories


def source_column_changes(result: Result) -> tuple[dict[str, str], dict[str, str]]:
    """Return the source columns that steps drop or give another role, and those that they rename."""
    names = {name: name for name in result.opened.columns}
    changes: dict[str, str] = {}
    for outcome in result.outcomes:
        before = outcome.before
        after = outcome.after
        if before.columns is after.columns or _only_values_differ(before, after):
            continue
        across = names_across(before, after)
        made = [after.columns[name] for name in after.columns.keys() - across.values()]
        if all(column.role == "target" for column in made):  # Otherwise they live on in the new ones.
            changes |= {source: "dropped" for source, name in names.items() if name not in across}
        names = {source: across[name] for source, name in names.items() if name in across}
        for source, name in names.items():
            if after.columns[name].role != before.columns.get(name, after.columns[name]).role:
                changes[source] = after.columns[name].role
    return changes, {source: name for source, name in names.items() if name != source}


def _only_values_differ(stage: Stage, other: Stage) -> bool:
    return len(stage.columns) == len(other.columns) and all(
        first.base is second.base and first.name == second.name and first.role == second.role
        for first, second in zip(stage.columns.values(), other.columns.values(), strict=True)
    )


def names_across(stage: Stage, other: Stage) -> dict[str, str]:
    """Return what the columns of one stage are called in the next or the previous, if it has them."""
    by_cells = {column.base: name for name, column in other.columns.items()}
    return {
        name: by_cells.get(column.base, name)
        for name, column in stage.columns.items()
        if column.base in by_cells or name in other.columns
    }


def _balances(outcome: Outcome) -> bool:
    return outcome.step is not None and outcome.step.adapter.balances
