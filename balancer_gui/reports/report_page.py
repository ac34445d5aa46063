"""Builds the report's HTML, by filling the template `report.html` with a result and its evaluation."""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from importlib.resources import files
from typing import Any

from .. import __version__
from ..diagnostics.guards import guards_of
from ..diagnostics.synthetic_rows import check_synthetic_rows
from ..engine.output.export import export_notes
from ..engine.output.save_recipe import fitted_recipe
from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.spec import Step
from ..engine.result import Result
from ..evaluation import evaluation_text as text
from ..evaluation import score_tables as tables
from ..evaluation.evaluate import Evaluation
from ..evaluation.final_test import FinalTest
from ..evaluation.verdict import verdict_on
from ..languages import current_language
from ..messages import Note, ShortList, Text, english, tr
from ..numerics.progress import SILENT, Progress
from ..tables.settings import KIND_NAMES, ROLE_NAMES
from ..view_data.fitted_table import fitted_table
from .methods_section import methods_section


@dataclass(frozen=True)
class ReportPicture:
    caption: Text
    png: bytes

    @property
    def data_url(self) -> str:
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
    """Return plain HTML that both a browser and Qt's text engine can lay out."""
    import jinja2  # Slow to import, and seldom needed.

    result = report.result
    catalogue = report.catalogue
    evaluation = report.evaluation
    result.require_complete()
    guards = evaluation.guards if evaluation else guards_of(result, catalogue, progress.part(0, 0.2))
    notes = guards.with_notes([*catalogue.notes, *export_notes(result)])
    fitted = [(outcome.title, fitted_table(outcome.fitted, most=500)) for outcome in result.outcomes]
    template = (files("balancer_resources") / "report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.globals.update(tr=tr, has_interval=_has_interval, remedies_of=_remedies_of)
    return environment.from_string(template).render(
        language=current_language(),
        version=__version__,
        result=result,
        warnings=text.cautions(evaluation) if evaluation else guards.warnings,
        question=guards.question,
        answer=_answer(evaluation, report.test) if evaluation else None,
        columns=_columns(result),
        steps=_steps(result, catalogue),
        classes=_classes(result),
        fitted=[(title, rows) for title, rows in fitted if rows],
        pictures=report.pictures,
        picture_width=picture_width,
        checks=check_synthetic_rows(result, progress.part(0.2, 1)),
        notes=[note for note in notes if note not in guards.warnings],
        methods=methods_section(result, catalogue, evaluation, report.test),
    )


def _has_interval(cell: Text) -> bool:
    """Such a cell is kept on one line. Its English decides, so that every language gets the same layout."""
    return len(plain := english(cell)) < 28 and (" to " in plain or "±" in plain)


def _remedies_of(note: Note) -> str:
    labels = [str(remedy.label) for remedy in note.remedies]
    return reduce(lambda first, second: tr("{first}, or {second}", first=first, second=second), labels)


def _answer(evaluation: Evaluation, test: FinalTest | None) -> dict[str, Any]:
    verdict = verdict_on(evaluation)
    to_do = [
        text.SETTLE_FIRST if evaluation.guards.are_unsettled else "",
        verdict.recommendation.sentence,
        text.threshold_sentences(evaluation, verdict.recommendation.candidate),
    ]
    shown = dict.fromkeys([verdict.baseline, verdict.subject])
    return {
        "verdict": verdict,
        "to_do": list(filter(None, to_do)),
        "pr_auc": text.pr_auc_in_words(evaluation),
        "differences": tables.difference_table(evaluation, verdict.baseline),
        "threshold_key": text.threshold_key(evaluation),
        "scores": tables.score_table(evaluation),
        "by_class": []
        if evaluation.rare_name is not None
        else tables.class_table(evaluation, verdict.subject),
        "confusions": [tables.confusion_table(evaluation, candidate, most=8) for candidate in shown],
        "method": text.method_sentences(evaluation),
        "test": test
        and {
            "text": text.final_test_sentences(test),
            "warnings": test.warnings,
            "table": tables.final_test_table(test),
            "method": text.final_test_method(test),
        },
    }


def _columns(result: Result) -> list[list[str]]:
    table = [[tr("Column"), tr("Kind"), tr("Role"), tr("Missing")]]
    for column in result.opened.columns.values():
        kind_and_role = str(KIND_NAMES[column.shown_kind]), str(ROLE_NAMES[column.role])
        table.append([column.title, *kind_and_role, f"{column.base.missing:,}"])
    return table


def _steps(result: Result, catalogue: Catalogue) -> list[list[str]]:
    steps = fitted_recipe(result, catalogue).recipe.steps
    rows = [
        [
            tr(
                "{number}. {title}" if step.enabled else "{number}. {title} (switched off)",
                number=number,
                title=outcome.title,
            ),
            _options(step),
            tr("{columns}", columns=ShortList.of(outcome.fitted.columns, most=30)),
            f"{len(outcome.after):,}",
        ]
        for number, (step, outcome) in enumerate(zip(steps, result.outcomes, strict=True), 1)
    ]
    return [[tr("Step"), tr("Options"), tr("Columns"), tr("Rows after")], *rows] if rows else []


def _options(step: Step) -> str:
    """Spell them as the command line takes them. The methods section has them in words."""
    return ", ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in step.options.items()
    )


def _classes(result: Result) -> list[list[str]]:
    last = result.last
    if last.classes is None:
        return []
    columns = [
        (tr("In the source"), last.classes.counts),
        (tr("Held out"), last.test.class_counts(len(last.class_names))),
        (tr("Removed"), last.removed.class_counts(len(last.class_names))),
        (tr("Real"), last.real_counts),
        (tr("New"), last.counts - last.real_counts),
        (tr("In the export"), last.counts),
    ]
    rows = [[name, *(f"{sizes[at]:,}" for _, sizes in columns)] for at, name in enumerate(last.class_names)]
    return [[tr("Class"), *(title for title, _ in columns)], *rows]
