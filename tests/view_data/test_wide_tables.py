"""What is worked out for all columns at once, against one column at a time."""

import copy
from functools import cache

import numpy as np
import pandas as pd
import pytest

from balancer_gui.advice import on_missing
from balancer_gui.advice.adviser import squeezing_outliers
from balancer_gui.advice.column_sketch import ColumnSketch
from balancer_gui.advice.on_columns import _skew
from balancer_gui.api import ColumnNormaliser, Context, State, mean_and_sd
from balancer_gui.api.normalising import column_normaliser
from balancer_gui.engine.stages.block import Block
from balancer_gui.numerics.statistics import means_and_sds, present, spans_of
from balancer_gui.view_data.scatter import best_pair
from tests.support import blobs, exported, run, step


@cache
def awkward(rows):
    rng, columns = np.random.default_rng(rows), []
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
    ends = [(np.fmin.reduce(one), np.fmax.reduce(one), np.isnan(one).any()) for one in numbers.T]
    np.testing.assert_array_equal(spans_of(numbers), ends)


@pytest.mark.parametrize("rows", [5, 6, 7, 8, 30, 200])
def test_the_sketch_passes_over_no_column_that_advice_is_for(rows):
    block = block_of(awkward(rows))
    sketch, seen = ColumnSketch(block), {n: present(v) for n, v in block.numbers.items() if len(present(v))}
    spans = {name: (one.min(), one.max()) for name, one in seen.items()}
    squeezed = {name for name, one in seen.items() if squeezing_outliers(one, *spans[name])}
    tailed = {name for name, one in seen.items() if one.min() > 0 and _skew(one) > 1.5}
    assert squeezed
    assert squeezed <= set(sketch.may_be_squeezed(spans))
    assert tailed <= set(sketch.may_have_a_long_tail())
    if rows == 200:
        assert tailed
        assert len(sketch.may_be_squeezed(spans)) < 1.2 * len(squeezed)


def test_no_column_with_a_code_for_missing_is_passed_over():
    stage, positions = run(pd.DataFrame(awkward(200)).add_prefix("x")).opened, np.arange(200)
    suspects = {name for name, column in stage.columns.items() if on_missing._suspects(column, positions)}
    innocent = on_missing._with_plain_ends(stage, positions)
    assert len(suspects) > 50 < len(innocent)
    assert suspects.isdisjoint(innocent)


def test_the_best_pair_of_many_columns_is_that_of_scoring_each(monkeypatch):
    stage = run(blobs([80, 30, 20], columns=300, apart=4)).first
    quick = best_pair.best_pair(stage)
    monkeypatch.setattr(best_pair, "_likely", lambda _classes, columns: columns.tolist())
    assert quick == best_pair.best_pair(stage)


def test_a_column_is_normalised_in_pieces_as_it_is_whole(monkeypatch):
    frame = blobs([60, 20], columns=3).assign(
        x0=lambda f: f["x0"].where(f["x0"] < 1), x1=lambda f: f["x1"] ** 2
    )
    frame.loc[70, "x1"] = -1.0

    def seen():
        result = run(frame, step("log_mean_variance", ("x1",)), step("min_max"))
        return exported(result).to_csv(), [note.text for note in result.notes]

    whole = seen()
    for length in ("_PIECE", "_LONG_PIECE"):
        monkeypatch.setattr(column_normaliser, length, 16)
    assert seen() == whole


class Drawn(State):
    number: float
    extremes: list[tuple[float, float]]


class Drawing(ColumnNormaliser):
    learns = Drawn

    def fit_column(self, values, labels, context):
        if values.flags.writeable:
            values[0] = -1
        extremes = [context.extremes(values), context.extremes(-values)]
        return Drawn(number=copy.copy(context).rng.random(), extremes=extremes)

    def transform_column(self, values, state, context):
        return np.full(len(values), len(values))


def test_each_column_has_its_own_generator_and_extremes_and_pieces_of_the_released_length():
    context, values = Context(columns=("a", "b")), np.tile([[1, 5], [np.nan, 2], [3, 4.0]], (40_000, 1))
    values.flags.writeable = False
    seed = context.rng.bit_generator.state["state"]["state"]
    state = Drawing().fit(values, None, context)
    drawn = [np.random.default_rng((seed, j)).random() for j in (0, 1)]
    assert [one.number for one in state.columns.values()] == drawn
    assert [one.extremes for one in state.columns.values()] == [[(-1, 3), (-3, 1)], [(2, 5), (-5, -2)]]
    assert context.rng.bit_generator.state["state"]["state"] != seed
    assert Drawing().transform(values, state, context)[0, 1] == 65_536
