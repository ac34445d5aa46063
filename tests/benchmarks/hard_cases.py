"""Tables that slow neighbour searches down, against an ordinary one of the same size."""

from functools import partial

import numpy as np

from .commands import balancer
from .measuring import Race
from .tables import as_csv, balanced, clustered, of_classes


def rows(folder):
    for width in (8, 30):
        plain = clustered(100_000, width)
        numbers, half = plain.columns[:-1], np.arange(len(plain)) % 2
        hard = {
            name: plain.copy()
            for name in ("half the rows identical", "offset by 1e9", "two groups 1e9 apart")
        }
        hard["half the rows identical"].loc[half == 1, numbers] = plain.loc[0, numbers].to_numpy(float)
        hard["offset by 1e9"][numbers] += 1e9
        hard["two groups 1e9 apart"][numbers] += 1e9 * half[:, None]
        balanced(plain, "smote")
        for name, frame in hard.items():
            yield Race(
                f"ENN, 100k x {width}, {name}",
                1 / 3,
                partial(balanced, frame, "enn"),
                partial(balanced, plain, "enn"),
                3,
            )
    for method in ("borderline_smote", "adasyn"):
        flags = ("--target", "label", "--step", method)
        many, few = (
            balancer("run", as_csv(of_classes(count), folder / str(count)), "-o", folder / "out.csv", *flags)
            for count in (900, 3)
        )
        yield Race(f"`{method}`, 10,000 rows of 900 classes", 1 / 3, many, few)
