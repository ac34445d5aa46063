"""Advice, computed from the table, each with a one-click remedy."""

from collections.abc import Collection
from itertools import islice

from ..diagnostics.guards import guards_of
from ..diagnostics.note_order import has_misspelt_classes
from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Result
from ..evaluation.recommendation import Recommendation
from ..numerics.progress import SILENT, Progress
from . import on_classes, on_columns, on_missing, on_preparing, on_steps
from .adviser import Advice, Adviser

__all__ = ["Advice", "advise"]

_MOST = 4
_RULES = (
    on_missing.looks_missing,
    on_preparing.tiny_classes,
    on_steps.fitted_twice,
    on_steps.wholeness_lost,
    on_steps.squeezed_by_outlier,
    on_steps.zeros_moved,
    on_steps.not_bell_shaped,
    on_classes.out_of_balance,
    on_preparing.rows_without_class,
    on_preparing.gaps,
    on_columns.different_scales,
    on_columns.lone_outlier,
    on_columns.skewed,
)
"""Most important first."""
_ON_CLASSES = (on_preparing.tiny_classes, on_classes.out_of_balance)
_MOST_OF = {on_missing.looks_missing: 2}
"""A table often has a word for it and a number."""


def advise(
    result: Result,
    catalogue: Catalogue,
    dismissed: Collection[str] = (),
    progress: Progress = SILENT,
    recommendation: Recommendation | None = None,
) -> list[Advice]:
    """The guards' warnings, and then only a few pieces of advice, from most rules only one."""
    guards = guards_of(result, catalogue, progress)
    warnings = [Advice.about(note) for note in guards.warnings]
    adviser, given = Adviser(result, catalogue, progress, recommendation), list[Advice]()
    doubts_classes = guards.measurement or has_misspelt_classes(result)
    for rule in _RULES:
        progress(0)
        if len(given) < _MOST and not (doubts_classes and rule in _ON_CLASSES):
            given += islice(
                (advice for advice in rule(adviser) if advice.key not in dismissed), _MOST_OF.get(rule, 1)
            )
    return [one for one in warnings if one.key not in dismissed] + given[:_MOST]
