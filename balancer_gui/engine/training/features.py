"""Turns a stage's features into the matrix that a model is given. A model file stores the encoder as JSON.

Numbers are standardised, with missing ones at the mean. A category gets a 0/1 column for each label. One with
too many labels for that gets each label's class rates, which for a training row come from other rows.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, model_validator

from ...numerics import arrow
from ...numerics.arrays import MISSING_CODE, Floats, Ints
from ...numerics.cell_text import as_text
from ...numerics.levels import comparable
from ...numerics.statistics import MOST_INDICATORS, commonest_codes, mean_and_sd
from ...tables.settings import FrozenModel
from ..stages.block import Block
from ..stages.stage import Stage

Inputs: TypeAlias = list[Floats | Ints]
"""Each feature has its numbers, or the positions of its cells among its labels, with -1 for any other."""

_LARGEST = 1e6
_RATE_FOLDS = 5
_PRIOR_ROWS = 10
"""A label's rates are those of its rows and of this many average rows, so a rare label says little."""


class NumberFeature(FrozenModel):
    name: str
    mean: float
    sd: float = Field(ge=0)

    @property
    def width(self) -> int:
        return 1


class CategoryFeature(FrozenModel):
    name: str
    labels: tuple[str | None, ...] = Field(min_length=1)
    """None stands for a missing value."""
    rates: tuple[tuple[float, ...], ...] = ()
    """If it has no 0/1 columns, these are each label's log-odds of the classes, less those of all rows."""

    @model_validator(mode="after")
    def _has_rates_for_each_label(self) -> Self:
        if self.rates and (len(self.rates) != len(self.labels) or len(set(map(len, self.rates))) > 1):
            raise ValueError("the rates do not match the labels")
        return self

    @property
    def width(self) -> int:
        return len(self.rates[0]) if self.rates else len(self.labels)

    @cached_property
    def rate_table(self) -> Floats:
        """Its last row is for an unseen label, which counts as average."""
        return np.array([*self.rates, (0.0,) * self.width])

    @cached_property
    def _label_cells(self) -> pa.Array:
        return pa.array(self.labels, arrow.TEXT)

    def positions_of(self, cells: pa.Array) -> Ints:
        return positions_among(cells, self._label_cells)


