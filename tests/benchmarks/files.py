"""Opening and writing a CSV file of 30 columns, against pandas."""

import pandas as pd
import pyarrow as pa

from balancer_gui.tables.reading import read_file
from balancer_gui.tables.settings import TableSettings
from balancer_gui.tables.table import TableMaker
from balancer_gui.tables.writing import Dialect, Output, write_files

from .measuring import Race
from .tables import MILLION, clustered


def opened(path):
    settings = TableSettings()
    return TableMaker(read_file(path, settings.reading)).make(settings)


def rows(folder):
    frame = clustered(MILLION, 30).round(6)
    output = Output(pa.Table.from_pandas(frame), dict.fromkeys(frame.columns, "number"))
    clean, european, out = folder / "clean.csv", folder / "european.csv", folder / "out.csv"
    write_files({clean: output}, Dialect())
    write_files({european: output}, Dialect(";", ","))
    yield Race("Open CSV, 1M x 30", 1 / 2, lambda: opened(clean), lambda: pd.read_csv(clean))
    yield Race(
        "Open it with semicolons and decimal commas", 1 / 3, lambda: opened(european), lambda: opened(clean)
    )
    ours, theirs = lambda: write_files({out: output}, Dialect()), lambda: frame.to_csv(out, index=False)
    yield Race("Write CSV, 1M x 30", 8, ours, theirs, rounds=3)
