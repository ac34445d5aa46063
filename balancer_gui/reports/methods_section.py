"""What was done, in paragraphs that are fit for a paper, with their references."""

import platform
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from .. import __version__
from ..api.method import Method
from ..engine.plugins.catalogue import Catalogue, MethodEntry
from ..engine.plugins.faults import calling_plugin
from ..engine.plugins.options import Option
from ..engine.recipes.spec import Step
from ..engine.result import Outcome, Result
from ..engine.stages.stage import Stage
from ..engine.steps.contract import Reach
from ..evaluation.evaluate import Evaluation
from ..evaluation.evaluation_text import counted_cost, percent
from ..evaluation.final_test import FinalTest
from ..messages import Refusal, counted, in_quotes, in_sentence, listed, quoted
from ..numerics.arrays import Ints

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
    steps.insert(result.head, _hold_out(result))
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


def _options_in_words(entry: MethodEntry, method: Method) -> str:
    values, idle = {}, set[str]()
    with suppress(Refusal), calling_plugin(entry.plugin):
        values, idle = method.model_dump(mode="json"), set(method.idle_options())
    shown = [
        one
        for one in entry.options
        if one.name not in idle and values.get(one.name) not in (None, "", [], {})
    ]
    return "; ".join(f"{in_sentence(str(one.title))}: {_value(one, values[one.name])}" for one in shown)


def _value(option: Option, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if option.type == "sizes" and not isinstance(value, dict):
        return "the mean of the classes' sizes" if value == "mean" else f"{counted(value, 'row')} a class"
    if option.type in ("amount", "sizes") and isinstance(value, dict):
        return listed([f"{count:,} rows of {in_quotes(name)}" for name, count in value.items()], len(value))
    if option.type == "amount" and isinstance(value, str):
        return f"{value} of each class's size"
    if option.type == "amount":
        return "equal class sizes" if value == 1 else f"smaller classes at {value:g} times the largest"
    if isinstance(value, dict):
        return listed([f"{in_quotes(old)} to {in_quotes(new)}" for old, new in value.items()], len(value))
    if isinstance(value, list):
        return _all(value)
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value).replace("_", " ") if option.type == "choice" else str(value)


def _all(names: Sequence[str]) -> str:
    return listed([f"{in_quotes(name)}" for name in names], len(names))


def _sizes(stage: Stage, counts: Ints) -> str:
    sizes = [
        f"{count:,} {quoted([name])}" for name, count in zip(stage.class_names, counts.tolist(), strict=True)
    ]
    return f" ({listed(sizes, _MOST_CLASSES)})" if sizes else ""


def _data(result: Result) -> Iterator[str]:
    table = result.opened
    yield f"The data had {counted(len(table), 'row')} and {counted(len(table.columns), 'column')}."
    if table.target:
        classes = counted(len(table.class_names), "class", "classes")
        yield f"The target was {in_quotes(table.target.name)}, with {classes}{_sizes(table, table.counts)}."
    for names, kind in ((table.number_names, "numeric"), (table.category_names, "categorical")):
        if names:
            yield f"The {kind} {'feature was' if len(names) == 1 else 'features were'} {_all(names)}."
    if carried := [name for name, column in table.columns.items() if column.role == "carried"]:
        yield f"{_all(carried)} {'was' if len(carried) == 1 else 'were'} carried along, and not used."
    for name, choice in result.recipe.with_whole_names(table.columns).columns.items():
        if choice.missing:
            yield f"In {in_quotes(name)}, {_all(choice.missing)} counted as missing."
        if choice.merges:
            merges = [f"{in_quotes(label)} into {in_quotes(other)}" for label, other in choice.merges.items()]
            yield f"In {in_quotes(name)}, labels were merged: {listed(merges, len(merges))}."
    gaps = [
        f"{in_quotes(name)} ({one.untouched.missing:,})"
        for name, one in table.columns.items()
        if one.untouched.missing
    ]
    yield f"Values were missing in {listed(gaps, len(gaps))}." if gaps else "No value was missing."