class FeatureEncoder(FrozenModel):
    numbers: tuple[NumberFeature, ...]
    categories: tuple[CategoryFeature, ...]

    @classmethod
    def fit(cls, stage: Stage, classes: Ints) -> "FeatureEncoder":
        """Learn from the real training rows only. `classes` are the labels that the model tells apart."""
        real = stage.real
        scales = {name: mean_and_sd(values) for name, values in real.numbers.items()}
        numbers = [NumberFeature(name=name, mean=mean, sd=sd) for name, (mean, sd) in scales.items()]
        categories = []
        for name, codes in real.categories.items():
            present = np.flatnonzero(np.bincount(codes + 1)) - 1
            rates: tuple[tuple[float, ...], ...] = ()
            if len(present) > MOST_INDICATORS:
                counts = _class_counts(np.searchsorted(present, codes), real.labels, len(present), classes)
                rates = tuple(map(tuple, _log_odds(counts).tolist()))
            else:
                present = commonest_codes(codes)
            labels = label_texts(arrow.take_or_null(stage.columns[name].levels.values, present))
            categories.append(CategoryFeature(name=name, labels=labels.to_pylist(), rates=rates))
        return cls(numbers=tuple(numbers), categories=tuple(categories))

    @property
    def features(self) -> list[NumberFeature | CategoryFeature]:
        return [*self.numbers, *self.categories]

    @cached_property
    def starts(self) -> Ints:
        """These are each feature's first column in the matrix, and then the matrix's width."""
        return np.cumsum([0, *(feature.width for feature in self.features)])

    def inputs_of(self, stage: Stage, rows: Block) -> Inputs:
        """Return the inputs of some rows of the stage that it was fitted on."""
        inputs: Inputs = [rows.numbers[feature.name] for feature in self.numbers]
        for feature in self.categories:
            levels = stage.columns[feature.name].levels.values
            with_missing = arrow.take_or_null(levels, np.append(np.arange(len(levels)), MISSING_CODE))
            inputs.append(feature.positions_of(with_missing)[rows.categories[feature.name]])
        return inputs

    def encode(self, inputs: Inputs, rows: slice | Ints = slice(None)) -> Floats:
        columns = [values[rows] for values in inputs]
        count = len(columns[0])
        matrix = np.zeros((count, self.starts[-1]))
        numbers = np.empty((len(self.numbers), count))
        with np.errstate(over="ignore"):
            for scaled, number, values in zip(numbers, self.numbers, columns, strict=False):
                scaled[:] = (values - number.mean) / (number.sd or 1)
        numbers[~np.isfinite(numbers)] = 0
        matrix[:, : len(numbers)] = np.clip(numbers, -_LARGEST, _LARGEST, out=numbers).T
        row_starts = np.arange(count) * matrix.shape[1]
        others = slice(len(numbers), None)
        for category, start, places in zip(
            self.categories, self.starts[others], columns[others], strict=False
        ):
            if category.rates:
                matrix[:, start : start + category.width] = category.rate_table[np.asarray(places, np.intp)]
            else:
                matrix.ravel()[(row_starts + (places + start))[places >= 0]] = 1
        return matrix

    def encode_for_training(self, stage: Stage, rows: Block, classes: Ints) -> Floats:
        """Encode real and synthetic rows. No row's rates count that row, or its source row."""
        inputs = self.inputs_of(stage, rows)
        matrix = self.encode(inputs)
        rated = [at for at, feature in enumerate(self.categories, len(self.numbers)) if feature.rates]
        if not rated:
            return matrix
        real_inputs = self.inputs_of(stage, stage.real)
        by_id = np.random.default_rng(0).permutation(stage.source_rows) % _RATE_FOLDS
        folds = by_id[stage.lineage.ancestors(rows.ids)]
        for fold in range(_RATE_FOLDS):
            others = np.where(by_id[stage.real.ids] == fold, MISSING_CODE, stage.real.labels)
            own = np.flatnonzero(folds == fold)
            for at in rated:
                count = len(self.categories[at - len(self.numbers)].labels)
                counts = _class_counts(real_inputs[at], others, count + 1, classes)
                places = np.asarray(inputs[at][own], np.intp)
                matrix[own, self.starts[at] : self.starts[at + 1]] = _log_odds(counts)[places]
        return matrix


def label_texts(cells: pa.Array) -> pa.Array:
    """Return the text by which a label is known in any file. The numbers 1 and 1.0 are one label."""
    return as_text(comparable(cells))


def positions_among(cells: pa.Array, labels: pa.Array | Sequence[str | None]) -> Ints:
    """Return each cell's position among these texts of labels, or -1."""
    known = labels if isinstance(labels, pa.Array) else pa.array(labels, arrow.TEXT)
    return np.asarray(pc.index_in(label_texts(cells), known).fill_null(MISSING_CODE))


def _class_counts(places: Floats | Ints, labels: Ints, count: int, classes: Ints) -> Floats:
    """Count each label's rows in each class. Rows of any other class are left out."""
    known = np.isin(labels, classes)
    cells = places[known].astype(np.intp) * len(classes) + np.searchsorted(classes, labels[known])
    return np.bincount(cells, minlength=count * len(classes)).reshape(count, -1).astype(float)


def _log_odds(counts: Floats) -> Floats:
    prior = (counts.sum(axis=0) + 0.5) / (counts.sum() + 0.5 * counts.shape[1])
    rates = (counts + _PRIOR_ROWS * prior) / (counts.sum(axis=1, keepdims=True) + _PRIOR_ROWS)
    log_odds = np.log(rates / (1 - rates)) - np.log(prior / (1 - prior))
    log_odds[counts.sum(axis=1) == 0] = 0
    return log_odds[:, 1:] if counts.shape[1] == 2 else log_odds
