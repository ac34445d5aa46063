"""Recipes on pandas DataFrames, for the engineer who takes over from the analyst."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..api.errors import Refusal
from ..api.phrases import quoted
from ..numerics.arrays import Floats
from ..numerics.parallel import in_parallel
from ..tables import arrow
from ..tables.reading.typed import typed_sheet
from ..tables.sheet import Sheet, Source
from ..tables.table import TableMaker, require_columns
from .job import Job
from .output.applying import numbers_of, settings_for_applying
from .output.export import column_of, provenance_of
from .plugins.catalogue import Catalogue
from .plugins.discovery import discover
from .preferences import Preferences, plugin_folder
from .recipes.recipe_file import SavedRecipe
from .replay import Normalisers, Tally
from .stages.stage import Block, Stage


class BalancerWarning(UserWarning):
    """A note from `Recipe.apply`, such as a count of values outside the fitted range."""


class Recipe:
    """A saved recipe. It can be pickled, and so sent to workers."""

    def __init__(self, saved: Mapping[str, Any]) -> None:
        """`saved` is what a recipe file holds, as `json.load` gives it."""
        self._saved = SavedRecipe.from_json(saved)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Recipe":
        return cls(SavedRecipe.read(Path(path)).to_json())

    def save(self, path: str | os.PathLike[str]) -> None:
        self._saved.write(Path(path))

    def run(self, frame: pd.DataFrame, *, provenance: bool = False) -> "Run":
        """Hold out, resample and fit afresh, as `balancer run --recipe` does."""
        catalogue = _catalogue()
        result = Job(_sheet_of(frame), catalogue, budget=0).run(self._saved.recipe)
        result.require_complete()
        last, fitted = result.last, Recipe(SavedRecipe.of(result, catalogue).to_json())
        notes, rows = (
            tuple(note.text for note in result.notes),
            _columns_of(last, [last.real, last.new], provenance),
        )
        test_rows = _frame_of(_columns_of(last, [last.test], provenance), frame) if len(last.test) else None
        del result, last  # Its copy of the real rows can go before the answer is put together.
        return Run(_frame_of(rows, frame), test_rows, notes, fitted)

    def apply(self, frame: pd.DataFrame, *, inverse: bool = False) -> pd.DataFrame:
        """Normalise with the saved numbers, as `balancer apply` does.

        Other columns and the index are kept.
        """
        normalisers, tally = Normalisers.of(self._saved, _catalogue(), inverse), Tally()
        labels = _labels_by_name(frame)
        require_columns(normalisers.ranges, labels)
        chosen = frame[[labels[name] for name in normalisers.ranges]]
        numbers = {name: np.empty(0) for name in normalisers.ranges}
        if chosen.size:
            settings = settings_for_applying(self._saved.recipe, normalisers).for_columns(normalisers.ranges)
            table = TableMaker(_sheet_of(chosen)).make(settings)
            numbers = normalisers.run(numbers_of(table, normalisers), tally)
        for note in normalisers.notes(tally):
            warnings.warn(note.text, BalancerWarning, stacklevel=2)
        answer = frame.copy(deep=False)
        for name, values in numbers.items():
            answer[labels[name]] = values
        return answer


@dataclass(frozen=True, eq=False)
class Run:
    rows: pd.DataFrame
    """The training rows: real ones in their order, then new ones, with a fresh index."""
    test_rows: pd.DataFrame | None
    """None unless the recipe holds rows out."""
    notes: tuple[str, ...]
    recipe: Recipe
    """With the numbers that this run fitted."""


def _catalogue() -> Catalogue:
    return _discovered(plugin_folder(), Preferences.load().switched_off_plugins)


_discovered = cache(discover)


def _labels_by_name(frame: pd.DataFrame) -> dict[str, Any]:
    if not isinstance(frame, pd.DataFrame):
        raise Refusal(
            f"A recipe works on a pandas DataFrame, not on a {type(frame).__name__}. Make one first."
        )
    names = pd.Index([str(label) for label in frame.columns])
    if "" in names:
        raise Refusal("A column has an empty name. Give it one.")
    if names.has_duplicates:
        raise Refusal(f"More than one column is called {quoted(names[names.duplicated()])}. Rename them.")
    return dict(zip(names, frame.columns, strict=True))


def _sheet_of(frame: pd.DataFrame) -> Sheet:
    columns = {}
    for name, label in _labels_by_name(frame).items():
        series = frame[label]
        if _holds_ranges(series.dtype):
            series = series.cat.rename_categories(str)
        try:
            # NaN already means missing here, and turning it into null would cost a pass.
            columns[name] = pa.array(series.to_numpy() if series.dtype == np.float64 else series)
        except (pa.ArrowException, OverflowError, TypeError):
            raise Refusal(
                f"Column '{name}' has mixed types, or one that Balancer cannot hold. "
                "Convert it to numbers with pd.to_numeric, or to text with astype(str)."
            ) from None
    return typed_sheet(pa.table(columns), Source("DataFrame"))


def _columns_of(stage: Stage, blocks: list[Block], provenance: bool) -> dict[str, pa.ChunkedArray | Floats]:
    blocks = [block for block in blocks if len(block)]
    columns = {}
    for name in stage.table.columns:
        # The engine is done with its arrays, so a whole normalised column is handed over without a copy.
        is_ours = name in stage.normalised and len(blocks) == 1 and blocks[0].numbers.flags.writeable
        columns[name] = (
            blocks[0].numbers[:, stage.number_names.index(name)]
            if is_ours
            else column_of(stage, blocks, name)
        )
    return columns | {
        name: pair[0] for name, pair in (provenance_of(stage, blocks, []) if provenance else {}).items()
    }


def _frame_of(columns: dict[str, pa.ChunkedArray | Floats], like: pd.DataFrame) -> pd.DataFrame:
    labels, dtypes = _labels_by_name(like), dict(zip(map(str, like.columns), like.dtypes, strict=True))

    def converted(name: str) -> Any:
        values, dtype = columns[name], dtypes.get(name)
        if isinstance(values, np.ndarray):
            return values
        if values.type == pa.float64():
            return np.concatenate([arrow.floats(chunk) for chunk in values.chunks])
        return _series(values, dtype)

    answers = in_parallel(converted, list(columns), worthwhile=len(like) > 100_000)
    names = [*labels.values(), *list(columns)[len(labels) :]]
    return pd.DataFrame(dict(zip(names, answers, strict=True)), copy=False)


def _series(values: pa.ChunkedArray, dtype: Any) -> "pd.Series[Any]":
    """Whole numbers with gaps get a type that keeps every digit."""
    exact = pa.types.is_integer(values.type) or pa.types.is_boolean(values.type)
    if exact and values.null_count:
        series = values.to_pandas(types_mapper=pd.ArrowDtype).convert_dtypes(dtype_backend="numpy_nullable")
    else:
        series = values.to_pandas().copy()  # Arrow's own memory is read-only.
    if _holds_ranges(dtype):
        return series.astype(
            pd.CategoricalDtype(dtype.categories.map(str), dtype.ordered)
        ).cat.rename_categories(dtype.categories)
    if isinstance(dtype, pd.CategoricalDtype):  # A merge may have brought in a label.
        added = pd.Index(series.dropna().unique()).difference(dtype.categories)
        dtype = pd.CategoricalDtype(dtype.categories.append(added), dtype.ordered) if len(added) else dtype
    return series.astype(dtype) if isinstance(dtype, pd.api.extensions.ExtensionDtype) else series


def _holds_ranges(dtype: Any) -> bool:
    """As `pd.cut` makes them. They are read as labels."""
    return isinstance(dtype, pd.CategoricalDtype) and isinstance(dtype.categories, pd.IntervalIndex)
