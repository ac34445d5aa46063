"""Puts a result and its evaluation into the sections of a report, in the order that a paper needs them."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce

from ..diagnostics.guards import Guards, guards_of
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
from ..messages import Message, Note, ShortList, Text, number_text, tr
from ..numerics.progress import SILENT, Progress
from ..tables.settings import KIND_NAMES, ROLE_NAMES
from ..version import __version__
from ..view_data.class_rates import class_rates_of
from ..view_data.descriptives import CATEGORIES_NOTE, NUMBERS_NOTE, descriptives_of
from ..view_data.fitted_table import fitted_table
from ..view_data.row_flow import row_flow
from .content import ContentBuilder, ReportContent, printable
from .methods_section import column_changes, methods_section
from .sections import FIGURE_GROUPS, SECTION_TITLES, SECTIONS

_MOST_LISTED = 500
_MOST_CONFUSED_CLASSES = 8
_NOT_EVALUATED = Message("The recipe has not been evaluated, so this report has no model scores.")


@dataclass(frozen=True)
class ReportPicture:
    caption: Text
    """Its first sentence is the figure's title, and the rest is its note."""
    png: bytes


@dataclass(frozen=True)
class Report:
    result: Result
    catalogue: Catalogue
    evaluation: Evaluation | None = None
    test: FinalTest | None = None
    pictures: Mapping[str, ReportPicture] = field(default_factory=dict)
    """Each name starts with one of the groups in `FIGURE_GROUPS`."""
    sections: Collection[str] = SECTIONS


def content_of(report: Report, progress: Progress = SILENT) -> ReportContent:
    report.result.require_complete()
    title = printable(tr("Balancer report: {name}", name=report.result.source.name))
    return ReportContent(title, current_language(), tuple(_Sections(report, progress).written().blocks))


