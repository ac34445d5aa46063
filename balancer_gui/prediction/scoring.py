"""Scores a table with a saved model, whole or chunk by chunk, and makes the table that is written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..batches.batch import Kind
from ..engine.other_tables import NO_FILES, TableFiles
from ..engine.output.applying import convert_file
from ..engine.output.columns import output_of
from ..engine.output.export import ExportSettings
from ..engine.plugins.catalogue import Catalogue
from ..engine.replay import Replay
from ..engine.stages.cell_values import block_cells, with_numeric_features
from ..engine.stages.stage import Stage, first_stage
from ..engine.training.features import CategoryFeature, Inputs, positions_among
from ..engine.training.plan_trainer import Predictions
from ..evaluation.scores import Scores
from ..messages import Message, Note, Refusal
from ..numerics import arrow
from ..numerics.arrays import Floats, Ints
from ..numerics.parallel import in_parallel, one_blas_thread, slices
from ..numerics.progress import SILENT, Progress
from ..tables.columns.names import names_an_id, unused_name
from ..tables.settings import TableSettings
from ..tables.table import Table, require_columns
from ..tables.writing import Output
from ..tables.writing.parts_writer import joined_parts
from .input_columns import DriftCheck
from .model_file import SavedModel
from .reasons import column_contributions, reasons_for

MOST_REASONS = 10
MOST_CHECKED_ROWS = 200_000
"""If a file has the target, the scores are of at most this many rows, so that memory stays bounded."""
_CELLS_AT_ONCE = 2**19
_NEEDS_ITS_COLUMNS = Message("The model needs the columns that it was trained on.")


@dataclass(frozen=True)
class ScoringSettings:
    top: int | None = None
    """Only this many rows are written, the riskiest first."""
    reasons: int = 0
    keep: Sequence[str] = ()
    only_unlabelled: bool = False
    """Rows that have a class are left out."""
    only_risk: bool = False
    """Only an ID, the columns to keep and the risk are written, as competitions ask."""


@dataclass(frozen=True, eq=False)
class _ScoredRows:
    """Holds some rows of one chunk, with all that is needed to write them."""

    copied: Output
    numbers: Ints
    """These count the file's rows from 1."""
    probabilities: Floats
    inputs: Inputs
    cells: Mapping[str, pa.Array]
    """These are the input columns, if reasons are wanted."""

    def take(self, rows: Ints) -> "_ScoredRows":
        return _ScoredRows(
            self.copied.take(rows),
            self.numbers[rows],
            self.probabilities[rows],
            [values[rows] for values in self.inputs],
            {name: cells.take(rows) for name, cells in self.cells.items()},
        )


