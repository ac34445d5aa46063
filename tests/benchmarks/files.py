"""Opening and writing a CSV file of 30 columns, against pandas."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from balancer_gui.tables.reading import read_file
from balancer_gui.tables.settings import TableSettings
from balancer_gui.tables.table import Table, TableMaker
from balancer_gui.tables.writing import Dialect, Output, write_files


def opened(path: Path) -> Table:
    settings = TableSettings()
    return TableMaker(read_file(path, settings.reading)).make(settings)


def contests(rows: int, folder: Path) -> list[tuple[str, float, Callable[[], object], Callable[[], object]]]:
    """Each is a name, the least ratio of the peer's time to ours, our work and the peer's."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"x{j}": rng.normal(100, 30, rows).round(6) for j in range(29)})
    frame["label"] = np.where(rng.random(rows) < 0.05, "yes", "no")
    kinds = dict.fromkeys(frame.columns, "number") | {"label": "category"}
    output = Output(pa.Table.from_pandas(frame, preserve_index=False), kinds)
    clean, european, out = folder / "clean.csv", folder / "european.csv", folder / "out.csv"
    write_files({clean: output}, Dialect())
    write_files({european: output}, Dialect(";", ","))
    return [
        ("Open CSV, against pandas.read_csv", 0.5, lambda: opened(clean), lambda: pd.read_csv(clean)),
        (
            "Write CSV, against DataFrame.to_csv",
            8,
            lambda: write_files({out: output}, Dialect()),
            lambda: frame.to_csv(out, index=False),
        ),
        ("Open decimal commas, against a clean file", 1 / 3, lambda: opened(european), lambda: opened(clean)),
    ]
