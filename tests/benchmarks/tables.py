"""Seeded, clustered tables with a 5% minority."""

from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from balancer_gui import Recipe

MILLION = 1_000_000


@lru_cache(2)
def clustered(rows, columns):
    """Ten clusters of unit spread.

    In each, the minority lies two spreads to one side, so the classes overlap.
    """
    rng = np.random.default_rng(0)
    cluster, small = rng.integers(10, size=rows), rng.random(rows) < 0.05
    centres, sides = rng.normal(scale=2, size=(columns, 10)), rng.normal(size=(columns, 10))
    sides *= 2 / np.linalg.norm(sides, axis=0)
    numbers = {
        f"x{j}": rng.normal(size=rows) + centres[j, cluster] + small * sides[j, cluster]
        for j in range(columns)
    }
    return pd.DataFrame(numbers | {"label": small.astype(np.int64)})


def mixed(rows):
    rng = np.random.default_rng(1)
    levels = {f"c{n}": np.char.add("v", rng.integers(n, size=rows).astype(str)) for n in (3, 12, 1000)}
    return clustered(rows, 8).assign(**levels)


def segmented(rows, numbers, categories):
    """Invented customers in 30 segments, of whom 18% are in the small class.

    A category has its segment's label nine times in ten, and the numbers depend on the segment and on two
    hidden factors. No two rows are copies.
    """
    rng = np.random.default_rng(2)
    segment = rng.integers(30, size=rows)
    factors = rng.normal(size=(rows, 2))
    columns = {}
    for position in range(numbers):
        centre = rng.normal(size=30)[segment] + factors @ rng.normal(size=2)
        columns[f"x{position}"] = (centre + rng.normal(scale=0.5, size=rows)).round(3)
    for position in range(categories):
        count = (2, 3, 2, 4, 6)[position % 5]
        usual = rng.integers(count, size=30)[segment]
        codes = np.where(rng.random(rows) < 0.9, usual, rng.integers(count, size=rows))
        columns[f"c{position}"] = np.char.add("v", codes.astype(str))
    risk = factors[:, 0] + rng.normal(size=30)[segment] + rng.logistic(size=rows)
    return pd.DataFrame(columns | {"label": np.where(risk > np.quantile(risk, 0.82), "Yes", "No")})


def of_classes(count):
    """10,000 rows of 8 numbers. The first class has 100 rows more than its share, so the others grow."""
    labels = np.r_[np.zeros(100, int), np.arange(9900) % count]
    return clustered(10_000, 8).assign(label=np.char.add("c", labels.astype(str)))


def customers(rows):
    """Invented, with the 21 columns of the telco table: an ID, four numbers and 16 categories."""
    rng = np.random.default_rng(3)
    tenure, monthly = rng.integers(73, size=rows), rng.uniform(18, 119, rows).round(2)
    labels = [("Yes", "No")] * 5 + [("Yes", "No", "No internet service")] * 8
    labels += [
        ("Month-to-month", "One year", "Two year"),
        ("Electronic check", "Mailed check", "Card", "Bank"),
    ]
    return pd.DataFrame(
        {
            "customer_id": [f"{n % 10_000:04}-K{n // 10_000:04X}" for n in rng.permutation(rows)],
            **{f"service_{j}": rng.choice(few, rows) for j, few in enumerate(labels)},
            "senior": (rng.random(rows) < 0.16).astype(int),
            "tenure": tenure,
            "monthly": monthly,
            "total": np.where(tenure > 0, tenure * monthly, np.nan).round(2),
            "churn": np.where(rng.logistic(size=rows) + monthly / 50 - tenure / 25 > 1.3, "Yes", "No"),
        }
    )


def as_csv(frame, folder):
    folder.mkdir(exist_ok=True)
    path = folder / f"{len(frame)}x{frame.shape[1]}.csv"
    if not path.exists():
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path)
    return path


def balanced(frame, method, **options):
    """DataFrame in and out, with nothing cached."""
    return (
        Recipe({"format_version": 1, "target": "label", "steps": [{"method": method, "options": options}]})
        .run(frame)
        .rows
    )
