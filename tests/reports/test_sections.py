"""A report has the sections that were asked for."""

import re

import pytest

from balancer_gui.cli.arguments import REPORT_SECTIONS
from balancer_gui.reports.content import Figure, Paragraph
from balancer_gui.reports.report import Report, ReportPicture, content_of
from balancer_gui.reports.sections import SECTIONS
from tests.support import blobs, built_ins, evaluated, run, step


@pytest.fixture
def line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blobs([40, 10]).to_csv("t.csv", index=False)
    return "run t.csv -o o.csv"


def test_the_help_lists_every_section():
    assert REPORT_SECTIONS == SECTIONS


def test_chosen_sections_come_in_the_reports_own_order(command, line, tmp_path, qapp):
    command(f"{line} --report r.html --report-sections descriptives,methods")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert re.findall("<h2>(.*)</h2>", page) == ["Methods", "Descriptive statistics"]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--report r.docx --report-sections plots", "no section 'plots'"),
        ("--report r.docx --report-sections models", "Add --evaluate"),
        ("--report-sections methods", "Add --report"),
    ],
)
def test_wrong_sections_are_refused_before_anything_is_written(command, line, flags, expected, tmp_path):
    assert expected in command(f"{line} {flags}", status=1).err
    assert not (tmp_path / "o.csv").exists()


def test_scores_keep_their_warnings_without_the_summary():
    frame = blobs([100, 40])
    result = run(frame.assign(copy=frame["label"] == "b"), step("smote"), target="label")
    blocks = content_of(Report(result, built_ins(), evaluated(result), sections=["models"])).blocks
    warnings = [block.text for block in blocks if isinstance(block, Paragraph) and block.style == "warning"]
    assert "'copy'" in warnings[0]


def test_a_full_stop_in_a_name_does_not_end_a_figures_title():
    result = run(blobs([20, 10]).rename(columns={"x0": "No. of visits"}), target="label")
    pictures = {"rows": ReportPicture("Plot of No. of visits. It has a note.", b"")}
    figure = content_of(Report(result, built_ins(), pictures=pictures, sections=["figures"])).blocks[-1]
    assert isinstance(figure, Figure)
    assert (figure.caption.title, figure.note.text) == ("Plot of No. of visits", "It has a note.")


def test_the_methods_count_stacked_files_apart_from_the_test_file(command, line, tmp_path, qapp):
    blobs([20, 10], apart=2).to_csv("u.csv", index=False)
    blobs([12, 8], apart=3).to_csv("v.csv", index=False)
    files = "t.csv u.csv --test-file v.csv -o o.csv --test-output test.csv"
    command(f"run {files} --report r.html --report-sections methods")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "stacked from 2 files or sheets, and comprised 80 rows and 3 variables." in page
    assert "The test file supplied the test set of 20 rows" in page
