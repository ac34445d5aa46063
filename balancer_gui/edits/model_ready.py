"""The steps that leave a table with only numbers and no gaps."""

from dataclasses import replace

import numpy as np

from ..api.method import Purpose
from ..api.preparing.plain_names import plain_names
from ..batches.batch import Column
from ..batches.label_order import no_before_yes
from ..engine.output.export import exported_columns
from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.spec import RecipeSpec, Step
from ..engine.result import Outcome, Result
from ..engine.stages.batches import ColumnsIn, column_in
from ..engine.stages.cell_values import text_columns
from ..engine.stages.schema import Untouched
from ..engine.steps.contract import Reach
from ..messages import Message
from ..numerics import arrow
from ..numerics.arrays import NONE
from .built_in import BuiltIns
from .placement import Traced, stage_at

_MAKE_NO_GAPS = (Purpose.SCALE, Purpose.SCALE_ROWS, Purpose.REPAIR, Purpose.REDUCE)
_OBSTACLES = {
    (True, False): "Most models take only numbers, and {words:# column holds|# columns hold} text.",
    (False, True): "Many models take no gaps, and {gappy:# column has|# columns have} some.",
    (
        True,
        True,
    ): "Most models take only numbers and no gaps. Here {words:# column holds|# columns hold} text, "
    "and {gappy:# has|# have} gaps.",
}


def model_ready(result: Result, catalogue: Catalogue) -> RecipeSpec:
    """The recipe with whichever of those steps it lacks.

    Gaps are filled even where this table has none, since the next file may.
    """
    result.require_complete()
    built_ins, position = BuiltIns(catalogue), _position_to_fill(result)
    unusable = _unusable_columns(result, position)
    planned = [
        *_dropping(result, unusable, built_ins),
        *_filling_before_flags(result, position, built_ins),
        *((position, step) for step in _filling_and_encoding(result, position, unusable, built_ins)),
        *((len(result.outcomes), step) for step in _coding_the_target(result, built_ins)),
        *((len(result.outcomes), step) for step in _renaming(result, unusable, built_ins)),
    ]
    recipe = _without_infinities(result, position)
    for done, (at, step) in enumerate(sorted(planned, key=lambda pair: pair[0])):
        recipe = recipe.with_step(step, at + done)
    return recipe.but(model_ready=True)


def obstacles(result: Result) -> str:
    """What in the export would stop a model, in a sentence, or nothing."""
    stage = result.last
    stage = replace(stage, columns=exported_columns(stage))
    words = text_columns(stage)
    blocks = [block for block in (stage.real, stage.new, stage.test) if len(block)]
    gappy = [name for name in stage.columns if any(column_in(stage, one, name).gaps.any() for one in blocks)]
    if not words and not gappy:
        return ""
    return str(Message(_OBSTACLES[bool(words), bool(gappy)], words=words, gappy=gappy))


def _position_to_fill(result: Result) -> int:
    """Before the closing steps that are better off with complete numbers, and that make no gaps."""
    position = len(result.outcomes)
    while position > result.head and _takes_complete_numbers(result, position - 1):
        position -= 1
    return position


def _takes_complete_numbers(result: Result, at: int) -> bool:
    if (outcome := result.outcomes[at]).step is None:
        return True
    adapter, features = outcome.step.adapter, outcome.before.real.numbers
    if not (adapter.picks_columns and outcome.fitted.columns):
        return adapter.reach is Reach.TRAINING
    if adapter.method.purpose is Purpose.REPAIR or not _makes_no_gaps(outcome):
        return False
    # One that was told to take a category would no longer find it once that is encoded.
    return all(name in features for name in outcome.fitted.reads) or (
        result.recipe.steps[at].columns is None and adapter.method.purpose is Purpose.REDUCE
    )


def _makes_no_gaps(outcome: Outcome) -> bool:
    assert outcome.step is not None
    method = outcome.step.adapter.method
    return method.purpose in _MAKE_NO_GAPS or method.id == "round"


def _unusable_columns(result: Result, position: int) -> list[str]:
    stage = stage_at(result, position) if position > result.head else result.first
    empty = {c.name for c in ColumnsIn(stage, stage.real) if c.role == "feature" and c.gaps.all()}
    columns = [column for column in result.last.columns.values() if column is not result.last.weights]
    return [column.name for column in columns if column.role == "carried" or column.name in empty]


def _dropping(result: Result, unusable: list[str], built_ins: BuiltIns) -> list[tuple[int, Step]]:
    planned, whole = [], stage_at(result, result.head)
    if whole.target is not None and (whole.real.labels == NONE).any():
        planned.append((result.head, built_ins.step("drop_gaps", [whole.target.name])))
    if unusable:
        traced = Traced(result, len(result.outcomes), unusable)
        position = traced.after_use()
        planned.append((position, built_ins.step("drop_columns", traced.names_at(position))))
    return planned


