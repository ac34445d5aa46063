"""The changes that a column, a cell or a class offers. Each gives the recipe with the change made."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Any

from ..api.formula import Formula
from ..batches.batch import NUMERIC, Role
from ..engine.plugins.catalogue import Catalogue, Entry
from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Result
from ..engine.stages.schema import StageColumn
from ..engine.stages.stage import Stage
from ..numerics.cell_text import as_text
from .built_in import BuiltIns
from .formula_writing import DATE_PARTS, first_condition, has_label, like_value
from .placement import Traced, inserted, position_for, stage_at, with_target_held


class PointedColumns:
    """`names` are as the columns are called after the first `seen_at` steps."""

    def __init__(self, result: Result, catalogue: Catalogue, seen_at: int, names: Sequence[str]) -> None:
        self.result, self.built_ins = result, BuiltIns(catalogue)
        self.traced = Traced(result, seen_at, names)
        self.columns: list[StageColumn] = [stage_at(result, seen_at).columns[name] for name in names]

    def at(self, position: int) -> tuple[Stage, str]:
        """The stage there, and the first column's name in it."""
        return stage_at(self.result, position), self.traced.names_at(position)[0]

    def dropped(self) -> RecipeSpec:
        """Before any balancing, even if a later step names one, or new rows would be made with its help."""
        return self._with("drop_columns", self.traced.after_use(self.traced.first_balancing))

    def renamed(self, name: str) -> RecipeSpec:
        position = self.traced.after_use()
        return inserted(
            self.result, self.built_ins.step("rename", names={self.at(position)[1]: name}), position
        )

    def with_missing(self, value: str) -> RecipeSpec:
        recipe = with_target_held(self.result)
        for name in self.traced.names_at(0):
            recipe = recipe.with_missing(name, value)
        return recipe

    def without_missing(self, value: str) -> RecipeSpec:
        recipe = with_target_held(self.result)
        for name in self.traced.names_at(0):
            recipe = recipe.with_column(
                name, missing=[one for one in recipe.choice(name).missing if one != value]
            )
        return recipe

    def with_choice(self, **choice: Any) -> RecipeSpec:
        recipe = with_target_held(self.result)
        for name in self.traced.names_at(0):
            recipe = recipe.with_column(name, **choice)
        return recipe

    def with_role(self, role: Role) -> RecipeSpec:
        recipe, names = with_target_held(self.result), self.traced.names_at(0)
        for name in names[:1] if role == "target" else names:
            recipe = recipe.with_role(name, role)
        return recipe

    def filled(self, method: str, **options: Any) -> RecipeSpec:
        position = self.traced.before_balancing
        if self.traced.gaps_at(self.traced.seen_at) > self.traced.gaps_at(position) == 0:
            position = max(position, self.traced.seen_at)  # A later step made them.
        return self._with(method, position, **options)

    def without_gaps(self) -> RecipeSpec:
        return self._with("drop_gaps", self.traced.early)

    def encoded(self, method: str) -> RecipeSpec:
        return self._with(method, max(self.traced.before_balancing, self.traced.after_use()))

    def given_to(self, entry: Entry) -> RecipeSpec:
        """Any method that picks columns, in its usual place or as near to it as they exist."""
        position = self.traced.nearest(position_for(entry, self.result))
        return inserted(self.result, entry.step(columns=tuple(self.traced.names_at(position))), position)

    def recoded(self) -> RecipeSpec:
        return self._with("recode", self.traced.early)

    def with_computed(self, name: str, formula: str) -> RecipeSpec:
        """The formula is for the stage at `traced.repaired`."""
        return inserted(
            self.result, self.built_ins.step("compute", name=name, formula=formula), self.traced.repaired
        )

    def with_date_part(self, part: str) -> RecipeSpec:
        name = self.at(self.traced.repaired)[1]
        formula = f"{DATE_PARTS[part]}({Formula.column(name)})"
        return self.with_computed(self._free_name(f"{name}_{part.lower()}"), formula)

    def as_target(self) -> RecipeSpec:
        rule = first_condition(*self.at(self.traced.early))
        step = self.built_ins.step("make_target", name=self._free_name("target"), formula=rule)
        return inserted(self.result, step, self.traced.early)

    def like_row(self, row_id: int) -> list[str]:
        """Conditions for the rows with that row's cell, as it was before any step changed it, and beyond."""
        stage, name = self.at(self.traced.early)
        if row_id >= stage.source_rows:
            seen, column = stage_at(self.result, self.traced.seen_at), self.columns[0]
            is_same_label = column.kind == "category" and stage.columns[name] is column
            return [like_value(seen, name, row_id)] if is_same_label else []
        same, equals = like_value(stage, name, row_id), f"{Formula.column(name)} = "
        if stage.columns[name].kind not in NUMERIC or not same.startswith(equals):
            return [same]
        return [f"{Formula.column(name)} {sign} {same.removeprefix(equals)}" for sign in ("=", ">=", "<=")]

    def source_cell(self, row_id: int) -> str | None:
        if not self.traced.reaches(0) or row_id >= self.result.opened.source_rows:
            return None
        stage, name = self.at(0)
        return as_text(stage.columns[name].untouched.values[row_id : row_id + 1])[0].as_py()

    def without_rows(self, where: str) -> RecipeSpec:
        return inserted(self.result, self.built_ins.step("remove_rows", where=where), self.traced.early)

    def _with(self, method: str, position: int, **options: Any) -> RecipeSpec:
        names = set(self.traced.names_at(position))
        step = self.built_ins.step(
            method, [one for one in stage_at(self.result, position).columns if one in names], **options
        )
        return inserted(self.result, step, position)

    def _free_name(self, wanted: str) -> str:
        stages = (self.result.opened, *(outcome.after for outcome in self.result.outcomes))
        names = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
        return next(name for name in names if not any(name in stage.columns for stage in stages))


@dataclass(frozen=True)
class PointedClasses:
    """`labels` are positions among the classes after the first `seen_at` steps."""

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
        return inserted(self.result, step, self._position)

    def removed(self) -> RecipeSpec:
        assert self.stage.target is not None
        conditions = [has_label(self.stage, self.stage.target.name, name) for name in self.names]
        where = conditions[0] if len(conditions) == 1 else f"OR({', '.join(conditions)})"
        step = BuiltIns(self.catalogue).step("remove_rows", where=where)
        return inserted(self.result, step, self._position)

    @cached_property
    def _position(self) -> int:
        """The end of the head, unless the classes have changed again by then."""
        seen, head = (stage_at(self.result, at).classes for at in (self.seen_at, self.result.head))
        return self.result.head if seen and head and seen.labels is head.labels else self.seen_at
