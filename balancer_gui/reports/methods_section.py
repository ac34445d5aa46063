"""Describes the data, steps, evaluation and software for the methods section of a paper, with references."""

import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..api.method import Method
from ..engine.plugins.catalogue import Catalogue, MethodEntry
from ..engine.plugins.faults import calling_plugin
from ..engine.plugins.options import Option
from ..engine.recipes.spec import Step
from ..engine.result import Outcome, Result
from ..engine.stages.stage import Stage
from ..engine.steps.contract import Reach
from ..evaluation.evaluate import Evaluation
from ..evaluation.evaluation_text import false_alarms, percent
from ..evaluation.final_test import FinalTest
from ..messages import Message, Refusal, ShortList, in_quotes, tr
from ..numerics.arrays import Ints
from ..version import __version__

_MOST_CLASSES = 30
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
    steps = [_step(catalogue, outcome) for outcome in result.outcomes]
    steps.insert(result.head, _test_set(result))
    entries: list[MethodEntry] = [catalogue.entry_for(step) for step in result.recipe.steps if step.enabled]
    references = []
    if evaluation:
        entries.append(evaluation.model.entry)
        references = [_NADEAU, _WILSON] if test and evaluation.rare_name is not None else [_NADEAU]
    references += [citation for entry in entries for citation in entry.method.citations]
    paragraphs: list[Iterable[str]] = [
        _data(result),
        steps,
        _evaluation(evaluation, test) if evaluation else [],
        [_software(result, catalogue, entries, evaluation is not None)],
    ]
    joined = [" ".join(filter(None, sentences)) for sentences in paragraphs]
    return MethodsSection(list(filter(None, joined)), sorted(set(map(str, references))))


def _full_list(items: Iterable[str]) -> str:
    """Join the items into a list for a paper, in which neither the list nor a name is shortened."""
    every = tuple(items)
    return tr("{items}", items=ShortList(every, len(every)))


def _all_quoted(names: Iterable[str]) -> str:
    return _full_list(map(in_quotes, names))


def _all_pairs(template: Message, pairs: Mapping[str, str]) -> str:
    return _full_list(tr(template, old=in_quotes(old), new=in_quotes(new)) for old, new in pairs.items())


def _with_class_sizes(total: str, stage: Stage, counts: Ints) -> str:
    sizes = [
        tr("{count} in {name!q}", count=count, name=name)
        for name, count in zip(stage.class_names[:_MOST_CLASSES], counts, strict=False)
    ]
    listed = ShortList(tuple(sizes), len(counts))
    return tr("{total} ({sizes})", total=total, sizes=listed) if sizes else total


def _with_details(entry: MethodEntry, method: Method) -> str:
    """Return the method's title, with its source and the options that had an effect."""
    values = {}
    with suppress(Refusal), calling_plugin(entry.plugin):
        idle = set(method.idle_options())
        values = {name: value for name, value in method.model_dump(mode="json").items() if name not in idle}
    options = [
        tr("{option!l}: {value}", option=option.title, value=_option_value(option, values[option.name]))
        for option in entry.options
        if values.get(option.name) not in (None, "", [], {})
    ]
    details = Message.join([Message(method.source), *options], "; ")
    return tr("{title} ({details})", title=entry.title, details=details) if details else str(entry.title)


def _option_value(option: Option, value: Any) -> str:
    if isinstance(value, bool):
        return tr("yes" if value else "no")
    if option.type in ("amount", "sizes"):
        return _wanted_sizes(option, value)
    if isinstance(value, dict):
        return _all_pairs(Message("{old} to {new}"), value)
    if isinstance(value, list):
        return _all_quoted(value)
    if isinstance(value, float):
        return f"{value:.15g}"
    if value in option.choices:
        return str(option.choice_titles[option.choices.index(value)])
    return str(value)


def _wanted_sizes(option: Option, value: Any) -> str:
    if isinstance(value, dict):
        return _full_list(
            tr("{n:# row|# rows} in {name}", n=n, name=in_quotes(name)) for name, n in value.items()
        )
    if option.type == "sizes":
        return tr("the mean class size" if value == "mean" else "{n:# row|# rows} per class", n=value)
    if isinstance(value, str):
        return tr("{share} of the size of each class", share=value)
    return tr("equal class sizes" if value == 1 else "{n:g} times the size of the largest class", n=value)


