"""Lists the ways of training that an evaluation compares, such as the recipe and class weights."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from math import sqrt

from ...api.method import Purpose
from ...messages import Message, Text
from ..plugins.catalogue import Catalogue, StepEntry
from ..recipes.spec import RecipeSpec, Step
from ..result import Result


@dataclass(frozen=True)
class Plan:
    name: str
    title: Text
    recipe: RecipeSpec
    weighted: bool = False
    moves_threshold: bool = False
    """Each class's threshold goes from one half to its share of the training rows."""
    optional: bool = False
    """If it cannot run, it is left out with a note."""

    def trains_like(self, other: "Plan") -> bool:
        return (self.recipe.steps, self.weighted) == (other.recipe.steps, other.weighted)


def recipe_plan(result: Result) -> Plan:
    return Plan("recipe", Message("This recipe"), result.recipe)


def unbalanced_plan(result: Result, catalogue: Catalogue) -> Plan:
    return Plan("none", Message("No balancing"), with_resampler(result.recipe, catalogue, None))


def standard_plans(result: Result, catalogue: Catalogue) -> list[Plan]:
    """Return the recipe and its cheaper alternatives. The plan with no balancing comes first."""
    unbalanced = with_resampler(result.recipe, catalogue, None)
    plans = [
        unbalanced_plan(result, catalogue),
        recipe_plan(result),
        Plan("class_weights", Message("Class weights"), unbalanced, weighted=True),
        Plan("threshold", Message("Moved threshold"), unbalanced, moves_threshold=True),
    ]
    if (only_preparing := _without_steps(unbalanced, catalogue.normalises)) != unbalanced:
        plans.append(Plan("untouched", Message("Only preparing"), only_preparing, optional=True))
    return plans


def comparison_plans(
    result: Result,
    catalogue: Catalogue,
    variants: Mapping[str, RecipeSpec],
    skipped: Collection[StepEntry] = (),
) -> list[Plan]:
    """Return a plan for each resampler in the place of the recipe's own, and for each variant's steps."""
    none, own, weights, *_ = standard_plans(result, catalogue)
    plans = [none, weights, own] if own.recipe != none.recipe else [none, weights]
    for title, variant in variants.items():
        plans.append(Plan(f"variant {title}", title, own.recipe.but(steps=variant.steps), optional=True))
    for entry in catalogue.of_kind("resampler"):
        if entry not in skipped:
            recipe = with_resampler(own.recipe, catalogue, entry.step())
            plans.append(Plan(entry.id, entry.title, recipe, optional=True))
    for usual in filter(None, map(catalogue.default_for, (Purpose.GROW, Purpose.SHRINK))):
        plans += _with_smaller_amount(usual, result, catalogue)
    return plans


def first_choice(recipe: RecipeSpec, catalogue: Catalogue) -> Plan:
    """Return what would be tried if only one plan were: the recipe's balancing, or else the usual method."""
    usual = catalogue.default_for(Purpose.GROW)
    if usual and _without_steps(recipe, catalogue.balances) == recipe:
        return Plan(usual.id, usual.title, with_resampler(recipe, catalogue, usual.step()))
    return Plan("recipe", Message("This recipe"), recipe)


def with_resampler(recipe: RecipeSpec, catalogue: Catalogue, resampler: Step | None) -> RecipeSpec:
    """Return the recipe with this step, or with none, in the place of its balancing steps."""
    positions = [at for at, step in enumerate(recipe.steps) if step.enabled and catalogue.balances(step)]
    unbalanced = _without_steps(recipe, catalogue.balances)
    kept_methods = {step.method for step in unbalanced.steps if step.enabled}
    if resampler is None or resampler.method in kept_methods:
        return unbalanced
    return unbalanced.with_step(resampler, positions[0] if positions else None)


def _without_steps(recipe: RecipeSpec, unwanted: Callable[[Step], bool]) -> RecipeSpec:
    return recipe.but(steps=[step for step in recipe.steps if not (step.enabled and unwanted(step))])


def _with_smaller_amount(entry: StepEntry, result: Result, catalogue: Catalogue) -> list[Plan]:
    """Return a plan that goes halfway to equal classes, as a ratio: 1 to 100 becomes 1 to 10."""
    sizes = result.first.real_counts[result.first.real_counts > 0]
    ratio = float(f"{sqrt(sizes.min() / sizes.max()):.2g}")
    names = [option.name for option in entry.options if option.type == "amount"]
    if not names or ratio > 0.9:
        return []
    title = Message("{method}, amount {ratio}", method=entry.title, ratio=ratio)
    recipe = with_resampler(result.recipe, catalogue, entry.step({names[0]: ratio}))
    return [Plan(f"{entry.id} {names[0]}={ratio}", title, recipe, optional=True)]
