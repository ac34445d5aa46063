"""A table of 5,000 columns, against a script and against the same cells in ten columns."""

import shutil
from functools import partial
from itertools import count

from .commands import csv_to_csv
from .measuring import Limit, Race
from .pauses import longest_pause
from .tables import as_csv, clustered
from .window import add, settle, start


def rows(folder):
    wide, long = (as_csv(clustered(*shape), folder) for shape in ((200, 5000), (100_000, 10)))
    yield Race("CSV to SMOTE and min-max to CSV, 200 x 5,000", 4, *csv_to_csv(wide))
    window, turn = start(), count()

    def jobs(source):
        copy = shutil.copy(source, folder / f"{next(turn)}.csv")  # So that no unfinished work comes back.
        return [partial(window.open, copy), partial(add, window, "smote"), partial(add, window, "min_max")]

    def session(source):
        pause = max(longest_pause(window, begin) for begin in jobs(source))
        assert [outcome.error for outcome in window.document.result.outcomes] == [None, None]
        return pause

    session(long)
    settle(window)
    name = "In the window, 200 x 5,000: open, SMOTE and min-max"
    yield Race(name, 1 / 3, partial(session, wide), partial(session, long))
    yield Limit(f"{name}, longest pause", "ms", partial(session, wide), 100)
    window.close()
