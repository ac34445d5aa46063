"""Running one resampler on a stage, and holding it to the five promises."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...api.context import Context
from ...api.errors import Refusal
from ...api.phrases import counted, quoted
from ...api.resampling.resampler import CheckedChange, Resampler, checked_change
from ...api.rows import CheckedRows, Rows
from ...numerics.arrays import NONE, Flags, Ints, take_rows
from ...numerics.statistics import mean_and_sd
from ..stages.stage import Block, Stage


def resample(stage: Stage, method: Resampler, context: Context) -> tuple[Stage, Ints | None]:
    """The stage after the step, and the class sizes that it asked for."""
    rows = _usable_rows(stage, context.warn)
    shown = _simplified(rows, method, context.warn)
    change = checked_change(method.resample(shown, context), shown)
    if shown is not rows:
        change = replace(change, added=tuple(_restored(batch, rows, shown) for batch in change.added))
    after = _changed(stage, change, method.title, context.warn)
    if change.asked is not None:
        for name, asked, achieved in zip(rows.class_names, change.asked, after.counts, strict=True):
            if asked != achieved:
                context.warn(
                    f"Class '{name}' ends with {counted(achieved, 'row')}, "
                    f"where the amount asked for {asked:,}."
                )
    return after, change.asked


def _usable_rows(stage: Stage, warn: Callable[[str], None]) -> Rows:
    if stage.table.target is None:
        raise Refusal("There is no class to balance. Choose the column that holds the classes as the target.")
    if not stage.number_names and not stage.category_names:
        raise Refusal(
            "There is no usable column: all but the target are carried. "
            "Make at least one number or category column a feature."
        )
    offer, target = stage.offer, stage.table.target.name
    if not len(offer.rows):
        raise Refusal(
            f"There is no class to balance: '{target}' is empty in every row. Choose another target."
        )
    if unlabelled := len(stage) - len(offer.rows):
        warn(
            f"'{target}' is empty in {counted(unlabelled, 'row')}. Such rows take no part, and pass through."
        )
    if offer.infinite:
        warn(f"Infinite values in {quoted(offer.infinite)} count as missing here. The real rows keep them.")
    return offer.rows


def _simplified(rows: Rows, method: Resampler, warn: Callable[[str], None]) -> Rows:
    """The rows without whatever the method does not say that it handles."""
    if rows.category_names and not method.handles_categories:
        if not rows.number_names:
            raise Refusal(
                "It works only on numbers, and all features here are categories. Choose another method."
            )
        warn(
            f"It works only on numbers, so it ignores {quoted(rows.category_names)}. "
            "New rows take those from their first parent."
        )
        rows = replace(rows, categories=rows.categories[:, :0], category_names=())
    if not method.handles_gaps and (gaps := np.isnan(rows.numbers)).any():
        gappy = [rows.number_names[j] for j in np.flatnonzero(gaps.any(axis=0))]
        warn(
            f"It cannot handle gaps, so it sees those in {quoted(gappy)} as the column's mean. "
            "Real rows keep their gaps, and new rows take their first parent's."
        )
        means = np.array([mean_and_sd(column)[0] for column in rows.numbers.T])
        rows = replace(rows, numbers=np.where(gaps, means, rows.numbers))
    return rows


def _restored(batch: CheckedRows, rows: Rows, shown: Rows) -> CheckedRows:
    seeds = batch.parents[:, 0]
    if (seeds == NONE).any():
        raise Refusal(
            "It does not tell which row each new row grew from, "
            "so their categories and gaps cannot be filled in. "
            "Make category columns carried and fill the gaps first, or choose another method."
        )
    hidden = shown.category_names != rows.category_names
    gaps = np.isnan(take_rows(rows.numbers, seeds)) & ~np.isnan(take_rows(shown.numbers, seeds))
    return replace(
        batch,
        numbers=np.where(gaps, np.nan, batch.numbers),
        categories=take_rows(rows.categories, seeds) if hidden else batch.categories,
    )


def _changed(stage: Stage, change: CheckedChange, title: str, warn: Callable[[str], None]) -> Stage:
    offer, lineage, made = stage.offer, stage.lineage, []
    for batch in change.added:
        ids = np.arange(lineage.next_id, lineage.next_id + len(batch.labels))
        made.append(Block(ids, batch.numbers, batch.categories, batch.labels))
        lineage = lineage.with_birth(title, batch, offer.rows, offer.ids)
    new = Block.join([stage.new, *made])
    if not len(change.dropped):
        return replace(stage, new=new, lineage=lineage)
    ids = np.concatenate([offer.ids, *(block.ids for block in made)])
    labels = np.concatenate([offer.rows.labels, *(block.labels for block in made)])
    gone: Flags = np.zeros(lineage.next_id, bool)
    gone[ids[_sparing_last_rows(change.dropped, labels, stage.class_names, warn)]] = True
    removed = Block.join([stage.removed, stage.real.where(gone[stage.real.ids]), new.where(gone[new.ids])])
    return replace(
        stage,
        real=stage.real.where(~gone[stage.real.ids]),
        new=new.where(~gone[new.ids]),
        removed=removed.take(np.argsort(removed.ids, kind="stable")) if len(stage.removed) else removed,
        lineage=lineage.with_removal(title, np.flatnonzero(gone)),
    )


def _sparing_last_rows(
    dropped: Ints, labels: Ints, names: tuple[str, ...], warn: Callable[[str], None]
) -> Ints:
    had, lost = (np.bincount(part, minlength=len(names)) for part in (labels, labels[dropped]))
    emptied = (lost == had) & (had > 0)
    for label in np.flatnonzero(emptied):
        warn(f"Class '{names[label]}' would lose every row, so none of its rows are removed.")
    return dropped[~emptied[labels[dropped]]]
