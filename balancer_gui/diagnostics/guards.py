"""Warns of the common causes of scores that look better than they are, with remedies.

They are columns that leak the class, a table that was already balanced, repeated IDs, ignored dates and a
numeric target. It also names the strongest features, for the analyst to check.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..api.formula import Formula
from ..edits.quick_edits import BuiltIns
from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Result
from ..engine.splitting.split_rule import repeated_ids
from ..engine.stages.schema import StageColumn
from ..languages import ENGLISH, using_language
from ..messages import Message, Note, Remedy, Text, command_line, in_quotes, shortened
from ..numerics import arrow
from ..numerics.arrays import MISSING_CODE
from ..numerics.cell_text import as_text
from ..numerics.progress import SILENT, Progress
from ..numerics.statistics import finite_values
from ..tables.columns.dates.date_formats import depends_on_order
from ..tables.columns.names import names_a_birth_date, names_a_class, names_a_date, names_an_entity
from ..tables.settings import DateOrder
from .leaks import leak_warnings, rate_used_columns

_MOST_STRONG_COLUMNS = 3
_LEAST_STRONG_AUC = 0.6
_MOST_FRACTIONAL_GRADES = 10
_MOST_WHOLE_GRADES = 20
"""A target with no more values than this may be grades or codes."""
_EARLIEST_NUMBERED_DATE = 19_000_000
"""Both 20200131 and a count of seconds are above it."""
_BY_TIME: dict[DateOrder, Message] = {
    "day-first": Message("Split by date (day/month)"),
    "month-first": Message("Split by date (month/day)"),
}


@dataclass(frozen=True)
class Guards:
    warnings: tuple[Note, ...] = ()
    """The most serious comes first."""
    strongest: tuple[tuple[str, float], ...] = ()
    """These are the features that best predict the class on their own, each with its ROC-AUC."""
    leaves_rows_out: bool = False
    """If so, one warning is about synthetic rows that take no part, and so cannot make scores too good."""

    @property
    def are_unsettled(self) -> bool:
        return len(self.warnings) > self.leaves_rows_out

    @property
    def question(self) -> Text:
        """Ask when the strongest features become known. No rule can tell if that is after the outcome."""
        if not self.strongest:
            return ""
        return Message(
            "The strongest {names:predictor is|predictors are} {names}. {names:Is it|Are they all} known "
            "before the outcome? If not, the scores look better than they are.",
            names=[in_quotes(shortened(name, 40)) for name, _ in self.strongest],
        )

    @property
    def numeric_target(self) -> Note | None:
        return next((warning for warning in self.warnings if warning.kind == "numeric_target"), None)

    def with_notes(self, notes: Iterable[Note]) -> list[Note]:
        """Return the warnings, then the notes. Those about a numeric target's many classes are left out."""
        kept = [note for note in notes if note.blocks or not (self.numeric_target and note.classes)]
        asked = {note.kind for note in kept if note.blocks}
        return [*(warning for warning in self.warnings if warning.kind not in asked), *kept]

    def to_json(self) -> dict[str, Any]:
        return {
            "warnings": as_warnings(self.warnings),
            "strongest_columns": [{"column": name, "roc_auc": auc} for name, auc in self.strongest],
        }


def as_warnings(notes: Iterable[Note]) -> list[dict[str, Any]]:
    """Return notes as the command line's JSON lists them under "warnings"."""
    with using_language(ENGLISH):
        return [
            {"kind": note.kind, "column": next(iter(note.columns), None), "text": note.with_flags()}
            for merged in notes
            for note in merged.details or (merged,)
        ]


def guards_of(result: Result, catalogue: Catalogue, progress: Progress = SILENT) -> Guards:
    if result.first.target is None:
        return Guards()
    if numeric_target := _numeric_target(result.first.target, result, catalogue):
        return Guards((_with_placement_hint(numeric_target, result),))
    earlier = result.split.earlier_balancing
    entity = _repeated_entity(result)
    # A patient's ID predicts the class of their own rows, which is no leak once those are kept together.
    ids = set(filter(names_an_entity, [*(entity.columns if entity else ()), result.recipe.group or ""]))
    columns = [column for column in rate_used_columns(result, progress) if column.name not in ids]
    leaks = leak_warnings(columns, result, catalogue)
    warnings = [*leaks, earlier and earlier.note, entity, _time_ignored(result)]
    strong = [column for column in columns if column.rating.auc >= _LEAST_STRONG_AUC]
    return Guards(
        tuple(_with_placement_hint(note, result) for note in warnings if note),
        tuple((column.name, column.rating.auc) for column in strong[:_MOST_STRONG_COLUMNS]),
        leaves_rows_out=earlier is not None and earlier.is_synthetic is not None,
    )


