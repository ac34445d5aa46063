"""Defines the public `Recipe`, which loads and saves a recipe, and runs or applies it on a DataFrame."""

import os
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..answers import answered
from ..job import Job
from ..output.columns import exported_columns, provenance_of
from ..output.export import Extras, usage_notes
from ..output.save_recipe import fitted_recipe
from ..plugins.catalogue import Catalogue
from ..plugins.discovery import discover
from ..preferences import Preferences, plugin_folder
from ..recipes.recipe_file import SavedRecipe
from ..replay import Replay
from ..stages.block import Block
from ..stages.cell_values import column_of
from ..stages.stage import Stage
from .conversion import FrameColumns, OtherTables, frame_of, sheet_of, table_files, with_words_as_text
from .frame_replay import apply_to_frame


class BalancerWarning(UserWarning):
    """This carries a note from `Recipe.apply`, such as a count of values outside the fitted range."""


class Recipe:
    """This is a saved recipe. It can be pickled, and so sent to workers."""

    __module__ = "balancer_gui"

    def __init__(self, saved: Mapping[str, Any]) -> None:
        """`saved` is what a recipe file holds, as `json.load` gives it."""
        self._saved = SavedRecipe.from_json(saved)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Recipe":
        return cls(SavedRecipe.read(Path(path)).to_json())

    def save(self, path: str | os.PathLike[str]) -> None:
        self._saved.write(Path(path))

    def run(
        self, frame: pd.DataFrame, *, provenance: bool = False, tables: OtherTables | None = None
    ) -> "Run":
        """Hold out, resample and fit afresh, as `balancer run --recipe` does."""
        catalogue = installed_methods()
        recipe = self._saved.recipe
        job = Job(sheet_of(with_words_as_text(frame, recipe)), catalogue, budget=0)
        result = job.run(recipe, tables=table_files(tables))
        result.require_complete()
        last = result.last
        fitted = Recipe(fitted_recipe(result, catalogue).to_json())
        left_out = [note for note in usage_notes(result, Extras(provenance)) if note.columns]
        notes = tuple(note.text for note in (*result.notes, *left_out))
        rows = _columns_of(last, [last.real, last.new], provenance)
        edited = {name for name, column in last.columns.items() if column.edits}
        test_rows = None
        if len(last.test):
            test_rows = frame_of(_columns_of(last, [last.test], provenance), frame, edited)
        del job, result, last  # Its copy of the real rows can go before the DataFrame is built.
        return Run(frame_of(rows, frame, edited), test_rows, notes, fitted)

    def apply(
        self,
        frame: pd.DataFrame,
        *,
        inverse: bool = False,
        tables: OtherTables | None = None,
        answers: Mapping[str, Any] | None = None,
        allow: Collection[str] = (),
    ) -> pd.DataFrame:
        """Use what the steps learned, as `balancer apply` does. Other columns and the index are kept."""
        saved = answered(self._saved, answers, allow, installed_methods())
        new_replay = partial(Replay, saved, installed_methods(), inverse, tables=table_files(tables))
        result, notes = apply_to_frame(new_replay, frame)
        for note in notes:
            warnings.warn(note.text, BalancerWarning, stacklevel=2)
        return result

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the file's contents and no internal class, which is all that Dask's workers need."""
        return vars(self) | {"_saved": self._saved.to_json()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _saved=SavedRecipe.from_json(state["_saved"]))


@dataclass(frozen=True, eq=False)
class Run:
    rows: pd.DataFrame
    """These are the training rows: real ones in their order, then synthetic ones, with a fresh index."""
    test_rows: pd.DataFrame | None
    """It is None unless the recipe has a test set."""
    notes: tuple[str, ...]
    recipe: Recipe
    """It holds the numbers that this run fitted."""


def installed_methods() -> Catalogue:
    return _cached_discover(plugin_folder(), Preferences.load().switched_off_plugins)


_cached_discover = cache(discover)


def _columns_of(stage: Stage, blocks: list[Block], provenance: bool) -> FrameColumns:
    blocks = [block for block in blocks if len(block)]
    columns = {}
    for name, column in (stage.columns if provenance else exported_columns(stage)).items():
        # The engine is done with its arrays, so a whole normalised column is handed over without a copy.
        can_share = column.rescaled and len(blocks) == 1 and blocks[0].numbers[name].flags.writeable
        columns[name] = blocks[0].numbers[name] if can_share else column_of(stage, blocks, name)
    if provenance:
        columns |= {name: cells for name, (cells, _) in provenance_of(stage, blocks, []).items()}
    return columns
