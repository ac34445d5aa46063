"""Tests that an evaluation's JSON does not depend on the language, though its report does."""

import json

import pytest

from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.evaluation.evaluation_json import as_json
from balancer_gui.evaluation.final_test import final_test
from balancer_gui.languages import using_language
from balancer_gui.messages import message
from balancer_gui.reports.report import Report, content_of
from balancer_gui.reports.web_page import web_page
from tests.support import blobs, built_ins, evaluated, run, step


@pytest.fixture
def result(monkeypatch):
    monkeypatch.setattr(message, "translate", lambda template, language: f"«{template}»")
    frame = blobs([200, 50])
    frame["<b>copy"] = frame["label"] == "b"
    return run(frame, step("min_max"), step("smote"), target="label", hold_out=HoldOut())


def test_the_json_is_in_english_whatever_the_language(result):
    def printed():
        evaluation = evaluated(result)
        return json.dumps(as_json(evaluation, final_test(result, built_ins(), evaluation)))

    in_english = printed()
    with using_language("xx"):
        assert printed() == in_english


def test_the_report_is_in_the_current_language_and_escapes_names(result):
    report = Report(result, built_ins(), evaluated(result))
    with using_language("xx"):
        page = web_page(content_of(report))
    assert '<html lang="xx">' in page
    assert "<h2>«Model results»</h2>" in page
    assert "&lt;b&gt;copy" in page
    assert "<b>copy" not in page
