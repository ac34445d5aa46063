"""Setting real rows aside before any step. The choice depends on classes and groups, never on features."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...api.errors import Refusal
from ...api.notes import Note
from ...numerics.arrays import NONE, Flags, Floats, Ints
from ...numerics.equal_rows import first_equal
from .block import Block
from .schema import StageColumn
from .stage import Stage

_STREAM = 1
"""Keeps these draws apart from those of every step."""
_MANY_REPEATS = 0.05
_REPEATS = (
    "{share:.0%} of the test rows have the same features and class as a training row. If rows were entered "
    "twice, this flatters the scores. Drop the duplicates with no hold-out, export, and open that file."
)


def held_out(stage: Stage, share: float, group: StageColumn | None, seed: int) -> tuple[Stage, list[Note]]:
    if group is not None and group.role == "target":
        raise Refusal(
            f"'{group.name}' is the target, so it cannot be the group too. "
            "Choose a column that tells whose rows belong together, such as a customer's ID."
        )
    real = stage.real
    places, groups = stratified_places(real, group, seed)
    chosen = places < share
    if stage.target is not None and group is None:
        chosen &= real.labels != NONE
    left, had = (
        np.bincount(labels + 1, minlength=len(stage.counts) + 1)
        for labels in (real.labels[~chosen], real.labels)
    )
    for label in np.flatnonzero((left == 0) & (had > 0)) - 1:  # Each class keeps its last group for training.
        members = np.flatnonzero(real.labels == label)
        if label != NONE or stage.target is None:
            chosen &= groups != groups[members[places[members].argmax()]]
    if not chosen.any():
        too_few = f"groups in '{group.name}'" if group else "rows"
        raise Refusal(
            f"There are too few {too_few} to hold out {share * 100:g}% and keep every class for training. "
            f"Choose a larger share{' or another group column' if group else ''}."
        )
    after = replace(stage, real=real.where(~chosen), test=real.where(chosen))
    notes = [*_notes(stage, after, share, group)]
    if repeats := repeats_across(real, chosen.astype(np.intp), chosen):
        notes.append(repeats)
    return after, [replace(note, step="Hold-out") for note in notes]


def repeats_across(rows: Block, sides: Ints, tested: Flags) -> Note | None:
    """A warning, if many `tested` rows equal a row on another side of a split. Categories alone always do."""
    if not rows.numbers:
        return None
    firsts = first_equal(rows.number_matrix(), np.column_stack([rows.category_matrix(), rows.labels]))
    is_split = np.zeros(len(rows), bool)
    is_split[firsts[sides != sides[firsts]]] = True
    share = float(is_split[firsts[tested]].mean())
    return (
        Note.of("repeats_across_split", _REPEATS, "warning", share=share) if share > _MANY_REPEATS else None
    )


def stratified_places(rows: Block, group: StageColumn | None, seed: int) -> tuple[Floats, Ints]:
    """A random place from 0 to 1 for each row, such that any stretch holds about its share of each class.

    The rows of one group share a place. Also gives each row's group.
    """
    groups = _group_numbers(rows, group)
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


def _group_numbers(rows: Block, group: StageColumn | None) -> Ints:
    if group is None:
        return np.arange(len(rows))
    codes = group.levels.codes[rows.ids]
    alone = np.where(codes == NONE, codes.max() + 1 + np.arange(len(rows)), codes)
    return (np.cumsum(np.bincount(alone) > 0) - 1)[alone]


def _notes(whole: Stage, after: Stage, wanted: float, group: StageColumn | None) -> Iterator[Note]:
    if len(untested := np.flatnonzero((after.real_counts == whole.counts) & (whole.counts > 0))):
        template = "No test row has the class {classes}: there are too few to spare at this share."
        yield Note.of("class_untested", template, "warning", classes=[whole.class_names[j] for j in untested])
    if abs((share := len(after.test) / len(whole)) - wanted) > 0.25 * wanted:
        template = "{share:.0%} of the rows are held out, the nearest possible to {wanted:g}%."
        yield Note.of("share_missed", template, "warning", share=share, wanted=wanted * 100)
    if group is not None:
        if count := np.count_nonzero(group.levels.codes[whole.real.ids] == NONE):
            template = "{columns} is empty in {count:# row|# rows}. Each of those is a group of its own."
            yield Note.of("group_empty", template, "warning", columns=[group.name], count=count)
    elif whole.target is not None and (count := np.count_nonzero(whole.real.labels == NONE)):
        template = (
            "{count:# row|# rows} with no class cannot test a model, "
            "and {count:stays|stay} with the training rows."
        )
        yield Note.of("rows_without_class", template, "warning", columns=[whole.target.name], count=count)
