"""An evaluation for programs."""

from dataclasses import asdict
from typing import Any

from .candidates import Candidate
from .evaluate import Evaluation
from .evaluation_text import final_test_method, final_test_sentences, method_sentences, verdict_paragraphs
from .final_test import FinalTest, TestedCandidate
from .scores import MEASURES, Difference
from .verdict import verdict_on


def as_json(evaluation: Evaluation, test: FinalTest | None = None) -> dict[str, Any]:
    verdict, normalising = verdict_on(evaluation), evaluation.normalising_difference
    advice = verdict.recommendation
    answer = {
        "candidates": [_candidate(evaluation, one) for one in evaluation.candidates],
        "model": evaluation.settings.model,
        "verdict": " ".join(verdict_paragraphs(evaluation, verdict)),
        **_judgement(verdict.difference),
        "subject": verdict.subject.name,
        "baseline": verdict.baseline.name,
        "normalising": normalising and _judgement(normalising),
        "recommendation": {
            "action": advice.action,
            "candidate": advice.candidate.name,
            "text": advice.sentence,
        },
        "folds": len(evaluation.folds.each),
        "method": method_sentences(evaluation),
        "notes": [note.text for note in evaluation.notes],
        **evaluation.guards.to_json(),
    }
    if test is not None:
        answer["test"] = {
            "rows": len(test.ids),
            "candidates": [_tested(evaluation, one) for one in test.candidates],
            "text": final_test_sentences(test),
            "method": final_test_method(test),
            "notes": [note.text for note in test.notes],
        }
    return answer


def _judgement(difference: Difference) -> dict[str, Any]:
    return {"outcome": difference.outcome, "difference": asdict(difference)}


def _candidate(evaluation: Evaluation, candidate: Candidate) -> dict[str, Any]:
    names = [evaluation.class_names[label] for label in evaluation.scored]
    cut_off = evaluation.cut_off(candidate)
    return {
        **candidate.to_json(),
        **_judgement(evaluation.difference(candidate)),
        "classes": {name: scores for name, scores in zip(names, candidate.by_class, strict=True) if scores},
        "cost_per_1000": cut_off and _cost(candidate, evaluation.scored[0], cut_off.miss_cost),
        "cut_off": cut_off and cut_off.to_json(),
    }


def _cost(candidate: Candidate, rare: int, miss_cost: float) -> float:
    """With no cut-off chosen."""
    counts = candidate.confusion
    missed, false_alarms = (
        total - counts[rare, rare] for total in (counts[rare].sum(), counts[:, rare].sum())
    )
    return float(1000 * (miss_cost * missed + false_alarms) / counts.sum())


def _tested(evaluation: Evaluation, tested: TestedCandidate) -> dict[str, Any]:
    def intervals(label: int) -> dict[str, Any]:
        return {f"{measure}_interval": list(ends) for measure, ends in tested.intervals(label).items()}

    classes = {
        evaluation.class_names[label]: dict(zip(MEASURES, scores, strict=True)) | intervals(label)
        for label, scores in zip(evaluation.scored, tested.scores.by_class.tolist(), strict=True)
        if tested.scores.confusion[label].any()
    }
    return {
        "name": tested.candidate.name,
        "title": tested.candidate.title,
        **tested.scores.means,
        **(intervals(evaluation.scored[0]) if len(evaluation.scored) == 1 else {}),
        "pr_auc_interval": list(tested.pr_auc_interval),
        "difference": asdict(tested.difference),
        "classes": classes,
        "cut_off": tested.cut_off and tested.cut_off.to_json(),
    }
