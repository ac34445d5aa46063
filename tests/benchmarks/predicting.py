"""Scoring a file with a saved model, against a script that loads a pickled scikit-learn pipeline."""

import pickle
from functools import partial

from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.support import built_ins

from .commands import balancer, peak_megabytes, python
from .measuring import Limit, Race
from .tables import MILLION, as_csv, customers

THEIR_SCRIPT = """
import pickle, sys
import pandas as pd

pipeline = pickle.load(open(sys.argv[1], "rb"))
frame = pd.read_csv(sys.argv[2])
risks = pipeline.predict_proba(frame)[:, 1]
out = frame[["customer_id"]].assign(risk=risks, predicted=pipeline.classes_[(risks >= 0.3).astype(int)])
out.to_csv(sys.argv[3], index=False)
"""


def pickled_pipeline(frame, estimator, path):
    features = frame.drop(columns=["customer_id", "churn"])
    numbers = list(features.select_dtypes("number"))
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), list(features.drop(columns=numbers))),
    )
    path.write_bytes(pickle.dumps(make_pipeline(encoder, estimator).fit(features, frame["churn"])))
    return path


def rows(folder):
    frame = customers(5000)
    training = as_csv(frame, folder / "training")
    new = customers(MILLION).drop(columns="churn")
    large = as_csv(new, folder)
    out = folder / "out.csv"
    for name in ("linear", "boosting", "trees"):
        estimator = built_ins().models[name].method().estimator(0)
        model = folder / f"{name}.model"
        balancer("train", training, "-o", model, "--target", "churn", "--model", name, "--repeats", "1")()
        ours = partial(balancer, "predict", model, large, "-o", out)
        theirs = python(THEIR_SCRIPT, pickled_pipeline(frame, estimator, folder / "p.pickle"), large, out)
        yield Race(f"Scoring 1M rows, CSV to CSV, `{name}`", 2, ours(), theirs, 3)
        top = partial(ours, "--top", "1000")
        yield Race(
            f"Three reasons for the top 1,000 of 1M, `{name}`", 1 / 1.2, top("--reasons", "3"), top(), 3
        )
    larger = folder / "larger.csv"
    header, lines = large.read_bytes().split(b"\n", 1)
    larger.write_bytes(header + b"\n" + lines * 4)
    peaks = [
        partial(peak_megabytes, "predict", folder / "linear.model", file, "-o", out)
        for file in (larger, large)
    ]
    yield Limit("Scoring 4M rows against 1M: memory", "MB", *peaks, times=1.2)