class Scoring:
    """Give it a table, whole or chunk by chunk. Then take the top rows, the notes and the scores."""

    def __init__(
        self,
        saved: SavedModel,
        catalogue: Catalogue,
        settings: ScoringSettings,
        tables: TableFiles = NO_FILES,
    ) -> None:
        facts = saved.facts
        if settings.top and facts.decision is None:
            raise Refusal.of(
                "top_needs_two_classes",
                "Rows can be ranked by risk only with two classes, but this model has {count}. Score all "
                "rows, and sort them by the probability of one class.",
                count=len(facts.classes),
            )
        self.saved = saved
        self.settings = settings
        self._from_file = [column.name for column in facts.inputs if not column.is_made]
        self.replay = Replay(
            saved.recipe, catalogue, also_reads=[*self._from_file, *settings.keep], tables=tables
        )
        self.row_count = 0
        self.written_count = 0
        self.flagged_count = 0
        self._drift = DriftCheck(facts.inputs, facts.trained_rows)
        self._leaders: list[_ScoredRows] = []
        self._checked: list[tuple[Ints, Floats]] = []

    @property
    def notes(self) -> list[Note]:
        return [
            *self._drift.notes(),
            *(note for note in self.replay.notes if note.kind != "nothing_to_apply"),
        ]

    @property
    def has_leaders(self) -> bool:
        return any(len(rows.numbers) for rows in self._leaders)

    def copied_names(self, present: Iterable[str]) -> list[str]:
        """Return the columns that training did not use or did not know, and then those to keep."""
        saved_for = self.saved.recipe.recipe.saved_for
        unused = [name for name in present if saved_for(name).role in ("carried", None)]
        if self.settings.only_risk:
            unused = sorted(unused, key=lambda name: not names_an_id(name))[:1]
        return list(dict.fromkeys([*unused, *self.settings.keep]))

    def score(self, table: Table) -> Output:
        """Return the chunk's rows with their predictions. With `top`, they wait for `top_rows`."""
        require_columns(self._from_file, table.columns, _NEEDS_ITS_COLUMNS)
        require_columns(self.settings.keep, table.columns)
        self._require_numbers(table)
        cells: dict[str, pa.Array] = {}
        stage = self.replay.apply(table, cells)
        inputs = self._inputs_of(stage)
        explained = {column.name for column in self.saved.facts.inputs} if self.settings.reasons else set()
        require_columns(explained, cells, _NEEDS_ITS_COLUMNS)
        numbers = self.row_count + 1 + np.arange(len(table))
        copied = self._copied_columns(table)
        scored = _ScoredRows(
            copied, numbers, self._probabilities(inputs), inputs, {name: cells[name] for name in explained}
        )
        self.row_count += len(table)
        wanted = np.arange(len(table))
        target = stage.columns.get(self.saved.facts.target)
        if target is not None and self.settings.only_unlabelled:
            wanted = np.flatnonzero(
                arrow.flags(block_cells(stage, stage.real, target.name).is_null(nan_is_null=True))
            )
            scored = scored.take(wanted)
        elif target is not None:
            self._keep_for_checking(block_cells(stage, stage.real, target.name), scored.probabilities)
        self._drift.add(cells, wanted)
        if self.settings.top:
            self._keep_leaders(scored, self.settings.top)
            return copied
        return self._output_of(scored)

    def top_rows(self) -> Output:
        """Return the riskiest rows of all chunks, the riskiest first."""
        order = np.argsort(-self._leading_scores(), kind="stable")
        ranks = np.split(np.argsort(order) + 1, np.cumsum([len(rows.numbers) for rows in self._leaders])[:-1])
        return joined_parts(list(map(self._output_of, self._leaders, ranks))).take(order)

    def scores(self) -> tuple[int, Scores] | None:
        """Return how many rows had a class, and the scores on them, if they have a class to tell apart."""
        if not self._checked:
            return None
        truth, probabilities = map(np.concatenate, zip(*self._checked, strict=True))
        decision = self.saved.facts.decision
        present = np.unique(truth).tolist()
        if len(present) < 2 or (decision and decision.rare not in present):
            return None
        predictions = Predictions(np.arange(len(truth)), truth, probabilities, self._predicted(probabilities))
        return len(truth), Scores.of(predictions, (decision.rare,) if decision else tuple(present))

    def _require_numbers(self, table: Table) -> None:
        """Refuse text here, since a step would advise changing its options, which a saved model cannot."""
        for column in self.saved.facts.inputs:
            if (
                column.typical is None
                or column.is_made
                or arrow.is_numeric(table.columns[column.name].values)
            ):
                continue
            try:
                with_numeric_features(_stage_of(table, [column.name]), [column.name])
            except Refusal:
                template = Message(
                    "Column {name!q} contains text, but it had numbers when the model was trained. Fix the "
                    "file, or treat the text as missing."
                )
                flag = "--missing COLUMN=VALUE"
                raise Refusal.of("text_for_model", template, name=column.name, flag=flag) from None

    def _inputs_of(self, stage: Stage) -> Inputs:
        encoder = self.saved.facts.encoder
        require_columns([feature.name for feature in encoder.features], stage.columns, _NEEDS_ITS_COLUMNS)
        names = [number.name for number in encoder.numbers]
        numbers = with_numeric_features(stage, names).real.numbers
        inputs: Inputs = [numbers[name] for name in names]

        def positions(category: CategoryFeature) -> Ints:
            return category.positions_of(block_cells(stage, stage.real, category.name))

        return [*inputs, *in_parallel(positions, encoder.categories, worthwhile=len(stage) > 10_000)]

    def _parts(self, count: int) -> list[slice]:
        return slices(count, max(_CELLS_AT_ONCE // self.saved.model.feature_count, 16))

    def _probabilities(self, inputs: Inputs) -> Floats:
        def predict(part: slice) -> Floats:
            return self.saved.model.probabilities(self.saved.facts.encoder.encode(inputs, part))

        with one_blas_thread():
            parts = list(in_parallel(predict, self._parts(len(inputs[0]))))
        return np.concatenate([np.empty((0, self.saved.model.class_count)), *parts])

    def _predicted(self, probabilities: Floats) -> Ints:
        if (decision := self.saved.facts.decision) is None:
            return probabilities.argmax(axis=1)
        return np.where(decision.risks(probabilities) >= decision.threshold, decision.rare, decision.common)

    def _copied_columns(self, table: Table) -> Output:
        """Return them as they came in. If there is none, the table has one that its `kinds` leave out."""
        names = self.copied_names(table.columns)
        stage = _stage_of(table, names or list(table.columns)[:1])
        output = output_of(stage, [stage.real], {})
        kinds = {name: output.kinds[name] for name in names}
        return replace(output, kinds=kinds, labels={}, weights=None)

    def _keep_for_checking(self, target: pa.Array, probabilities: Floats) -> None:
        room = MOST_CHECKED_ROWS - sum(len(truth) for truth, _ in self._checked)
        if room > 0:
            truth = positions_among(target, self.saved.facts.class_texts)
            known = np.flatnonzero(truth >= 0)[:room]
            self._checked.append((truth[known], probabilities[known]))

    def _leading_scores(self) -> Floats:
        """Rank by the model's own probability, since the calibration gives its extremes one risk."""
        assert self.saved.facts.decision is not None
        return np.concatenate(
            [rows.probabilities[:, self.saved.facts.decision.rare] for rows in self._leaders]
        )

    def _keep_leaders(self, scored: _ScoredRows, most: int) -> None:
        self._leaders.append(scored)
        scores = self._leading_scores()
        stays = np.zeros(len(scores), bool)
        least = np.partition(scores, -most)[-most] if len(scores) > most else -np.inf
        candidates = np.flatnonzero(scores >= least)
        stays[candidates[np.argsort(-scores[candidates], kind="stable")[:most]]] = True
        ends = np.cumsum([len(rows.numbers) for rows in self._leaders])[:-1]
        kept = [
            rows if own.all() else rows.take(np.flatnonzero(own))
            for rows, own in zip(self._leaders, np.split(stays, ends), strict=True)
        ]
        self._leaders = [rows for rows in kept if len(rows.numbers)] or kept[:1]

    def _output_of(self, scored: _ScoredRows, ranks: Ints | None = None) -> Output:
        facts = self.saved.facts
        copied = scored.copied
        predicted = self._predicted(scored.probabilities)
        added: dict[str, tuple[pa.Array, Kind]] = {}
        if not copied.kinds and (
            ranks is not None or self.settings.only_unlabelled or self.settings.only_risk
        ):
            added["_row"] = (pa.array(scored.numbers), "integer")
        if ranks is not None:
            added["_rank"] = (pa.array(ranks), "integer")
        if facts.decision:
            added["_risk"] = (pa.array(facts.decision.risks(scored.probabilities)), "number")
            self.flagged_count += int(np.count_nonzero(predicted == facts.decision.rare))
        if not self.settings.only_risk:
            added["_predicted"] = (self.saved.class_cells.take(predicted), "category")
        if not facts.decision:
            for label, probabilities in zip(facts.classes, scored.probabilities.T, strict=True):
                added[f"_probability_{label}"] = (pa.array(probabilities), "number")
        # A list of the riskiest rows says why each is risky, even if it is under the threshold.
        towards = (
            np.full_like(predicted, facts.decision.rare)
            if facts.decision and ranks is not None
            else predicted
        )
        for number, reasons in enumerate(self._reasons(scored, towards), 1):
            added[f"_reason_{number}"] = (reasons, "text")
        self.written_count += len(predicted)
        named = {unused_name(name, copied.kinds, []): column for name, column in added.items()}
        columns = {name: copied.table[name] for name in copied.kinds}
        columns |= {name: cells for name, (cells, _) in named.items()}
        kinds = copied.kinds | {name: kind for name, (_, kind) in named.items()}
        return replace(copied, table=pa.table(columns), kinds=kinds, sheet="Predictions")

    def _reasons(self, scored: _ScoredRows, classes: Ints) -> list[pa.Array]:
        if not self.settings.reasons:
            return []

        def explain(part: slice) -> Floats:
            return column_contributions(
                self.saved, self.saved.facts.encoder.encode(scored.inputs, part), classes[part]
            )

        with one_blas_thread():
            parts = list(in_parallel(explain, self._parts(len(classes))))
        contributions = np.concatenate([np.empty((0, len(self.saved.facts.inputs))), *parts])
        return reasons_for(self.saved, contributions, scored.cells, self.settings.reasons)


def _stage_of(table: Table, names: Sequence[str]) -> Stage:
    columns = {name: table.columns[name] for name in names}
    return first_stage(replace(table, columns=columns, roles=dict.fromkeys(columns, "carried")))


def score_file(
    scoring: Scoring,
    reading: TableSettings,
    path: Path,
    export: ExportSettings,
    progress: Progress = SILENT,
    *,
    like_source: bool = False,
) -> list[Note]:
    """Score the file and write the predictions. Text and Parquet are streamed."""

    def finish(outputs: Iterator[Output]) -> Iterator[Output]:
        for output in outputs:
            if not scoring.settings.top:
                yield output
        if scoring.settings.only_unlabelled and not (scoring.written_count or scoring.has_leaders):
            raise Refusal.of(
                "no_unlabelled_rows", "Every row already has a class. Choose a file of new rows."
            )
        if scoring.settings.top:
            yield scoring.top_rows()

    label = Message("Scoring {name}", name=path.name)
    return convert_file(
        path,
        reading,
        scoring.replay,
        export,
        lambda table, _notes: scoring.score(table),
        replace(progress, label=label),
        later_notes=lambda: scoring.notes,
        finish=finish,
        like_source=like_source,
        short_sections=True,  # The model already knows the types of its columns.
    )
