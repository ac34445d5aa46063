"""Defines the public `Predictor`, which scores a pandas DataFrame with a saved model."""

import io
import os
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..engine.answers import answered
from ..engine.dataframes.conversion import OtherTables, labels_by_name, table_files
from ..engine.dataframes.frame_replay import notes_on_reading, read_frame, with_recipe_labels
from ..engine.dataframes.recipe import BalancerWarning, installed_methods
from ..messages import Refusal
from ..numerics import arrow
from .model_file import SavedModel
from .scoring import MOST_REASONS, Scoring, ScoringSettings


class Predictor:
    """This is a model that `balancer train` or the window saved. It can be pickled for workers."""

    __module__ = "balancer_gui"

    def __init__(self, saved: SavedModel) -> None:
        self._saved = saved

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Predictor":
        return cls(SavedModel.read(Path(path)))

    def predict(
        self,
        frame: pd.DataFrame,
        *,
        reasons: int = 0,
        keep: Sequence[str] = (),
        tables: OtherTables | None = None,
        answers: Mapping[str, Any] | None = None,
        allow: Collection[str] = (),
    ) -> pd.DataFrame:
        """Return the columns that `balancer predict` writes, with the frame's own index."""
        if reasons not in range(MOST_REASONS + 1):
            raise Refusal.of("invalid_value", "Ask for 0 to {most} reasons.", most=MOST_REASONS)
        keep = [keep] if isinstance(keep, str) else list(map(str, keep))
        settings = ScoringSettings(reasons=reasons, keep=keep)
        recipe = answered(self._saved.recipe, answers, allow, installed_methods())
        scoring = Scoring(
            replace(self._saved, recipe=recipe), installed_methods(), settings, table_files(tables)
        )
        frame = with_recipe_labels(scoring.replay, frame)
        table = read_frame(scoring.replay, frame).table
        output = scoring.score(table).table
        scoring.replay.require_matches()
        for note in (*notes_on_reading(table), *scoring.notes):
            if note.kind not in ("keys_matched", "keys_unmatched") or note.level != "info":
                warnings.warn(note.text, BalancerWarning, stacklevel=2)
        labels = labels_by_name(frame)
        copied = scoring.copied_names(labels)
        result = frame[[labels[name] for name in copied]].copy()
        for name in output.column_names[len(scoring.copied_names(table.columns)) :]:
            cells = output[name].combine_chunks()
            # The type is given, since Dask learns it from an empty frame.
            result[name] = (
                pd.array(cells, "string") if arrow.is_text(cells) else cells.to_numpy(zero_copy_only=False)
            )
        return result

    def __getstate__(self) -> bytes:
        """A pickle holds the file's contents and no internal class, which is all that Dask's workers need."""
        return self._saved.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self._saved = SavedModel.from_file(io.BytesIO(state))
