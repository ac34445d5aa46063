"""An invented table of customers, and a short way to train on it."""

import numpy as np
import pandas as pd

from balancer_gui.evaluation.evaluate import EvaluationSettings
from balancer_gui.prediction.training import train
from tests.support import built_ins, run


def customers(rows=400, seed=0):
    """Short tenure and a monthly contract make a customer leave. `age` and `town` are noise."""
    rng = np.random.default_rng(seed)
    tenure = rng.integers(1, 72, rows)
    contract = rng.choice(["monthly", "yearly", "two years"], rows)
    leaves = rng.logistic(size=rows) + 2.5 * (contract == "monthly") - tenure / 15 > 0.3
    return pd.DataFrame(
        {
            "customer_id": [f"C{seed}-{n:05}" for n in range(rows)],
            "tenure": tenure,
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.uniform(18, 80, rows).round(1)),
            "contract": contract,
            "town": rng.choice(["Van", "Bolu", "Ordu", None], rows),
            "churn": np.where(leaves, "Yes", "No"),
        }
    )


def trained(frame, *steps, model="linear", weighted=False, goal=None, **recipe):
    settings = EvaluationSettings(model=model, repeats=1, **({"goal": goal} if goal else {}))
    return train(run(frame, *steps, **recipe), built_ins(), settings, weighted=weighted).saved