def _data(result: Result) -> Iterator[str]:
    table = result.opened
    yield tr(
        "The data had {rows:# row|# rows} and {columns:# column|# columns}.",
        rows=len(table),
        columns=len(table.columns),
    )
    if stacked := result.source.stacked:
        yield tr("The rows were combined from {count} files or sheets.", count=len(stacked))
    if table.target:
        total = tr("{count:# class|# classes}", count=len(table.class_names))
        classes = _with_class_sizes(total, table, table.counts)
        yield tr("The target was {name}, with {classes}.", name=in_quotes(table.target.name), classes=classes)
    carried = [name for name, column in table.columns.items() if column.role == "carried"]
    for template, names in (
        (Message("The numeric {count:feature was|features were} {names}."), table.number_names),
        (Message("The categorical {count:feature was|features were} {names}."), table.category_names),
        (Message("The {count:column {names} was|columns {names} were} not used."), carried),
    ):
        if names:
            yield tr(template, count=len(names), names=_all_quoted(names))
    for name, choice in result.recipe.with_whole_names(table.columns).columns.items():
        quoted_name = in_quotes(name)
        if values := _all_quoted(choice.missing):
            yield tr(
                "In {column}, {values} {count:was|were} treated as missing.",
                column=quoted_name,
                values=values,
                count=len(choice.missing),
            )
        if merges := _all_pairs(Message("{old} into {new}"), choice.merges):
            yield tr("In {column}, categories were merged: {merges}.", column=quoted_name, merges=merges)
    counts = {name: column.base.missing for name, column in table.columns.items()}
    missing = _full_list(f"{in_quotes(name)} ({count:,})" for name, count in counts.items() if count)
    yield tr(
        "Values were missing in {columns}." if missing else "There were no missing values.", columns=missing
    )


def _test_set(result: Result) -> str:
    if not (hold_out := result.recipe.hold_out):
        learns = any(outcome.step and outcome.step.adapter.learns for outcome in result.outcomes)
        return tr("No test set was used.") if learns else ""
    first = result.first
    rule = result.split
    templates = [
        Message(
            "A test set of {share} was then set aside."
            if result.head
            else "A test set of {share} was set aside before the first step."
        )
    ]
    if hold_out.from_file:
        templates.append(Message("It was a separate file of {rows}."))
    elif hold_out.start:
        templates.append(Message("It contained the {rows} whose {order} was on or after {start}."))
    elif rule.times is None and first.target:
        templates.append(Message("It was a stratified random sample of {rows}."))
    elif rule.times is None:
        templates.append(Message("It was a random sample of {rows}."))
    elif rule.order:
        templates.append(Message("It contained the last {rows}, in the order of {order}."))
    else:
        templates.append(Message("It contained the last {rows}, in the order of the file."))
    if rule.group and not hold_out.from_file:
        templates.append(Message("Rows with the same {group} were kept together."))
    elif rule.times is None and not hold_out.from_file and rule.entered_twice is not None:
        templates.append(Message("Duplicate rows were kept together."))
    templates.append(
        Message(
            "Test rows were never resampled. "
            "They were transformed with values learned from the training rows."
        )
    )
    total = tr("{count:# row|# rows}", count=len(first.test))
    is_given = hold_out.start or hold_out.from_file
    share = round(len(first.test) / (len(first.test) + len(first.real)), 3) if is_given else hold_out.share
    values = {
        "share": f"{100 * share:.12g}%",
        "start": str(hold_out.start),
        "rows": _with_class_sizes(total, first, first.test.class_counts(len(first.class_names))),
        "order": rule.order and in_quotes(rule.order.name),
        "group": rule.group and in_quotes(rule.group.name),
    }
    return " ".join(tr(template, **values) for template in templates)


