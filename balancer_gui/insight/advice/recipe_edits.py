"""Changes to a recipe's normaliser steps that remedies and comparisons have in common."""

from collections.abc import Collection

from ...api.method import Purpose
from ...engine.recipes.spec import RecipeSpec, Step
from ...engine.result import Result


def scaling_steps(result: Result, column: str) -> list[int]:
    """The steps that put this column in other units. Repairs keep the units."""
    fits = [(at, outcome.fit) for at, outcome in enumerate(result.outcomes) if outcome.fit]
    return [at for at, fit in fits if column in fit.columns and fit.method.purpose is not Purpose.REPAIR]


def leaving_out(recipe: RecipeSpec, result: Result, at: int, columns: Collection[str]) -> RecipeSpec:
    """The step goes too, if that leaves it no column."""
    fit = result.outcomes[at].fit
    rest = tuple(name for name in (fit.columns if fit else ()) if name not in columns)
    return recipe.with_step_changed(at, columns=rest) if rest else recipe.without_step(at)


def normalising_with(recipe: RecipeSpec, result: Result, column: str, step: Step) -> RecipeSpec:
    """The recipe with this step for the column, instead of any that it had."""
    old = scaling_steps(result, column)
    for at in reversed(old):
        recipe = leaving_out(recipe, result, at, [column])
    return recipe.with_step(step.but(columns=(column,)), old[0] if old else None)
