"""Trains on all training rows, scores the test set with 95% intervals, and tabulates the predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pyarrow as pa

from ..batches.batch import Kind
from ..engine.output.columns import output_of
from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Result
from ..engine.splitting.hold_out import too_few_to_test
from ..engine.stages.lookup import row_numbers
from ..engine.training.classifier import quiet_and_single_threaded
from ..engine.training.plan_trainer import PlanTrainer, Predictions
from ..engine.training.study import study_for_one_model
from ..engine.training.thresholds import Goal, ScoredRisks, Threshold
from ..messages import Message, Note, Refusal
from ..numerics.arrays import Floats, Ints
from ..numerics.progress import SILENT, Progress
from ..numerics.statistics import wilson_interval
from ..tables.columns.names import unused_name
from ..tables.writing import Output
from .candidates import Candidate, training_sampled_note
from .evaluate import Evaluation
from .scores import Difference, Ranking, Scores, precision_areas

_MOST_RESAMPLES = 2000
_LEAST_RESAMPLES = 200
_MOST_WORK = 200_000_000
_RANDOM_STREAM = 2


@dataclass(frozen=True, eq=False)
class TestedCandidate:
    candidate: Candidate
    predictions: Predictions
    """With a goal, the threshold decides the class. Otherwise the model does."""
    scores: Scores
    risks: Floats
    """Of two classes, this is the smaller's calibrated risk. Of more, the predicted one's raw probability."""
    threshold: Threshold | None
    pr_auc_interval: tuple[float, float]
    difference: Difference
    """This is in PR-AUC, from no balancing."""

    def intervals(self, label: int) -> dict[str, tuple[float, float]]:
        counts = self.scores.confusion
        totals = {"recall": counts[label].sum(), "precision": counts[:, label].sum()}
        hits = int(counts[label, label])
        return {measure: wilson_interval(hits, int(total)) for measure, total in totals.items()}


@dataclass(frozen=True, eq=False)
class FinalTest:
    evaluation: Evaluation
    candidates: tuple[TestedCandidate, ...]
    """The first has no balancing, and the second is the recipe."""
    resamples: int
    notes: tuple[Note, ...]

    @property
    def ids(self) -> Ints:
        return self.candidates[0].predictions.ids

    @property
    def warnings(self) -> list[Note]:
        return [note for note in self.notes if note.level == "warning"]

    def predictions(self, result: Result, *, file_rows: bool = True) -> Output:
        """Return the recipe's predictions as a table, with the source's unused columns and class names."""
        tested = self.candidates[1]
        target = result.first.target
        assert target is not None
        labels = np.array([result.first.class_names.index(name) for name in self.evaluation.class_names])
        source = _source_rows(result, self.ids)
        own = result.opened.columns.values()
        unused = [column.name for column in own if column.role == "carried" and column.name != target.name]
        row, risk, predicted = (
            unused_name(name, [*unused, target.name], []) for name in ("_row", "_risk", "_predicted")
        )
        columns = {
            row: row_numbers(result.first, self.ids, as_in_file=file_rows),
            **{name: source.table[name] for name in unused},
            target.name: target.levels.values.take(labels[tested.predictions.truth]),
            risk: tested.risks,
            predicted: target.levels.values.take(labels[tested.predictions.predicted]),
        }
        kinds: list[Kind] = [
            "integer",
            *map(source.kinds.__getitem__, unused),
            "category",
            "number",
            "category",
        ]
        return Output(
            pa.table(columns),
            dict(zip(columns, kinds, strict=True)),
            {name: order for name, order in source.date_orders.items() if name in unused},
            {name: codebook for name, codebook in source.codebooks.items() if name in unused},
        )


def _source_rows(result: Result, ids: Ints) -> Output:
    """Return these rows as they were read, without their features."""
    opened = result.opened
    columns = {name: column for name, column in opened.columns.items() if column.role != "feature"}
    rows = opened.real.take(np.searchsorted(opened.real.ids, ids))
    return output_of(replace(opened, columns=columns), [rows], {})


def require_test_rows(result: Result) -> None:
    if not len(result.first.test):
        raise Refusal.of(
            "no_test_set",
            "The final test needs a test set. Add a test set first.",
            flag="--test-share 0.2",
        )
    if np.count_nonzero(result.first.test.class_counts(len(result.first.class_names))) < 2:
        raise Refusal.of(
            "too_few_test_classes",
            "The test set contains only one class, so a model cannot be scored on it. Make the test set "
            "larger, or split the rows in another way.",
        )


def final_test(
    result: Result, catalogue: Catalogue, evaluation: Evaluation, progress: Progress = SILENT
) -> FinalTest:
    """Score each candidate on the test set, with the calibration and threshold that `evaluation` learned."""
    require_test_rows(result)
    study = study_for_one_model(result, evaluation.model.model.most_rows)
    rows = result.first.test.where(np.isin(result.first.test.labels, study.classes))
    notes = [*study.notes, *filter(None, [too_few_to_test(result.first)])]
    if not study.can_score(rows):
        raise Refusal.of(
            "test_classes_differ",
            "The test set has too few of the classes that are in the training rows. Split the rows in "
            "another way.",
        )
    if left_out := len(result.first.test) - len(rows):
        template = Message(
            "{count:# test row is|# test rows are} not scored, because {count:its|their} class is missing "
            "or was not used in training."
        )
        notes.append(Note.of("test_rows_unscored", template, "warning", count=left_out))
    plans = [candidate.plan for candidate in evaluation.candidates]
    with quiet_and_single_threaded():
        trainer = PlanTrainer(result, catalogue, evaluation.model, study, plans)
        outcomes = list(trainer.run(study.rows.ids, rows.ids, progress.part(0, 0.7)))
    candidates = compress(evaluation.candidates, (isinstance(outcome, Predictions) for outcome in outcomes))
    by_candidate = [outcome for outcome in outcomes if isinstance(outcome, Predictions)]
    if any(predictions.trained_on_sample for predictions in by_candidate):
        notes.append(training_sampled_note(study))
    groups = result.split.groups(rows.where(np.isin(rows.ids, by_candidate[0].ids)))
    draws = _bootstrap(by_candidate, evaluation.scored, groups, result.recipe.seed, progress.part(0.7, 1))
    baseline = Scores.of(by_candidate[0], evaluation.scored).means["pr_auc"]
    goal = evaluation.settings.goal
    tested = []
    for candidate, raw, pr_aucs in zip(candidates, by_candidate, draws.T, strict=True):
        predictions, risks, threshold = _apply_goal(candidate, raw, evaluation.scored[0], goal)
        scores = Scores.of(predictions, evaluation.scored)
        difference = Difference(scores.means["pr_auc"] - baseline, *_interval(pr_aucs - draws[:, 0]))
        tested.append(
            TestedCandidate(candidate, predictions, scores, risks, threshold, _interval(pr_aucs), difference)
        )
    return FinalTest(evaluation, tuple(tested), len(draws), tuple(notes))


def _apply_goal(
    candidate: Candidate, predictions: Predictions, rare: int, goal: Goal
) -> tuple[Predictions, Floats, Threshold | None]:
    """Return the predictions as the goal's threshold decides them, each row's risk, and that threshold."""
    probabilities = predictions.probabilities
    if candidate.risks is None:
        return predictions, probabilities[np.arange(len(probabilities)), predictions.predicted], None
    calibration = candidate.risks.calibration
    on_test = ScoredRisks.of(calibration, probabilities[:, rare], predictions.truth == rare)
    threshold = replace(candidate.risks, scored=(on_test,)).threshold(goal)
    risks = calibration.risks(probabilities[:, rare])
    if goal:
        sizes = np.where(np.arange(probabilities.shape[1]) == rare, -1, candidate.confusion.sum(axis=1))
        predictions = replace(predictions, predicted=np.where(risks >= threshold.value, rare, sizes.argmax()))
    return predictions, risks, threshold


def _bootstrap(
    candidates: Sequence[Predictions], scored: Sequence[int], groups: Ints, seed: int, progress: Progress
) -> Floats:
    """Return each candidate's PR-AUC on the same bootstrap samples. A group's rows are drawn together."""
    truth = candidates[0].truth
    rng = np.random.default_rng((seed, _RANDOM_STREAM))
    count = int(groups.max()) + 1
    rankings = {
        label: [Ranking(truth == label, candidate.probabilities[:, label]) for candidate in candidates]
        for label in scored
    }
    work = len(truth) * len(scored) * len(candidates)
    resamples = min(max(_MOST_WORK // work, _LEAST_RESAMPLES), _MOST_RESAMPLES)
    draws = []
    for done in range(resamples):
        progress(done / resamples)
        copies = np.bincount(rng.integers(count, size=count), minlength=count)[groups]
        sizes = np.bincount(truth, copies, minlength=max(scored) + 1)
        areas = [
            [precision_areas(*ranking.counts(copies))[-1] for ranking in rankings[label]]
            for label in scored
            if sizes[label]
        ]
        if areas:
            draws.append(np.mean(areas, axis=0))
    return np.array(draws)


def _interval(draws: Floats) -> tuple[float, float]:
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return low, high
