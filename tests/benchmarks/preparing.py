"""Each preparing step that learns nothing, and one-hot, against the same in pandas.

Both sides start from a table that is in memory, and end with another.
"""

from functools import partial

import numpy as np
import pandas as pd

from balancer_gui.engine.runner import Runner
from tests.support import built_ins, run, step

from .measuring import Race
from .tables import MILLION, clustered


def raw():
    """26 numbers, two of them with gaps, and categories of 3, 12 and 30 labels."""
    rng, frame = np.random.default_rng(2), clustered(MILLION, 26)
    gappy = {name: frame[name].mask(rng.random(MILLION) < 0.02) for name in ("x3", "x4")}
    labels = {f"c{n}": np.char.add("v", rng.integers(n, size=MILLION).astype(str)) for n in (3, 12, 30)}
    return frame.assign(**gappy, **labels)


MERGES = {"v1": "other", "v2": "other"}
RIVALS = [
    ("drop_columns", step("drop_columns", ("x1", "c3")), lambda f: f.drop(columns=["x1", "c3"])),
    ("rename", step("rename", names={"x1": "a"}), lambda f: f.rename(columns={"x1": "a"})),
    ("remove_rows", step("remove_rows", where="[x0] > 4"), lambda f: f[~(f["x0"] > 4)]),
    ("drop_gaps", step("drop_gaps"), lambda f: f.dropna()),
    ("recode", step("recode", ("c12",), labels=MERGES), lambda f: f.replace({"c12": MERGES})),
    (
        "compute, a ratio",
        step("compute", formula="[x0] / [x1]"),
        # A division by 0 gives a gap on both sides.
        lambda f: f.assign(computed=(f["x0"] / f["x1"]).replace([np.inf, -np.inf], np.nan)),
    ),
    (
        "compute, labels",
        step("compute", formula='IF([x0] >= 1, "old", "young")'),
        lambda f: f.assign(computed=np.where(f["x0"] >= 1, "old", "young")),
    ),
    (
        "make_target",
        step("make_target", formula="[x3] > 1"),
        # A gap gives a gap on both sides.
        lambda f: f.assign(target=(f["x3"] > 1).astype("Int8").mask(f["x3"].isna())).drop(columns="x3"),
    ),
    ("one_hot", step("one_hot"), lambda f: pd.get_dummies(f, columns=["c3", "c12", "c30"], dtype="int8")),
]


def ours(runner, stage, one):
    (outcome,) = runner.run(stage, [one])
    assert outcome.error is None, outcome.error
    return outcome


def rows(_folder):
    frame, runner = raw(), Runner(built_ins(), budget=0)
    stage = run(frame, target="label").opened
    for name, one, in_pandas in RIVALS:
        rivals = partial(ours, runner, stage, one), partial(in_pandas, frame)
        for warm_up in rivals:
            warm_up()
        yield Race(f"{name}, 1M x 30", 1, *rivals, rounds=49)
