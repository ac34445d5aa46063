"""Writes the invented example table. No row describes a real person."""

from pathlib import Path

import numpy as np
import pandas as pd

COUNT = 2000

rng = np.random.default_rng(7)
plan = rng.choice(["basic", "plus", "family"], COUNT, p=[0.5, 0.3, 0.2])
visits = rng.gamma(5, 1.7, COUNT)
distance = rng.lognormal(1.1, 0.55, COUNT)
months = rng.integers(1, 72, COUNT)
trainer = (plan != "basic") & (rng.random(COUNT) < 0.4)
risk = -0.55 * visits + 0.5 * distance - 0.02 * months - trainer + rng.logistic(size=COUNT)
age = pd.Series(rng.normal(39, 11, COUNT).clip(18, 80).round(), dtype="Int64")
table = pd.DataFrame(
    {
        "member_id": [f"{number:05}" for number in range(1, COUNT + 1)],
        "joined": (
            pd.Timestamp("2026-01-01") - pd.to_timedelta(months * 30 + rng.integers(30, size=COUNT), "D")
        ),
        "age": age.mask(rng.random(COUNT) < 0.02),
        "plan": plan,
        "has_trainer": trainer.astype(int),
        "months": months,
        "visits_a_month": visits.round(2),
        "distance_km": distance.round(2),
        "spent": (months * rng.lognormal(3.5, 0.3, COUNT) * (1 + trainer)).round(2),
        "left": np.where(risk > np.quantile(risk, 0.9), "yes", "no"),
    }
)
table.to_csv(Path(__file__).parent / "balancer_resources/examples/gym-members-invented.csv", index=False)
