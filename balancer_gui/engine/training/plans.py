"""The ways of training that are tried against each other."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from math import sqrt

from ...api.method import Purpose
from ..plugins.catalogue import Catalogue, Entry
from ..recipes.spec import RecipeSpec, Step
from ..result import Result


@dataclass(frozen=True)
class Plan:
    name: str
    title: str
    recipe: RecipeSpec
    weighted: bool = False
    moves_threshold: bool = False
    """Each class's threshold goes from one half to its share of the training rows."""
    optional: bool = False
    """If it cannot run, it is left out with a note."""

    def trains_like(self, other: "Plan") -> bool:
        return (self.recipe.steps, self.weighted) == (other.recipe.steps, other.weighted)


def rivals(result: Result, catalogue: Catalogue) -> list[Plan]:
    """The recipe, and the cheaper things to do. No balancing comes first."""
    recipe, plain = result.recipe, with_resampler(result.recipe, catalogue, None)
    plans = [
        Plan("none", "No balancing", plain),
        Plan("recipe", "This recipe", recipe),
        Plan("class_weights", "Class weights", plain, weighted=True),
        Plan("threshold", "Moved threshold", plain, moves_threshold=True),
    ]
    if (untouched := without(plain, catalogue.normalises)) != plain:
        plans.append(Plan("untouched", "Only preparing", untouched, optional=True))
    return plans


def contenders(
    result: Result, catalogue: Catalogue, variants: Mapping[str, RecipeSpec], skipped: Collection[Entry] = ()
) -> list[Plan]:
    """Each resampler in the place of the recipe's own. Of a variant, only the steps count."""
    recipe, (none, own, weights, *_) = result.recipe, rivals(result, catalogue)
    plans = [none, weights, own] if own.recipe != none.recipe else [none, weights]
    for title, variant in variants.items():
        plans.append(Plan(f"variant {title}", title, recipe.but(steps=variant.steps), optional=True))
    for entry in catalogue.of_kind("resampler"):
        if entry not in skipped:
            tried = with_resampler(recipe, catalogue, entry.step())
            plans.append(Plan(entry.id, str(entry.title), tried, optional=True))
    for usual in filter(None, map(catalogue.usual, (Purpose.GROW, Purpose.SHRINK))):
        plans += _with_smaller_amount(usual, result, catalogue)
    return plans


def first_choice(recipe: RecipeSpec, catalogue: Catalogue) -> Plan:
    """What would be tried if only one thing were: the recipe's own balancing, or else the usual method."""
    if without(recipe, catalogue.balances) == recipe and (usual := catalogue.usual(Purpose.GROW)):
        return Plan(usual.id, str(usual.title), with_resampler(recipe, catalogue, usual.step()))
    return Plan("recipe", "This recipe", recipe)


def with_resampler(recipe: RecipeSpec, catalogue: Catalogue, step: Step | None) -> RecipeSpec:
    """The recipe with this step, or none, in the place of those that balance."""
    own = [at for at, one in enumerate(recipe.steps) if one.enabled and catalogue.balances(one)]
    plain = without(recipe, catalogue.balances)
    if step is None or any(one.enabled and one.method == step.method for one in plain.steps):
        return plain
    return plain.with_step(step, own[0] if own else None)


def without(recipe: RecipeSpec, unwanted: Callable[[Step], bool]) -> RecipeSpec:
    return recipe.but(steps=[step for step in recipe.steps if not (step.enabled and unwanted(step))])


def _with_smaller_amount(entry: Entry, result: Result, catalogue: Catalogue) -> list[Plan]:
    """Halfway to equal classes, as a ratio: 1 to 100 becomes 1 to 10."""
    sizes = result.first.real_counts[result.first.real_counts > 0]
    ratio = float(f"{sqrt(sizes.min() / sizes.max()):.2g}")
    names = [option.name for option in entry.options if option.type == "amount"]
    if not names or ratio > 0.9:
        return []
    tried = with_resampler(result.recipe, catalogue, entry.step({names[0]: ratio}))
    return [Plan(f"{entry.id} {names[0]}={ratio}", f"{entry.title}, amount {ratio}", tried, optional=True)]
