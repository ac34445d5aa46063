"""Says in the past tense what one step did, for the methods text. It knows the built-in methods by id."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..api.method import Method, Purpose
from ..engine.plugins.catalogue import MethodEntry
from ..engine.plugins.faults import calling_plugin
from ..engine.plugins.options import Option
from ..engine.result import Outcome
from ..engine.stages.stage import Stage
from ..engine.steps.contract import Reach
from ..messages import Message, Refusal, ShortList, in_quotes, number_text, tr
from ..numerics.arrays import Ints
from .citations import Citations

_MOST_NAMES = 4
_MOST_CLASSES = 6

_ON_COLUMNS = {
    "min_max": Message("The values of {columns} were rescaled by min-max normalisation{details}."),
    "mean_variance": Message("The values of {columns} were standardised to z-scores{details}."),
    "robust": Message("The values of {columns} were rescaled by robust scaling{details}."),
    "decimal_scaling": Message("The values of {columns} were rescaled by decimal scaling{details}."),
    "log_mean_variance": Message("The values of {columns} were log-transformed and rescaled{details}."),
    "power": Message("The values of {columns} were power-transformed{details}."),
    "quantile": Message("The values of {columns} were quantile-transformed{details}."),
    "binning": Message("The values of {columns} were grouped into bins of equal frequency{details}."),
    "clip": Message("Outliers in {columns} were winsorised{details}."),
    "fill_missing": Message("Any missing values in {columns} were imputed{details}."),
    "fill_categories": Message("Any missing categories in {columns} were filled in{details}."),
    "fill_predicted": Message("Any missing values in {columns} were imputed by regression{details}."),
    "mark_missing": Message("Indicators of missing values were added for {columns}{details}."),
    "drop_columns": Message("The analysis left out {columns}."),
    "rename": Message("New names were given to {columns}."),
    "recode": Message("The values of {columns} were recoded{details}."),
    "round": Message("The values of {columns} were rounded{details}."),
    "one_hot": Message("The categories of {columns} were encoded as numeric variables{details}."),
    "ordinal": Message("The categories of {columns} were replaced by their ranks{details}."),
    "target_encode": Message("The categories of {columns} were target-encoded{details}."),
    "frequency_encode": Message("The categories of {columns} were replaced by their frequencies{details}."),
    "select_features": Message("Feature selection{details} left {features:# feature|# features}."),
    "pca": Message("The values of {columns} were replaced by principal components{details}."),
    "compute": Message("The variable {name} was computed as {formula}."),
    "make_target": Message("The target {name} was defined by the rule {formula}."),
}
_ON_ROWS = {
    "remove_rows": Message(
        "Excluding the rows that met the condition {where} removed {removed} and left {left}."
    ),
    "drop_gaps": Message(
        "Excluding rows with missing values in {columns} removed {removed} and left {left}."
    ),
    "drop_outliers": Message(
        "Excluding rows with outliers in {columns}{details} removed {removed} and left {left}."
    ),
    "drop_duplicates": Message("Excluding duplicate rows{details} removed {removed} and left {left}."),
}
_NEED_NO_SOURCE = {
    *("drop_columns", "rename", "recode", "round", "compute", "make_target", "one_hot", "ordinal"),
    *("remove_rows", "drop_gaps", "drop_duplicates", "fill_missing", "fill_categories", "mark_missing"),
    *("frequency_encode", "join"),
}
"""A paper cites nothing for these."""


def step_sentences(outcome: Outcome, entry: MethodEntry, citations: Citations, *, has_test_set: bool) -> str:
    assert outcome.step is not None
    adapter = outcome.step.adapter
    method = adapter.method
    options = _options_of(entry, method)
    if method.id in ("join", "summarise", "history"):
        return _combining(outcome, method, options, citations)
    if method.id == "fill_missing" and options.get("fill") in ("median", "mean") and not options.get("group"):
        return tr(
            "Any missing values in {columns} were replaced by the median."
            if options["fill"] == "median"
            else "Any missing values in {columns} were replaced by the mean.",
            columns=variables(outcome.before, outcome.fitted.columns),
        )
    names = outcome.fitted.columns or outcome.fitted.reads or tuple(options.get("names", ()))
    after = outcome.after
    added_ids = after.new.ids[after.new.ids >= outcome.before.lineage.next_id]
    removed = len(outcome.before) + len(added_ids) - len(after)
    values = {
        "method": method_name(entry),
        "details": details_of(entry, method, citations),
        "columns": variables(outcome.before, names),
        "features": len(after.number_names) + len(after.category_names),
        "added": _added_rows(after, added_ids),
        "removed": tr("{count:# row|# rows}", count=removed),
        "left": rows_by_class(after, len(after), after.counts),
        **{name: in_quotes(str(options.get(name, ""))) for name in ("name", "formula", "where")},
    }
    if method.id in _ON_ROWS:
        template = _ON_ROWS[method.id]
    elif adapter.reach is Reach.TRAINING:
        start = Message(
            "The training set was resampled with {method}{details}."
            if has_test_set
            else "The data were resampled with {method}{details}."
        )
        return f"{tr(start, **values)} {tr(_change_of_rows(len(added_ids), removed), **values)}"
    elif adapter.reach is Reach.STUDY:
        template = Message("Filtering with {method}{details} removed {removed} and left {left}.")
    elif method.id in _ON_COLUMNS:
        template = _ON_COLUMNS[method.id]
    elif names:
        template = Message("The values of {columns} were transformed with {method}{details}.")
    else:
        template = Message("The data were transformed with {method}{details}.")
    return tr(template, **values)


def full_list(items: Iterable[str]) -> str:
    """Join the items into a list in which neither the list nor a name is shortened."""
    every = tuple(items)
    return tr("{items}", items=ShortList(every, len(every)))


def variable(stage: Stage, name: str) -> str:
    """Quote a column's variable label, or its name if it has none."""
    column = stage.columns.get(name)
    return in_quotes(column.label if column and column.label else name)


