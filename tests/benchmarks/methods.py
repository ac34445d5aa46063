"""Each method against imbalanced-learn or scikit-learn."""

from functools import partial

from imblearn.over_sampling import ADASYN, SMOTE, SMOTENC, BorderlineSMOTE
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from .measuring import Limit, Race, extra_megabytes
from .tables import MILLION, balanced, clustered, mixed

RESAMPLERS = [
    ("SMOTE", "smote", SMOTE, MILLION, 8, 5),
    ("SMOTE", "smote", SMOTE, MILLION, 30, 3),
    ("Borderline-SMOTE", "borderline_smote", BorderlineSMOTE, 100_000, 30, 3),
    ("ADASYN", "adasyn", ADASYN, 100_000, 30, 3),
    ("Tomek links", "tomek", TomekLinks, 100_000, 30, 25),
    ("ENN", "enn", EditedNearestNeighbours, 100_000, 30, 10),
    ("Tomek links", "tomek", TomekLinks, 100_000, 8, 20),
    ("ENN", "enn", EditedNearestNeighbours, 100_000, 8, 5),
]
NORMALISERS = [
    ("Min-max", "min_max", MinMaxScaler),
    ("Z-score", "mean_variance", StandardScaler),
    ("Robust", "robust", RobustScaler),
]


def rivals(frame, method, sampler):
    return partial(balanced, frame, method), partial(
        sampler.fit_resample, frame.drop(columns="label"), frame["label"]
    )


def rows(_folder):
    for width in (8, 30):  # So that no round pays for imports.
        for warm_up in rivals(clustered(5000, width), "smote", SMOTE()):
            warm_up()
    for title, method, peer, count, width, target in RESAMPLERS:
        name = f"{title}, {'1M' if count == MILLION else '100k'} x {width}"
        ours, theirs = rivals(clustered(count, width), method, peer())
        yield Race(name, target, ours, theirs, rounds=3 if method in ("tomek", "enn") else 5)
        if method == "smote":
            yield Limit(
                f"{name}: extra memory",
                "MB",
                partial(extra_megabytes, ours),
                partial(extra_megabytes, theirs),
            )
    smote_nc = SMOTENC(["c3", "c12", "c1000"])
    yield Race(
        "SMOTE with categories of 3, 12 and 1,000 levels, 25k",
        50,
        *rivals(mixed(25_000), "smote", smote_nc),
        3,
    )
    work = partial(balanced, mixed(200_000), "smote")
    yield Limit("SMOTE with those categories, 200k: extra memory", "MB", partial(extra_megabytes, work), 500)
    frame = clustered(MILLION, 30)
    for title, method, peer in NORMALISERS:
        theirs = partial(peer().set_output(transform="pandas").fit_transform, frame.drop(columns="label"))
        yield Race(
            f"{title}, 1M x 30", 1.2 if method == "min_max" else 1, partial(balanced, frame, method), theirs
        )
