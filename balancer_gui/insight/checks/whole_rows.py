"""Checks on whole new rows. Each gives its topic, its finding, and whether that stands out."""

from itertools import combinations

import numpy as np
import pyarrow as pa

from ...api.phrases import counted, shortened
from ...engine.stages.stage import Block, Stage
from ...numerics.arrays import NONE, Ints, join_rows
from ...numerics.distance import Metric
from ...numerics.equal_rows import first_equal
from ...numerics.progress import Progress
from ...numerics.search import nearest
from ..sampling import sample

Found = tuple[str, str, bool] | None

_MOST_COMPARED = 1000
_MOST_HASHED = 200_000


def unseen_combinations(stage: Stage, real: Block, progress: Progress) -> Found:
    if len(stage.category_names) < 2:
        return None
    codes = join_rows([real.categories, stage.new.categories])
    unseen = np.flatnonzero(_unseen(codes, len(real), progress))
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
    for pair in combinations(range(min(len(stage.category_names), 30)), 2):
        progress(0.9)
        both = join_rows([real.categories[:, pair], stage.new.categories[:, pair][unseen[:5000]]])
        if (odd := _unseen(both, len(real), progress)).any():
            values = [_value(stage, j, int(stage.new.categories[unseen[odd.argmax()], j])) for j in pair]
            return "Combinations", f"{text}, such as {values[0]} with {values[1]}.", True
    return "Combinations", f"{text}.", True


def duplicates(stage: Stage, real: Block, progress: Progress) -> Found:
    progress(0)
    new = sample(stage.new, _MOST_HASHED)
    rows = Block.join([real.where(np.isin(real.labels, np.unique(new.labels))), new])
    firsts = first_equal(rows.numbers, np.column_stack([rows.categories, rows.labels]))
    count = int((firsts != np.arange(len(rows)))[-len(new) :].sum())
    among = f"of {len(new):,} {'new rows' if new is stage.new else 'sampled new rows'}"
    if not count:
        return "Duplicates", f"None {among} repeats another row.", False
    text = f"{count:,} {among} ({count / len(new):.1%}) repeat another row exactly, and so add only weight."
    return "Duplicates", text, count > 0.05 * len(new)


def strangers(stage: Stage, real: Block, progress: Progress) -> Found:
    real, new = real.where(real.labels != NONE), sample(stage.new, _MOST_COMPARED)
    numbers = np.where(np.isinf(real.numbers), np.nan, real.numbers) if _has_infinity(real) else real.numbers
    metric = Metric.over(numbers, standardised=True)
    progress(0.1)
    pool = metric.place(numbers, real.categories, np.arange(len(real)))
    finite = np.where(np.isinf(new.numbers), np.nan, new.numbers)
    asking = metric.place(finite, new.categories, np.arange(len(new)))
    found, squared = nearest(asking, pool, min(2, len(real)), progress.part(0.3, 0.9))
    at_home = real.labels[found[:, 0]] == new.labels
    # A new row that is just as near to its own class is at home too.
    tied = ~at_home & (squared[:, -1] == squared[:, 0])
    for label in np.intersect1d(new.labels[tied], real.labels):
        rows, own = np.flatnonzero(tied & (new.labels == label)), np.flatnonzero(real.labels == label)
        _, to_own = nearest(asking.take(rows), pool.take(own), 1, progress.part(0.9, 1))
        at_home[rows] = to_own[:, 0] <= squared[rows, 0]
    share = 1 - at_home.mean()
    among = "new rows" if new is stage.new else f"{len(new):,} sampled new rows"
    text = f"For {share:.0%} of the {among}, the nearest real row is of another class."
    advice = " They may blur the border between the classes: try a smaller k, or add a cleaning step."
    return "Surroundings", text + advice * bool(share > 0.25), bool(share > 0.25)


def _has_infinity(rows: Block) -> bool:
    return any(np.isinf(column).any() for column in rows.numbers.T)


def _unseen(codes: Ints, real_count: int, progress: Progress) -> np.typing.NDArray[np.bool_]:
    """Which of the rows after the first `real_count` equal none of those."""
    keys, span = np.zeros(len(codes), np.int64), 1
    for column in codes.T:
        progress(0.5)
        levels = int(column.max()) + 2
        if span * levels >= 2**62:
            keys, span = _numbered(keys), len(keys)
        keys, span = keys * levels + column + 1, span * levels
    keys = _numbered(keys)
    return keys[real_count:] > keys[:real_count].max()


def _numbered(keys: Ints) -> np.typing.NDArray[np.int64]:
    """Distinct keys count up in the order in which they first appear."""
    return np.asarray(pa.array(keys).dictionary_encode().indices).astype(np.int64)


def _value(stage: Stage, position: int, code: int) -> str:
    name = stage.category_names[position]
    value = "missing" if code == NONE else f"'{shortened(stage.table.columns[name].levels.names[code], 30)}'"
    return f"'{name}' = {value}"
