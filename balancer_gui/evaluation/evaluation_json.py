"""Turns an evaluation into the JSON that `evaluate --json` prints. Its text is always in English."""

from dataclasses import asdict
from typing import Any

from ..messages import Message, english
from .candidates import Candidate
from .evaluate import Evaluation
from .evaluation_text import final_test_method, final_test_sentences, method_sentences, verdict_paragraphs
from .final_test import FinalTest, TestedCandidate
from .scores import MEASURES, Difference
from .verdict import verdict_on


def as_json(evaluation: Evaluation, test: FinalTest | None = None) -> dict[str, Any]:
    verdict = verdict_on(evaluation)
    normalising = evaluation.normalising_difference
    advice = verdict.recommendation
    data = {
        "candidates": [_candidate(evaluation, candidate) for candidate in evaluation.candidates],
        "model": evaluation.settings.model,
        "chosen_model": evaluation.model.entry.id,
        "model_choice": evaluation.choice and evaluation.choice.to_json(),
        "flag_share": evaluation.settings.goal.flag_share,
        "verdict": Message.join(verdict_paragraphs(evaluation, verdict)).english,
        **_judgement(verdict.difference),
        "subject": verdict.subject.name,
        "baseline": verdict.baseline.name,
        "normalising": normalising and _judgement(normalising),
        "recommendation": {
            "action": advice.action,
            "candidate": advice.candidate.name,
            "text": advice.sentence.english,
        },
        "folds": len(evaluation.folds.usable),
        "method": method_sentences(evaluation).english,
        "notes": [note.message.english for note in evaluation.notes],
        **evaluation.guards.to_json(),
    }
    if test is not None:
        data["test"] = {
            "rows": len(test.ids),
            "candidates": [_tested_candidate(evaluation, tested) for tested in test.candidates],
            "text": final_test_sentences(test).english,
            "method": final_test_method(test).english,
            "notes": [note.message.english for note in test.notes],
        }
    return data


def _judgement(difference: Difference) -> dict[str, Any]:
    return {"outcome": difference.outcome, "difference": asdict(difference)}


def _candidate(evaluation: Evaluation, candidate: Candidate) -> dict[str, Any]:
    names = [evaluation.class_names[label] for label in evaluation.scored]
    threshold = evaluation.threshold_of(candidate)
    return {
        "name": candidate.name,
        "title": english(candidate.title),
        **{measure: candidate.mean(measure) for measure in MEASURES},
        "spread": {measure: candidate.standard_deviation(measure) for measure in MEASURES},
        "pr_auc_by_fold": candidate.by_fold["pr_auc"].tolist(),
        **_judgement(evaluation.difference(candidate)),
        "classes": {name: scores for name, scores in zip(names, candidate.by_class, strict=True) if scores},
        "cost_per_1000": threshold and _cost(candidate, evaluation.scored[0], threshold.miss_cost),
        "cut_off": threshold and threshold.to_json(),
    }


def _cost(candidate: Candidate, rare: int, miss_cost: float) -> float:
    """Return the cost per 1,000 rows of the model's own predictions, with no threshold chosen."""
    counts = candidate.confusion
    missed = counts[rare].sum() - counts[rare, rare]
    false_alarms = counts[:, rare].sum() - counts[rare, rare]
    return float(1000 * (miss_cost * missed + false_alarms) / counts.sum())


def _tested_candidate(evaluation: Evaluation, tested: TestedCandidate) -> dict[str, Any]:
    def intervals(label: int) -> dict[str, Any]:
        return {f"{measure}_interval": list(ends) for measure, ends in tested.intervals(label).items()}

    classes = {
        evaluation.class_names[label]: dict(zip(MEASURES, scores, strict=True)) | intervals(label)
        for label, scores in zip(evaluation.scored, tested.scores.by_class.tolist(), strict=True)
        if tested.scores.confusion[label].any()
    }
    return {
        "name": tested.candidate.name,
        "title": english(tested.candidate.title),
        **tested.scores.means,
        **(intervals(evaluation.scored[0]) if len(evaluation.scored) == 1 else {}),
        "pr_auc_interval": list(tested.pr_auc_interval),
        "difference": asdict(tested.difference),
        "classes": classes,
        "cut_off": tested.threshold and tested.threshold.to_json(),
    }