def _with_placement_hint(warning: Note, result: Result) -> Note:
    """Add where a remedy's step must go. A click places it, but on the command line the analyst must."""
    adds_step = any(remedy.flag.startswith("--step") for remedy in warning.remedies)
    if adds_step and len(result.outcomes) > result.head:
        return replace(warning, flag=Message("Put it before the other steps"))
    return warning


def _numeric_target(target: StageColumn, result: Result, catalogue: Catalogue) -> Note | None:
    count = len(result.first.class_names)
    if count <= _MOST_FRACTIONAL_GRADES or not arrow.is_numeric(target.base.values):
        return None
    has_fractions = (finite_values(arrow.floats(target.levels.values)) % 1).any()
    if not has_fractions and (count <= _MOST_WHOLE_GRADES or names_a_class(target.name)):
        return None
    values = finite_values(arrow.floats_as_shown(target.base.values))
    middle = float(np.quantile(values, 0.5, method="lower"))
    rule = f"{Formula.column(target.name)} {'>' if middle < values.max() else '>='} {Formula.literal(middle)}"
    is_from_file = target.base is getattr(result.opened.target, "base", None)

    def with_classes(recipe: RecipeSpec) -> RecipeSpec:
        step = BuiltIns(catalogue).step("make_target", name=target.name, formula=rule)
        return recipe.but(target=None, guess_target=False).with_step(step, result.head)

    flags = command_line("--step", "make_target", f"formula={rule}")
    return Note.of(
        "numeric_target",
        "The target {columns} is a measurement, so each of its {count} values became a class. "
        "Group the values, for example into high and low.",
        "warning",
        columns=[target.name],
        remedies=[Remedy(Message("Make two classes"), with_classes, flags)] if is_from_file else [],
        count=count,
    )


def _repeated_entity(result: Result) -> Note | None:
    """Warn of a repeated ID that the split does not group by, as the analyst chose or it has few values."""
    rule = result.split
    ids = repeated_ids(result.opened)
    crossing = [column for column in ids if rule.group is None or _crosses(column, rule.group)]
    if not crossing or rule.times is not None:
        return None
    name = crossing[0].name
    grouped = partial(RecipeSpec.with_group, column=name)
    return Note.of(
        "repeated_entity",
        "Rows with the same {columns} can be in both the training and test sets. "
        "This makes scores look better than they are.",
        "warning",
        columns=[name],
        remedies=[Remedy(Message("Keep these rows together"), grouped, command_line("--group", name))],
    )


def _time_ignored(result: Result) -> Note | None:
    if result.split.times is not None:
        return None
    if not (dated := [column for column in result.opened.columns.values() if _is_dated(column)]):
        return None
    column = min(dated, key=lambda column: column.base.missing)
    return Note.of(
        "time",
        "{columns} contains dates. If the data changes over time, a random split makes scores look better "
        "than they are.",
        "warning",
        columns=[column.name],
        remedies=_ordering_remedies(column),
    )


def _crosses(column: StageColumn, group: StageColumn) -> bool:
    """Return whether it is finer than the groups and has a value in two, such as a patient in two wards."""
    if len(column.levels) <= len(group.levels):
        return False
    values = column.levels.codes
    groups = group.levels.codes
    last = np.empty(len(column.levels) + 1, groups.dtype)
    last[values] = groups
    return bool(((last[values] != groups) & (values != MISSING_CODE)).any())


def _is_dated(column: StageColumn) -> bool:
    cells = column.base
    if column.kind == "integer" and column.role != "target" and names_a_date(column.name):
        return (pc.min(cells.values).as_py() or 0) > _EARLIEST_NUMBERED_DATE
    if column.kind != "date" or column.role == "target" or names_a_birth_date(column.name):
        return False
    if pa.types.is_duration(cells.values.type) or cells.missing > len(cells.values) / 2:
        return False
    seen = as_text(arrow.sample(cells.values, 200)).drop_null()
    return len(seen.unique()) > 2 and not arrow.matches(seen, r"^\s*\d\d?:\d\d").all()  # Not times of day.


def _ordering_remedies(column: StageColumn) -> list[Remedy]:
    name = column.name
    order = column.base.date_order
    flag = command_line("--order-by", name)
    seen = as_text(arrow.sample(column.base.values, 200)).drop_null().to_pylist()
    days = [cell.strip().partition(" ")[0] for cell in seen]
    if order is None or not any(map(depends_on_order, days)) or order.found:
        return [Remedy(Message("Split by date"), partial(RecipeSpec.with_order, column=name), flag)]

    def ordered(first: DateOrder, recipe: RecipeSpec) -> RecipeSpec:
        return recipe.with_column(name, dates=first).with_order(name)

    return [
        Remedy(label, partial(ordered, first), f"{flag} {order.flag_for(first)}")
        for first, label in _BY_TIME.items()
    ]