def variables(stage: Stage, names: Collection[str]) -> str:
    """Name a few columns, and count more."""
    if 0 < len(names) <= _MOST_NAMES:
        return full_list(variable(stage, name) for name in names)
    return tr("{count:# variable|# variables}", count=len(names))


def class_sizes(stage: Stage, counts: Ints, *, shares: bool = False) -> str:
    if len(counts) > _MOST_CLASSES:
        template = Message(
            "{least} rows per class" if min(counts) == max(counts) else "{least} to {most} rows per class"
        )
        return tr(template, least=min(counts), most=max(counts))
    template = Message("{name} (n = {count}, {share:.1%})" if shares else "{count} in {name}")
    return full_list(
        tr(template, name=in_quotes(name), count=count, share=count / max(counts.sum(), 1))
        for name, count in zip(stage.class_names, counts, strict=False)
    )


def rows_by_class(stage: Stage, total: int, counts: Ints) -> str:
    if not stage.class_names:
        return tr("{count:# row|# rows}", count=total)
    return tr("{count:# row|# rows} ({sizes})", count=total, sizes=class_sizes(stage, counts))


def method_name(entry: MethodEntry) -> str:
    """Return the title as it reads inside a sentence, where only a person's name keeps its capital."""
    if entry.method.id == "resize":  # Its title is a command.
        return tr("class resizing")
    first_word = entry.method.title.partition(" ")[0]
    is_named_after_author = f"{first_word}," in entry.method.source
    return str(entry.title) if is_named_after_author else tr("{title!l}", title=entry.title)


def details_of(entry: MethodEntry, method: Method, citations: Citations) -> str:
    """Return a space and brackets with the method's sources, its main options and any that were changed."""
    parts = []
    if method.id not in _NEED_NO_SOURCE:
        parts = citations.cite(method.citations) or [tr(method.source)]
    values = _options_of(entry, method)
    main = (
        [option.name for option in entry.options[:2]] if method.main_options is None else method.main_options
    )
    for option in entry.options:
        value = values.get(option.name)
        is_main = (option.name in main and method.id != "one_hot") or method.purpose is Purpose.MODEL
        if value in (None, "", [], {}):
            shown = str(option.blank) if is_main and option.name in values else ""
        elif value != option.default or (is_main and value is not False):
            shown = _option_value(option, value)
        else:
            continue
        parts.append(shown and tr("{option!l}: {value}", option=option.title, value=shown))
    return bracketed(parts)


