"""Summarising one table's events onto another's rows, against a pandas script."""

from functools import partial

import numpy as np
import pyarrow as pa
from pyarrow import csv

from .commands import balancer, peak_megabytes, python
from .measuring import Limit, Race
from .tables import MILLION

THEIR_SCRIPT = """
import sys
import pandas as pd

customers = pd.read_csv(sys.argv[1], parse_dates=["snapshot"])
tickets = pd.read_csv(sys.argv[2], usecols=["customer_id", "opened", "minutes"], parse_dates=["opened"])
pairs = tickets.merge(customers[["customer_id", "snapshot"]], on="customer_id")
age = pairs["snapshot"] - pairs["opened"]
recent = pairs[(age > pd.Timedelta(0)) & (age <= pd.Timedelta(days=90))]
found = recent.groupby("customer_id")["minutes"].agg(tickets_count="size", tickets_mean_minutes="mean")
out = customers.join(found, on="customer_id")
out["tickets_count"] = out["tickets_count"].fillna(0).astype(int)
out.to_csv(sys.argv[3], index=False)
"""
USUAL = '["count", "mean:minutes"]'
EVERY_KIND = '["count", "days_since", "mean:minutes", "max:minutes", "distinct:topic", "latest:topic"]'


def files(folder, count, has_large_key=False):
    """Write customers, and five tickets for each. One key may hold half the rows of both."""
    rng = np.random.default_rng(0)
    customers = {
        "customer_id": rng.permutation(count) + MILLION,
        "snapshot": np.datetime64("2024-07-01") + rng.integers(0, 180, count),
        "age": rng.integers(18, 90, count),
        "spent": rng.lognormal(4, 1, count).round(2),
        "churn": rng.choice(["no", "yes"], count, p=[0.9, 0.1]),
    }
    tickets = {
        "ticket_id": np.arange(5 * count),
        "customer_id": rng.integers(0, count, 5 * count) + MILLION,
        "opened": np.datetime64("2024-01-01T00:00:00") + rng.integers(0, 365 * 86_400, 5 * count),
        "minutes": rng.gamma(2, 9, 5 * count).round(2),
        "topic": rng.choice(["bill", "fault", "move", "other"], 5 * count),
    }
    paths = [folder / f"{name}-{count}-{has_large_key}.csv" for name in ("customers", "tickets")]
    for path, columns in zip(paths, (customers, tickets), strict=True):
        if has_large_key:
            columns["customer_id"][::2] = MILLION
        csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))
    return paths


def arguments(customers, tickets, summaries):
    step = ("summarise", "table=tickets", "key=customer_id", "time=snapshot", "days=90")
    out = customers.with_name("ours.csv")
    return (
        "run",
        customers,
        "-o",
        out,
        "--table",
        f"tickets={tickets}",
        "--step",
        *step,
        f"summaries={summaries}",
    )


def rows(folder):
    sizes = (MILLION, MILLION // 10)
    even = [files(folder, count) for count in sizes]
    theirs = python(THEIR_SCRIPT, *even[0], folder / "theirs.csv")
    yield Race(
        "Summarising 5M events onto 1M rows, CSV to CSV", 2, balancer(*arguments(*even[0], USUAL)), theirs, 3
    )
    uneven = [files(folder, count, has_large_key=True) for count in sizes]
    for name, pairs, summaries in (("count and mean", even, USUAL), ("one large key", uneven, EVERY_KIND)):
        commands = [arguments(*pair, summaries) for pair in pairs]
        yield Race(f"Ten times the rows, {name}", 1 / 15, *(balancer(*words) for words in commands), 3)
        peaks = (partial(peak_megabytes, *words) for words in commands)
        yield Limit(f"Ten times the rows, {name}: memory", "MB", *peaks, times=12)
