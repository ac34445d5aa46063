"""Training on all training rows, and scoring the held-out rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..batches.batch import Kind
from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Result
from ..engine.splitting.hold_out import too_few_to_test
from ..engine.stages.lookup import row_numbers
from ..engine.training.classifier import quiet_and_single_threaded
from ..engine.training.study import for_one_model
from ..engine.training.thresholds import CutOff, Goal, ScoredRisks
from ..engine.training.trial import Answers, Trials
from ..messages import Note, Refusal
from ..numerics.arrays import Floats, Ints
from ..numerics.progress import SILENT, Progress
from ..tables.columns.names import free_name
from ..tables.writing import Output
from .candidates import Candidate, training_sampled
from .evaluate import Evaluation
from .scores import Difference, Ranking, Scores, precision_areas

_Z = 1.959963984540054
_MOST_RESAMPLES, _LEAST_RESAMPLES, _MOST_WORK = 2000, 200, 200_000_000
_STREAM = 2


@dataclass(frozen=True, eq=False)
class TestedCandidate:
    candidate: Candidate
    answers: Answers
    """With a cost or a recall as the goal, it predicts by the cut-off. Otherwise, as in the folds."""
    scores: Scores
    risks: Floats
    """Calibrated, of the smaller of two classes. With more classes, the model's own, of the predicted one."""
    cut_off: CutOff | None
    pr_auc_interval: tuple[float, float]
    difference: Difference
    """In PR-AUC, from no balancing."""

    def intervals(self, label: int) -> dict[str, tuple[float, float]]:
        counts = self.scores.confusion
        totals = {"recall": counts[label].sum(), "precision": counts[:, label].sum()}
        return {measure: wilson(int(counts[label, label]), int(total)) for measure, total in totals.items()}


@dataclass(frozen=True, eq=False)
class FinalTest:
    evaluation: Evaluation
    candidates: tuple[TestedCandidate, ...]
    """No balancing, the recipe, and then the others."""
    resamples: int
    notes: tuple[Note, ...]

    @property
    def ids(self) -> Ints:
        return self.candidates[0].answers.ids

    @property
    def warnings(self) -> list[Note]:
        return [note for note in self.notes if note.level == "warning"]

    def predictions(self, result: Result, *, file_rows: bool = True) -> Output:
        """The recipe's, with the classes as the table spells them."""
        tested, first = self.candidates[1], result.first
        assert first.target is not None
        labels = np.array([first.class_names.index(name) for name in self.evaluation.class_names])
        truth, said = (
            first.target.levels.values.take(labels[one])
            for one in (tested.answers.truth, tested.answers.predicted)
        )
        row, risk, predicted = (
            free_name(name, [first.target.name], []) for name in ("_row", "_risk", "_predicted")
        )
        columns = {
            row: row_numbers(first, self.ids, as_in_file=file_rows),
            first.target.name: truth,
            risk: tested.risks,
            predicted: said,
        }
        kinds: list[Kind] = ["integer", "category", "number", "category"]
        return Output(pa.table(columns), dict(zip(columns, kinds, strict=True)))


def require_test_rows(result: Result) -> None:
    if not len(result.first.test):
        raise Refusal("No rows are held out for a final test. Hold some out first.", flag="--test-share 0.2")
    if np.count_nonzero(result.first.test.class_counts(len(result.first.class_names))) < 2:
        raise Refusal(
            "The held-out rows have only one class, so they cannot show how well a model tells classes "
            "apart. Hold out a larger share, or split in another way."
        )


