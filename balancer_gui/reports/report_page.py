"""Filling the report's template."""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from .. import __version__
from ..diagnostics.guards import guards_of
from ..diagnostics.synthetic_rows import check
from ..engine.output.deliver import export_notes
from ..engine.output.save_recipe import fitted_recipe
from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.spec import Step
from ..engine.result import Result
from ..evaluation import evaluation_text as text
from ..evaluation import score_tables as tables
from ..evaluation.evaluate import Evaluation
from ..evaluation.final_test import FinalTest
from ..evaluation.verdict import verdict_on
from ..messages import listed
from ..numerics.progress import SILENT, Progress
from ..view_data.fitted_table import fitted_table
from .methods_section import methods_section


@dataclass(frozen=True)
class ReportPicture:
    caption: str
    png: bytes

    @property
    def address(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png).decode()}"


@dataclass(frozen=True)
class Report:
    result: Result
    catalogue: Catalogue
    evaluation: Evaluation | None = None
    test: FinalTest | None = None
    pictures: Mapping[str, ReportPicture] = field(default_factory=dict)
    """'differences' and 'curves' go with the evaluation, and any others with the rows."""


def report_page(report: Report, picture_width: int, progress: Progress = SILENT) -> str:
    """In the plain HTML that both a browser and Qt's text engine lay out."""
    import jinja2  # Slow to import, and seldom needed.

    result, catalogue, evaluation = report.result, report.catalogue, report.evaluation
    result.require_complete()
    guards = evaluation.guards if evaluation else guards_of(result, catalogue, progress.part(0, 0.2))
    warnings = text.cautions(evaluation) if evaluation else list(guards.warnings)
    notes = guards.leading([*catalogue.notes, *export_notes(result)])
    template = (files("balancer_resources") / "report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(template).render(
        version=__version__,
        result=result,
        warnings=warnings,
        question=guards.question,
        answer=_answer(evaluation, report.test) if evaluation else None,
        columns=_columns(result),
        steps=_steps(result, catalogue),
        classes=_classes(result),
        fitted=[(one.title, rows) for one in result.outcomes if (rows := fitted_table(one.fitted, most=500))],
        pictures=report.pictures,
        picture_width=picture_width,
        checks=check(result, progress.part(0.2, 1)),
        notes=[note for note in notes if note not in guards.warnings],
        methods=methods_section(result, catalogue, evaluation, report.test),
    )


def _answer(evaluation: Evaluation, test: FinalTest | None) -> dict[str, Any]:
    verdict = verdict_on(evaluation)
    chosen, has_two = verdict.recommendation.candidate, evaluation.rare_name is not None
    to_do = [
        text.SETTLE_FIRST if evaluation.guards.are_unsettled else "",
        verdict.recommendation.sentence,
        text.cut_off_sentences(evaluation, chosen),
    ]
    shown = dict.fromkeys([verdict.baseline, verdict.subject])
    return {
        "verdict": verdict,
        "to_do": list(filter(None, to_do)),
        "pr_auc": text.pr_auc_in_words(evaluation),
        "differences": tables.difference_table(evaluation, verdict.baseline),
        "cut_off_key": text.cut_off_key(evaluation),
        "scores": tables.score_table(evaluation),
        "by_class": [] if has_two else tables.class_table(evaluation, verdict.subject),
        "confusions": [tables.confusion_table(evaluation, candidate, most=8) for candidate in shown],
        "method": text.method_sentences(evaluation),
        "test": test
        and {
            "text": text.final_test_sentences(test),
            "warnings": [note.text for note in test.warnings],
            "table": tables.final_test_table(test),
            "method": text.final_test_method(test),
        },
    }


def _columns(result: Result) -> list[list[str]]:
    columns = result.opened.columns.values()
    rows = [[one.title, one.shown_kind, one.role, f"{one.untouched.missing:,}"] for one in columns]
    return [["Column", "Kind", "Role", "Missing"], *rows]


def _steps(result: Result, catalogue: Catalogue) -> list[list[str]]:
    steps = fitted_recipe(result, catalogue).recipe.steps
    rows = [
        [
            f"{number}. {outcome.title}{'' if step.enabled else ' (switched off)'}",
            _options(step),
            listed(outcome.fitted.columns, most=30),
            f"{len(outcome.after):,}",
        ]
        for number, (step, outcome) in enumerate(zip(steps, result.outcomes, strict=True), 1)
    ]
    return [["Step", "Options", "Columns", "Rows after"], *rows] if rows else []


def _options(step: Step) -> str:
    """As the command line takes them. The methods section has them in words."""
    spelled = {
        n: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for n, v in step.options.items()
    }
    return ", ".join(f"{name}={value}" for name, value in spelled.items())


def _classes(result: Result) -> list[list[str]]:
    last, names = result.last, result.last.class_names
    if last.classes is None:
        return []
    tests, removed = (block.class_counts(len(names)) for block in (last.test, last.removed))
    counts = [
        last.classes.counts,
        tests,
        removed,
        last.real_counts,
        last.counts - last.real_counts,
        last.counts,
    ]
    rows = [[name, *(f"{sizes[label]:,}" for sizes in counts)] for label, name in enumerate(names)]
    return [["Class", "In the source", "Held out", "Removed", "Real", "New", "In the export"], *rows]
