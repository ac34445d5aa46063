"""A table that was balanced before it was opened."""

import numpy as np
import pyarrow.compute as pc

from ...api.formulas.formula import Formula
from ...api.notes import Note, Remedy
from ...api.phrases import command_line
from ...engine.plugins.catalogue import Catalogue
from ...engine.result import Result
from ...engine.splitting.split_rule import origin_columns
from ...engine.stages.lookup import ORIGINS
from ...numerics import arrow
from ...numerics.arrays import NONE, Flags, Ints
from ...tables.columns.names import provenance_name
from ..shortcuts.built_in import BuiltIns
from ..shortcuts.placement import inserted

_LEAST_ROWS = 5
_FEW_GAPS = 0.05
_TOLD = (
    "This table is already balanced: {columns} does not mark {count:# row|# rows} as real. "
    "Such rows take no part in an evaluation, and are never held out. But a test row "
    "may be the parent of one, so a model that is trained on an export would be flattered."
)
_GUESSED = (
    "This table looks already balanced: {columns} is empty in {count} rows, all of the small classes, as new "
    "rows are. Such rows have close relatives among the others, so the scores are far too good. "
    "Open the table that this one was made from."
)


def already_balanced(result: Result, catalogue: Catalogue) -> Note | None:
    def warning(template: str, name: str, count: int, where: str) -> Note:
        remedy = Remedy(
            "Remove those rows",
            lambda _: inserted(result, BuiltIns(catalogue).step("remove_rows", where=where), 0),
            command_line("--step", "remove_rows", f"where={where}"),
        )
        return Note.of(
            "already_balanced", template, "warning", columns=[name], remedies=[remedy], count=count
        )

    first, opened = result.first, result.opened
    if origins := origin_columns(opened):
        count = int(result.split.made_earlier[first.real.ids].sum())
        spelled = [Formula.column(one.name) for one in origins]
        where = ", ".join(f'IF(ISBLANK({name}), TRUE, {name} <> "{ORIGINS[0]}")' for name in spelled)
        return warning(_TOLD, origins[0].name, count, f"OR({where})") if count else None
    for name, column in opened.columns.items():
        if column.role != "carried" or provenance_name(name) or column.untouched.missing < _LEAST_ROWS:
            continue
        assert first.classes is not None
        gaps = arrow.flags(pc.is_null(column.untouched.values, nan_is_null=True))
        made = _as_new_rows(gaps, first.classes.labels)
        if made is not None and (count := int(made[first.real.ids].sum() + made[first.test.ids].sum())):
            return warning(_GUESSED, name, count, f"ISBLANK({Formula.column(name)})")
    return None


def _as_new_rows(gaps: Flags, labels: Ints) -> Flags | None:
    """The empty rows, if they are just the last ones or make the classes equal, and are of the small ones."""
    if gaps.all():
        return None
    sizes, end = np.bincount(labels + 1)[1:], len(gaps) - int(gaps[::-1].argmin())
    if len(gaps) - end >= _LEAST_ROWS and gaps[:end].mean() <= _FEW_GAPS:
        made = np.arange(len(gaps)) >= end
    elif len(np.unique(sizes[sizes > 0])) == 1 and gaps.sum() >= 4 * _LEAST_ROWS:  # It was shuffled.
        made = gaps
    else:
        return None
    before, grown = np.bincount(labels[~made] + 1, minlength=len(sizes) + 1)[1:], np.unique(labels[made])
    are_small = NONE not in grown and ((before[grown] > 0) & (before[grown] < before.max())).all()
    return made if are_small else None
