"""An evaluation's figures as tables of text. The first row is the header."""

from typing import TypeAlias

import numpy as np

from ..messages import shortened, shortened_apart
from .candidates import Candidate
from .evaluate import Evaluation
from .evaluation_text import own_scale, per_1000, percent
from .final_test import FinalTest, TestedCandidate
from .scores import MEASURES
from .verdict import baseline_name

TextTable: TypeAlias = list[list[str]]


def score_table(evaluation: Evaluation) -> TextTable:
    rows = [
        [one.title, *(f"{one.mean(measure):.3f} ± {one.spread(measure):.3f}" for measure in MEASURES)]
        for one in evaluation.candidates
    ]
    return [["Training", *MEASURES.values()], *rows]


def difference_table(evaluation: Evaluation, baseline: Candidate) -> TextTable:
    """With each candidate's cut-off, for two classes."""
    rows = []
    for one in ranking_differently(evaluation):
        cells = [
            one.title,
            f"{one.mean('pr_auc'):.3f}",
            "" if one is baseline else str(evaluation.difference(one, baseline)),
        ]
        if cut := evaluation.cut_off(one):
            counts = (cut.found, cut.missed, cut.false_alarms, cut.cost_per_1000)
            cells += [percent(cut.value), own_scale(cut), *map(per_1000, counts)]
        rows.append(cells)
    header = [
        "Training",
        "PR-AUC",
        f"Difference from {baseline_name(baseline)}",
        "Cut-off",
        "Raw",
        "Found",
        "Missed",
        "False alarms",
        "Cost",
    ]
    return [header[: len(rows[0])], *rows]


def ranking_differently(evaluation: Evaluation) -> list[Candidate]:
    """A moved threshold ranks the rows as no balancing does."""
    return [one for one in evaluation.candidates if not one.plan.moves_threshold]


def class_table(evaluation: Evaluation, candidate: Candidate) -> TextTable:
    shown, sizes = ("recall", "precision", "pr_auc"), candidate.confusion.sum(axis=1)
    rows = [
        [shortened(evaluation.class_names[label], 24), f"{sizes[label]:,.0f}"]
        + [f"{scores[measure]:.2f}" for measure in shown]
        + [f"{plain['pr_auc']:.2f}"]
        for label, scores, plain in zip(
            evaluation.scored, candidate.by_class, evaluation.baseline.by_class, strict=True
        )
        if scores and plain
    ]
    return [["Class", "Rows", *(MEASURES[measure] for measure in shown), "It was"], *rows]


def confusion_table(evaluation: Evaluation, candidate: Candidate, most: int = 12) -> TextTable:
    shown = np.argsort(-candidate.confusion.sum(axis=1), kind="stable")[:most]
    names = shortened_apart([evaluation.class_names[j] for j in shown], 16)
    cells = candidate.confusion[np.ix_(shown, shown)].tolist()
    rows = [[f"Is {name}", *(f"{n:,.0f}" for n in row)] for name, row in zip(names, cells, strict=True)]
    return [[candidate.title, *(f"Said {name}" for name in names)], *rows]


def final_test_table(test: FinalTest) -> TextTable:
    scored = test.evaluation.scored

    def cells(one: TestedCandidate) -> list[str]:
        intervals = {"pr_auc": one.pr_auc_interval} | (one.intervals(scored[0]) if len(scored) == 1 else {})
        scores = [
            f"{one.scores.means[name]:.2f}"
            + (" ({:.2f} to {:.2f})".format(*intervals[name]) if name in intervals else "")
            for name in ("recall", "precision", "pr_auc")
        ]
        return [one.candidate.title, *scores, "" if one is test.candidates[0] else str(one.difference)]

    # At a chosen cut-off, a moved threshold is no balancing over again.
    shown = [
        one
        for one in test.candidates
        if not (one.candidate.plan.moves_threshold and test.evaluation.settings.goal)
    ]
    return [
        ["Training", "Recall", "Precision", "PR-AUC", "Difference from 'No balancing'"],
        *map(cells, shown),
    ]
