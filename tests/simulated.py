"""Invented tables whose truth is known."""

import numpy as np
import pandas as pd


def noise(rng, common=600, rare=30, columns=5):
    """The class has nothing to do with the columns, so no way of training gains anything."""
    frame = pd.DataFrame(rng.normal(size=(common + rare, columns))).add_prefix("x")
    return frame.assign(label=rng.permutation(np.repeat(["common", "rare"], [common, rare])))


def true_gain(rng, common=600, rare=30):
    """Part of the class shows only in the small difference of two columns.

    With few rare rows, a logistic regression's penalty hides that, and SMOTE brings it out.
    """
    is_rare = rng.permutation(np.repeat([False, True], [common, rare]))
    plain, level, small = rng.normal(size=(3, len(is_rare)))
    columns = {
        "plain": plain + 1.8 * is_rare,
        "before": level,
        "after": level + 0.08 * (small + 2.08 * is_rare),
    }
    return pd.DataFrame(columns).assign(label=np.where(is_rare, "rare", "common"))


def patients(rng, count=150, visits=8):
    """Each has their own measures and a random class, so nothing can be learned about a new patient."""
    own = np.repeat(rng.normal(size=(count, 6)), visits, axis=0)
    frame = pd.DataFrame(own + 0.05 * rng.normal(size=own.shape)).add_prefix("x")
    frame.insert(0, "patient_id", np.repeat(np.arange(1000, 1000 + count), visits))
    return frame.assign(label=np.repeat(np.where(rng.random(count) < 0.17, "ill", "well"), visits))


def drifting(rng, rows=1500):
    """What tells the class turns round over time. The rows are shuffled, and three share each day."""
    age = np.arange(rows) / rows
    x = rng.normal(size=(rows, 2))
    push = 2.5 * (np.cos(3 * age) * x[:, 0] + np.sin(3 * age) * x[:, 1]) - 2
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(rows) // 3, "D")
    label = np.where(rng.random(rows) < 1 / (1 + np.exp(-push)), "yes", "no")
    frame = pd.DataFrame({"day": days.strftime("%Y-%m-%d"), "x0": x[:, 0], "x1": x[:, 1], "label": label})
    return frame.iloc[rng.permutation(rows)].reset_index(drop=True)


def leaks(rng, is_rare):
    """Seven ways for a column to give the class away."""
    rows = len(is_rare)
    some = rng.random(rows)
    return {
        "an exact copy": np.where(is_rare, "y", "n"),
        "a copy with slips": (is_rare ^ (some < 0.01)).astype(int),
        "a score made from the class": is_rare + 0.2 * rng.normal(size=rows),
        "filled only for the rare class": np.where(is_rare, rng.normal(size=rows), np.nan),
        "zero but for some rare rows": np.where(is_rare & (some < 0.4), rng.lognormal(size=rows), 0),
        "a label that only rare rows have": np.where(
            is_rare & (some < 0.4), "refund", rng.choice([*"abc"], rows)
        ),
        "a number given out by class": np.where(is_rare, 0.45 + 0.1 * some, (0.55 + 0.9 * some) % 1),
    }
