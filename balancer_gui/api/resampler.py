"""Defines `Resampler`, the base class of methods that add or remove rows, and checks its `Change`.

It also has the helpers that oversamplers share, to grow each class and to make rows between real ones.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from ..messages import Refusal
from ..numerics.arrays import Floats, Ints, take_rows
from ..numerics.equal_rows import first_equal
from ..numerics.neighbours import Neighbours
from ..numerics.parallel import in_parallel, slices
from .amounts import Amount
from .array_checks import MalformedResult, checked_floats, checked_integers
from .context import Context
from .method import Method, Purpose
from .rows import CheckedRows, NewRows, Rows, checked_rows

_STEEP_GROWTH = 20
_CELLS_AT_ONCE = 2**15


class Resampler(Method):
    purpose = Purpose.OTHER_RESAMPLER
    handles_categories: ClassVar[bool] = False
    """Unless this is set, it is given no categories, and a synthetic row inherits its first parent's."""
    handles_gaps: ClassVar[bool] = False
    """Unless set, missing values reach it as means, and a synthetic row inherits its first parent's gaps."""
    needs_features: ClassVar[bool] = True
    """Unset it if the method looks only at the classes. It then runs on a table of free text, too."""
    compares_columns: ClassVar[bool] = False
    """Set it if the method uses `Rows.first_duplicate`. The analyst may then pick the columns to compare."""
    is_slow: ClassVar[bool] = False
    """Set it if the method takes many times as long as SMOTE. The window compares it only when asked."""

    @abstractmethod
    def resample(self, rows: Rows, context: Context) -> "Change": ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Change:
    """A resampler returns this, to say which rows to add and which to remove."""

    added: Sequence[NewRows] = ()
    dropped: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """These are the positions of the rows to remove. The added rows count on from the last given row."""
    asked: Ints | None = None
    """This is the size that the options asked for, by class. Balancer notes any class that misses it."""

    @classmethod
    def between(cls, rows: Rows, numbers: Floats, labels: Ints) -> "Change":
        """Return the change from `rows` to a resampled table in any order, as imbalanced-learn returns."""
        labels = checked_integers("labels", labels, (None,), 0, len(rows.class_names))
        numbers = checked_floats("numbers", numbers, (len(labels), rows.numbers.shape[1]))
        groups = first_equal(np.vstack([rows.numbers, numbers]), np.append(rows.labels, labels)[:, None])
        before, after = np.split(groups, [len(rows)])
        new = _surplus(after, before)
        added = [NewRows(numbers=numbers[new], labels=labels[new])] if len(new) else []
        return Change(added=added, dropped=_surplus(before, after))


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedChange(Change):
    added: tuple[CheckedRows, ...]


def checked_change(change: object, rows: Rows) -> CheckedChange:
    if not isinstance(change, Change):
        raise MalformedResult(f"resample returned {type(change).__name__}, not a Change")
    if not isinstance(change.added, list | tuple):
        raise MalformedResult("`added` must be a list of NewRows")
    added = tuple(checked_rows(batch, rows) for batch in change.added)
    total = len(rows) + sum(len(batch.labels) for batch in added)
    dropped = np.unique(checked_integers("dropped", change.dropped, (None,), 0, total))
    if total - len(dropped) > rows.capacity:
        raise Refusal.of(
            "too_many_cells",
            "The result would be over the limit of 500 million cells. Add fewer rows.",
        )
    asked = change.asked
    if asked is not None:
        asked = checked_integers("asked", asked, rows.counts.shape, 0, 2**62)
    return CheckedChange(added=added, dropped=dropped, asked=asked)


def _surplus(groups: Ints, others: Ints) -> Ints:
    """Return the positions in `groups` that are left once each of `others` has taken one of its group."""
    # Rows with equal numbers may differ in what the method did not see, so the earlier must not be favoured.
    order = np.lexsort((np.random.default_rng(0).random(len(groups)), groups))
    ordered = groups[order]
    taken = np.bincount(others, minlength=len(groups) + len(others))
    return np.sort(order[np.arange(len(order)) - np.searchsorted(ordered, ordered) >= taken[ordered]])


def grow_classes(
    rows: Rows, amount: Amount, context: Context, make: Callable[[Ints, int, Context], NewRows]
) -> Change:
    """Bring each class up to the amount with `make(members, count, context)`. A single row is copied."""
    asked = amount.grown(rows, context)
    added = []
    growing = np.flatnonzero(asked > rows.counts).tolist()
    for done, label in enumerate(growing):
        part = context.turn(done, len(growing))
        part.progress(0)
        members = rows.members(label)
        name = rows.class_names[label]
        count = int(asked[label]) - len(members)
        if len(members) == 1:
            context.note(
                "lone_row",
                "Class {classes} has only 1 row, so this step adds {count:# copy|# copies} of it.",
                merged="{notes} classes have only 1 row each, so this step adds copies of those rows: "
                "{classes}.",
                classes=[name],
                count=count,
            )
            added.append(rows.copies(np.repeat(members, count)))
        else:
            added.append(make(members, count, part))
        if asked[label] > _STEEP_GROWTH * len(members):
            context.note(
                "steep_growth",
                "Class {classes} goes from {had} to {size} rows, more than {times} times its size. "
                "Added rows contain no new information, so consider a smaller amount.",
                merged="{notes} classes become more than {times} times as large: {classes}. "
                "Added rows contain no new information, so consider a smaller amount.",
                classes=[name],
                had=len(members),
                size=asked[label],
                times=_STEEP_GROWTH,
            )
    return Change(added=added, asked=asked)