def _hold_out(result: Result) -> str:
    first, rule = result.first, result.split
    if not result.recipe.hold_out:
        return (
            "No rows were held out."
            if any(one.step and one.step.adapter.learns for one in result.outcomes)
            else ""
        )
    rows = (
        f"{counted(len(first.test), 'row')}{_sizes(first, first.test.class_counts(len(first.class_names)))}"
    )
    if rule.times is None:
        chosen = f"a {'stratified ' if first.target else ''}random sample of {rows} was"
    else:
        chosen = f"the latest {rows}, taken {rule.order_words}, were"
    grouped = "" if rule.entered_twice is None else ", keeping equal rows together"
    if rule.group:
        grouped = f", keeping rows with the same {in_quotes(rule.group.name)} together"
    return (
        f"Before any {'further' if result.head else 'other'} step, {chosen} held out for testing{grouped}. "
        "These were never resampled, and were changed only with what the steps learned from the "
        "training rows."
    )


def _step(catalogue: Catalogue, outcome: Outcome) -> str:
    if outcome.step is None:
        return ""
    adapter, reads, after = (
        outcome.step.adapter,
        outcome.fitted.columns or outcome.fitted.reads,
        outcome.after,
    )
    name = _with_details(
        catalogue.entry_for(Step(method=adapter.method.id, plugin=outcome.step.plugin)), adapter.method
    )
    if adapter.reach is not Reach.EVERY_ROW:
        by = f", going by {_all(reads)}," if reads else ""
        rows = "training rows" if adapter.reach is Reach.TRAINING else "rows"
        return (
            f"{name}{by} took the {rows} from {len(outcome.before):,} to "
            f"{len(after):,}{_sizes(after, after.counts)}."
        )
    if adapter.learns:
        return f"{name} was fitted on the real training rows, and applied to {_all(reads)}."
    return f"{name} was applied to {_all(reads) or 'every row'}."


def _with_details(entry: MethodEntry, method: Method) -> str:
    details = "; ".join(filter(None, [method.source, _options_in_words(entry, method)]))
    return str(f"{entry.title} ({details})" if details else entry.title)


def _evaluation(evaluation: Evaluation, test: FinalTest | None) -> Iterator[str]:
    folds, goal, model = evaluation.folds, evaluation.settings.goal, evaluation.model
    if folds.in_time:
        design = (
            f"{len(folds.each)} folds forwards in time ({evaluation.order_words}), "
            "each trained on earlier rows only"
        )
    else:
        repeated = f", repeated {folds.repeats} times" if folds.repeats > 1 else ""
        design = f"stratified {folds.count}-fold cross-validation{repeated}"
    yield (
        f"{_with_details(model.entry, model.model)} was evaluated on the real training rows by {design}. "
        "Every step that learns or resamples was fitted inside each fold. The model saw numbers "
        "standardised, with missing ones at the mean, and an indicator for each of a category's 30 "
        "commonest values."
    )
    yield from (note.text for note in evaluation.notes)
    corrected = (
        f", and a weighted Bonferroni correction of the lower limit for {evaluation.tried} comparisons"
        if evaluation.tried > 1
        else ""
    )
    yield (
        "Ways of training were compared by their paired differences in average precision (PR-AUC), with 95% "
        f"intervals that allow for overlapping folds (Nadeau and Bengio, 2003){corrected}."
    )
    if cut_off := evaluation.cut_off(evaluation.baseline):
        aim = (
            f"a recall of {percent(goal.min_recall)}"
            if goal.min_recall
            else f"a miss that costs {counted_cost(cut_off.miss_cost)}"
        )
        yield (
            "Risks were calibrated by a logistic regression on out-of-fold logits, and the cut-off was set "
            f"for {aim}. Both were learned on other folds than the one that scored them."
        )
    if test:
        wilson = "Wilson's (1927) intervals for recall and precision, and " if cut_off else ""
        yield (
            f"The model was then trained once more and scored on {counted(len(test.ids), 'held-out row')}, "
            f"with {wilson}a paired bootstrap of {test.resamples:,} samples for PR-AUC."
        )
        yield from (note.text for note in test.notes)


def _software(result: Result, catalogue: Catalogue, entries: Sequence[MethodEntry], has_model: bool) -> str:
    modules = {"NumPy": "numpy", "SciPy": "scipy"} | ({"scikit-learn": "sklearn"} if has_model else {})
    parts = [f"Python {platform.python_version()}"]
    parts += [f"{name} {import_module(module).__version__}" for name, module in modules.items()]
    used = {entry.plugin for entry in entries}
    parts += [
        f"the plugin '{plugin.name}' {plugin.version}".strip()
        for plugin in catalogue.plugins
        if plugin.name in used and not plugin.built_in
    ]
    return (
        f"This was done with Balancer {__version__} ({listed(parts, len(parts))}), "
        f"and the random seed {result.recipe.seed}."
    )
