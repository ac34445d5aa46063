"""Finds a recipe's normaliser steps, and takes columns out of them or gives a column another normaliser."""

from collections.abc import Collection

from ..api.method import Method, Purpose
from ..engine.recipes.spec import RecipeSpec, Step
from ..engine.result import Outcome, Result


def mapping_steps(result: Result) -> list[tuple[int, Outcome, Method]]:
    """Return the steps that ran and map numbers to numbers, each with its position."""
    return [
        (at, outcome, outcome.step.adapter.method)
        for at, outcome in enumerate(result.outcomes)
        if outcome.step and outcome.fitted.ranges
    ]


def scaling_steps(result: Result, column: str) -> list[int]:
    """Return the positions of the steps that put this column in other units. Repairs keep the units."""
    return [
        at
        for at, outcome, method in mapping_steps(result)
        if column in outcome.fitted.ranges
        and method.purpose is not Purpose.REPAIR
        and outcome.after.columns[column].units != outcome.before.columns[column].units
    ]


def without_columns(recipe: RecipeSpec, result: Result, at: int, columns: Collection[str]) -> RecipeSpec:
    """Take these columns out of a step, and remove the step if that leaves it none."""
    rest = tuple(name for name in result.outcomes[at].fitted.columns if name not in columns)
    return recipe.with_step_changed(at, columns=rest) if rest else recipe.without_step(at)


def with_normaliser(recipe: RecipeSpec, result: Result, column: str, step: Step) -> RecipeSpec:
    """Return the recipe with this step for the column, instead of any that it had."""
    old = scaling_steps(result, column)
    for at in reversed(old):
        recipe = without_columns(recipe, result, at, [column])
    return recipe.with_step(step.but(columns=(column,)), old[0] if old else None)