def share_out(count: int, weights: Floats, rng: np.random.Generator) -> Ints:
    """Return `count` sorted positions in `weights`, each as often as its share of the total weight.

    What is left after the whole shares goes to distinct positions that are drawn at random.
    """
    total = weights.sum()
    if count and not abs(total) > 0:
        raise MalformedResult("the weights for share_out add up to 0, or to no number")
    exact = count * weights / total
    shares = np.floor(exact).astype(np.intp)
    if left := count - int(shares.sum()):
        # In an exponential race, each position wins with a chance that follows the fraction it is owed.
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
    partners: Ints | None = None,
    gaps: Floats | float | None = None,
) -> NewRows:
    """Make a row at parent + step length × (partner − parent) for each parent in `seeds`.

    `seeds` are positions in `neighbours.of`. Each partner is a neighbour drawn at random, unless `partners`
    gives its position in `rows`. Step lengths are drawn at random, and go at most halfway towards another
    class, unless `gaps` gives one for all, one for each row or one for each cell. With a step length
    outside 0 to 1, a row still stays within each column's range.
    """
    count = len(seeds)
    width = rows.numbers.shape[1]
    parents = neighbours.of[seeds]
    # Synthetic row i lies between the rows starts[pairs[i]] and ends[pairs[i]].
    if partners is None:
        pairs = seeds * neighbours.k + context.rng.integers(neighbours.k, size=count)
        starts = np.repeat(neighbours.of, neighbours.k)
        ends = neighbours.nearest.ravel()
    else:
        pairs = np.arange(count)
        starts = parents
        ends = checked_integers("partners", partners, (count,), 0, len(rows))
    region: Literal["segment", "box"] | None = "segment" if placement == "line" else "box"
    if gaps is None:
        reach = np.where(rows.labels[starts] == rows.labels[ends], 1.0, 0.5)
        lengths = _draw_step_lengths(count, width, placement, context)
    else:
        reach = np.ones(len(starts))
        lengths = _checked_step_lengths(gaps, count, width)
        region = "box" if lengths.ndim == 2 else "segment"
        if ((lengths < 0) | (lengths > 1)).any():
            region = None
    numbers = lengths if lengths.ndim == 2 else np.empty((count, width), order="F")

    def fill(group: slice) -> None:
        columns = rows.numbers.T[group]
        made = numbers.T[group]
        origins = columns[:, starts]
        goals = columns[:, ends]
        # Parents at opposite ends of the 64-bit range are further apart than a number can hold.
        scales = np.where(np.isinf(goals - origins).any(axis=1, keepdims=True), 2.0, 1.0)
        if halved := (scales > 1).any():
            origins = origins / scales
            goals = goals / scales
        steps = (goals - origins) * reach
        steps[np.isnan(steps)] = 0.0  # Where the partner's value is missing, the parent's is kept.
        group_lengths = made if lengths.ndim == 2 else lengths[None]
        for part in slices(count, 2**16):  # A part this small stays in the processor's cache.
            np.multiply(steps.take(pairs[part], axis=1), group_lengths[:, part], out=made[:, part])
            made[:, part] += origins.take(pairs[part], axis=1)
        if halved:
            made *= scales
        if region is None:
            low, high = (end.reduce(columns, 1, keepdims=True) for end in (np.fmin, np.fmax))
            np.clip(made, low, high, out=made)

    column_groups = slices(width, _CELLS_AT_ONCE // max(count, len(starts), 1) or 1)
    list(in_parallel(fill, column_groups, context.progress, worthwhile=count > 100_000))
    if categories == "vote":
        codes = take_rows(_majority_vote(rows.categories, neighbours.nearest), seeds)
    else:
        codes = take_rows(rows.categories, parents)
    return NewRows(
        numbers=numbers,
        categories=codes,
        labels=rows.labels[parents],
        parents=np.stack([parents, ends.take(pairs)]).T,
        region=region,
        neighbours=neighbours,
    )


def _draw_step_lengths(count: int, width: int, placement: str, context: Context) -> Floats:
    if placement == "line":
        return context.rng.random(count)
    lengths = np.empty((count, width), order="F")
    for column in lengths.T:
        context.progress(0)
        context.rng.random(out=column)
    return lengths


def _checked_step_lengths(given: Floats | float, count: int, width: int) -> Floats:
    shape = (count, width) if np.ndim(given) == 2 else (count,)
    lengths = checked_floats("gaps", given if np.ndim(given) else np.full(count, given), shape)
    if not np.isfinite(lengths).all():
        raise MalformedResult("`gaps` holds missing or infinite values")
    return np.array(lengths, order="F")


def _majority_vote(categories: Ints, nearest: Ints) -> Ints:
    """Return each category's commonest value among each row's neighbours. The nearer one settles a tie."""
    winners = np.empty((len(nearest), categories.shape[1]), categories.dtype, order="F")
    for column, winner in zip(categories.T, winners.T, strict=True):
        codes = column[nearest]
        votes = sum((codes == voter[:, None] for voter in codes.T), np.zeros(codes.shape, np.int32))
        winner[:] = codes[np.arange(len(codes)), votes.argmax(axis=1)]
    return winners
