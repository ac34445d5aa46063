"""Writes the SPSS and Stata files that the formats' tests read."""

import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

REGIONS = {1: "North", 2: "Süd", 3: "Other", 4: "Other", 5: "Unused", 9: "Refused"}


@pytest.fixture
def survey(tmp_path):
    frame = pd.DataFrame(
        {
            "region": [1, 2, 3, 4, 9, np.nan] * 5,
            "income": [*np.linspace(100.25, 900.5, 27), -1, -2, np.nan],
            "sex": ["M", "F", "X"] * 10,
            "day": [datetime.date(2020, 1, n + 1) for n in range(30)],
            "left": [0, 0, 0, 0, 1] * 6,
        }
    )
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "survey.sav",
        column_labels={"region": "Where do you live?", "income": "Income a month"},
        variable_value_labels={
            "region": REGIONS,
            "income": {-1: "Refused"},
            "sex": {"M": "Male", "F": "Female"},
            "left": {0: "Stayed", 1: "Left"},
        },
        missing_ranges={"region": [9], "income": [{"lo": -9, "hi": -1}], "sex": ["X"]},
        variable_measure={
            "region": "nominal",
            "income": "scale",
            "sex": "nominal",
            "day": "scale",
            "left": "ordinal",
        },
    )
    return path


@pytest.fixture
def panel(tmp_path):
    cells = {
        "trust": [1, 2, "a", None, "c"] * 4,
        "pay": [0.5, "z", 1250.5, 3.0, None] * 4,
        "left": [0, 1] * 10,
    }
    pyreadstat.write_dta(
        pd.DataFrame(cells, dtype=object),
        path := tmp_path / "panel.dta",
        column_labels={"trust": "Trust in banks"},
        variable_value_labels={"trust": {1: "Low", 2: "High", "a": "Refused"}},
        missing_user_values={"trust": ["a", "c"], "pay": ["z"]},
    )
    return path
