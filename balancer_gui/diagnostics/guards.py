"""Warnings about the common ways in which scores flatter a model, each with its remedy."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Result
from ..messages import Note, in_quotes, listed, shortened
from ..numerics.progress import SILENT, Progress
from ..tables.columns.names import names_an_entity
from .leaks import leak_warnings, surviving_columns
from .numeric_target import numeric_target
from .split_guards import repeated_entity, time_ignored

__all__ = ["Guards", "as_warnings", "guards_of"]

_MOST_STRONG = 3
_WEAK = 0.6


@dataclass(frozen=True)
class Guards:
    warnings: tuple[Note, ...] = ()
    """The gravest first."""
    strongest: tuple[tuple[str, float], ...] = ()
    """The features that tell the class best on their own, each with its ROC-AUC."""
    leaves_rows_out: bool = False
    """One warning is of synthetic rows that take no part, and so cannot make scores too good."""

    @property
    def are_unsettled(self) -> bool:
        return len(self.warnings) > self.leaves_rows_out

    @property
    def question(self) -> str:
        """No rule can find a column that is filled in only after the outcome, so the analyst is asked."""
        if not self.strongest:
            return ""
        names = listed([f"{in_quotes(shortened(name, 40))}" for name, _ in self.strongest])
        subject = "columns are" if len(self.strongest) > 1 else "column is"
        return (
            f"The strongest {subject} {names}. When does {'each' if len(self.strongest) > 1 else 'it'} "
            "become known? If only after the outcome, every score is too good."
        )

    @property
    def measurement(self) -> Note | None:
        """The warning that the target holds no classes, if there is one."""
        return next((warning for warning in self.warnings if warning.kind == "numeric_target"), None)

    def leading(self, notes: Iterable[Note]) -> list[Note]:
        """The warnings, then these notes. Those about a measurement's many classes would only bury that."""
        kept = [note for note in notes if note.blocks or not (self.measurement and note.classes)]
        asked = {note.kind for note in kept if note.blocks}
        return [*(warning for warning in self.warnings if warning.kind not in asked), *kept]

    def to_json(self) -> dict[str, Any]:
        return {
            "warnings": as_warnings(self.warnings),
            "strongest_columns": [{"column": name, "roc_auc": auc} for name, auc in self.strongest],
        }


def as_warnings(notes: Iterable[Note]) -> list[dict[str, Any]]:
    """Return notes as the command line's JSON lists them under "warnings"."""
    return [
        {"kind": note.kind, "column": next(iter(note.columns), None), "text": note.with_flags()}
        for merged in notes
        for note in merged.details or (merged,)
    ]


def guards_of(result: Result, catalogue: Catalogue, progress: Progress = SILENT) -> Guards:
    if result.first.target is None:
        return Guards()
    if measured := numeric_target(result, catalogue):
        return Guards((_placed(measured, result),))
    earlier, entity = result.split.earlier_balancing, repeated_entity(result)
    # A patient's ID tells the class of their own rows, which is no leak once those are kept together.
    ids = set(filter(names_an_entity, [*(entity.columns if entity else ()), result.recipe.group or ""]))
    columns = [one for one in surviving_columns(result, progress) if one.name not in ids]
    warnings = [
        *leak_warnings(columns, result, catalogue),
        earlier and earlier.note,
        entity,
        time_ignored(result),
    ]
    strongest = sorted((one for one in columns if one.rating.auc >= _WEAK), key=lambda one: -one.rating.auc)
    return Guards(
        tuple(_placed(note, result) for note in warnings if note),
        tuple((one.name, one.rating.auc) for one in strongest[:_MOST_STRONG]),
        leaves_rows_out=earlier is not None and earlier.made is not None,
    )


def _placed(warning: Note, result: Result) -> Note:
    """A click puts a remedy's step in its place. On the command line, the analyst must."""
    adds_step = any(remedy.flag.startswith("--step") for remedy in warning.remedies)
    has_later_steps = len(result.outcomes) > result.head
    return (
        replace(warning, flag="Put it before the other steps") if adds_step and has_later_steps else warning
    )
