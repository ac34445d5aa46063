"""These tests check that a column normaliser works through each column separately, and in pieces."""

import copy

import numpy as np
import pytest

from balancer_gui.api import ColumnNormaliser, Context, State, normaliser
from tests.support import blobs, exported, run, step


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
        monkeypatch.setattr(normaliser, length, 16)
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
    context = Context(columns=("a", "b"))
    values = np.tile([[1, 5], [np.nan, 2], [3, 4.0]], (40_000, 1))
    values.flags.writeable = False
    seed = context.rng.bit_generator.state["state"]["state"]
    state = Drawing().fit(values, None, context)
    drawn = [np.random.default_rng((seed, j)).random() for j in (0, 1)]
    assert [learned.number for learned in state.columns.values()] == drawn
    assert [learned.extremes for learned in state.columns.values()] == [
        [(-1, 3), (-3, 1)],
        [(2, 5), (-5, -2)],
    ]
    assert context.rng.bit_generator.state["state"]["state"] != seed
    assert Drawing().transform(values, state, context)[0, 1] == 65_536


@pytest.mark.parametrize("cell", [1.0, np.nan, np.inf])
def test_a_wide_table_is_checked_as_its_columns_are(monkeypatch, cell):
    frame = blobs([30, 10], columns=60).assign(x1=2.5)
    frame.loc[3, ["x1", "x2"]] = cell

    def seen():
        result = run(frame, step("min_max"))
        return exported(result).to_csv(), [note.text for note in result.notes]

    wide = seen()
    monkeypatch.setattr(normaliser, "is_short_and_wide", lambda *_: False)
    assert seen() == wide