class _Sections:
    def __init__(self, report: Report, progress: Progress) -> None:
        self._report = report
        self._result = report.result
        self._progress = progress
        self._out = ContentBuilder()

    def written(self) -> ContentBuilder:
        """Write the chosen sections. One that has nothing to show gets no heading."""
        writers = {
            "summary": self._summary,
            "methods": self._methods,
            "rows": self._rows,
            "descriptives": self._descriptives,
            "figures": self._figures,
            "models": self._models,
            "appendix": self._appendix,
        }
        whole = self._progress
        self._introduction()
        for number, name in enumerate(SECTIONS):
            self._progress = whole.part(number / len(SECTIONS), (number + 1) / len(SECTIONS))
            self._progress(0)
            if name in self._report.sections:
                self._out.heading(SECTION_TITLES[name], level=1)
                count = len(self._out.blocks)
                writers[name]()
                if len(self._out.blocks) == count:
                    self._out.blocks.pop()
        return self._out

    @cached_property
    def _guards(self) -> Guards:
        report = self._report
        if report.evaluation:
            return report.evaluation.guards
        return guards_of(report.result, report.catalogue, self._progress.part(0, 0.3))

    def _introduction(self) -> None:
        result = self._result
        sizes = tr(
            "The table has {read:# row|# rows}. The result has {written:# training row|# training rows} and "
            "{tested:# test row|# test rows}."
            if len(result.last.test)
            else "The table has {read:# row|# rows}. The result has {written:# row|# rows}.",
            read=len(result.opened),
            written=len(result.last),
            tested=len(result.last.test),
        )
        sheet = result.source.sheet and tr("Sheet: {name}.", name=result.source.sheet)
        self._out.paragraph(
            sheet, sizes, tr("This report was made with Balancer {version}.", version=__version__)
        )

    def _summary(self) -> None:
        out = self._out
        if not (evaluation := self._report.evaluation):
            out.paragraph(_NOT_EVALUATED)
            self._warnings()
            out.paragraph(self._guards.question)
            return
        verdict = verdict_on(evaluation)
        answer = tr("Does the recipe improve the model? {headline}.", headline=verdict.headline)
        out.paragraph(verdict.claim, lead=answer)
        self._warnings()
        advice = verdict.recommendation
        actions = [
            text.SETTLE_FIRST if evaluation.guards.are_unsettled else None,
            advice.sentence,
            text.threshold_sentences(evaluation, advice.candidate),
            self._guards.question,
        ]
        out.heading(tr("What to do"))
        out.items((("", action) for action in actions if action), numbered=True)

    def _warnings(self) -> None:
        evaluation = self._report.evaluation
        for note in text.cautions(evaluation) if evaluation else self._guards.warnings:
            remedies = tr("To fix it: {remedies}.", remedies=_remedies_of(note)) if note.remedies else None
            self._out.warning(note.text, remedies)

    def _methods(self) -> None:
        report = self._report
        section = methods_section(report.result, report.catalogue, report.evaluation, report.test)
        for paragraph in section.paragraphs:
            self._out.paragraph(paragraph)
        if section.references:
            self._out.heading(tr("References"))
        for reference in section.references:
            self._out.reference(reference)

    def _rows(self) -> None:
        self._out.table(tr("Number of rows at each stage"), row_flow(self._result))

    def _descriptives(self) -> None:
        stages = (self._result.opened, self._result.last)
        names = list(
            dict.fromkeys(
                name for stage in stages for name, column in stage.columns.items() if column.role == "feature"
            )
        )
        is_cut = len(names) > _MOST_LISTED
        found = descriptives_of(
            self._result, columns=names[:_MOST_LISTED] if is_cut else None, progress=self._progress
        )
        notes: list[Text] = [*found.notes]
        if is_cut:
            template = Message("Only the first {count} of the {total} features are described.")
            notes.append(tr(template, count=_MOST_LISTED, total=len(names)))
        leading = 1 + found.has_steps
        self._out.table(
            tr("Descriptive statistics of the numeric features"),
            found.number_table(),
            *notes,
            NUMBERS_NOTE,
            stubs=leading + (len(found.class_titles) > 1),
        )
        self._progress(1)
        self._out.table(
            tr("Counts and percentages of the categorical features"),
            found.category_table(),
            *notes,
            CATEGORIES_NOTE,
            stubs=leading + 1,
        )

    def _figures(self) -> None:
        for name in self._report.pictures:
            group, _, column = name.partition(" ")
            if group == "rates":
                rates = class_rates_of(self._result, column, self._progress.part(0, 0))
                self._figure(name)
                self._out.table(rates.title, rates.table(), rates.caption)
            elif group not in FIGURE_GROUPS["models"]:
                self._figure(name)

    def _figure(self, name: str) -> None:
        if picture := self._report.pictures.get(name):
            title, note = _title_and_note(str(picture.caption), self._result)
            self._out.figure(title, picture.png, note)

    def _models(self) -> None:
        out = self._out
        if not (evaluation := self._report.evaluation):
            return
        if "summary" not in self._report.sections:  # Scores are never shown without their warnings.
            self._warnings()
        verdict = verdict_on(evaluation)
        out.paragraph(verdict.evidence, *verdict.details)
        out.table(
            tr("Comparison of the methods in cross-validation"),
            tables.difference_table(evaluation, verdict.baseline),
            text.pr_auc_in_words(evaluation),
            tr("The brackets contain 95% confidence intervals."),
            text.threshold_key(evaluation),
        )
        self._figure("differences")
        out.table(
            tr("Cross-validation scores"), tables.score_table(evaluation), text.method_sentences(evaluation)
        )
        if evaluation.rare_name is None:
            title = tr("Scores of each class for {method!q}", method=verdict.subject.title)
            out.table(title, tables.class_table(evaluation, verdict.subject))
        is_cut = len(evaluation.class_names) > _MOST_CONFUSED_CLASSES
        for candidate in dict.fromkeys([verdict.baseline, verdict.subject]):
            header, *rows = tables.confusion_table(evaluation, candidate, most=_MOST_CONFUSED_CLASSES)
            out.table(
                tr("Confusion matrix for {method!q}", method=candidate.title),
                [[tr("Class"), *header[1:]], *rows],
                tr("The counts are from cross-validation, at the default threshold."),
                tr("Only the {count} largest classes are shown.", count=len(rows)) if is_cut else None,
            )
        self._figure("curves")
        self._figure("calibration")
        if test := self._report.test:
            out.heading(tr("Scores on the test set"))
            for warning in test.warnings:
                out.warning(warning.text)
            out.paragraph(text.final_test_sentences(test))
            out.table(
                tr("Scores on the test set"), tables.final_test_table(test), text.final_test_method(test)
            )

    def _appendix(self) -> None:
        out = self._out
        result = self._result
        catalogue = self._report.catalogue
        notes = self._guards.with_notes([*catalogue.notes, *export_notes(result)])
        out.heading(tr("Steps"))
        out.table(tr("Steps and their options"), _steps(result, catalogue), stubs=3)
        if not result.outcomes:
            out.paragraph(tr("The recipe has no steps."))
        out.table(tr("Class sizes"), _classes(result))
        for outcome in result.outcomes:
            self._progress(0.3)
            title = tr("Values that the step {step!q} learned", step=outcome.title)
            out.table(title, fitted_table(outcome.fitted, most=_MOST_LISTED))
        checks = check_synthetic_rows(result, self._progress.part(0.3, 1))
        if checks.findings:
            out.heading(tr("Checks"))
            out.items(
                (
                    tr("{topic} (warning):" if finding.stands_out else "{topic}:", topic=finding.topic),
                    finding.text,
                )
                for finding in checks.findings
            )
            out.table(
                tr("Real and synthetic rows compared"),
                _without_empty_columns(checks.table(_MOST_LISTED)),
                stubs=3,
            )
        if notes := [note for note in notes if note not in self._guards.warnings]:
            out.heading(tr("Notes"))
            out.items(("", note.text) for note in notes)
        out.heading(tr("Columns"))
        out.table(tr("Columns in the file"), _columns(result), *column_changes(result))


