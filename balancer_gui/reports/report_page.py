"""Builds the report's HTML, by filling the template `report.html` with a result and its evaluation."""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from importlib.resources import files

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
from ..messages import Message, Note, ShortList, Text, english, tr
from ..numerics.progress import SILENT, Progress
from ..tables.settings import KIND_NAMES, ROLE_NAMES
from ..version import __version__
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
    environment.globals.update(
        tr=tr, text=text, tables=tables, has_interval=_has_interval, remedies_of=_remedies_of
    )
    return environment.from_string(template).render(
        language=current_language(),
        version=__version__,
        result=result,
        warnings=text.cautions(evaluation) if evaluation else guards.warnings,
        question=guards.question,
        evaluation=evaluation,
        verdict=evaluation and verdict_on(evaluation),
        test=report.test,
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
    """Tell whether a cell is an interval, to keep on one line. English decides, so all languages match."""
    return len(plain := english(cell)) < 28 and (" to " in plain or "±" in plain)


def _remedies_of(note: Note) -> str:
    labels = [str(remedy.label) for remedy in note.remedies]
    return reduce(lambda first, second: tr("{first}, or {second}", first=first, second=second), labels)


def _columns(result: Result) -> list[list[str]]:
    table = [[tr("Column"), tr("Type"), tr("Role"), tr("Missing values")]]
    for column in result.opened.columns.values():
        kind_and_role = str(KIND_NAMES[column.shown_kind]), str(ROLE_NAMES[column.role])
        table.append([column.title, *kind_and_role, f"{column.base.missing:,}"])
    return table


def _steps(result: Result, catalogue: Catalogue) -> list[list[str]]:
    steps = fitted_recipe(result, catalogue).recipe.steps
    rows = []
    for number, (step, outcome) in enumerate(zip(steps, result.outcomes, strict=True), 1):
        template = Message("{number}. {title}" if step.enabled else "{number}. {title} (switched off)")
        title = tr(template, number=number, title=outcome.title)
        columns = tr("{columns}", columns=ShortList.of(outcome.fitted.columns, most=30))
        rows.append([title, _options(step), columns, f"{len(outcome.after):,}"])
    return [[tr("Step"), tr("Options"), tr("Columns"), tr("Rows after the step")], *rows] if rows else []


def _options(step: Step) -> str:
    """Spell a step's options as the command line takes them. The methods section has them in words."""
    return ", ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in step.options.items()
    )


def _classes(result: Result) -> list[list[str]]:
    last = result.last
    if last.classes is None:
        return []
    columns = [
        (tr("Rows in the file"), last.classes.counts),
        (tr("Test rows"), last.test.class_counts(len(last.class_names))),
        (tr("Removed rows"), last.removed.class_counts(len(last.class_names))),
        (tr("Real rows"), last.real_counts),
        (tr("Added rows"), last.counts - last.real_counts),
        (tr("Exported rows"), last.counts),
    ]
    rows = [[name, *(f"{sizes[at]:,}" for _, sizes in columns)] for at, name in enumerate(last.class_names)]
    return [[tr("Class"), *(title for title, _ in columns)], *rows]
