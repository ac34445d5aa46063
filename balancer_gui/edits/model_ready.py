"""Adds steps that leave only numbers, no missing values and plain names, and says what would stop a model."""

from dataclasses import replace

import numpy as np

from ..api.column_names import plain_names
from ..api.method import Method, Purpose
from ..batches.batch import Column
from ..batches.label_order import no_before_yes
from ..engine.output.columns import exported_columns
from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.spec import RecipeSpec, Step
from ..engine.result import Outcome, Result
from ..engine.stages.cell_values import text_columns
from ..engine.stages.preparer_input import ColumnsIn, column_in
from ..engine.stages.schema import BaseCells
from ..engine.steps.contract import Reach
from ..messages import Message, Text
from ..numerics import arrow
from ..numerics.arrays import MISSING_CODE
from .placement import ColumnTrace, stage_at
from .quick_edits import BuiltIns

_PURPOSES_THAT_KEEP_VALUES = (Purpose.SCALE, Purpose.SCALE_ROWS, Purpose.REPAIR, Purpose.REDUCE)
_MOST_DUMMIES = 30
_ENCODERS = ("one_hot", "target_encode", "frequency_encode")


def model_ready(result: Result, catalogue: Catalogue) -> RecipeSpec:
    """Add the steps that the recipe lacks. Complete columns are filled too, as the next file may differ."""
    result.require_complete()
    built_ins = BuiltIns(catalogue)
    position = _position_to_fill(result)
    unusable = _unusable_columns(result, position)
    planned = [
        *_dropping_steps(result, unusable, built_ins),
        *_fill_before_one_hot(result, position, built_ins),
        *((position, step) for step in _fill_and_encode(result, position, unusable, built_ins)),
        *((len(result.outcomes), step) for step in _target_coding_steps(result, built_ins)),
        *((len(result.outcomes), step) for step in _renaming_steps(result, unusable, built_ins)),
    ]
    recipe = _without_infinities(result, position)
    for done, (at, step) in enumerate(sorted(planned, key=lambda pair: pair[0])):
        recipe = recipe.with_step(step, at + done)
    return recipe.but(model_ready=True)


def obstacles(result: Result) -> Text:
    """Say what in the export would stop a model. The text is empty if nothing would."""
    stage = replace(result.last, columns=exported_columns(result.last))
    text = len(text_columns(stage))
    blocks = [block for block in (stage.real, stage.new, stage.test) if len(block)]
    missing = sum(any(column_in(stage, block, name).gaps.any() for block in blocks) for name in stage.columns)
    if text and missing:
        template = Message(
            "{text:# column contains|# columns contain} text, and {missing:# column has|# columns have} "
            "missing values. Most models need only numbers, with no missing values."
        )
    elif text:
        template = Message(
            "{text:# column contains|# columns contain} text. Most models accept only numbers."
        )
    else:
        template = Message(
            "{missing:# column has|# columns have} missing values, which many models do not accept."
        )
    return Message(template, text=text, missing=missing) if text or missing else ""


def _position_to_fill(result: Result) -> int:
    """Return where to fill: before the last steps that work better with no missing values, and make none."""
    position = len(result.outcomes)
    while position > result.head and _takes_complete_numbers(result, position - 1):
        position -= 1
    return position


def _takes_complete_numbers(result: Result, at: int) -> bool:
    if (outcome := result.outcomes[at]).step is None:
        return True
    adapter = outcome.step.adapter
    if not (adapter.picks_columns and outcome.fitted.columns):
        return adapter.reach is Reach.TRAINING
    if adapter.method.purpose is Purpose.REPAIR or not _makes_no_missing_values(adapter.method):
        return False
    # One that was told to take a category would no longer find it once that is encoded.
    return all(name in outcome.before.real.numbers for name in outcome.fitted.reads) or (
        result.recipe.steps[at].columns is None and adapter.method.purpose is Purpose.REDUCE
    )


def _makes_no_missing_values(method: Method) -> bool:
    return method.purpose in _PURPOSES_THAT_KEEP_VALUES or method.id == "round"


def _unusable_columns(result: Result, position: int) -> list[str]:
    stage = stage_at(result, position) if position > result.head else result.first
    features = (column for column in ColumnsIn(stage, stage.real) if column.role == "feature")
    empty = {column.name for column in features if column.gaps.all()}
    columns = [column for column in result.last.columns.values() if column is not result.last.weights]
    return [column.name for column in columns if column.role == "carried" or column.name in empty]


def _dropping_steps(result: Result, unusable: list[str], built_ins: BuiltIns) -> list[tuple[int, Step]]:
    planned = []
    whole = stage_at(result, result.head)
    if whole.target is not None and (whole.real.labels == MISSING_CODE).any():
        planned.append((result.head, built_ins.step("drop_gaps", [whole.target.name])))
    if unusable:
        traced = ColumnTrace(result, len(result.outcomes), unusable)
        position = traced.after_use()
        planned.append((position, built_ins.step("drop_columns", traced.names_at(position))))
    return planned