def _title_and_note(caption: str, result: Result) -> tuple[str, str]:
    """Split a caption after its first sentence. A full stop within the analyst's own names does not count."""
    columns = [*result.opened.columns.values(), *result.last.columns.values()]
    names = [*result.last.class_names, *(name for column in columns for name in (column.label, column.name))]
    masked = caption
    for name in names:
        if ". " in name:
            masked = masked.replace(name, "x" * len(name))
    end = len(masked.partition(". ")[0])
    return caption[:end].removesuffix("."), caption[end + 2 :]


def _without_empty_columns(table: list[list[Text]]) -> list[tuple[Text, ...]]:
    return list(zip(*filter(any, zip(*table, strict=True)), strict=True))


def _remedies_of(note: Note) -> str:
    labels = [str(remedy.label) for remedy in note.remedies]
    return reduce(lambda first, second: tr("{first}, or {second}", first=first, second=second), labels)


def _columns(result: Result) -> list[list[Text]]:
    table: list[list[Text]] = [[tr("Column"), tr("Type"), tr("Role"), tr("Missing values")]]
    for column in result.opened.columns.values():
        kind_and_role = str(KIND_NAMES[column.shown_kind]), str(ROLE_NAMES[column.role])
        table.append([column.title, *kind_and_role, number_text(column.base.missing)])
    return table


def _steps(result: Result, catalogue: Catalogue) -> list[list[Text]]:
    steps = fitted_recipe(result, catalogue).recipe.steps
    rows: list[list[Text]] = []
    for number, (step, outcome) in enumerate(zip(steps, result.outcomes, strict=True), 1):
        template = Message("{number}. {title}" if step.enabled else "{number}. {title} (switched off)")
        title = tr(template, number=number, title=outcome.title)
        columns = tr("{columns}", columns=ShortList.of(outcome.fitted.columns, most=30))
        rows.append([title, _options(step), columns, number_text(len(outcome.after))])
    return [[tr("Step"), tr("Options"), tr("Columns"), tr("Rows after the step")], *rows] if rows else []


def _options(step: Step) -> str:
    """Spell a step's options as the command line takes them. The methods text has the main ones in words."""
    return ", ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in step.options.items()
        if value != ""
    )


def _classes(result: Result) -> list[list[Text]]:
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
    rows: list[list[Text]] = [
        [name, *(number_text(sizes[at]) for _, sizes in columns)] for at, name in enumerate(last.class_names)
    ]
    return [[tr("Class"), *(title for title, _ in columns)], *rows]
