"""Holding a comparison's variants to the guard against leaks, so that none wins by one."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...api.notes import Note
from ...engine.plugins.catalogue import Catalogue
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...engine.runner import Runner
from ...numerics.progress import Progress
from ..guards import Guards
from ..guards.leaks import surviving_columns


def screened(
    result: Result,
    catalogue: Catalogue,
    variants: Mapping[str, RecipeSpec],
    guards: Guards,
    progress: Progress,
) -> tuple[dict[str, RecipeSpec], list[Note]]:
    """Those with no leak that the recipe lacks, and a warning for each of the others."""
    known = {name for warning in guards.warnings for name in warning.columns} | {result.recipe.group}
    kept, notes = {}, []
    for title, variant in variants.items():
        columns = surviving_columns(_on_training_rows(result, catalogue, variant, progress), progress)
        if leaking := [one.name for one in columns if one.leaks and one.name not in known]:
            template = "{title} is left out: it uses {columns}, which {columns:gives|give} the class away."
            notes.append(Note.of("variant_leaks", template, "warning", columns=leaking, title=title))
        else:
            kept[title] = variant
    return kept, notes


def _on_training_rows(
    result: Result, catalogue: Catalogue, variant: RecipeSpec, progress: Progress
) -> Result:
    opened, head = result.opened, catalogue.head_of(variant.steps)
    start = opened.with_only(opened.real.where(np.isin(opened.real.ids, result.first.real.ids)))
    outcomes = Runner(catalogue, budget=0).run(start, variant.steps, result.recipe.seed, progress)
    return replace(result, first=outcomes[head - 1].after if head else start, head=head, outcomes=outcomes)
