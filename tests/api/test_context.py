"""`Context.neighbours` takes its rows as positions or as a mask."""

import numpy as np
import pandas as pd

from balancer_gui.api import Context
from tests.support import run


def test_a_mask_picks_rows_as_positions_do():
    frame = pd.DataFrame({"x": [0.5, 2.5, 8.5, -3.5], "y": [10.5, np.nan, 30.5, 0.5], "label": list("aaab")})
    rows = run(frame, target="label").first.resampler_input.rows
    near = Context().neighbours(rows, 1, of=rows.labels == 1, among=rows.labels == 0)
    assert (near.of.tolist(), near.nearest.tolist()) == ([3], [[0]])
