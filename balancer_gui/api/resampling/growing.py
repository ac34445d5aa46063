"""Making new rows between real ones, as SMOTE and its kin do."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from ...numerics.arrays import Floats, Ints, take_rows
from ...numerics.neighbours import Neighbours
from ...numerics.parallel import in_parallel, slices
from ..context import Context
from ..rows import NewRows, Rows
from .amounts import Amount
from .resampler import Change

_STEEP_GROWTH = 20


def grow_classes(
    rows: Rows, amount: Amount, context: Context, make: Callable[[Ints, int, Context], NewRows]
) -> Change:
    """Bring each class up to the amount with `make(members, count, context)`. A lone row is copied."""
    asked = amount.grown(rows, context)
    added = []
    growing = np.flatnonzero(asked > rows.counts).tolist()
    for done, label in enumerate(growing):
        part = context.part(done / len(growing), (done + 1) / len(growing))
        part.progress(0)
        members, name = rows.members(label), rows.class_names[label]
        count = int(asked[label]) - len(members)
        if len(members) == 1:
            context.note(
                "lone_row",
                "Class {classes} has only 1 row, so its {count:# new row|# new rows} can only copy it.",
                merged="{notes} classes have only 1 row each, so their new rows can only copy it: {classes}.",
                classes=[name],
                count=count,
            )
            added.append(rows.copies(np.repeat(members, count)))
        else:
            added.append(make(members, count, part))
        if asked[label] > _STEEP_GROWTH * len(members):
            context.note(
                "steep_growth",
                "Class {classes} grows from {had} to {size} rows, over {times} times its size. "
                "New rows add no new information, so consider a smaller amount.",
                merged="{notes} classes grow to over {times} times their size: {classes}. "
                "New rows add no new information, so consider a smaller amount.",
                classes=[name],
                had=len(members),
                size=asked[label],
                times=_STEEP_GROWTH,
            )
    return Change(added=added, asked=asked)


def share_out(count: int, weights: Floats, rng: np.random.Generator) -> Ints:
    """`count` positions in `weights`, in order, each as often as its weight's share.

    What is left after the whole shares goes to distinct positions drawn at random.
    """
    exact = count * weights / weights.sum()
    shares = np.floor(exact).astype(np.intp)
    if left := count - int(shares.sum()):
        # An exponential race: each position wins with a chance that follows the fraction it is owed.
        owed = np.maximum(exact - shares, 1e-200)
        shares[np.argpartition(rng.standard_exponential(len(weights)) / owed, left - 1)[:left]] += 1
    return np.repeat(np.arange(len(weights)), shares)


def interpolate(
    rows: Rows,
    neighbours: Neighbours,
    seeds: Ints,
    context: Context,
    *,
    placement: Literal["line", "box"] = "line",
    categories: Literal["copy", "vote"] = "copy",
) -> NewRows:
    """A new row for each of `seeds` (positions in `neighbours.of`), towards a neighbour drawn at random.

    A row never goes more than halfway towards a neighbour of another class.
    """
    rng, count = context.rng, len(seeds)
    pairs = seeds * neighbours.k + rng.integers(neighbours.k, size=count)
    own_labels = rows.labels[neighbours.of]
    reach = np.where(rows.labels[neighbours.nearest] == own_labels[:, None], 1.0, 0.5)
    numbers = np.empty((count, rows.numbers.shape[1]), order="F")
    if placement == "box":
        for gaps in numbers.T:
            context.progress(0)
            rng.random(out=gaps)
    shared_gaps = rng.random(count) if placement == "line" else None

    def fill(position: int) -> None:
        column, made = rows.numbers[:, position], numbers[:, position]
        starts, ends = column[neighbours.of], column[neighbours.nearest]
        # Parents at opposite ends of the 64-bit range are further apart than a number can hold.
        if halved := np.isinf(ends - starts[:, None]).any():
            starts, ends = starts / 2, ends / 2
        steps = (ends - starts[:, None]) * reach
        steps[np.isnan(steps)] = 0.0  # A gap in the neighbour leaves the seed's value.
        gaps = made if shared_gaps is None else shared_gaps
        for part in slices(count, 2**16):  # Small enough to stay in the processor's cache.
            np.multiply(steps.take(pairs[part]), gaps[part], out=made[part])
            made[part] += starts.take(seeds[part])
        if halved:
            made *= 2

    list(in_parallel(fill, range(numbers.shape[1]), context.progress, worthwhile=count > 100_000))
    if categories == "vote":
        codes = _commonest(rows.categories, neighbours.nearest)
    else:
        codes = take_rows(rows.categories, neighbours.of)
    return NewRows(
        numbers=numbers,
        categories=take_rows(codes, seeds),
        labels=own_labels[seeds],
        parents=np.stack([neighbours.of[seeds], neighbours.nearest.take(pairs)]).T,
        region="segment" if placement == "line" else "box",
        neighbours=neighbours,
    )


def _commonest(categories: Ints, nearest: Ints) -> Ints:
    """Each category's commonest value among each row's neighbours. The nearer neighbour settles a tie."""
    winners = np.empty((len(nearest), categories.shape[1]), categories.dtype, order="F")
    for column, winner in zip(categories.T, winners.T, strict=True):
        codes = column[nearest]
        votes = sum((codes == voter[:, None] for voter in codes.T), np.zeros(codes.shape, np.int32))
        winner[:] = codes[np.arange(len(codes)), votes.argmax(axis=1)]
    return winners
