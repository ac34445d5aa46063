"""Collects the warnings on misleading scores, and advice such as to scale or fill a column, with remedies."""

from collections.abc import Collection
from itertools import islice

from ..diagnostics.guards import guards_of
from ..diagnostics.note_order import has_misspelt_classes
from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Result
from ..evaluation.recommendation import Recommendation
from ..numerics.progress import SILENT, Progress
from . import on_classes, on_missing, on_normalising, on_sheets
from .adviser import Advice, Adviser

__all__ = ["Advice", "advise"]

_MOST_PIECES = 4
_RULES = (
    on_missing.looks_missing,
    on_classes.tiny_classes,
    on_sheets.other_sheets,
    on_normalising.fitted_twice,
    on_normalising.wholeness_lost,
    on_normalising.squeezed_by_outlier,
    on_normalising.zeros_moved,
    on_normalising.not_bell_shaped,
    on_classes.out_of_balance,
    on_classes.rows_without_class,
    on_missing.missing_values,
    on_normalising.different_scales,
    on_normalising.lone_outlier,
    on_normalising.skewed,
)
"""The most important comes first."""
_RULES_ON_CLASS_SIZES = (on_classes.tiny_classes, on_classes.out_of_balance)
_MOST_FROM_RULE = {on_missing.looks_missing: 2}
"""A table often has both a word and a number that mean missing."""


def advise(
    result: Result,
    catalogue: Catalogue,
    dismissed: Collection[str] = (),
    progress: Progress = SILENT,
    recommendation: Recommendation | None = None,
) -> list[Advice]:
    """Return the guards' warnings, then a few pieces of advice, without any that were dismissed."""
    guards = guards_of(result, catalogue, progress)
    warnings = [Advice.about(note) for note in guards.warnings]
    is_followed = recommendation is not None and recommendation.candidate.plan.recipe == result.recipe
    adviser = Adviser(result, catalogue, progress, recommendation if is_followed else None)
    doubts_classes = guards.numeric_target or has_misspelt_classes(result)
    pieces: list[Advice] = []
    for rule in _RULES:
        progress(0)
        if len(pieces) < _MOST_PIECES and not (doubts_classes and rule in _RULES_ON_CLASS_SIZES):
            wanted = (advice for advice in rule(adviser) if advice.key not in dismissed)
            pieces += islice(wanted, _MOST_FROM_RULE.get(rule, 1))
    return [warning for warning in warnings if warning.key not in dismissed] + pieces[:_MOST_PIECES]
