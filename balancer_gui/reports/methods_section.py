"""Describes the data, steps, evaluation and software in two paragraphs for a paper, with references."""

import platform
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module

from ..engine.output.export import INVALID_SIGNIFICANCE_TESTS
from ..engine.plugins.catalogue import Catalogue, MethodEntry
from ..engine.recipes.spec import Step
from ..engine.result import Result
from ..evaluation.evaluate import Evaluation
from ..evaluation.evaluation_text import false_alarms, percent
from ..evaluation.final_test import FinalTest
from ..messages import Message, Note, in_quotes, number_text, tr
from ..tables.columns.names import FILE_COLUMN
from ..version import __version__
from .citations import Citations
from .step_sentences import (
    bracketed,
    class_sizes,
    details_of,
    full_list,
    method_name,
    rows_by_class,
    step_sentences,
    variable,
    variables,
)

_MOST_CHANGES = 2
_NADEAU = (
    "Nadeau, C., & Bengio, Y. (2003). Inference for the generalization error. Machine Learning, 52(3), "
    "239–281."
)
_WILSON = (
    "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212."
)


@dataclass(frozen=True)
class MethodsSection:
    paragraphs: list[str]
    references: list[str]


def methods_section(
    result: Result, catalogue: Catalogue, evaluation: Evaluation | None, test: FinalTest | None
) -> MethodsSection:
    citations = Citations()
    entries: list[MethodEntry] = [catalogue.entry_for(step) for step in result.recipe.steps if step.enabled]
    entries += [evaluation.model.entry] if evaluation else []
    preparation = [*_data(result), *_steps(result, catalogue, citations)]
    software = _software(result, catalogue, entries, evaluation is not None)
    if evaluation:
        paragraphs = [preparation, [*_evaluation(result, evaluation, test, citations), software]]
    else:
        paragraphs = [[*preparation, software]]
    return MethodsSection([" ".join(sentences) for sentences in paragraphs], citations.references)


def column_changes(result: Result) -> Iterator[str]:
    """Say which values the analyst had treated as missing, and which categories were merged."""
    for name, choice in result.recipe.with_whole_names(result.opened.columns).columns.items():
        column = variable(result.opened, name)
        if choice.missing:
            yield tr(
                "In {column}, {values} {count:was|were} treated as missing.",
                column=column,
                values=full_list(map(in_quotes, choice.missing)),
                count=len(choice.missing),
            )
        if choice.merges:
            merges = (
                tr("{old} into {new}", old=in_quotes(old), new=in_quotes(new))
                for old, new in choice.merges.items()
            )
            yield tr(
                "In {column}, categories were merged: {merges}.", column=column, merges=full_list(merges)
            )


def _data(result: Result) -> Iterator[str]:
    table = result.opened
    source = result.source
    own_columns = [name for name in table.columns if not (source.stacked and name == FILE_COLUMN)]
    yield tr(
        "The data were stacked from {files} files or sheets, and comprised {rows:# row|# rows} and "
        "{columns:# variable|# variables}."
        if source.stacked
        else "The data comprised {rows:# row|# rows} and {columns:# variable|# variables}.",
        files=len(source.stacked),
        rows=len(table) - source.test_rows,
        columns=len(own_columns),
    )
    if source.test_rows:
        yield tr(
            "A separate test file had another {rows:# row|# rows}, which made {total} in all.",
            rows=source.test_rows,
            total=len(table),
        )
    if table.target and table.class_names:
        sizes = class_sizes(table, table.counts, shares=True)
        template = Message("The target, {name}, had {count:# class|# classes}: {sizes}.")
        yield tr(template, name=variable(table, table.target.name), count=len(table.class_names), sizes=sizes)
    numbers = len(table.number_names)
    categories = len(table.category_names)
    if numbers and categories:
        template = Message("The features were {numbers} numeric and {categories} categorical variables.")
        yield tr(template, numbers=numbers, categories=categories)
    elif numbers or categories:
        yield tr(
            "The {count:only feature was|# features were all} numeric."
            if numbers
            else "The {count:only feature was|# features were all} categorical.",
            count=numbers or categories,
        )
    if unused := [name for name in own_columns if table.columns[name].role == "carried"]:
        template = Message("The features did not include {columns}.")
        yield tr(template, columns=variables(table, unused))
    if len(changes := list(column_changes(result))) <= _MOST_CHANGES:
        yield from changes
    else:
        changed = [choice for choice in result.recipe.columns.values() if choice.missing or choice.merges]
        yield tr(
            "In {count} variables, codes were treated as missing or categories were merged.",
            count=len(changed),
        )
    missing = {name: column.base.missing for name, column in table.columns.items() if column.base.missing}
    yield tr(
        "There {count:was # missing value|were # missing values}, in {columns}."
        if missing
        else "There were no missing values.",
        count=sum(missing.values()),
        columns=variables(table, missing),
    )


