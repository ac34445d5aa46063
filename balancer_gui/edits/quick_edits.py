"""Makes the edits in the menu of a column, a cell or a class. Each one returns the changed recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, count
from typing import Any

from ..api.formula import Formula
from ..batches.batch import NUMERIC_KINDS, Role
from ..engine.plugins.catalogue import Catalogue, StepEntry
from ..engine.recipes.spec import RecipeSpec, Step
from ..engine.result import Result
from ..engine.stages.schema import StageColumn
from ..engine.stages.stage import Stage
from ..messages import Refusal
from ..numerics.cell_text import as_text
from .formula_writing import DATE_PARTS, equals_cell, has_label, starting_condition
from .placement import ColumnTrace, insert_step, position_for, stage_at, with_fixed_target


class BuiltIns:
    """Makes steps of built-in methods, even if a plugin has taken their id, unless they are switched off."""

    def __init__(self, catalogue: Catalogue) -> None:
        plugins = [plugin for plugin in catalogue.plugins if plugin.built_in]
        self.entries = {
            entry.id: entry for plugin in plugins for entry in (*plugin.entries, *plugin.displaced)
        }

    def __contains__(self, method: str) -> bool:
        return method in self.entries

    def step(self, method: str, columns: Sequence[str] | None = None, /, **options: Any) -> Step:
        if method not in self.entries:
            raise Refusal.of(
                "built_in_switched_off",
                "The built-in method {method!q} is switched off. Switch on the built-in plugins to use it.",
                method=method,
            )
        return self.entries[method].step(options, None if columns is None else tuple(columns))


class ColumnEdits:
    """Edits the selected columns, which have these `names` after the first `seen_at` steps."""

    def __init__(self, result: Result, catalogue: Catalogue, seen_at: int, names: Sequence[str]) -> None:
        self.result = result
        self.built_ins = BuiltIns(catalogue)
        self.trace = ColumnTrace(result, seen_at, names)
        self.columns: list[StageColumn] = [stage_at(result, seen_at).columns[name] for name in names]

    def at(self, position: int) -> tuple[Stage, str]:
        """Return the stage there, and the first column's name in it."""
        return stage_at(self.result, position), self.trace.names_at(position)[0]

    def dropped(self) -> RecipeSpec:
        """Drop them before any balancing, even if a later step names one, or they would affect it."""
        return self._with_step("drop_columns", self.trace.after_use(self.trace.first_balancing))

    def renamed(self, name: str) -> RecipeSpec:
        position = self.trace.after_use()
        step = self.built_ins.step("rename", names={self.at(position)[1]: name})
        return insert_step(self.result, step, position)

    def with_missing(self, value: str) -> RecipeSpec:
        return self._for_each_source_column(lambda recipe, name: recipe.with_missing(name, value))

    def without_missing(self, value: str) -> RecipeSpec:
        def change(recipe: RecipeSpec, name: str) -> RecipeSpec:
            kept = [other for other in recipe.choice(name).missing if other != value]
            return recipe.with_column(name, missing=kept)

        return self._for_each_source_column(change)

    def with_choice(self, **choice: Any) -> RecipeSpec:
        return self._for_each_source_column(lambda recipe, name: recipe.with_column(name, **choice))

    def with_role(self, role: Role) -> RecipeSpec:
        if role == "target":  # Only one column can be that.
            return with_fixed_target(self.result).with_role(self.trace.names_at(0)[0], role)
        return self._for_each_source_column(lambda recipe, name: recipe.with_role(name, role))

    def filled(self, method: str, **options: Any) -> RecipeSpec:
        position = self.trace.before_balancing
        if self.trace.missing_at(self.trace.seen_at) > self.trace.missing_at(position) == 0:
            position = max(position, self.trace.seen_at)  # A later step made them.
        return self._with_step(method, position, **options)

    def with_missing_marked(self) -> RecipeSpec:
        """Mark them where most of their values are missing, which is before any step fills them."""
        positions = range(self.trace.early, max(self.trace.early, self.trace.seen_at) + 1)
        return self._with_step("mark_missing", max(positions, key=self.trace.missing_at))

    def without_missing_rows(self) -> RecipeSpec:
        return self._with_step("drop_gaps", self.trace.early)

    def encoded(self, method: str) -> RecipeSpec:
        return self._with_step(method, max(self.trace.before_balancing, self.trace.after_use()))

    def with_method(self, entry: StepEntry) -> RecipeSpec:
        """Add this method for these columns, in its usual place or as near to it as they exist."""
        position = self.trace.nearest(position_for(entry, self.result))
        return insert_step(self.result, entry.step(columns=tuple(self.trace.names_at(position))), position)

    def recoded(self) -> RecipeSpec:
        return self._with_step("recode", self.trace.early)

    def with_computed(self, name: str, formula: str) -> RecipeSpec:
        """Add a computed column. The formula must suit the stage at `trace.after_repairs`."""
        step = self.built_ins.step("compute", name=name, formula=formula)
        return insert_step(self.result, step, self.trace.after_repairs)

    def with_date_part(self, part: str) -> RecipeSpec:
        name = self.at(self.trace.after_repairs)[1]
        formula = f"{DATE_PARTS[part]}({Formula.column(name)})"
        return self.with_computed(self._free_name(f"{name}_{part.lower()}"), formula)

    def as_target(self) -> RecipeSpec:
        rule = starting_condition(*self.at(self.trace.early))
        step = self.built_ins.step("make_target", name=self._free_name("target"), formula=rule)
        return insert_step(self.result, step, self.trace.early)

    def conditions_for_cell(self, row_id: int) -> list[str]:
        """Return conditions for cells equal to, above or below this row's, before steps changed it."""
        stage, name = self.at(self.trace.early)
        if row_id >= stage.source_rows:
            seen = stage_at(self.result, self.trace.seen_at)
            is_same_label = self.columns[0].kind == "category" and stage.columns[name] is self.columns[0]
            return [equals_cell(seen, name, row_id)] if is_same_label else []
        same = equals_cell(stage, name, row_id)
        equals = f"{Formula.column(name)} = "
        if stage.columns[name].kind not in NUMERIC_KINDS or not same.startswith(equals):
            return [same]
        return [f"{Formula.column(name)} {sign} {same.removeprefix(equals)}" for sign in ("=", ">=", "<=")]

    def source_cell(self, row_id: int) -> str | None:
        if not self.trace.reaches(0) or row_id >= self.result.opened.source_rows:
            return None
        stage, name = self.at(0)
        return as_text(stage.columns[name].base.values[row_id : row_id + 1])[0].as_py()

    def without_rows(self, where: str) -> RecipeSpec:
        return insert_step(self.result, self.built_ins.step("remove_rows", where=where), self.trace.early)

    def _for_each_source_column(self, change: Callable[[RecipeSpec, str], RecipeSpec]) -> RecipeSpec:
        return reduce(change, self.trace.names_at(0), with_fixed_target(self.result))

    def _with_step(self, method: str, position: int, **options: Any) -> RecipeSpec:
        names = set(self.trace.names_at(position))
        in_order = [name for name in stage_at(self.result, position).columns if name in names]
        return insert_step(self.result, self.built_ins.step(method, in_order, **options), position)

    def _free_name(self, wanted: str) -> str:
        stages = (self.result.opened, *(outcome.after for outcome in self.result.outcomes))
        names = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
        return next(name for name in names if not any(name in stage.columns for stage in stages))