def _fill_before_one_hot(result: Result, position: int, built_ins: BuiltIns) -> list[tuple[int, Step]]:
    """Fill categories before one-hot steps. Filled later, a row's 0/1 columns could all be 0: no label."""
    planned = []
    for at, outcome in enumerate(result.outcomes[:position]):
        if outcome.step and outcome.step.adapter.method.id == "one_hot":
            filled = _always_filled(result.outcomes[:at])
            before = outcome.before.columns
            if names := [name for name in outcome.fitted.columns if before[name].base not in filled]:
                planned.append((at, built_ins.step("fill_categories", names)))
    return planned


def _fill_and_encode(result: Result, position: int, unusable: list[str], built_ins: BuiltIns) -> list[Step]:
    stage = stage_at(result, position)
    filled = _always_filled(result.outcomes[:position])
    features = [name for name, column in stage.columns.items() if column.role == "feature"]
    usable = [name for name in features if name not in unusable]
    categories = [column_in(stage, stage.real, name) for name in usable if name in stage.real.categories]
    many = [column.name for column in categories if len(column.counts) > _MOST_DUMMIES]
    unfilled = {name for name in usable if stage.columns[name].base not in filled and name not in many}
    numeric = [stage.columns[name] for name in stage.number_names if name in unfilled]
    steps = []
    if codes := [column.name for column in numeric if column.whole and column.encodes]:
        steps.append(built_ins.step("fill_categories", codes))  # Their median need not be a code.
    if len(numeric) > len(codes):
        steps.append(built_ins.step("fill_missing"))
    if many:
        has_rates = 2 <= np.count_nonzero(stage.real_counts) <= _MOST_DUMMIES
        steps.append(built_ins.step("target_encode" if has_rates else "frequency_encode", many))
    if unfilled & stage.real.categories.keys():
        steps.append(built_ins.step("fill_categories"))
    if not all(_stays_one_column(column) for column in categories if column.name not in many):
        steps.append(built_ins.step("one_hot"))
    return steps


def _always_filled(outcomes: tuple[Outcome, ...]) -> set[BaseCells]:
    """Return the columns that these steps leave with no missing value, in any file."""
    filled = set[BaseCells]()
    for outcome in outcomes:
        if outcome.step is None:
            continue
        method = outcome.step.adapter.method
        before = outcome.before.columns
        after = outcome.after.columns
        names = outcome.fitted.columns
        were_filled = all(before[name].base in filled for name in names)
        if getattr(method, "fills_gaps", False) or method.id in ("fill_categories", "fill_predicted"):
            filled |= {after[name].base for name in names}
        elif method.id in _ENCODERS:  # Only one-hot keeps missing values, and its columns are filled first.
            filled |= {column.base for column in after.values() if column.encodes in names}
        elif method.id == "mark_missing" or (method.purpose is Purpose.REDUCE and were_filled):
            filled |= {column.base for name, column in after.items() if name not in before}
        elif not _makes_no_missing_values(method):
            filled -= {before[name].base for name in outcome.fitted.ranges}
    return filled


def _target_coding_steps(result: Result, built_ins: BuiltIns) -> list[Step]:
    target = result.last.target
    names = result.last.class_names
    if target is None or arrow.is_numeric(target.base.values):
        return []
    sizes = stage_at(result, result.head).counts
    order = [names[label] for label in np.argsort(-sizes, kind="stable") if sizes[label]]
    order = no_before_yes(order) or order
    if target.is_ordinal and len(order) > 2:
        order.sort(key=lambda name: target.base.level_places[names.index(name)])
    if set(order) == set(codes := [str(code) for code in range(len(order))]):
        order = codes  # The analyst has chosen them already.
    return [built_ins.step("ordinal", [target.name], order=order)]


def _renaming_steps(result: Result, unusable: list[str], built_ins: BuiltIns) -> list[Step]:
    """Give plain names to the columns that stay. The encoders name their own columns plainly."""
    stage = result.last
    categories = [column_in(stage, stage.real, name) for name in stage.category_names]
    encoded = {column.name for column in categories if not _stays_one_column(column)}
    names = [name for name in stage.columns if name not in unusable and name not in encoded]
    renamed = {old: new for old, new in zip(names, plain_names(names), strict=True) if old != new}
    return [built_ins.step("rename", names=renamed)] if renamed else []


def _stays_one_column(category: Column) -> bool:
    """Return whether it is a 0/1 column, once its missing values are filled."""
    labels = set(category.counts)
    return category.holds_numbers and (
        labels == {"1"} or (labels <= {"0", "1"} and not category.blanks_are_answers)
    )


def _without_infinities(result: Result, position: int) -> RecipeSpec:
    """Return the recipe with infinite values counted as missing, since no model takes them."""
    recipe = result.recipe
    for name, values in result.opened.real.numbers.items():
        infinite = np.unique(values[np.isinf(values)])
        if len(infinite) and ColumnTrace(result, 0, [name]).reaches(position):
            for value in infinite:
                recipe = recipe.with_missing(name, str(value))
    return recipe