def bracketed(parts: Sequence[str]) -> str:
    inside = "; ".join(filter(None, parts))
    return f" ({inside})" if inside else ""


def _options_of(entry: MethodEntry, method: Method) -> dict[str, Any]:
    """Return the options that had an effect."""
    with suppress(Refusal), calling_plugin(entry.plugin):
        idle = set(method.idle_options())
        return {name: value for name, value in method.model_dump(mode="json").items() if name not in idle}
    return {}


def _option_value(option: Option, value: Any) -> str:
    if isinstance(value, bool):
        return tr("yes" if value else "no")
    if option.type in ("amount", "sizes"):
        return _wanted_sizes(option, value)
    if isinstance(value, dict):
        pairs = [tr("{old!q} to {new!q}", old=old, new=new) for old, new in value.items()]
        return tr("{items}", items=pairs)
    if isinstance(value, list):
        return tr("{items!q}", items=value)
    if isinstance(value, float):
        return str(number_text(value, ".15g"))
    if value in option.choices:
        title = option.choice_titles[option.choices.index(value)]
        return str(title) if "-" in title.english.partition(" ")[0] else tr("{title!l}", title=title)
    return in_quotes(value) if isinstance(value, str) else str(value)


def _wanted_sizes(option: Option, value: Any) -> str:
    if isinstance(value, dict):
        return full_list(
            tr("{n:# row|# rows} in {name}", n=n, name=in_quotes(name)) for name, n in value.items()
        )
    if option.type == "sizes":
        return tr("the mean class size" if value == "mean" else "{n:# row|# rows} per class", n=value)
    if isinstance(value, str):
        share = Message("{percent}%", percent=number_text(float(value.removesuffix("%")), ".15g"))
        return tr("{share} of the size of each class", share=share)
    return tr("equal class sizes" if value == 1 else "{n:g} times the size of the largest class", n=value)


def _added_rows(stage: Stage, ids: Ints) -> str:
    copies = sum(
        np.count_nonzero(addition.copies[ids[addition.has(ids)] - addition.first_id])
        for addition in stage.lineage.additions
    )
    if copies == len(ids):
        return tr("{count:# copy of a row|# copies of rows}", count=len(ids))
    return tr("{count:# synthetic row|# synthetic rows}", count=len(ids))


def _change_of_rows(added: int, removed: int) -> Message:
    if added and removed:
        return Message("This added {added} and removed {removed}, which gave {left}.")
    if added:
        return Message("This added {added}, which gave {left}.")
    return Message("This removed {removed}, which left {left}." if removed else "This changed no rows.")


def _combining(outcome: Outcome, method: Method, options: Mapping[str, Any], citations: Citations) -> str:
    before = outcome.before
    values = {
        "table": in_quotes(options["table"]),
        "key": full_list(variable(before, name) for name in options["key"]),
        "count": len(outcome.after.columns) - len(before.columns),
        "days": options.get("days"),
        "day": options.get("before"),
        "time": variable(before, options.get("time", "")),
    }
    if method.id == "join":
        return tr(
            "The table {table} was joined by {key}, which added {count:# variable|# variables}.", **values
        )
    if method.id == "history":
        start = Message(
            "For each row, earlier rows with the same {key} were summarised in {count:# variable|# "
            "variables}."
        )
    else:
        start = Message(
            "For each row, the rows of the table {table} with the same {key} were summarised in "
            "{count:# variable|# variables}."
        )
    if options.get("time"):
        limit = Message(
            "Only rows from the {days:day|# days} before its {time} were used{details}."
            if values["days"]
            else "Only rows from before its {time} were used{details}."
        )
    elif values["day"]:
        limit = Message(
            "Only rows from the {days:day|# days} before {day} were used{details}."
            if values["days"]
            else "Only rows from before {day} were used{details}."
        )
    else:
        return f"{tr(start, **values)} {tr('These rows were not restricted by date.')}"
    return f"{tr(start, **values)} {tr(limit, details=bracketed(citations.cite(method.citations)), **values)}"
