"""Writes the invented tables of a gym, which the guide uses. No row describes a real person."""

from pathlib import Path

import numpy as np
import pandas as pd

EXAMPLES = Path(__file__).parent / "balancer_resources" / "examples"
TODAY = pd.Timestamp("2026-01-01")
"""The members are described as they were on this day, and `left` says who left in the month after it."""


def members(count: int, first_id: int, seed: int, today: pd.Timestamp = TODAY) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    plan = rng.choice(["basic", "plus", "family"], count, p=[0.5, 0.3, 0.2])
    visits = rng.gamma(5, 1.7, count)
    distance = rng.lognormal(1.1, 0.55, count)
    months = rng.integers(1, 72, count)
    trainer = (plan != "basic") & (rng.random(count) < 0.4)
    risk = -0.55 * visits + 0.5 * distance - 0.02 * months - trainer + rng.logistic(size=count)
    age = pd.Series(rng.normal(39, 11, count).clip(18, 80).round(), dtype="Int64")
    return pd.DataFrame(
        {
            "member_id": [f"{number:05}" for number in range(first_id, first_id + count)],
            "joined": today - pd.to_timedelta(months * 30 + rng.integers(30, size=count), "D"),
            "age": age.mask(rng.random(count) < 0.02),
            "plan": plan,
            "has_trainer": trainer.astype(int),
            "months": months,
            "visits_a_month": visits.round(2),
            "distance_km": distance.round(2),
            "spent": (months * rng.lognormal(3.5, 0.3, count) * (1 + trainer)).round(2),
            "left": np.where(risk > np.quantile(risk, 0.9), "yes", "no"),
        }
    )


def survey(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return one row for each member who answered. Those who later left were less satisfied."""
    rng = np.random.default_rng(seed)
    answered = table.sample(frac=0.9, random_state=seed).sort_index()
    satisfaction = rng.normal(np.where(answered["left"] == "yes", 5.5, 7), 1.7)
    return pd.DataFrame(
        {
            "member_id": answered["member_id"],
            "satisfaction": satisfaction.round().clip(1, 10).astype(int),
            "goal": rng.choice(["fitness", "health", "strength"], len(answered)),
        }
    )


def pool_visits(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return the visits of December and January. Those of January give away who stayed."""
    rng = np.random.default_rng(seed)
    visitors = table.loc[table.index.repeat(rng.poisson(table["visits_a_month"] / 5))]
    days = rng.integers(-30, 31, len(visitors))
    visits = pd.DataFrame(
        {
            "member_id": visitors["member_id"].to_numpy(),
            "date": TODAY + pd.to_timedelta(days, "D"),
            "minutes": rng.gamma(9, 5, len(visitors)).round().astype(int),
        }
    )
    is_member = (days < 0) | (visitors["left"] == "no").to_numpy()
    return visits[is_member].sort_values(["date", "member_id"])


def tables() -> dict[str, pd.DataFrame]:
    first_branch = members(2000, first_id=1, seed=7)
    next_month = members(300, first_id=3001, seed=9, today=TODAY + pd.DateOffset(months=1))
    return {
        "gym-members-invented.csv": first_branch,
        "gym-more-members-invented.csv": members(500, first_id=2001, seed=8),
        "gym-new-members-invented.csv": next_month.drop(columns="left"),
        "gym-survey-invented.csv": survey(first_branch, seed=10),
        "gym-visits-invented.csv": pool_visits(first_branch, seed=11),
    }


if __name__ == "__main__":
    for name, table in tables().items():
        table.to_csv(EXAMPLES / name, index=False, lineterminator="\n")
