"""The formulas that the menus write pick out the rows that were pointed at."""

import pandas as pd
import pytest

from balancer_gui.api.context import Context
from balancer_gui.api.formula import Formula
from balancer_gui.batches.batch import Batch
from balancer_gui.edits import formula_writing as writing
from balancer_gui.engine.stages.preparer_input import ColumnsIn
from tests.support import GYM, run, step

AWKWARD = {
    "float": [0.1 + 0.2, 0.3, 1e-300, None, 0.3, -2.5e22],
    "big": pd.array([2**53, 2**53 + 1, None, 2**53 + 1, -5, 2**63 - 1], "Int64"),
    'a "]" b': ["x", "X", 'say "x"', None, "x", "[y]"],
    "flag": [True, False, True, True, False, False],
    "day": pd.to_datetime(["2024-01-02", "2024-01-02 10:30", None, *["2023-05-06"] * 3], format="ISO8601"),
    "spelled": ["03/04/2020", "04/03/2020", "03/04/2020", "05/06/2021", "01/02/2020", "01/02/2020"],
    "code": [1, 2, 2, 1, 1, 1],
}


@pytest.fixture(scope="module")
def awkward():
    return run(pd.DataFrame(AWKWARD)).last


def values(stage, formula):
    batch = Batch(len(stage.real), (), {column.name: column for column in ColumnsIn(stage, stage.real)})
    return Formula(formula).values(batch, Context()).to_pylist()


def rows(stage, formula):
    return [at for at, value in enumerate(values(stage, formula)) if value]


@pytest.mark.parametrize("name", AWKWARD)
def test_like_a_value_finds_just_the_rows_with_that_cell(awkward, name):
    cells = awkward.columns[name].base.values.to_pylist()
    for at, cell in enumerate(cells):
        same = [other for other in range(len(cells)) if cells[other] == cell]
        assert rows(awkward, writing.equals_cell(awkward, name, at)) == same


def test_like_a_value_goes_by_what_the_steps_left():
    stage = run(GYM, step("min_max", ("spent",))).last
    assert 7 in rows(stage, writing.equals_cell(stage, "spent", 7))


def test_a_label_is_spelled_as_its_column_holds_it(awkward):
    assert writing.has_label(awkward, "code", "2") == "[code] = 2"
    assert rows(awkward, writing.has_label(awkward, "flag", "true")) == [0, 2, 3]
    assert rows(awkward, writing.has_label(awkward, 'a "]" b', "X")) == [1]


def test_a_first_condition_parts_the_rows(awkward):
    gym = run(GYM).last
    for stage in (gym, awkward):
        for name in stage.columns:
            assert 0 < len(rows(stage, writing.starting_condition(stage, name))) < len(stage)
    assert writing.starting_condition(gym, "left") == '[left] = "yes"'
    for name in ("age", "spent", "joined"):
        assert len(rows(gym, writing.starting_condition(gym, name))) / len(gym) == pytest.approx(
            0.5, abs=0.05
        )


def test_a_limit_belongs_to_the_band_above_it():
    stage = run(pd.DataFrame({"x": [-1, 0, 2.4, 2.5, None]})).last
    formula = writing.bands_formula("x", [0, 2.5], ["a", 'b"', "c"])
    assert values(stage, formula) == ["a", 'b"', 'b"', "c", None]


def test_every_date_part_is_a_function(awkward):
    parts = {title: values(awkward, f"{call}([day])")[1] for title, call in writing.DATE_PARTS.items()}
    assert parts == {"Year": 2024, "Month": 1, "Day": 2, "Weekday": 3, "Hour": 10}