def _steps(result: Result, catalogue: Catalogue, citations: Citations) -> Iterator[str]:
    has_test_set = bool(len(result.first.test))
    for number, outcome in enumerate([*result.outcomes, None]):
        if number == result.head and has_test_set:
            yield from _test_set(result)
        if outcome and outcome.step:
            entry = catalogue.entry_for(
                Step(method=outcome.step.adapter.method.id, plugin=outcome.step.plugin)
            )
            yield step_sentences(outcome, entry, citations, has_test_set=has_test_set)
    if any(outcome.step and outcome.step.adapter.learns for outcome in result.outcomes):
        if not has_test_set:
            yield tr("No test set was set aside.")
        elif result.resampled:
            yield tr("The steps were fitted on the training set only, and the test set was not resampled.")
        else:
            yield tr("The steps were fitted on the training set only.")
    if len(result.last.new):
        yield str(INVALID_SIGNIFICANCE_TESTS)


def _test_set(result: Result) -> Iterator[str]:
    hold_out = result.recipe.hold_out
    assert hold_out is not None
    first = result.first
    rule = result.split
    if hold_out.from_file:
        template = Message("The test file supplied the test set of {rows}.")
    elif hold_out.start:
        template = Message("The rows whose {order} was on or after {start} formed the test set of {rows}.")
    elif rule.times is None and first.target:
        template = Message("A stratified random sample of {share} was set aside as a test set of {rows}.")
    elif rule.times is None:
        template = Message("A random sample of {share} was set aside as a test set of {rows}.")
    elif rule.order:
        template = Message("The last {share} in the order of {order} was set aside as a test set of {rows}.")
    else:
        template = Message("The last {share} of the file was set aside as a test set of {rows}.")
    yield tr(
        template,
        share=Message("{percent}%", percent=number_text(100 * hold_out.share, ".12g")),
        start=str(hold_out.start),
        rows=rows_by_class(first, len(first.test), first.test.class_counts(len(first.class_names))),
        order=rule.order and variable(first, rule.order.name),
    )
    if rule.group and not hold_out.from_file:
        yield tr("Rows with the same {group} were kept together.", group=variable(first, rule.group.name))
    elif rule.times is None and not hold_out.from_file and rule.entered_twice is not None:
        yield tr("Duplicate rows were kept together.")


def _cross_validation(result: Result, evaluation: Evaluation) -> Iterator[str]:
    folds = evaluation.folds
    if not folds.in_time:
        yield tr(
            "It was evaluated by stratified {k}-fold cross-validation, repeated {n} times."
            if folds.repeats > 1
            else "It was evaluated by stratified {k}-fold cross-validation.",
            k=folds.per_repeat,
            n=folds.repeats,
        )
    else:
        yield tr(
            "It was evaluated by time-series cross-validation with {count:# fold|# folds} in the order of "
            "the file, and was always trained on earlier rows."
            if evaluation.order_column is None
            else "It was evaluated by time-series cross-validation with {count:# fold|# folds} in the order "
            "of {column}, and was always trained on earlier rows.",
            count=len(folds.usable),
            column=variable(result.first, evaluation.order_column or ""),
        )
    if any(outcome.step for outcome in result.outcomes[result.head :]):
        yield tr(
            "All steps that learn from the data or resample them were repeated within each fold, and only "
            "real rows were scored."
        )


