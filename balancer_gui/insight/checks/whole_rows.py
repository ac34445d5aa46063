"""Checks on whole new rows. Each gives its topic, its finding, and whether that stands out."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from ...api.context import refusing_overflow
from ...api.phrases import counted, in_quotes, shortened
from ...engine.stages.block import Block
from ...engine.stages.stage import Stage
from ...numerics.arrays import NONE, Flags, Floats, Ints, column_runs
from ...numerics.distance import Metric
from ...numerics.equal_rows import combination_codes, first_equal
from ...numerics.progress import Progress
from ...numerics.search import nearest
from ..sampling import sample

Found = tuple[str, str, bool] | None

_MOST_COMPARED = 1000
_MOST_HASHED = 200_000


def unseen_combinations(stage: Stage, real: Block, progress: Progress) -> Found:
    if len(stage.category_names) < 2:
        return None
    unseen = np.flatnonzero(_unseen(real, stage.new, stage.category_names, progress))
    if not len(unseen):
        return (
            "Combinations",
            "Every combination of categories in the new rows is found in a real row.",
            False,
        )
    text = (
        f"{counted(len(unseen), 'new row has', 'new rows have')} a combination of categories that no "
        "real row has"
    )
    examples = stage.new.take(unseen[:5000])
    for pair in combinations(stage.category_names[:30], 2):
        if (odd := _unseen(real, examples, pair, progress.part(0.9, 0.9))).any():
            values = [_value(stage, name, int(examples.categories[name][odd.argmax()])) for name in pair]
            return "Combinations", f"{text}, such as {values[0]} with {values[1]}.", True
    return "Combinations", f"{text}.", True


def duplicates(stage: Stage, real: Block, progress: Progress) -> Found:
    progress(0)
    new = sample(stage.new, _MOST_HASHED)
    rows = Block.join([real.where(np.isin(real.labels, np.unique(new.labels))), new])
    firsts = first_equal(rows.number_matrix(), np.column_stack([rows.category_matrix(), rows.labels]))
    count = int((firsts != np.arange(len(rows)))[-len(new) :].sum())
    among = f"of {len(new):,} {'new rows' if new is stage.new else 'sampled new rows'}"
    if not count:
        return "Duplicates", f"None {among} repeats another row.", False
    text = f"{count:,} {among} ({count / len(new):.1%}) repeat another row exactly, and so add only weight."
    return "Duplicates", text, count > 0.05 * len(new)


def strangers(stage: Stage, real: Block, progress: Progress) -> Found:
    real, new = real.where(real.labels != NONE), sample(stage.new, _MOST_COMPARED)
    numbers = _finite(real.number_matrix())
    metric = Metric.over(numbers, standardised=True)
    progress(0.1)
    with refusing_overflow():
        pool = metric.place(numbers, real.category_matrix(), np.arange(len(real)))
        asking = metric.place(_finite(new.number_matrix()), new.category_matrix(), np.arange(len(new)))
    # A new row lies beside its parents whatever the table, so they say nothing.
    parents = _real_parents(stage, new.ids)

    def nearest_other(rows: Ints, among: Ints, part: Progress) -> Floats:
        """The squared distance to the nearest of these real rows that is no parent."""
        if not len(among):
            return np.full(len(rows), np.inf)
        found, squared = nearest(
            asking.take(rows), pool.take(among), min(parents.shape[1] + 1, len(among)), part
        )
        is_parent = (real.ids[among][found][:, :, None] == parents[rows, None, :]).any(axis=2)
        return np.where(is_parent, np.inf, squared).min(axis=1)

    to_any = nearest_other(np.arange(len(new)), np.arange(len(real)), progress.part(0.3, 0.8))
    at_home = np.zeros(len(new), bool)
    for label in np.unique(new.labels):  # One that is just as near to its own class is at home too.
        rows, own = np.flatnonzero(new.labels == label), np.flatnonzero(real.labels == label)
        at_home[rows] = nearest_other(rows, own, progress.part(0.8, 1)) <= to_any[rows]
    share = 1 - at_home.mean()
    among = "new rows" if new is stage.new else f"{len(new):,} sampled new rows"
    text = (
        f"For {share:.0%} of the {among}, the nearest real row, apart from their parents, "
        "is of another class."
    )
    if share > 0.25:
        text += " They may blur the border between the classes: try a smaller k, or add a cleaning step."
    return "Surroundings", text, bool(share > 0.25)


def _real_parents(stage: Stage, ids: Ints) -> Ints:
    """For each new row. A parent that is new itself gives way to its own two."""
    parents = stage.lineage.parents(ids)
    if (parents < stage.source_rows).all():
        return parents
    return np.hstack([parents, *map(stage.lineage.parents, parents.T)])


def _finite(numbers: Floats) -> Floats:
    has_infinity = any(np.isinf(run).any() for run in column_runs(numbers))
    return np.where(np.isinf(numbers), np.nan, numbers) if has_infinity else numbers


def _unseen(real: Block, new: Block, names: Sequence[str], progress: Progress) -> Flags:
    """Which new rows have a combination of these categories that no real row has."""

    def columns() -> Iterator[Ints]:
        for name in names:
            progress(0.5)
            yield np.concatenate([real.categories[name], new.categories[name]])

    codes = combination_codes(columns(), len(real) + len(new))
    return codes[len(real) :] > codes[: len(real)].max()


def _value(stage: Stage, name: str, code: int) -> str:
    value = (
        "missing" if code == NONE else f"{in_quotes(shortened(stage.columns[name].levels.names[code], 30))}"
    )
    return f"{in_quotes(name)} = {value}"
