"""Gives a saved recipe the analyst's answers to the questions that its steps ask about another file."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from ..messages import Message, Refusal, ShortList, command_line
from .plugins.catalogue import Catalogue
from .plugins.faults import calling_plugin
from .recipes.recipe_file import SavedRecipe
from .recipes.spec import RecipeSpec


def answered(
    saved: SavedRecipe, answers: Mapping[str, Any] | None, allow: Collection[str], catalogue: Catalogue
) -> SavedRecipe:
    """Return the recipe with what --answer and --allow give."""
    if not (answers or allow):
        return saved
    recipe = saved.recipe.but(allow=(*saved.recipe.allow, *([allow] if isinstance(allow, str) else allow)))
    return replace(saved, recipe=_with_answers(recipe, answers or {}, catalogue))


def _with_answers(recipe: RecipeSpec, answers: Mapping[str, Any], catalogue: Catalogue) -> RecipeSpec:
    """Set each named option in the steps that may ask for it. '2.before' names that of step 2 only."""
    for given, value in answers.items():
        number, _, name = given.rpartition(".")
        value = value.isoformat() if isinstance(value, date) else value
        askers = {}
        for at, step in enumerate(recipe.steps):
            if step.enabled and number in ("", str(at + 1)) and (entry := catalogue.find(step)):
                with calling_plugin(entry.plugin):
                    if name in entry.adapter(step.options).answerable_options():
                        askers[at] = entry
        if not askers:
            template = Message("No step asks for {name!q}. Use one of the answers that the question offers.")
            raise Refusal.of("invalid_value", template, name=given)
        if len({repr(recipe.steps[at].options.get(name)) for at in askers}) > 1:
            template = Message("Steps {numbers} have different values for {name!q}. Answer for each step.")
            flag = " ".join(command_line("--answer", f"{at + 1}.{name}=VALUE") for at in askers)
            numbers = ShortList.of([at + 1 for at in askers])
            raise Refusal.of("answer_unclear", template, flag=flag, numbers=numbers, name=name)
        for at, entry in askers.items():
            options = entry.step({**recipe.steps[at].options, name: value}).options
            recipe = recipe.with_step_answered(at, {name: options[name]})
    return recipe