def _evaluation(
    result: Result, evaluation: Evaluation, test: FinalTest | None, citations: Citations
) -> Iterator[str]:
    chosen = evaluation.model
    details = details_of(chosen.entry, chosen.model, citations)
    yield tr(
        "The classification method was {model}{details}.", model=method_name(chosen.entry), details=details
    )
    yield from _cross_validation(result, evaluation)
    if result.last.number_names:
        yield tr("For the model, numeric features were standardised and any missing values set to the mean.")
    if categories := [result.last.columns[name] for name in result.last.category_names]:
        yield tr(
            "Categorical features were one-hot encoded, or replaced by cross-fitted class rates if they had "
            "more than 30 categories."
            if any(len(column.levels.names) > 30 for column in categories)
            else "Categorical features were one-hot encoded."
        )
    yield from _facts(evaluation.notes)
    yield tr(
        "Methods were compared by their paired differences in average precision (PR-AUC), with 95% "
        "confidence intervals corrected for overlapping training sets{details}.",
        details=bracketed(citations.cite([_NADEAU])),
    )
    if evaluation.comparisons > 1:
        yield tr(
            "The lower limits had a weighted Bonferroni correction for {count} comparisons.",
            count=evaluation.comparisons,
        )
    if threshold := evaluation.threshold_of(evaluation.baseline):
        goal = evaluation.settings.goal
        if goal.flag_share:
            template = Message(
                "Predicted probabilities were calibrated by logistic regression on out-of-fold logits, and "
                "the threshold was chosen to flag {share} of the rows."
            )
        elif goal.min_recall:
            template = Message(
                "Predicted probabilities were calibrated by logistic regression on out-of-fold logits, and "
                "the threshold was chosen to reach a recall of {share}."
            )
        else:
            template = Message(
                "Predicted probabilities were calibrated by logistic regression on out-of-fold logits, and "
                "the threshold assumed that one missed case costs as much as {cost}."
            )
        share = percent(goal.flag_share or goal.min_recall or 0)
        yield tr(template, share=share, cost=false_alarms(threshold.miss_cost))
        yield tr("For each fold, both were learned from other folds.")
    if test:
        yield tr(
            "Finally, the model was trained again and scored on {rows:# test row|# test rows}, with paired "
            "bootstrap intervals for PR-AUC ({samples} samples) and Wilson score intervals for recall and "
            "precision{details}."
            if evaluation.rare_name is not None
            else "Finally, the model was trained again and scored on {rows:# test row|# test rows}, with "
            "paired bootstrap intervals for PR-AUC ({samples} samples).",
            rows=len(test.ids),
            samples=test.resamples,
            details=bracketed(citations.cite([_WILSON] if evaluation.rare_name is not None else [])),
        )
        yield from _facts(test.notes)


def _facts(notes: Iterable[Note]) -> Iterator[str]:
    """Yield the notes on what was done. Most warnings are advice to the analyst, which a paper leaves out."""
    for note in notes:
        if note.kind == "classes_sampled":
            yield tr("Only {count} of the {total} classes were evaluated.", **note.message.values)
        elif note.level != "warning" or note.kind in ("folds_left_out", "test_rows_unscored"):
            yield note.text


def _software(result: Result, catalogue: Catalogue, entries: Sequence[MethodEntry], has_model: bool) -> str:
    modules = {"NumPy": "numpy", "SciPy": "scipy"} | ({"scikit-learn": "sklearn"} if has_model else {})
    parts = [f"Python {platform.python_version()}"]
    parts += [f"{name} {import_module(module).__version__}" for name, module in modules.items()]
    used = {entry.plugin for entry in entries}
    parts += [
        tr("the plugin '{name}' {version}", name=plugin.name, version=plugin.version).strip()
        for plugin in catalogue.plugins
        if plugin.name in used and not plugin.built_in
    ]
    return tr(
        "The analysis was carried out in Balancer {version} ({software}), with the random seed {seed:d}.",
        version=__version__,
        software=full_list(parts),
        seed=result.recipe.seed,
    )
