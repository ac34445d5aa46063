"""Advice to treat a value as missing."""

import numpy as np
import pandas as pd
import pytest

from balancer_gui.advice.adviser import Adviser
from balancer_gui.advice.on_missing import looks_missing, suspect_values
from balancer_gui.engine.job import Job
from balancer_gui.numerics.progress import SILENT
from tests.support import built_ins, real_table, run, sheet_of, step

RNG = np.random.default_rng(0)
WEIGHTS, COUNTS = RNG.normal(70, 8, 200).round(1), RNG.poisson(3, 200)


def advice_on(result):
    return {one.note.values["value"]: one.note for one in looks_missing(Adviser(result, built_ins(), SILENT))}


@pytest.mark.parametrize(
    ("usual", "added", "expected"),
    [
        (WEIGHTS, [0] * 9, ["0"]),
        (WEIGHTS, [998, 999, 999], ["998", "999"]),
        (WEIGHTS, [-99.9] * 3, ["-99.9"]),
        (COUNTS, [-1] * 9, ["-1"]),
        (COUNTS, [0] * 300, []),
        (np.arange(100), [99], []),
        (np.arange(-20, 20), [-1] * 9, []),
        ([-1, 0, 1] * 50, [], []),
        ([0, 1] * 50, [], []),
        (["none", "some"] * 9, ["?", "Unknown"], ["?", "Unknown"]),
        (["+", "-"] * 9, [], []),
    ],
)
def test_which_values_are_suspect(usual, added, expected):
    result = run(pd.DataFrame({"x": [*usual, *added]}), guess_target=False)
    assert suspect_values(result.opened, "x") == expected


def test_one_click_settles_every_column_and_the_target():
    labels = ["u", "v", "u", "unknown"] * 5
    frame = pd.DataFrame({"a": labels, "gone": labels, "label": labels[::-1]})
    result = run(frame, step("drop_columns", ("gone",)), target="label")
    note = advice_on(result)["unknown"]
    assert note.columns == ("a", "label")
    remedied = Job(sheet_of(frame), built_ins()).run(note.remedies[0].edit(result.recipe))
    assert (remedied.last.class_names, advice_on(remedied)) == (("u", "v"), {})


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pima.csv", {"0": "glucose blood_pressure skin_thickness insulin bmi"}),
        ("bank_additional.csv", {"unknown": "job marital education default housing loan", "999": "pdays"}),
        ("telco_churn.csv", {}),
    ],
)
def test_public_tables(name, expected):
    found = advice_on(run(real_table(name)))
    assert {value: " ".join(note.columns) for value, note in found.items()} == expected