def _step(catalogue: Catalogue, outcome: Outcome) -> str:
    if outcome.step is None:
        return ""
    adapter = outcome.step.adapter
    columns = _all_quoted(outcome.fitted.columns or outcome.fitted.reads)
    if adapter.reach is Reach.TRAINING:
        template = Message(
            "{method} used {columns}, and changed the number of training rows from {before} to {after}."
            if columns
            else "{method} changed the number of training rows from {before} to {after}."
        )
    elif adapter.reach is not Reach.EVERY_ROW:
        template = Message(
            "{method} used {columns}, and changed the number of rows from {before} to {after}."
            if columns
            else "{method} changed the number of rows from {before} to {after}."
        )
    elif adapter.learns:
        template = Message("{method} was fitted on the real training rows, and applied to {columns}.")
    else:
        template = Message(
            "{method} was applied to {columns}." if columns else "{method} was applied to every row."
        )
    entry = catalogue.entry_for(Step(method=adapter.method.id, plugin=outcome.step.plugin))
    method = _with_details(entry, adapter.method)
    after = _with_class_sizes(f"{len(outcome.after):,}", outcome.after, outcome.after.counts)
    return tr(template, method=method, columns=columns, before=len(outcome.before), after=after)


def _cross_validation(evaluation: Evaluation) -> str:
    folds = evaluation.folds
    if folds.in_time:
        return tr(
            "time-series cross-validation with {count:# fold|# folds}, in the order of the file"
            if evaluation.order_column is None
            else "time-series cross-validation with {count:# fold|# folds}, in the order of {column}",
            count=len(folds.usable),
            column=in_quotes(evaluation.order_column or ""),
        )
    if folds.repeats > 1:
        return tr(
            "stratified {k}-fold cross-validation, repeated {n} times", k=folds.per_repeat, n=folds.repeats
        )
    return tr("stratified {k}-fold cross-validation", k=folds.per_repeat)


def _evaluation(evaluation: Evaluation, test: FinalTest | None) -> Iterator[str]:
    yield tr(
        "{model} was evaluated on the real training rows by {cross_validation}.",
        model=_with_details(evaluation.model.entry, evaluation.model.model),
        cross_validation=_cross_validation(evaluation),
    )
    if evaluation.folds.in_time:
        yield tr("In each fold, the model was trained on earlier rows only.")
    yield tr("Every step that learns from the data or resamples it was fitted inside each fold.")
    yield tr(
        "For the model, numeric features were standardised, and their missing values were replaced by the "
        "mean. Categorical features were one-hot encoded, or replaced by cross-fitted class rates if they "
        "had more than 30 categories."
    )
    yield from (note.text for note in evaluation.notes)
    yield tr(
        "Methods were compared by their paired differences in average precision (PR-AUC). The 95% confidence "
        "intervals were corrected for overlapping training sets (Nadeau and Bengio, 2003)."
    )
    if evaluation.comparisons > 1:
        yield tr(
            "Their lower limits had a weighted Bonferroni correction for {count} comparisons.",
            count=evaluation.comparisons,
        )
    if threshold := evaluation.threshold_of(evaluation.baseline):
        yield tr("Predicted probabilities were calibrated by logistic regression on out-of-fold logits.")
        if share := evaluation.settings.goal.flag_share:
            yield tr("The threshold was chosen to flag {share} of the rows.", share=percent(share))
        elif recall := evaluation.settings.goal.min_recall:
            yield tr("The threshold was chosen to reach a recall of {recall}.", recall=percent(recall))
        else:
            yield tr(
                "The threshold was chosen on the assumption that one missed case costs as much as {cost}.",
                cost=false_alarms(threshold.miss_cost),
            )
        yield tr("For each fold, the calibration and the threshold were learned from other folds.")
    if test:
        yield tr(
            "The model was then trained again and scored on {rows:# test row|# test rows}. Intervals for "
            "PR-AUC came from a paired bootstrap with {samples} samples.",
            rows=len(test.ids),
            samples=test.resamples,
        )
        if threshold:
            yield tr("Intervals for recall and precision were Wilson score intervals (Wilson, 1927).")
        yield from (note.text for note in test.notes)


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
        "The analysis used Balancer {version} ({software}). The random seed was {seed:d}.",
        version=__version__,
        software=_full_list(parts),
        seed=result.recipe.seed,
    )
