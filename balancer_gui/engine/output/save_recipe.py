"""Prepares a recipe for saving, with guesses and defaults written out, with or without what it learned."""

import math
from contextlib import suppress

import pyarrow as pa

from ...batches.batch import NUMERIC_KINDS
from ...messages import Refusal
from ...numerics import arrow
from ...numerics.statistics import spans_of
from ...tables.columns.codebook import codes_to_save
from ...tables.columns.dates.date_formats import holds_dates
from ...tables.settings import SavedColumn
from ..plugins.catalogue import Catalogue
from ..plugins.faults import calling_plugin
from ..recipes.recipe_file import DeclaredColumn, SavedRecipe
from ..recipes.spec import RecipeSpec, Step
from ..result import Result
from ..stages.cell_values import text_columns
from ..stages.schema import StageColumn
from ..stages.stage import Stage
from .columns import labels_of

_MOST_LABELS = 100_000


def fitted_recipe(result: Result, catalogue: Catalogue) -> SavedRecipe:
    """Return the recipe with what its steps learned. It is as private as the table."""
    recipe = _with_tables(_with_guesses(result, catalogue), result, catalogue, with_labels=True)
    if any(note.blocks for note in result.notes):  # Later steps learned from rows that they should not see.
        return SavedRecipe.unfitted(recipe)
    recipe = recipe.but(model_ready=recipe.model_ready and not text_columns(result.last))
    steps = [outcome.step for outcome in result.outcomes]
    fitted = tuple(step.adapter.stored(step.fitted) if step else None for step in steps)
    return SavedRecipe(recipe, fitted, has_run=True, header=_header(result.last))


def steps_to_share(result: Result, catalogue: Catalogue) -> SavedRecipe:
    """Return the recipe with nothing that was learned from the rows."""
    recipe = _with_tables(_with_guesses(result, catalogue), result, catalogue, with_labels=False)
    found = {name: column.without_values() for name, column in recipe.found.items()}
    return SavedRecipe.unfitted(recipe.but(found=found))


def _with_guesses(result: Result, catalogue: Catalogue) -> RecipeSpec:
    """Write out every guess and default, so that neither can change what the recipe means."""
    opened = result.opened
    outcomes = result.outcomes
    recipe = result.recipe.with_whole_names(opened.columns)
    encoding = result.source.encoding or "utf-8"
    if not (encoding.startswith("utf") or recipe.reading.encoding):
        recipe = recipe.with_reading(code_page=encoding)
    read = {outcome.before.columns[name].base for outcome in outcomes for name in outcome.fitted.inputs}
    read |= {result.split.order.base} if result.split.order else set()
    spans = _spans(opened)
    about_marks = [note for note in result.reading_notes if note.kind == "marks_as_missing"]
    marks = {note.columns[0]: note.values["labels"] for note in about_marks}
    found = {}
    for position, (name, column) in enumerate(opened.columns.items()):
        described = _describe_column(column, recipe, column.base in read)
        found[name] = described.but(position=position, span=spans.get(name), missing=marks.get(name, ()))
    return recipe.but(
        target=opened.target.name if opened.target else None,
        guess_target=False,
        order_by=recipe.order_by or (result.split.order.name if result.split.order else None),
        found=found,
        steps=[_with_all_options(step, catalogue) for step in result.recipe.steps],
    )


def _with_tables(recipe: RecipeSpec, result: Result, catalogue: Catalogue, with_labels: bool) -> RecipeSpec:
    """Keep the settings of only those other tables that steps name, with how each was read."""
    tables = {}
    for step in recipe.steps:
        for name in entry.tables_in(step) if (entry := catalogue.find(step)) else recipe.tables:
            table = result.opened.tables.get(name)
            if table is not None and not (entry and entry.traits.reads_all_rows):
                tables[name] = table.settings_to_save(with_labels)
            elif name in recipe.tables:
                tables[name] = recipe.tables[name]
    return recipe.but(tables=tables)


def _spans(stage: Stage) -> dict[str, tuple[float, float]]:
    spans = zip(stage.number_names, spans_of(stage.real.number_matrix()), strict=True)
    return {name: (span.low, span.high) for name, span in spans if math.isfinite(span.high - span.low)}


def _header(stage: Stage) -> dict[str, DeclaredColumn] | None:
    labels = dict(labels_of(stage))
    if sum(map(len, labels.values())) > _MOST_LABELS:
        return None
    return {
        name: DeclaredColumn(position=at, labels=labels[name], is_target=column.role == "target")
        for at, (name, column) in enumerate(stage.columns.items())
        if name in labels
    }


def _describe_column(column: StageColumn, recipe: RecipeSpec, is_read: bool) -> SavedColumn:
    cells = column.base
    order = cells.date_order
    has_dates = is_read and order and (order.used or column.kind == "date" or holds_dates(cells.values))
    is_category = column.kind == "category"
    has_number_labels = is_category and arrow.is_numeric(cells.values)
    has_text_labels = is_category and column.role != "carried" and arrow.is_text(cells.values)
    return SavedColumn(
        codes=codes_to_save(cells.codebook),
        kind=column.kind,
        role=column.role,
        decimal=cells.decimal,
        percent=cells.codebook.has_percent_signs if column.kind in NUMERIC_KINDS else None,
        labels=column.levels.names if has_text_labels and len(column.levels) <= _MOST_LABELS else (),
        order=tuple(map(str, cells.codebook.metadata.categories)) if column.is_ordinal else (),
        dates=order.found if order and has_dates else None,
        number_labels=has_number_labels and bool(recipe.choice(column.name).missing),
        text_labels=is_read and is_category and _would_join_as_numbers(column.levels.values),
    )


def _would_join_as_numbers(labels: pa.Array) -> bool:
    if not arrow.is_text(labels):
        return False
    numerals = labels.filter(arrow.matches(labels, r"^-?\d+(\.\d+)?$"))
    return len(numerals.cast(pa.float64()).unique()) < len(numerals)


def _with_all_options(step: Step, catalogue: Catalogue) -> Step:
    with suppress(Refusal):  # A step that cannot run is saved as it is.
        entry = catalogue.entry_for(step)
        with calling_plugin(entry.plugin):
            options = entry.step(step.options).options
            return step.but(plugin=entry.plugin, plugin_version=entry.plugin_version, options=options)
    return step
