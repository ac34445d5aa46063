"""A self-contained HTML report of a job."""

import base64
import json
from collections.abc import Collection, Mapping
from importlib.resources import files
from pathlib import Path

from .. import __version__
from ..api.phrases import counted, listed, quoted
from ..engine.output.deliver import delivery_notes
from ..engine.output.save_recipe import fitted_recipe
from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.spec import Step
from ..engine.result import Outcome, Result
from ..engine.steps.contract import Reach
from ..numerics.progress import SILENT, Progress
from ..tables.writing.whole_file import whole_file
from .checks.findings import check
from .evaluation.evaluate import Evaluation
from .evaluation.scores import score_table
from .fitted_table import fitted_table


def write_report(
    path: Path,
    result: Result,
    catalogue: Catalogue,
    pictures: Mapping[str, bytes],
    evaluation: Evaluation | None = None,
    sources: Collection[Path] = (),
    progress: Progress = SILENT,
) -> None:
    """`pictures` are PNGs by their captions."""
    import jinja2  # Slow to import, and seldom needed.

    result.require_complete()
    steps = list(zip(fitted_recipe(result, catalogue).recipe.steps, result.outcomes, strict=True))
    template = (files("balancer_resources") / "report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    page = environment.from_string(template).render(
        version=__version__,
        result=result,
        columns=_columns(result),
        steps=_steps(steps),
        classes=_classes(result),
        fitted=[(o.title, rows) for _, o in steps if (rows := fitted_table(o.fitted, most=500))],
        pictures={caption: base64.b64encode(png).decode() for caption, png in pictures.items()},
        checks=check(result, progress),
        evaluation=evaluation,
        scores=score_table(evaluation.candidates) if evaluation else [],
        notes=[*catalogue.notes, *result.notes, *delivery_notes(result)],
        methods=_methods_paragraph(result, steps),
    )
    progress(1)
    with whole_file(path, sources) as file:
        file.write(page.encode())


def _columns(result: Result) -> list[list[str]]:
    columns = result.opened.columns.values()
    rows = [[one.name, one.kind, one.role, f"{one.untouched.missing:,}"] for one in columns]
    return [["Column", "Kind", "Role", "Missing"], *rows]


def _steps(steps: list[tuple[Step, Outcome]]) -> list[list[str]]:
    rows = [
        [
            f"{number}. {outcome.title}{'' if step.enabled else ' (switched off)'}",
            _options(step),
            listed(outcome.fitted.columns, most=30),
            f"{len(outcome.after):,}",
        ]
        for number, (step, outcome) in enumerate(steps, 1)
    ]
    return [["Step", "Options", "Columns", "Rows after"], *rows] if rows else []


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


def _options(step: Step) -> str:
    spelled = {
        n: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for n, v in step.options.items()
    }
    return ", ".join(f"{name}={value}" for name, value in spelled.items())


def _methods_paragraph(result: Result, steps: list[tuple[Step, Outcome]]) -> str:
    table, recipe, target = result.opened, result.recipe, result.opened.target
    classes = (
        f", with {counted(len(table.class_names), 'class', 'classes')} in '{target.name}'" if target else ""
    )
    features = len(table.number_names) + len(table.category_names)
    sentences = [_step_sentence(step, outcome) for step, outcome in steps]
    if recipe.hold_out:
        grouped = f", keeping rows with the same '{result.group.name}' together" if result.group else ""
        sentences.insert(
            result.head,
            f"Before any {'further' if result.head else 'other'} step, a "
            f"{'stratified ' if result.first.target else ''}random sample of "
            f"{counted(len(result.first.test), 'row')} was held out for testing{grouped}. It was never "
            "resampled, and was changed only with what the steps learned from the training rows.",
        )
    return " ".join(
        [
            f"The data had {counted(len(table), 'row')} and {counted(features, 'feature')}{classes}.",
            *filter(None, sentences),
            f"This was done with Balancer {__version__} and the random seed {recipe.seed}.",
        ]
    )


def _step_sentence(step: Step, outcome: Outcome) -> str:
    if outcome.step is None:
        return ""
    adapter, reads = outcome.step.adapter, outcome.fitted.columns or outcome.fitted.reads
    details = "; ".join(filter(None, [adapter.method.source, _options(step)]))
    method = f"{outcome.title} ({details})" if details else outcome.title
    if adapter.reach is not Reach.EVERY_ROW:
        return f"{method} took the training rows from {len(outcome.before):,} to {len(outcome.after):,}."
    if adapter.learns:
        return f"{method} was fitted on the real training rows, and applied to {quoted(reads)}."
    return f"{method} was applied to {quoted(reads) or 'every row'}."
