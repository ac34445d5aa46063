"""Lays out an evaluation's scores as tables of text. The first row of each table is its header."""

from typing import TypeAlias

import numpy as np

from ..messages import Message, Text, number_text, shortened, shortened_apart
from .candidates import Candidate
from .evaluate import Evaluation
from .evaluation_text import per_1000, percent, raw_threshold_text
from .final_test import FinalTest, TestedCandidate
from .partial_scores import PartialScores
from .scores import MEASURES, flags_almost_none, signed
from .verdict import HEADLINES

TextTable: TypeAlias = list[list[Text]]

_MAIN_MEASURES = ("recall", "precision", "pr_auc")
_MAIN_TITLES = [MEASURES[measure] for measure in _MAIN_MEASURES]
_METHOD = Message("Method")
_DIFFERENCE = Message("Difference from {baseline!q}")
ALMOST_NONE = Message("Flags almost no rows")


def summary_table(evaluation: Evaluation, baseline: Candidate) -> TextTable:
    """Tabulate each PR-AUC, its difference from the baseline's, and what that difference means."""
    difference_title = Message(_DIFFERENCE, baseline=baseline.title)
    table: TextTable = [
        [_METHOD, MEASURES["pr_auc"], difference_title, Message("Conclusion")],
        [baseline.title, number_text(baseline.mean("pr_auc"), ".3f"), "", ""],
    ]
    for candidate in without_moved_threshold(evaluation):
        if candidate is not baseline:
            difference = evaluation.difference(candidate, baseline)
            score = number_text(candidate.mean("pr_auc"), ".3f")
            table.append([candidate.title, score, difference.message, HEADLINES[difference.outcome]])
    return table


def partial_table(scores: PartialScores) -> TextTable:
    """Tabulate the folds that are done. Each difference is over the folds that its own method has done."""
    if not (rows := scores.rows()):
        return []
    difference_title = Message(_DIFFERENCE, baseline=rows[0].plan.title)
    table: TextTable = [[_METHOD, MEASURES["pr_auc"], difference_title, Message("Folds done")]]
    for row in rows:
        if not row.plan.moves_threshold:
            score = number_text(row.pr_auc, ".3f") if row.folds else ""
            difference = signed(row.difference) if row.folds and row is not rows[0] else ""
            done = Message("{done} of {total}", done=row.folds, total=scores.fold_count)
            table.append([row.plan.title, score, difference, done])
    return table


def score_table(evaluation: Evaluation) -> TextTable:
    table: TextTable = [[_METHOD, *MEASURES.values()]]
    for candidate in evaluation.candidates:
        cells: dict[str, Text] = {
            key: Message(
                "{mean:.3f} ± {sd:.3f}", mean=candidate.mean(key), sd=candidate.standard_deviation(key)
            )
            for key in MEASURES
        }
        if evaluation.flags_almost_no_rows(candidate):
            cells["precision"] = ALMOST_NONE
        table.append([candidate.title, *cells.values()])
    return table


def difference_table(evaluation: Evaluation, baseline: Candidate) -> TextTable:
    """Tabulate each PR-AUC against the baseline's, and with two classes each threshold and its counts."""
    table: TextTable = [[_METHOD, MEASURES["pr_auc"], Message(_DIFFERENCE, baseline=baseline.title)]]
    if baseline.risks:
        table[0] += [Message("Threshold"), Message("Raw threshold")]
        table[0] += [Message("Found"), Message("Missed"), Message("False alarms"), Message("Cost")]
    for candidate in without_moved_threshold(evaluation):
        difference = "" if candidate is baseline else evaluation.difference(candidate, baseline).message
        table.append([candidate.title, number_text(candidate.mean("pr_auc"), ".3f"), difference])
        if threshold := evaluation.threshold_of(candidate):
            counts = (threshold.found, threshold.missed, threshold.false_alarms, threshold.cost_per_1000)
            table[-1] += [percent(threshold.value), raw_threshold_text(threshold), *map(per_1000, counts)]
    return table


def without_moved_threshold(evaluation: Evaluation) -> list[Candidate]:
    """Return the candidates without the moved threshold, which ranks the rows as no balancing does."""
    return [candidate for candidate in evaluation.candidates if not candidate.plan.moves_threshold]


def class_table(evaluation: Evaluation, candidate: Candidate) -> TextTable:
    table: TextTable = [
        [Message("Class"), Message("Rows"), *_MAIN_TITLES, Message("PR-AUC with no balancing")]
    ]
    classes = zip(evaluation.scored, candidate.by_class, evaluation.baseline.by_class, strict=True)
    for label, scores, baseline in classes:
        if scores and baseline:
            name = shortened(evaluation.class_names[label], 24)
            cells: dict[str, Text] = {
                measure: number_text(scores[measure], ".2f") for measure in _MAIN_MEASURES
            }
            if candidate.flags_almost_none(label):
                cells["precision"] = ALMOST_NONE
            size = candidate.confusion[label].sum()
            table.append(
                [name, number_text(size, ",.0f"), *cells.values(), number_text(baseline["pr_auc"], ".2f")]
            )
    return table


def confusion_table(evaluation: Evaluation, candidate: Candidate, most: int = 12) -> TextTable:
    shown = np.argsort(-candidate.confusion.sum(axis=1), kind="stable")[:most]
    names = shortened_apart([evaluation.class_names[label] for label in shown], 16)
    table: TextTable = [[candidate.title, *(Message("Predicted: {name}", name=name) for name in names)]]
    for name, counts in zip(names, candidate.confusion[np.ix_(shown, shown)], strict=True):
        table.append(
            [Message("Actual: {name}", name=name), *(number_text(count, ",.0f") for count in counts)]
        )
    return table


def final_test_table(test: FinalTest) -> TextTable:
    baseline = test.candidates[0]
    table: TextTable = [[_METHOD, *_MAIN_TITLES, Message(_DIFFERENCE, baseline=baseline.candidate.title)]]
    for tested in test.candidates:
        # At a chosen threshold, the moved threshold is the same as no balancing.
        if not (tested.candidate.plan.moves_threshold and test.evaluation.settings.goal):
            scores = [_test_score(tested, measure, test.evaluation.scored) for measure in _MAIN_MEASURES]
            difference = "" if tested is baseline else tested.difference.message
            table.append([tested.candidate.title, *scores, difference])
    return table


def _test_score(tested: TestedCandidate, measure: str, scored: tuple[int, ...]) -> Text:
    score = tested.scores.means[measure]
    if measure != "pr_auc" and len(scored) > 1:
        return number_text(score, ".2f")
    if measure == "precision" and flags_almost_none(tested.scores.confusion, scored[0]):
        return ALMOST_NONE
    low, high = tested.pr_auc_interval if measure == "pr_auc" else tested.intervals(scored[0])[measure]
    return Message("{score:.2f} ({low:.2f} to {high:.2f})", score=score, low=low, high=high)