def _filling_before_flags(result: Result, position: int, built_ins: BuiltIns) -> list[tuple[int, Step]]:
    """Filled one by one, a column's flags could all be 0, which stands for no label."""
    planned = []
    for at, outcome in enumerate(result.outcomes[:position]):
        if outcome.step and outcome.step.adapter.method.id == "one_hot":
            filled, before = _always_filled(result.outcomes[:at]), outcome.before.columns
            if names := [name for name in outcome.fitted.columns if before[name].untouched not in filled]:
                planned.append((at, built_ins.step("fill_categories", names)))
    return planned


def _filling_and_encoding(
    result: Result, position: int, unusable: list[str], built_ins: BuiltIns
) -> list[Step]:
    stage, filled = stage_at(result, position), _always_filled(result.outcomes[:position])
    usable = [name for name, one in stage.columns.items() if one.role == "feature" and name not in unusable]
    gappy = {name for name in usable if stage.columns[name].untouched not in filled}
    steps = []
    if codes := [
        name
        for name in stage.number_names
        if name in gappy and stage.columns[name].whole and stage.columns[name].encodes
    ]:
        steps.append(built_ins.step("fill_categories", codes))  # Their median need not be a code.
    if gappy & (stage.real.numbers.keys() - set(codes)):
        steps.append(built_ins.step("fill_missing"))
    if gappy & stage.real.categories.keys():
        steps.append(built_ins.step("fill_categories"))
    categories = [column_in(stage, stage.real, name) for name in usable if name in stage.real.categories]
    if not all(map(_stays_one_column, categories)):
        steps.append(built_ins.step("one_hot"))
    return steps


def _always_filled(outcomes: tuple[Outcome, ...]) -> set[Untouched]:
    """The columns that these steps leave with no gap, in any file."""
    filled = set[Untouched]()
    for outcome in outcomes:
        if outcome.step is None:
            continue
        method, before, after = outcome.step.adapter.method, outcome.before.columns, outcome.after.columns
        complete = {name for name in outcome.fitted.columns if before[name].untouched in filled}
        if getattr(method, "fills_gaps", False) or method.id in ("fill_categories", "fill_predicted"):
            filled |= {after[name].untouched for name in outcome.fitted.columns}
        elif method.id == "one_hot":  # Its columns are filled before it.
            filled |= {one.untouched for one in after.values() if one.encodes in outcome.fitted.columns}
        elif method.purpose is Purpose.REDUCE and len(complete) == len(outcome.fitted.columns):
            filled |= {column.untouched for name, column in after.items() if name not in before}
        elif not _makes_no_gaps(outcome):
            filled -= {before[name].untouched for name in outcome.fitted.ranges}
    return filled


def _coding_the_target(result: Result, built_ins: BuiltIns) -> list[Step]:
    target, names = result.last.target, result.last.class_names
    if target is None or arrow.is_numeric(target.untouched.values):
        return []
    sizes = stage_at(result, result.head).counts
    order = [names[label] for label in np.argsort(-sizes, kind="stable") if sizes[label]]
    order = no_before_yes(order) or order
    if target.is_ordinal and len(order) > 2:
        order.sort(key=lambda name: target.untouched.level_places[names.index(name)])
    if set(order) == set(codes := [str(code) for code in range(len(order))]):
        order = codes  # The analyst has chosen them already.
    return [built_ins.step("ordinal", [target.name], order=order)]


def _renaming(result: Result, unusable: list[str], built_ins: BuiltIns) -> list[Step]:
    """Categories that become flags get plain names then, so only the columns that stay are renamed."""
    stage = result.last
    categories = [column_in(stage, stage.real, name) for name in stage.category_names]
    encoded = {one.name for one in categories if not _stays_one_column(one)}
    names = [name for name in stage.columns if name not in unusable and name not in encoded]
    renamed = {old: new for old, new in zip(names, plain_names(names), strict=True) if old != new}
    return [built_ins.step("rename", names=renamed)] if renamed else []


def _stays_one_column(category: Column) -> bool:
    """Return whether it is a 0/1 flag, once its gaps are filled."""
    labels = set(category.counts)
    return category.holds_numbers and (
        labels == {"1"} or (labels <= {"0", "1"} and not category.blanks_are_answers)
    )


def _without_infinities(result: Result, position: int) -> RecipeSpec:
    """No model takes them, so they count as gaps."""
    recipe = result.recipe
    for name, values in result.opened.real.numbers.items():
        infinite = np.unique(values[np.isinf(values)])
        if len(infinite) and Traced(result, 0, [name]).reaches(position):
            for value in infinite:
                recipe = recipe.with_missing(name, str(value))
    return recipe
