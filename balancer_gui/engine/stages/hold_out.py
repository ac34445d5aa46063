"""Setting real rows aside before any step. The choice depends on classes and groups, never on features."""

from dataclasses import replace

import numpy as np

from ...api.errors import Refusal
from ...api.notes import Note
from ...api.phrases import counted, quoted
from ...numerics.arrays import NONE, Flags, Floats, Ints
from ...numerics.equal_rows import first_equal
from ...tables.table import Table, require_columns
from ..recipes.spec import HoldOut
from .stage import Block, Stage

_STREAM = 1
"""Keeps these draws apart from those of every step."""
_MANY_REPEATS = 0.05


def held_out(stage: Stage, wanted: HoldOut, seed: int) -> tuple[Stage, list[Note]]:
    real, table = stage.real, stage.table
    places, groups = stratified_places(real, table, wanted.group, seed)
    chosen = places < wanted.share
    if table.target is not None and wanted.group is None:
        chosen &= real.labels != NONE
    left, had = (
        np.bincount(labels + 1, minlength=len(stage.counts) + 1)
        for labels in (real.labels[~chosen], real.labels)
    )
    for label in np.flatnonzero((left == 0) & (had > 0)) - 1:  # Each class keeps its last group for training.
        members = np.flatnonzero(real.labels == label)
        if label != NONE or table.target is None:
            chosen &= groups != groups[members[places[members].argmax()]]
    if not chosen.any():
        too_few = f"groups in '{wanted.group}'" if wanted.group else "rows"
        raise Refusal(
            f"There are too few {too_few} to hold out {wanted.share * 100:g}% and keep every class "
            "for training. "
            f"Choose a larger share{' or another group column' if wanted.group else ''}."
        )
    after = replace(stage, real=real.where(~chosen), test=real.where(chosen))
    notes = [
        *_notes(after, wanted, had=stage.real_counts),
        repeats_across(real, chosen.astype(np.intp), chosen, "test"),
    ]
    return after, [Note.plain(f"Hold-out: {text}", "warning") for text in notes if text]


def repeats_across(rows: Block, sides: Ints, tested: Flags, called: str) -> str:
    """A warning, if many `tested` rows equal a row on another side of a split. Categories alone always do."""
    if not rows.numbers.shape[1]:
        return ""
    firsts = first_equal(rows.numbers, np.column_stack([rows.categories, rows.labels]))
    is_split = np.zeros(len(rows), bool)
    is_split[firsts[sides != sides[firsts]]] = True
    if (share := is_split[firsts[tested]].mean()) <= _MANY_REPEATS:
        return ""
    return (
        f"{share:.0%} of the {called} rows have the same features and class as a training row. If rows were "
        "entered twice, this flatters the scores. Drop the duplicates with no hold-out, export, and "
        "open that file."
    )


def stratified_places(rows: Block, table: Table, group: str | None, seed: int) -> tuple[Floats, Ints]:
    """A random place from 0 to 1 for each row, such that any stretch holds about its share of each class.

    The rows of one group share a place. Also gives each row's group.
    """
    groups = _group_numbers(rows, table, group)
    class_sizes = np.bincount(rows.labels + 1)
    class_sizes[0] = len(rows) + 1  # Having no class is never the reason for a group's place.
    rarity = np.argsort(np.argsort(class_sizes, kind="stable")).astype(np.int16)
    # A group counts for the rarest class in it, since that is the hardest to share out.
    strata = np.full(groups.max() + 1, len(rarity), np.int16)
    np.minimum.at(strata, groups, rarity[rows.labels + 1])
    sizes = np.bincount(groups)
    order = np.random.default_rng((seed, _STREAM)).permutation(len(sizes))
    order = order[np.argsort(strata[order], kind="stable")]
    totals = np.bincount(strata, sizes)
    ends = np.empty(len(sizes))
    ends[order] = np.cumsum(sizes[order])
    ends -= (np.cumsum(totals) - totals)[strata]
    return ((ends - sizes / 2) / totals[strata])[groups], groups


def _group_numbers(rows: Block, table: Table, group: str | None) -> Ints:
    if group is None:
        return np.arange(len(rows))
    require_columns([group], table.columns)
    if table.columns[group] is table.target:
        raise Refusal(
            f"'{group}' is the target, so it cannot be the group too. "
            "Choose a column that tells whose rows belong together, such as a customer's ID."
        )
    codes = table.columns[group].levels.codes[rows.ids]
    alone = np.where(codes == NONE, codes.max() + 1 + np.arange(len(rows)), codes)
    return (np.cumsum(np.bincount(alone) > 0) - 1)[alone]


def _notes(stage: Stage, wanted: HoldOut, had: Ints) -> list[str]:
    share, notes = len(stage.test) / len(stage.table), []
    if untested := [stage.class_names[j] for j in np.flatnonzero((stage.real_counts == had) & (had > 0))]:
        notes.append(
            f"No test row has the class {quoted(untested)}: there are too few to spare at this share."
        )
    if abs(share - wanted.share) > 0.25 * wanted.share:
        notes.append(
            f"{share:.0%} of the rows are held out, the nearest possible to {wanted.share * 100:g}%."
        )
    if wanted.group and (gaps := stage.table.columns[wanted.group].missing):
        notes.append(
            f"'{wanted.group}' is empty in {counted(gaps, 'row')}. Each of those is a group of its own."
        )
    if stage.table.target is not None and not wanted.group and (gaps := stage.table.target.missing):
        notes.append(
            f"{counted(gaps, 'row')} with no class cannot test a model, and stay with the training rows."
        )
    return notes
