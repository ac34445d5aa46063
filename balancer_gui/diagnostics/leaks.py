"""Rates how well each feature alone predicts the class, and warns of those that give it away (leakage)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from ..api.normaliser import ColumnNormaliser
from ..edits.placement import names_across
from ..edits.quick_edits import ColumnEdits
from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Outcome, Result
from ..engine.stages.block import Block
from ..engine.stages.stage import Stage
from ..messages import Message, Note, Remedy, command_line, in_quotes, merged
from ..numerics.arrays import MISSING_CODE, Floats, Ints
from ..numerics.parallel import in_parallel, slices
from ..numerics.progress import Progress
from ..numerics.statistics import sample_positions

_FOLDS = 5
_QUANTILES = 20
_LEAST_ROWS = 10
"""A smaller class can be told apart by luck."""
_MOST_CLASSES = 50
_MOST_LABELS = 500
_SAMPLE_ROWS = 20_000
_ROWS_OF_EACH_CLASS = 300
_CELLS_AT_ONCE = 400_000
_SURE_RATE = 0.9
_LEAST_SURE_ROWS = 20
_LEAST_PURITY = 0.98
_LEAKING_AUC = 0.95
_LEAKING_SHARE = 0.25


@dataclass(frozen=True)
class Rating:
    auc: float
    """This is the ROC-AUC for the class that the feature predicts best, against the rest."""
    label: int
    sure_share: float
    """This is the largest share of a small class that the feature picks out with almost no other row."""
    sure_label: int


_cached_ratings: WeakKeyDictionary[Stage, dict[str, Rating]] = WeakKeyDictionary()
"""Most edits leave the first stage as it is."""


def _rate_features(rows: Block, names: Sequence[str], progress: Progress) -> dict[str, Rating]:
    """Rate each feature on a sample. There are no ratings unless two classes are large enough to judge by."""
    sizes = np.bincount(rows.labels + 1, minlength=1)[1:]
    judged = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= _LEAST_ROWS)][:_MOST_CLASSES]
    if not names or len(judged) < 2:
        return {}
    most = max(_SAMPLE_ROWS, _ROWS_OF_EACH_CLASS * len(rows) // int(sizes[judged[-1]]))
    positions = sample_positions(len(rows), most)
    positions = positions[rows.labels[positions] != MISSING_CODE]
    rater = _Rater(rows.labels[positions], judged, len(sizes))
    numeric = [name for name in names if name in rows.numbers]
    at_once = max(_CELLS_AT_ONCE // max(len(positions), _FOLDS * _QUANTILES * len(judged)), 1)
    batches = [numeric[part] for part in slices(len(numeric), at_once)]
    batches += [[name] for name in names if name in rows.categories]

    def rate(batch: list[str]) -> list[Rating]:
        if batch[0] in rows.categories:
            return rater.rate(_label_bins(rows.categories[batch[0]][positions])[None])
        return rater.rate(_number_bins(np.stack([rows.numbers[name][positions] for name in batch])))

    ratings = in_parallel(rate, batches, progress, worthwhile=len(positions) >= _SAMPLE_ROWS)
    by_name = dict(zip(chain(*batches), chain(*ratings), strict=True))
    return {name: by_name[name] for name in names}


class _Rater:
    """Rates binned columns by cross-validation: a row's score is its bin's class rate in the other folds."""

    def __init__(self, labels: Ints, judged: Ints, classes: int) -> None:
        """`judged` has the largest class first. All other classes count as one more."""
        self._judged = judged
        places = np.full(classes, len(judged))
        places[judged] = np.arange(len(judged))
        order = np.random.default_rng(0).permutation(len(labels))
        folds = np.empty(len(labels), np.intp)
        folds[order[np.argsort(labels[order], kind="stable")]] = np.arange(len(labels)) % _FOLDS
        self._slots = places[labels] * _FOLDS + folds

    def rate(self, bins: Ints) -> list[Rating]:
        """`bins` has a row for each column."""
        judged = self._judged
        shape = (len(bins), len(judged) + 1, _FOLDS, int(bins.max()) + 1)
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
        hits, false_hits = ((part * (rates >= _SURE_RATE)).sum(2) for part in (own, others))
        is_sure = (hits + false_hits >= _LEAST_SURE_ROWS) & (hits >= _LEAST_PURITY * (hits + false_hits))
        shares = np.where(is_sure, hits / sizes, 0)
        shares[:, 0] = 0  # The largest class always has some bins to itself.
        order = np.argsort(rates, axis=2, kind="stable")
        own, others = (np.take_along_axis(part, order, 2) for part in (own, others))
        aucs = (own * (others.cumsum(2) - others / 2)).sum(2) / (sizes * others.sum(2))
        if not counts[0, 2:].any():  # Of two classes, the smaller is the one to name.
            aucs[:, 0] = 0
        return [
            Rating(float(auc.max()), judged[auc.argmax()], float(sure.max()), judged[sure.argmax()])
            for auc, sure in zip(aucs, shares, strict=True)
        ]


def _number_bins(values: Floats) -> Ints:
    """Bin each row of `values` by quantile. Missing values and the commonest value get their own bins."""
    ordered = np.sort(values, axis=1)
    missing = np.isnan(values)
    filled = values.shape[1] - missing.sum(1, keepdims=True)
    along = np.arange(values.shape[1], dtype=np.int32)
    bins = np.zeros(values.shape, np.int8)
    for edge in np.take_along_axis(ordered, filled * np.arange(1, _QUANTILES) // _QUANTILES, 1).T:
        bins += values > edge[:, None]
    starts = np.ones(values.shape, bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    run_lengths = along - np.maximum.accumulate(starts * along, axis=1)
    bins[values == np.take_along_axis(ordered, run_lengths.argmax(1, keepdims=True), 1)] = _QUANTILES
    bins[missing] = _QUANTILES + 1
    return bins


def _label_bins(codes: Ints) -> Ints:
    """Give each label a bin, and missing one too. Labels seen once share a bin, as do the rarest of many."""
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


_Sources: TypeAlias = dict[str, set[RatedColumn]]
"""For each feature of a stage, this has the rated columns that it comes from."""


def rate_used_columns(result: Result, progress: Progress) -> list[RatedColumn]:
    """Rate the features that reach the model, themselves or through columns that are made from them.

    The strongest comes first. A column that a later step makes counts only if it leaks and its sources don't.
    """

    def rate(stage: Stage, names: Sequence[str]) -> dict[str, Rating]:
        if stage not in _cached_ratings:
            rows = result.split.without_synthetic(stage.real)
            _cached_ratings[stage] = _rate_features(rows, names, progress)
        return _cached_ratings[stage]

    first = rate(result.first, _features(result.first))
    sources = {name: {RatedColumn(name, result.head, rating)} for name, rating in first.items()}
    for position, outcome in enumerate(result.outcomes[result.head :], result.head + 1):
        if outcome.before.columns is not outcome.after.columns:
            made = rate(outcome.after, _made_features(outcome) if first else [])
            sources = _sources_after(outcome, position, sources, made)
    columns = set(chain(*sources.values()))
    return sorted(columns, key=lambda column: (-column.rating.auc, column.position, column.name))


def _sources_after(outcome: Outcome, position: int, earlier: _Sources, made: dict[str, Rating]) -> _Sources:
    def sources_of(names: Iterable[str]) -> set[RatedColumn]:
        return {column for name in names for column in earlier.get(name, ())}

    new_names = names_across(outcome.before, outcome.after)
    sources = {new_names[name]: columns for name, columns in earlier.items() if name in new_names}
    if outcome.step and not isinstance(outcome.step.adapter.method, ColumnNormaliser):
        # A normaliser that works along the rows makes each column depend on all of them.
        sources |= dict.fromkeys(outcome.fitted.ranges, sources_of(outcome.fitted.ranges))
    for name, rating in made.items():
        encodes = outcome.after.columns[name].encodes
        sources[name] = sources_of([encodes] if encodes in earlier else outcome.fitted.inputs)
        own = RatedColumn(name, position, rating)
        if own.leaks and not any(column.leaks for column in sources[name]):
            sources[name].add(own)
    return {name: sources[name] for name in _features(outcome.after) if name in sources}


def leak_warnings(columns: Sequence[RatedColumn], result: Result, catalogue: Catalogue) -> list[Note]:
    return merged(_leak_warning(column, result, catalogue) for column in columns if column.leaks)


def _leak_warning(column: RatedColumn, result: Result, catalogue: Catalogue) -> Note:
    rating = column.rating
    drop = Remedy(
        Message("Drop {column}", column=in_quotes(column.name)),
        lambda _: ColumnEdits(result, catalogue, column.position, [column.name]).dropped(),
        command_line("--step", "drop_columns", f"column={column.name}"),
    )
    return Note.of(
        "leak",
        "{columns} alone predicts class {label!q} almost perfectly (ROC-AUC {auc:.2f}). "
        "Drop it if it is known only after the outcome (data leakage)."
        if rating.auc >= _LEAKING_AUC
        else "{columns} alone identifies {share:.0%} of class {label!q} with almost no errors. "
        "Drop it if it is known only after the outcome (data leakage).",
        "warning",
        columns=[column.name],
        remedies=[drop],
        merged="{notes} columns each predict a class suspiciously well: {columns}. "
        "Drop any that are known only after the outcome (data leakage).",
        label=result.first.class_names[rating.label if rating.auc >= _LEAKING_AUC else rating.sure_label],
        auc=rating.auc,
        share=rating.sure_share,
    )


def _features(stage: Stage) -> list[str]:
    return [*stage.number_names, *stage.category_names]


def _made_features(outcome: Outcome) -> list[str]:
    before = {column.base for column in outcome.before.columns.values() if column.role == "feature"}
    return [name for name in _features(outcome.after) if outcome.after.columns[name].base not in before]
