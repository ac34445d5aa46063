"""A table's scores come back with it, and say when they are out of date."""

import json

import pytest

from balancer_gui.engine.training import folds
from balancer_gui.ui.evaluation.evaluation_view import EvaluationView
from tests.support import blobs
from tests.ui.analyst import cells


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setattr(folds, "_REPEATS", 1)
    blobs([150, 50]).to_csv(path := tmp_path / "t.csv", index=False)
    return path


def model_tab(analyst, path):
    analyst.open(path)
    return analyst.tab(analyst.space.evaluation)


def evaluated(analyst, path):
    view = model_tab(analyst, path)
    analyst.add("smote")
    analyst.pick(view.model.picker, "Nearest neighbours")
    analyst.click(view.evaluate)
    return view


def shown(view):
    answer = view.answer
    assert answer.summary.isVisible()
    return answer.headline.text(), answer.claim.text(), answer.advice.text(), cells(answer.summary)


@pytest.mark.slow
def test_the_answer_is_back_after_a_restart_and_says_why_it_is_out_of_date(start, table):
    analyst = start()
    view = evaluated(analyst, table)
    before = shown(view)
    analyst.click(view.details)
    view.pages.tabs.setCurrentWidget(view.pages.final_test)
    analyst.click(view.pages.final_test.run)
    test_scores = cells(view.pages.final_test.scores)
    analyst.window.close()

    analyst = start()
    view = model_tab(analyst, table)
    assert shown(view) == before
    assert (view.model.model, view.stale.isVisible()) == ("neighbours", False)
    assert view.for_result(analyst.result) == (None, None)
    analyst.click(view.details)
    assert view.kept_details.missing.isVisible()
    assert cells(view.kept_details.test_scores) == test_scores
    analyst.click(view.evaluate)
    model_tab(analyst, table)
    assert cells(view.kept_details.test_scores) == test_scores
    analyst.pick(view.model.picker, "Random forest")
    assert "the model or its options have changed" in view.stale.text()
    analyst.type(analyst.editor("k").box, 2)
    assert "the recipe has changed" in view.stale.text()
    blobs([150, 51]).to_csv(table, index=False)
    analyst.open(table)
    assert "the file has changed" in view.stale.text()
    analyst.click(view.evaluate)
    assert not view.stale.isVisible()


def test_another_table_opens_on_the_question_and_the_first_keeps_its_answer(analyst, table, tmp_path):
    view = evaluated(analyst, table)
    before = shown(view)
    analyst.click(view.details)
    view.pages.tabs.setCurrentWidget(view.pages.final_test)
    blobs([40, 20]).to_csv(other := tmp_path / "other.csv", index=False)
    model_tab(analyst, other)
    assert (view.question.isVisible(), view.answer.isVisible()) == (True, False)
    assert view.pages.tabs.currentIndex() == 0
    assert shown(model_tab(analyst, table)) == before
    assert not view.stale.isVisible()


def test_a_tab_that_is_built_after_its_table_opened_finds_the_answer(analyst, table):
    before = shown(evaluated(analyst, table))
    view = EvaluationView(analyst.document)
    analyst.space.tabs.addTab(view, "")
    assert shown(analyst.tab(view)) == before


@pytest.mark.slow
def test_damaged_scores_are_ignored_and_the_recipe_still_comes_back(start, table, own_home):
    analyst = start()
    evaluated(analyst, table)
    analyst.window.close()
    (file,) = (own_home / "unfinished").glob("*.scores")
    text = file.read_text()
    assert len(text) < 20_000
    saved = json.loads(text)
    wrong_parts = [{"summary": 3}, {"claim": None}, {"claim": {"template": "{a}", "values": {"b": 1}}}]
    damaged = [text[:200], "[]", "[" * 100_000, json.dumps(saved | {"format": 2})]
    damaged += [json.dumps(saved | {"answer": saved["answer"] | part}) for part in wrong_parts]
    analyst = start()
    for content in damaged:
        file.write_text(content)
        view = model_tab(analyst, table)
        assert (view.question.isVisible(), len(analyst.result.recipe.steps)) == (True, 1)
    file.write_text(json.dumps(saved | {"model": "uninstalled"}))
    assert "the model or its options have changed" in model_tab(analyst, table).stale.text()
