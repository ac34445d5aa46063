"""These tests check what is computed for all columns at once against one column at a time."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from balancer_gui.advice import on_missing
from balancer_gui.advice.adviser import ColumnSketch, squeezing_outliers
from balancer_gui.advice.on_normalising import _skew
from balancer_gui.api import mean_and_sd
from balancer_gui.engine.stages.block import Block
from balancer_gui.numerics.statistics import finite_values, means_and_sds, spans_of
from tests.support import run


@cache
def awkward(rows):
    rng = np.random.default_rng(rows)
    columns = []
    for _ in range(25):
        x = rng.normal(size=rows)
        columns += [x, np.exp(x), np.exp(2 * x), x.round(), np.r_[rng.uniform(3, 12), x[1:]], 1e9 + x]
        columns += [x * 1e200, np.exp(x) * 1e-200, np.full(rows, 0.1), np.where(x > 0.8, 0, 100 + x)]
        columns += [np.where(x > 1, odd, np.exp(x).round(1)) for odd in (np.nan, np.inf, 999, -1)]
    return np.asfortranarray(np.column_stack([*columns, np.full(rows, np.nan)]))


def block_of(numbers):
    ids = np.arange(len(numbers))
    return Block(ids, {str(j): column for j, column in enumerate(numbers.T)}, {}, ids * 0)


@pytest.mark.parametrize("rows", [1, 7, 200])
def test_means_spreads_and_spans_have_every_digit_of_a_single_columns(rows):
    numbers = awkward(rows)
    np.testing.assert_array_equal(means_and_sds(numbers).T, [mean_and_sd(column) for column in numbers.T])
    ends = [(np.fmin.reduce(values), np.fmax.reduce(values), np.isnan(values).any()) for values in numbers.T]
    np.testing.assert_array_equal(spans_of(numbers), ends)


@pytest.mark.parametrize("rows", [5, 6, 7, 8, 30, 200])
def test_the_sketch_passes_over_no_column_that_advice_is_for(rows):
    block = block_of(awkward(rows))
    sketch = ColumnSketch(block)
    seen = {n: finite_values(v) for n, v in block.numbers.items() if len(finite_values(v))}
    spans = {name: (values.min(), values.max()) for name, values in seen.items()}
    squeezed = {name for name, values in seen.items() if squeezing_outliers(values, *spans[name])}
    tailed = {name for name, values in seen.items() if values.min() > 0 and _skew(values) > 1.5}
    assert squeezed
    assert squeezed <= set(sketch.may_be_squeezed(spans))
    assert tailed <= set(sketch.may_have_a_long_tail())
    if rows == 200:
        assert tailed
        assert len(sketch.may_be_squeezed(spans)) < 1.2 * len(squeezed)


def test_no_column_with_a_code_for_missing_is_passed_over():
    stage = run(pd.DataFrame(awkward(200)).add_prefix("x")).opened
    positions = np.arange(200)
    suspects = {name for name, column in stage.columns.items() if on_missing._suspects(column, positions)}
    innocent = on_missing._unsuspected_columns(stage, positions)
    assert len(suspects) > 50 < len(innocent)
    assert suspects.isdisjoint(innocent)