def final_test(
    result: Result, catalogue: Catalogue, evaluation: Evaluation, progress: Progress = SILENT
) -> FinalTest:
    """The calibration and the cut-off are those that `evaluation` learned on the training rows."""
    require_test_rows(result)
    study, test = for_one_model(result, evaluation.model.model.most_rows), result.first.test
    tested = test.where(np.isin(test.labels, study.classes))
    notes = [*study.notes, *filter(None, [too_few_to_test(result.first)])]
    if not study.can_score(tested):
        raise Refusal(
            "The held-out rows lack the classes that the training rows teach. Split in another way."
        )
    if left_out := len(test) - len(tested):
        template = (
            "{count:# held-out row is|# held-out rows are} not scored, for having no class that takes part."
        )
        notes.append(Note.of("test_rows_unscored", template, "warning", count=left_out))
    with quiet_and_single_threaded():
        trials = Trials(
            result, catalogue, evaluation.model, study, [one.plan for one in evaluation.candidates]
        )
        found = trials.run(study.rows.ids, tested.ids, progress.part(0, 0.7))
    pairs = [
        (one, said)
        for one, said in zip(evaluation.candidates, found, strict=True)
        if isinstance(said, Answers)
    ]
    if any(said.sampled for _, said in pairs):
        notes.append(training_sampled(study))
    groups = result.split.groups(tested.where(np.isin(tested.ids, pairs[0][1].ids)))
    draws = _bootstrap(
        [said for _, said in pairs], evaluation.scored, groups, result.recipe.seed, progress.part(0.7, 1)
    )
    plain = Scores.of(pairs[0][1], evaluation.scored).means["pr_auc"]
    candidates = []
    for (candidate, said), own in zip(pairs, draws.T, strict=True):
        answers, risks, cut_off = _decided(candidate, said, evaluation.scored[0], evaluation.settings.goal)
        scores = Scores.of(answers, evaluation.scored)
        difference = Difference(scores.means["pr_auc"] - plain, *_middle(own - draws[:, 0]))
        candidates.append(
            TestedCandidate(candidate, answers, scores, risks, cut_off, _middle(own), difference)
        )
    return FinalTest(evaluation, tuple(candidates), len(draws), tuple(notes))


def wilson(hits: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share (Wilson, 1927)."""
    if not total:
        return 0.0, 1.0
    reach = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4)
    low, high = ((hits + _Z**2 / 2 + side * reach) / (total + _Z**2) for side in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def _decided(
    candidate: Candidate, said: Answers, rare: int, goal: Goal
) -> tuple[Answers, Floats, CutOff | None]:
    if candidate.risks is None:
        return said, said.probabilities[np.arange(len(said.ids)), said.predicted], None
    calibration, own = candidate.risks.calibration, said.probabilities[:, rare]
    on_test = replace(candidate.risks, scored=(ScoredRisks.of(calibration, own, said.truth == rare),))
    risks, cut_off = calibration.risks(own), on_test.cut_off(goal)
    if goal:
        others = np.where(np.arange(said.probabilities.shape[1]) == rare, -1, candidate.confusion.sum(axis=1))
        said = replace(said, predicted=np.where(risks >= cut_off.value, rare, others.argmax()))
    return said, risks, cut_off


def _bootstrap(
    answers: Sequence[Answers], scored: Sequence[int], groups: Ints, seed: int, progress: Progress
) -> Floats:
    """Each candidate's PR-AUC, on the same rows drawn again and again. A group's rows are drawn together."""
    truth, rng, count = answers[0].truth, np.random.default_rng((seed, _STREAM)), int(groups.max()) + 1
    rankings = {
        label: [Ranking(truth == label, one.probabilities[:, label]) for one in answers] for label in scored
    }
    work = len(truth) * len(scored) * len(answers)
    resamples, draws = min(max(_MOST_WORK // work, _LEAST_RESAMPLES), _MOST_RESAMPLES), []
    for done in range(resamples):
        progress(done / resamples)
        copies = np.bincount(rng.integers(count, size=count), minlength=count)[groups]
        sizes = np.bincount(truth, copies, minlength=max(scored) + 1)
        areas = [
            [precision_areas(*one.counts(copies))[-1] for one in rankings[label]]
            for label in scored
            if sizes[label]
        ]
        if areas:
            draws.append(np.mean(areas, axis=0))
    return np.array(draws)


def _middle(draws: Floats) -> tuple[float, float]:
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return low, high
