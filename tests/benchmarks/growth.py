"""How the time and memory of opening, each step and exporting grow with tenfold rows, and tenfold columns.

The table has the worst of each group. All the figures go to the standard error.
"""

import sys
from functools import cache, partial
from statistics import median

import numpy as np

from balancer_gui.engine.output.export import ExportSettings, export_result
from balancer_gui.engine.runner import Runner
from tests.support import built_ins, run, step

from .measuring import extra_megabytes, seconds
from .tables import balanced, clustered

SHAPES = {"rows": ((30_000, 10), (300_000, 10)), "columns": ((300, 300), (300, 3000))}
MOST = 12
SEARCHES = {
    "rows, in 8 columns": ((20_000, 8), (200_000, 8)),
    "rows, in 30 columns": ((20_000, 30), (200_000, 30)),
    "columns, in 5,000 rows": ((5000, 30), (5000, 300)),
}
LEAST_SECONDS, LEAST_MEGABYTES = 0.01, 10
"""Smaller figures count as these. They fit in the processor's cache, or in memory that is already held."""
FORMATS = ("csv", "xlsx", "arff", "parquet")
SEARCHING = [
    "smote",
    "borderline_smote",
    "adasyn",
    "svm_smote",
    "kmeans_smote",
    "prowsyn",
    "near_miss",
    "cluster_centroids",
    "tomek",
    "enn",
    "neighbourhood_cleaning",
    "condensed_nn",
    "one_sided_selection",
    "smote_tomek",
    "smote_enn",
    "resize",
]
PAIRING = ("fill_predicted", "pca")
"""They work on every pair of columns, and have rows of their own for those."""
CHOSEN = {
    "log_mean_variance": step("log_mean_variance", ("positive",)),
    "fill_predicted": step("fill_predicted", ("x0",)),
    "drop_outliers": step("drop_outliers", ("x1",)),
    "drop_columns": step("drop_columns", ("x1",)),
    "rename": step("rename", names={"x1": "a"}),
    "remove_rows": step("remove_rows", where="[x1] > 4"),
    "compute": step("compute", formula="[x1] / [x2]"),
    "make_target": step("make_target", formula="[x1] > 1"),
    "recode": step("recode", ("c0",), labels={"v1": "other"}),
    "round": step("round", digits=2),
    "ordinal": step("ordinal", ("c0",), order=["v0", "v1", "v2"]),
    "select_features": step("select_features", keep=5),
}
COMBINING = {
    "join": step("join", table="customers", key=["customer"]),
    "summarise": step("summarise", table="events", key=["customer"], time="day", summaries=["mean:x1"]),
    "history": step("history", key=["customer"], time="day", summaries=["mean:x1"]),
}


def table(rows, columns):
    """A tenth of the columns are categories, and another tenth have gaps."""
    rng, frame = np.random.default_rng(4), clustered(rows, columns - columns // 10 - 1)
    gaps = np.arange(rows) % 50 == 49
    gappy = {name: frame[name].mask(gaps) for name in frame.columns[:-1:10]}
    labels = {f"c{j}": rng.choice(["v0", "v1", "v2"], rows) for j in range(columns // 10)}
    return type(frame)({**frame, **gappy, **labels, "positive": rng.lognormal(size=rows)})


def with_other_tables(frame):
    """Each customer has five dated rows, five events, and one row in a table of customers."""
    positions = np.arange(len(frame))
    dated = frame.assign(customer=positions // 5, day=np.datetime64("2024-01-01") + positions % 365)
    events = dated.drop(columns="label")
    customers = events[::5].rename(columns=lambda name: name if name == "customer" else f"other_{name}")
    return run(dated, target="label", others={"events": events, "customers": customers})


def applied(stage, one):
    (outcome,) = Runner(built_ins(), budget=0).run(stage, [one])
    assert outcome.error is None, outcome.error


def works(shape, folder, apart=()):
    frame = table(*shape)
    result = run(frame, target="label")
    for form in FORMATS:
        path = folder / f"{shape[0]}x{shape[1]}.{form}"
        yield "export", form, partial(export_result, result, ExportSettings(path))
        yield "open", form, partial(run, path, target="label")
    for method in built_ins().entries:
        if method not in SEARCHING and method not in COMBINING:
            yield (
                f"`{method}`" if method in apart else "a step",
                method,
                partial(applied, result.opened, CHOSEN.get(method, step(method))),
            )
    combined = with_other_tables(frame)
    for method, one in COMBINING.items():
        yield "a step", method, partial(applied, combined.opened, one)


class Growth:
    def __init__(self, group, direction, figure, measured):
        self.name = f"Tenfold {direction}: {figure} of {group}"
        self._group, self._figure, self._measured = group, figure, measured

    def cells(self):
        small, large = self._measured()
        keys = [key for key in small if (key[0], key[2]) == (self._group, self._figure)]
        least, unit = (LEAST_SECONDS, "s") if self._figure == "time" else (LEAST_MEGABYTES, "MB")
        ratios = {key: large[key] / max(small[key], least) for key in keys}
        worst = max(ratios, key=ratios.get)
        figures = [f"{one[worst]:.3g} {unit}" for one in (large, small)]
        return [
            *figures,
            f"{ratios[worst]:.1f} times" + (f", at worst (`{worst[1]}`)" if len(keys) > 1 else ""),
            f"at most {MOST}",
            ratios[worst] <= MOST,
        ]


class SearchGrowth:
    """It has no target. ENN searches for every row among all."""

    def __init__(self, name, shapes):
        self.name, self._shapes = f"Tenfold {name}: time of ENN's search", shapes

    def cells(self):
        works = [partial(balanced, clustered(*shape), "enn") for shape in self._shapes]
        small, large = (median(seconds(work) for _ in range(3)) for work in works)
        return [f"{large:.3g} s", f"{small:.3g} s", f"{large / small:.1f} times", "", None]


def measure(direction, folder, apart):
    small, large = SHAPES[direction]
    for *_, warm_up in works((300, 20), folder):
        warm_up()
    found = {}, {}
    for pair in zip(*(works(shape, folder, apart) for shape in (small, large)), strict=True):
        for figures, (group, name, work) in zip(found, pair, strict=True):
            times = []
            figures[group, name, "memory"] = extra_megabytes(
                lambda work=work, times=times: times.append(seconds(work))
            )
            figures[group, name, "time"] = min(times[0], seconds(work)) if times[0] < 2 else times[0]
        told = (f"{one[group, name, 'time']:.3f} s, {one[group, name, 'memory']:.0f} MB" for one in found)
        print(f"{direction}, {group}, {name}: {' to '.join(told)}", file=sys.stderr, flush=True)
    return found


def rows(folder):
    for direction in SHAPES:
        apart = PAIRING if direction == "columns" else ()
        measured = cache(partial(measure, direction, folder, apart))
        for group in ("open", "a step", *(f"`{method}`" for method in apart), "export"):
            for figure in ("time", "memory"):
                yield Growth(group, direction, figure, measured)
    yield from (SearchGrowth(*search) for search in SEARCHES.items())
