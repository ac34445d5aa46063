"""Features that give the class away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..api.normalising.column_normaliser import ColumnNormaliser
from ..edits.placement import names_across
from ..edits.quick_edits import PointedColumns
from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Outcome, Result
from ..engine.stages.block import Block
from ..engine.stages.stage import Stage
from ..messages import Note, Remedy, command_line, in_quotes, merged
from ..numerics.arrays import NONE, Floats, Ints
from ..numerics.parallel import in_parallel, slices
from ..numerics.progress import Progress
from ..numerics.statistics import sample_positions

_FOLDS, _QUANTILES = 5, 20
_LEAST_ROWS = 10
"""A smaller class can be told apart by luck."""
_MOST_CLASSES, _MOST_LABELS = 50, 500
_SAMPLE, _OF_EACH_CLASS = 20_000, 300
_CELLS_AT_ONCE = 400_000
_SURE, _LEAST_SURE_ROWS, _PURE = 0.9, 20, 0.98
_LEAKING_AUC, _LEAKING_SHARE = 0.95, 0.25
_IF_LATE = "If it is filled in only after the outcome, the scores are too good, and a model must not use it."
_TELLS_ALL = "{columns} alone gives away which rows are {label!q} (ROC-AUC {auc:.2f}). " + _IF_LATE
_TELLS_SOME = (
    "{columns} alone picks out {share:.0%} of class {label!q}, with almost no other row. " + _IF_LATE
)
_MANY = (
    "{notes} columns each give the class away: {columns}. "
    "Any that is filled in only after the outcome makes the scores too good, and a model must not use it."
)


@dataclass(frozen=True)
class Rating:
    auc: float
    """For the class that it tells best, against the rest."""
    label: int
    sure_share: float
    """The largest share of a small class that it picks out with almost no other row."""
    sure_label: int


_rated: WeakKeyDictionary[Stage, dict[str, Rating]] = WeakKeyDictionary()
"""Most edits leave the first stage as it is."""


def ratings(rows: Block, names: Sequence[str], progress: Progress) -> dict[str, Rating]:
    """Of these features. There are none unless a class is large enough to judge by."""
    sizes = np.bincount(rows.labels + 1, minlength=1)[1:]
    judged = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= _LEAST_ROWS)][:_MOST_CLASSES]
    if not names or len(judged) < 2:
        return {}
    most = max(_SAMPLE, _OF_EACH_CLASS * len(rows) // int(sizes[judged[-1]]))
    positions = sample_positions(len(rows), most)
    positions = positions[rows.labels[positions] != NONE]
    rater = _Rater(rows.labels[positions], judged, len(sizes))
    numeric = [name for name in names if name in rows.numbers]
    at_once = max(_CELLS_AT_ONCE // max(len(positions), _FOLDS * _QUANTILES * len(judged)), 1)
    batches = [numeric[part] for part in slices(len(numeric), at_once)]
    batches += [[name] for name in names if name in rows.categories]

    def rate(batch: list[str]) -> list[Rating]:
        if batch[0] in rows.categories:
            return rater.of(_label_bins(rows.categories[batch[0]][positions])[None])
        return rater.of(_number_bins(np.stack([rows.numbers[name][positions] for name in batch])))

    found = in_parallel(rate, batches, progress, worthwhile=len(positions) >= _SAMPLE)
    by_name = {
        n: r for batch, rated in zip(batches, found, strict=True) for n, r in zip(batch, rated, strict=True)
    }
    return {name: by_name[name] for name in names}


class _Rater:
    def __init__(self, labels: Ints, judged: Ints, classes: int) -> None:
        """`judged` has the largest class first. All other classes count as one more."""
        self._judged, places = judged, np.full(classes, len(judged))
        places[judged] = np.arange(len(judged))
        order = np.random.default_rng(0).permutation(len(labels))
        folds = np.empty(len(labels), np.intp)
        folds[order[np.argsort(labels[order], kind="stable")]] = np.arange(len(labels)) % _FOLDS
        self._slots = places[labels] * _FOLDS + folds

    def of(self, bins: Ints) -> list[Rating]:
        """`bins` is columns by rows."""
        shape = (len(bins), len(self._judged) + 1, _FOLDS, int(bins.max()) + 1)
        cells = (np.arange(len(bins))[:, None] * shape[1] * _FOLDS + self._slots) * shape[3] + bins
        counts = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
        learned = counts.sum(2, keepdims=True) - counts
        overall = learned.sum(3, keepdims=True) / learned.sum((1, 3), keepdims=True)
        rates = (learned + overall) / (learned.sum(1, keepdims=True) + 1)  # As if with one more, usual row.
        others = counts.sum(1, keepdims=True) - counts
        rates, own, others = (
            part[:, :-1].reshape(len(bins), shape[1] - 1, -1) for part in (rates, counts, others)
        )
        sizes = np.maximum(own.sum(2), 1)
        hits, strays = ((part * (rates >= _SURE)).sum(2) for part in (own, others))
        is_sure = (hits + strays >= _LEAST_SURE_ROWS) & (hits >= _PURE * (hits + strays))
        shares = np.where(is_sure, hits / sizes, 0)
        shares[:, 0] = 0  # The largest class always has stretches to itself.
        order = np.argsort(rates, axis=2, kind="stable")
        own, others = (np.take_along_axis(part, order, 2) for part in (own, others))
        aucs = (own * (others.cumsum(2) - others / 2)).sum(2) / (sizes * others.sum(2))
        if not counts[0, 2:].any():  # Of two classes, the smaller is the one to name.
            aucs[:, 0] = 0
        return [
            Rating(
                float(auc.max()), self._judged[auc.argmax()], float(sure.max()), self._judged[sure.argmax()]
            )
            for auc, sure in zip(aucs, shares, strict=True)
        ]


def _number_bins(values: Floats) -> Ints:
    """Quantiles, with one bin for the gaps and one for the commonest value. `values` is columns by rows."""
    ordered, gaps = np.sort(values, axis=1), np.isnan(values)
    filled, along = values.shape[1] - gaps.sum(1, keepdims=True), np.arange(values.shape[1], dtype=np.int32)
    bins = np.zeros(values.shape, np.int8)
    for edge in np.take_along_axis(ordered, filled * np.arange(1, _QUANTILES) // _QUANTILES, 1).T:
        bins += values > edge[:, None]
    starts = np.ones(values.shape, bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    run_lengths = along - np.maximum.accumulate(starts * along, axis=1)
    bins[values == np.take_along_axis(ordered, run_lengths.argmax(1, keepdims=True), 1)] = _QUANTILES
    bins[gaps] = _QUANTILES + 1
    return bins


def _label_bins(codes: Ints) -> Ints:
    """A gap is a label like any other. Those that are seen once share a bin, as do the rarest of many."""
    counts = np.bincount(codes + 1)
    own = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts > 1), _MOST_LABELS)]
    bins = np.zeros(len(counts), np.intp)
    bins[own] = 1 + np.arange(len(own))
    return bins[codes + 1]


@dataclass(frozen=True)
class RatedColumn:
    name: str
    position: int
    """It has that name after this many steps."""
    rating: Rating

    @property
    def leaks(self) -> bool:
        return self.rating.auc >= _LEAKING_AUC or self.rating.sure_share >= _LEAKING_SHARE


def surviving_columns(result: Result, progress: Progress) -> list[RatedColumn]:
    """The features that reach the model, themselves or through the columns that are made from them.

    A column that a later step makes is among them only if it leaks, and its sources do not.
    """

    def rated(stage: Stage, names: Sequence[str]) -> dict[str, Rating]:
        if (found := _rated.get(stage)) is None:
            found = _rated[stage] = ratings(result.split.truly_real(stage.real), names, progress)
        return found

    first = rated(result.first, _features(result.first))
    # Each feature of the present stage, with the columns that it comes from.
    sources = {name: {RatedColumn(name, result.head, rating)} for name, rating in first.items()}
    for position, outcome in enumerate(result.outcomes[result.head :], result.head + 1):
        if outcome.before.columns is outcome.after.columns:
            continue
        across, features = names_across(outcome.before, outcome.after), _features(outcome.after)
        earlier, sources = sources, {across[name]: found for name, found in sources.items() if name in across}
        if _mixes_columns(outcome):
            mixed = {one for name in outcome.fitted.ranges for one in earlier.get(name, ())}
            sources |= dict.fromkeys(outcome.fitted.ranges, mixed)
        made = _made(outcome, features) if first else []
        for name, rating in rated(outcome.after, made).items():
            encodes = outcome.after.columns[name].encodes
            inputs = [encodes] if encodes in earlier else outcome.fitted.inputs
            sources[name] = {one for source in inputs for one in earlier.get(source, ())}
            own = RatedColumn(name, position, rating)
            if own.leaks and not any(one.leaks for one in sources[name]):
                sources[name].add(own)
        sources = {name: sources[name] for name in features if name in sources}
    found = {one for columns in sources.values() for one in columns}
    return sorted(found, key=lambda one: (-one.rating.auc, one.position, one.name))


def leak_warnings(columns: Sequence[RatedColumn], result: Result, catalogue: Catalogue) -> list[Note]:
    return merged(_warnings([one for one in columns if one.leaks], result, catalogue))


def _warnings(columns: Sequence[RatedColumn], result: Result, catalogue: Catalogue) -> Iterator[Note]:
    for column in columns:
        rating, tells_all = column.rating, column.rating.auc >= _LEAKING_AUC
        yield Note.of(
            "leak",
            _TELLS_ALL if tells_all else _TELLS_SOME,
            "warning",
            columns=[column.name],
            remedies=[_dropping(column, result, catalogue)],
            merged=_MANY,
            label=result.first.class_names[rating.label if tells_all else rating.sure_label],
            auc=rating.auc,
            share=rating.sure_share,
        )


def _dropping(column: RatedColumn, result: Result, catalogue: Catalogue) -> Remedy:
    return Remedy(
        f"Drop {in_quotes(column.name)}",
        lambda _: PointedColumns(result, catalogue, column.position, [column.name]).dropped(),
        command_line("--step", "drop_columns", f"column={column.name}"),
    )


def _mixes_columns(outcome: Outcome) -> bool:
    """As a normaliser does that works along the rows."""
    method = outcome.step.adapter.method if outcome.step else None
    return bool(outcome.fitted.ranges) and not isinstance(method, ColumnNormaliser)


def _features(stage: Stage) -> list[str]:
    return [*stage.number_names, *stage.category_names]


def _made(outcome: Outcome, features: Sequence[str]) -> list[str]:
    before = {column.untouched for column in outcome.before.columns.values() if column.role == "feature"}
    return [name for name in features if outcome.after.columns[name].untouched not in before]
