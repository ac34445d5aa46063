"""Builds tables for the resamplers' tests, and picks rows and parents out of their results."""

import numpy as np
import pandas as pd

from tests.support import exported


def points(frame):
    return frame.filter(like="x").to_numpy()


def new_rows(result):
    return exported(result).query("_origin != 'real'")


def parents(result):
    return new_rows(result)[["_parent_1", "_parent_2"]].to_numpy(int).T - 1


def kept(result):
    return exported(result)["_row"].to_numpy() - 1


def lumps(*parts):
    """Each part is a class, a number of rows, a centre and a spread."""
    rng = np.random.default_rng(0)
    frames = [
        pd.DataFrame(rng.normal(centre, spread, (size, 2)), columns=["x0", "x1"]).assign(label=name)
        for name, size, centre, spread in parts
    ]
    return pd.concat(frames, ignore_index=True)


def families(table, columns):
    """Return the synthetic rows, their first parents and their partners."""
    new, by_row = table[table["_origin"] != "real"], table.set_index("_row")
    parts = (new, by_row.loc[new["_parent_1"]], by_row.loc[new["_parent_2"]])
    return [part[columns].to_numpy(float) for part in parts]
