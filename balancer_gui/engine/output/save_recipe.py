"""A result's recipe, as it is saved."""

from contextlib import suppress

from ...api.errors import Refusal
from ...tables.settings import Found
from ..plugins.catalogue import Catalogue
from ..plugins.faults import calling_plugin
from ..recipes.recipe_file import SavedRecipe
from ..recipes.spec import RecipeSpec, Step
from ..result import Result


def fitted_recipe(result: Result, catalogue: Catalogue) -> SavedRecipe:
    """With every guess and default written out, so that neither can change what the recipe means."""
    opened = result.opened
    recipe = result.recipe.but(
        target=opened.target.name if opened.target else None,
        guess_target=False,
        found={
            n: Found(kind=c.kind, role=c.role, decimal=c.untouched.decimal) for n, c in opened.columns.items()
        },
        steps=[_written_out(step, catalogue) for step in result.recipe.steps],
    )
    if any(note.blocks for note in result.notes):  # Later steps learned from rows that they should not see.
        return unfitted_recipe(recipe, catalogue)
    fitted = tuple(one.step.adapter.stored(one.fitted) if one.step else None for one in result.outcomes)
    return SavedRecipe(recipe, fitted, _format_for(recipe, catalogue))


def unfitted_recipe(recipe: RecipeSpec, catalogue: Catalogue) -> SavedRecipe:
    return SavedRecipe(recipe, (None,) * len(recipe.steps), _format_for(recipe, catalogue))


def _format_for(recipe: RecipeSpec, catalogue: Catalogue) -> int:
    """The earliest that can hold it, so that a colleague's older Balancer opens all that it can."""
    entries = [catalogue.entries[step.method] for step in recipe.steps if step.method in catalogue.entries]
    return max((entry.kind.recipe_format for entry in entries), default=1)


def _written_out(step: Step, catalogue: Catalogue) -> Step:
    with suppress(Refusal):  # A step that cannot run is saved as it is.
        entry = catalogue.entry(step.method)
        with calling_plugin(entry.plugin):
            return step.but(options=entry.step(step.options).options)
    return step
