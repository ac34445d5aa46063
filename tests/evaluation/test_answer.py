"""Tests what the answer says, the scores that come before it, and how it is stored."""

import json
import re

import pytest

from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.evaluation.answer import Answer
from balancer_gui.evaluation.evaluate import EvaluationSettings, evaluate
from balancer_gui.evaluation.final_test import final_test
from balancer_gui.evaluation.partial_scores import PartialScores
from balancer_gui.evaluation.score_tables import score_table
from balancer_gui.evaluation.verdict import verdict_on
from balancer_gui.languages import using_language
from balancer_gui.messages import message
from tests.support import blobs, built_ins, evaluated, run, step


def test_a_model_that_flags_almost_no_rows_says_so_in_place_of_its_precision():
    evaluation = evaluated(run(blobs([600, 30], apart=0.5), step("smote")))
    header, unbalanced, recipe, *_ = ([str(cell) for cell in row] for row in score_table(evaluation))
    assert unbalanced[header.index("Precision")] == "Flags almost no rows"
    assert "±" in recipe[header.index("Precision")]
    assert "Without balancing, the model flags almost no rows" in str(verdict_on(evaluation).details[0])


@pytest.mark.parametrize("compare", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_an_unclear_answer_says_how_large_a_gain_is_ruled_out(compare):
    evaluation = evaluated(run(blobs([200, 20], apart=0.3), step("smote")), compare=compare)
    verdict = verdict_on(evaluation)
    assert verdict.outcome == "cannot_tell"
    limit = float(re.search(r"it is at most (\S+) in PR-AUC", str(verdict.claim))[1])
    covered = evaluation.candidates if compare else [verdict.subject]
    assert 0 <= limit - max(evaluation.difference(candidate).high for candidate in covered) < 0.001


def test_the_scores_so_far_end_as_the_final_scores():
    scores = PartialScores()
    result = run(blobs([200, 50]), step("smote"))
    evaluation = evaluate(result, built_ins(), EvaluationSettings(repeats=1), partial_scores=scores)
    for row, candidate in zip(scores.rows(), evaluation.candidates, strict=True):
        expected = (5, candidate.mean("pr_auc"), evaluation.difference(candidate).mean)
        assert (row.folds, row.pr_auc, row.difference) == pytest.approx(expected)


def test_a_stored_answer_can_be_shown_in_another_language(monkeypatch):
    monkeypatch.setattr(message, "translate", lambda template, language: f"«{template}»")
    frame = blobs([200, 50])
    frame["{copy}"] = frame["label"] == "b"
    result = run(frame, step("min_max"), step("smote"), target="label", hold_out=HoldOut())
    evaluation = evaluated(result)
    answer = Answer.of(evaluation, verdict_on(evaluation), final_test(result, built_ins(), evaluation))
    with using_language("xx"):
        stored = json.dumps(answer.to_json(), ensure_ascii=False)
        restored = Answer.from_json(json.loads(stored))
        assert str(restored.warnings[0]) == str(answer.warnings[0])
        assert str(restored.details) == str(answer.details)
        assert str(restored.headline).startswith("«")
    assert "«" not in stored
    assert restored == answer