@dataclass(frozen=True)
class ClassEdits:
    """Edits the selected classes, which have these `labels` after the first `seen_at` steps."""

    result: Result
    catalogue: Catalogue
    seen_at: int
    labels: Sequence[int]

    @cached_property
    def stage(self) -> Stage:
        return stage_at(self.result, self._position)

    @property
    def names(self) -> list[str]:
        return [self.stage.class_names[label] for label in self.labels]

    def merged(self, into: str) -> RecipeSpec:
        assert self.stage.target is not None
        labels = {name: into for name in self.names if name != into}
        step = BuiltIns(self.catalogue).step("recode", [self.stage.target.name], labels=labels)
        return insert_step(self.result, step, self._position)

    def removed(self) -> RecipeSpec:
        assert self.stage.target is not None
        conditions = [has_label(self.stage, self.stage.target.name, name) for name in self.names]
        where = conditions[0] if len(conditions) == 1 else f"OR({', '.join(conditions)})"
        step = BuiltIns(self.catalogue).step("remove_rows", where=where)
        return insert_step(self.result, step, self._position)

    @cached_property
    def _position(self) -> int:
        """This is the end of the head, unless the classes have changed again by then."""
        seen, head = (stage_at(self.result, at).classes for at in (self.seen_at, self.result.head))
        return self.result.head if seen and head and seen.labels is head.labels else self.seen_at
