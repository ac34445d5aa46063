"""A target that is a measurement, so that each of its values became a class."""

import numpy as np

from ..api.formula import Formula
from ..edits.built_in import BuiltIns
from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Result
from ..messages import Note, Remedy, command_line
from ..numerics import arrow
from ..numerics.statistics import present
from ..tables.columns.names import names_a_class

_MOST_FRACTIONS, _MOST_WHOLE = 10, 20
"""A target with no more values than this may be grades or codes."""


def _is_measurement(result: Result) -> bool:
    target, count = result.first.target, len(result.first.class_names)
    if target is None or count <= _MOST_FRACTIONS or not arrow.is_numeric(target.untouched.values):
        return False
    has_fractions = bool((present(arrow.floats(target.levels.values)) % 1).any())
    return has_fractions or (count > _MOST_WHOLE and not names_a_class(target.name))


def numeric_target(result: Result, catalogue: Catalogue) -> Note | None:
    if (target := result.first.target) is None or not _is_measurement(result):
        return None
    values = present(arrow.floats_as_shown(target.untouched.values))
    middle = float(np.quantile(values, 0.5, method="lower"))
    rule = f"{Formula.column(target.name)} {'>' if middle < values.max() else '>='} {Formula.literal(middle)}"
    is_from_file = target.untouched is getattr(result.opened.target, "untouched", None)

    def with_classes(recipe: RecipeSpec) -> RecipeSpec:
        step = BuiltIns(catalogue).step("make_target", name=target.name, formula=rule)
        return recipe.but(target=None, guess_target=False).with_step(step, result.head)

    flags = command_line("--step", "make_target", f"formula={rule}")
    return Note.of(
        "numeric_target",
        "The target {columns} is a measurement, so each of its {count} values has become a class. "
        "Make classes of it, such as the rows above and below a limit.",
        "warning",
        columns=[target.name],
        remedies=[Remedy("Make two classes", with_classes, flags)] if is_from_file else [],
        count=len(result.first.class_names),
    )
