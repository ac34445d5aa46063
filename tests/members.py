"""An invented raw table, and a use on it of every built-in preparer."""

import numpy as np
import pandas as pd

from tests.support import step

ROWS = 300
STEPS = {
    "drop_columns": step("drop_columns", ("id", "visits")),
    "rename": step("rename", names={"age": "years", "left": "churn"}),
    "remove_rows": step("remove_rows", where='OR([age] > 70, [town] = "Van")'),
    "drop_gaps": step("drop_gaps"),
    "recode": step("recode", ("town",), labels={"Van": "east", "Kars": "east"}),
    "compute": step("compute", name="rate", formula="[spent] / [visits]"),
    "make_target": step("make_target", name="old", formula="[age] > 60"),
    "drop_outliers": step("drop_outliers", ("spent",)),
    "fill_categories": step("fill_categories"),
    "fill_predicted": step("fill_predicted"),
    "one_hot": step("one_hot", max_levels=3),
    "ordinal": step("ordinal", ("town", "left")),
    "target_encode": step("target_encode"),
    "frequency_encode": step("frequency_encode"),
    "mark_missing": step("mark_missing"),
    "select_features": step("select_features", keep=3, max_correlation=0.9),
    "pca": step("pca", ("age", "spent", "visits"), components=2),
    "round": step("round"),
}


def members(seed=0):
    rng = np.random.default_rng(seed)
    age, visits = rng.integers(18, 80, ROWS), rng.integers(0, 40, ROWS)
    frame = pd.DataFrame(
        {
            "id": [f"m{n:03}" for n in range(ROWS)],
            "age": age,
            "visits": visits,
            "spent": (3 * visits + age + rng.lognormal(3, 1, ROWS)).round(2),
            "town": rng.choice(["Van", "Bolu", "Ordu", "Kars"], ROWS, p=[0.2, 0.4, 0.3, 0.1]),
            "card": rng.integers(0, 2, ROWS),
            "joined": (np.datetime64("2021-01-01") + rng.integers(0, 700, ROWS)).astype(str),
            "left": np.where(visits + rng.normal(0, 8, ROWS) < 8, "gone", "stays"),
        }
    )
    return frame.assign(
        spent=frame["spent"].mask(rng.random(ROWS) < 0.08), town=frame["town"].mask(rng.random(ROWS) < 0.08)
    )
