"""Hiding categories and gaps from a resampler that cannot handle them, and giving them to its new rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...api.context import Context, refusing_overflow
from ...api.errors import Refusal
from ...api.resampling.resampler import Resampler
from ...api.rows import CheckedRows, Rows
from ...numerics.arrays import NONE, Flags, Ints, take_rows
from ...numerics.distance import Metric
from ...numerics.equal_rows import first_equal
from ...numerics.search import nearest
from ...numerics.statistics import mean_and_sd


def simplified(rows: Rows, method: Resampler, context: Context) -> Rows:
    """The rows without whatever the method does not say that it handles."""
    if rows.category_names and not method.handles_categories:
        if not rows.number_names:
            raise Refusal(
                "It works only on numbers, and all features here are categories. Choose another method."
            )
        context.note(
            "categories_ignored",
            "It works only on numbers, so it ignores {columns}. New rows take those from their first parent.",
            columns=rows.category_names,
        )
        rows = replace(rows, categories=rows.categories[:, :0], category_names=())
    if not method.handles_gaps and (gaps := np.isnan(rows.numbers)).any():
        context.note(
            "gaps_seen_as_mean",
            "It cannot handle gaps, so it sees those in {columns} as the column's mean. "
            "Real rows keep their gaps, and new rows take their first parent's.",
            columns=[rows.number_names[j] for j in np.flatnonzero(gaps.any(axis=0))],
        )
        means = np.array([mean_and_sd(column)[0] for column in rows.numbers.T])
        rows = replace(rows, numbers=np.where(gaps, means, rows.numbers))
    return rows


def restored(
    added: Sequence[CheckedRows], rows: Rows, shown: Rows, is_real: Flags, context: Context
) -> tuple[CheckedRows, ...]:
    """The new rows that were made from `shown`, with their first parents' categories and gaps."""
    if orphans := sum(np.count_nonzero(batch.parents[:, 0] == NONE) for batch in added):
        context.note(
            "parents_guessed",
            "It names no parent for {count:# new row|# new rows}, so the nearest real row of the same class "
            "stands in as the first parent.",
            count=orphans,
        )
    hidden, batches = shown.category_names != rows.category_names, []
    for done, batch in enumerate(added):
        parents = _with_first_parents(batch, shown, is_real, context.turn(done, len(added)))
        firsts = parents[:, 0]
        gaps = np.isnan(take_rows(rows.numbers, firsts)) & ~np.isnan(take_rows(shown.numbers, firsts))
        categories = take_rows(rows.categories, firsts) if hidden else batch.categories
        numbers = np.where(gaps, np.nan, batch.numbers)
        batches.append(replace(batch, numbers=numbers, categories=categories, parents=parents))
    return tuple(batches)


def _with_first_parents(batch: CheckedRows, shown: Rows, is_real: Flags, context: Context) -> Ints:
    is_orphan = batch.parents[:, 0] == NONE
    if not is_orphan.any():
        return batch.parents
    parents, labels = batch.parents.astype(np.intp), np.unique(batch.labels[is_orphan])
    metric = Metric.over(shown.numbers, standardised=True)
    for done, label in enumerate(labels):
        orphans, own = np.flatnonzero(is_orphan & (batch.labels == label)), shown.labels == label
        # Earlier steps may have left the class only new rows, or none.
        among = np.flatnonzero(next(one for one in (own & is_real, own, np.ones_like(own)) if one.any()))
        with refusing_overflow():
            pool = metric.place(shown.numbers, shown.categories, among)
            asking = metric.place(batch.numbers, batch.categories, orphans)
        part = context.turn(done, len(labels))
        found = nearest(asking, pool, 1, part.progress)[0][:, 0]
        parents[orphans, 0] = among[
            _any_equal(found, first_equal(pool.numbers, pool.categories), context.rng)
        ]
    return parents


def _any_equal(found: Ints, groups: Ints, rng: np.random.Generator) -> Ints:
    """Rows that look equal may differ in what is hidden, so each gets its turn."""
    order = np.argsort(groups, kind="stable")
    starts, ends = (np.searchsorted(groups[order], groups[found], side) for side in ("left", "right"))
    return order[rng.integers(starts, ends)]
