"""A result's recipe, as it is saved."""

from contextlib import suppress

import pyarrow as pa

from ...api.errors import Refusal
from ...numerics import arrow
from ...tables.columns.codebook import to_save
from ...tables.columns.dates.true_dates import holds_dates
from ...tables.settings import Found
from ..plugins.catalogue import Catalogue
from ..plugins.faults import calling_plugin
from ..recipes.recipe_file import DeclaredColumn, SavedRecipe
from ..recipes.spec import RecipeSpec, Step
from ..result import Result
from ..stages.schema import StageColumn
from ..stages.stage import Stage
from .export import labels_of

_MOST_LABELS = 100_000


def fitted_recipe(result: Result, catalogue: Catalogue, *, for_weka: bool = False) -> SavedRecipe:
    """With every guess and default written out, so that neither can change what the recipe means.

    `for_weka` makes it keep the result's labels even if it would otherwise fit format 1.
    """
    opened = result.opened
    recipe = result.recipe.with_whole_names(opened.columns)
    read = {one.before.columns[name].untouched for one in result.outcomes for name in one.fitted.inputs}
    read |= {result.split.order.untouched} if result.split.order else set()
    recipe = recipe.but(
        target=opened.target.name if opened.target else None,
        guess_target=False,
        found={
            name: _found(column, recipe, column.untouched in read) for name, column in opened.columns.items()
        },
        steps=[_written_out(step, catalogue) for step in result.recipe.steps],
    )
    version = 2 if for_weka else _format_for(recipe, catalogue)
    if version > 1:
        found = enumerate(recipe.found.items())
        recipe = recipe.but(found={name: one.but(position=at) for at, (name, one) in found})
    if any(note.blocks for note in result.notes):  # Later steps learned from rows that they should not see.
        return unfitted_recipe(recipe, catalogue)
    fitted = tuple(one.step.adapter.stored(one.fitted) if one.step else None for one in result.outcomes)
    return SavedRecipe(recipe, fitted, version, _header(result.last) if version > 1 else None)


def unfitted_recipe(recipe: RecipeSpec, catalogue: Catalogue) -> SavedRecipe:
    return SavedRecipe(recipe, (None,) * len(recipe.steps), _format_for(recipe, catalogue))


def _header(stage: Stage) -> dict[str, DeclaredColumn] | None:
    labels = dict(labels_of(stage))
    if sum(map(len, labels.values())) > _MOST_LABELS:
        return None
    return {
        name: DeclaredColumn(position=at, labels=labels[name], is_target=column.role == "target")
        for at, (name, column) in enumerate(stage.columns.items())
        if name in labels
    }


def _found(column: StageColumn, recipe: RecipeSpec, is_read: bool) -> Found:
    order = column.untouched.date_order
    has_dates = (
        is_read and order and (order.used or column.kind == "date" or holds_dates(column.untouched.values))
    )
    has_number_labels = column.kind == "category" and arrow.is_numeric(column.untouched.values)
    return Found(
        codes=to_save(column.untouched.codebook),
        kind=column.kind,
        role=column.role,
        decimal=column.untouched.decimal,
        dates=order.found if order and has_dates else None,
        number_labels=has_number_labels and bool(recipe.choice(column.name).missing),
        text_labels=is_read and column.kind == "category" and _would_join_as_numbers(column.levels.values),
    )


def _would_join_as_numbers(labels: pa.Array) -> bool:
    if not arrow.is_text(labels):
        return False
    numerals = labels.filter(arrow.matches(labels, r"^-?\d+(\.\d+)?$"))
    return len(numerals.cast(pa.float64()).unique()) < len(numerals)


def _format_for(recipe: RecipeSpec, catalogue: Catalogue) -> int:
    """The earliest that can hold it, so that a colleague's older Balancer opens all that it can."""
    formats = [2 if recipe.group or recipe.order_by or recipe.in_order else 1]
    if recipe.reading.quote or recipe.reading.escape or recipe.reading.skip_hidden:
        formats.append(2)
    if any(choice.missing or choice.dates for choice in recipe.columns.values()):
        formats.append(2)
    if any(
        found.dates or found.number_labels or found.text_labels or found.position or found.codes
        for found in recipe.found.values()
    ):
        formats.append(2)
    for step in recipe.steps:
        if entry := catalogue.entries.get(step.method):
            formats.append(entry.recipe_format(step.options))
    return max(formats)


def _written_out(step: Step, catalogue: Catalogue) -> Step:
    with suppress(Refusal):  # A step that cannot run is saved as it is.
        entry = catalogue.entry(step.method)
        with calling_plugin(entry.plugin):
            return step.but(options=entry.step(step.options).options)
    return step
