"""Invented customers, with their tickets and plans in tables of their own."""

import numpy as np
import pandas as pd


def invented(count=200):
    """Customers with many tickets tend to leave. The last ten have no plan."""
    rng = np.random.default_rng(0)
    ids = np.arange(5000, 5000 + count)
    leaves = rng.random(count) < 0.3
    owners = np.repeat(ids, rng.poisson(np.where(leaves, 6, 1.5)))
    opened = np.datetime64("2024-03-01T00:00:00") + rng.integers(0, 120 * 86_400, len(owners))
    customers = {
        "customer_id": ids,
        "age": rng.integers(18, 80, count),
        "snapshot": (np.datetime64("2024-06-01") + rng.integers(0, 20, count)).astype(str),
        "churn": np.where(leaves, "yes", "no"),
    }
    tickets = {
        "customer_id": owners,
        "opened": opened.astype(str),
        "minutes": rng.gamma(2, 9, len(owners)).round(2),
        "topic": rng.choice(["bill", "fault"], len(owners)),
    }
    plans = {
        "customer_id": ids,
        "plan": rng.choice(["basic", "plus"], count),
        "seats": rng.integers(1, 40, count),
    }
    return (
        pd.DataFrame(customers),
        pd.DataFrame(tickets).sort_values("opened", ignore_index=True),
        pd.DataFrame(plans)[:-10],
    )


CUSTOMERS, TICKETS, PLANS = invented()
