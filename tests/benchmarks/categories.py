"""Whole jobs on tables that are mostly categories, which is what analysts' tables usually are."""

from functools import partial

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTENC

from balancer_gui.evaluation.evaluate import EvaluationSettings, evaluate
from balancer_gui.evaluation.partial_scores import PartialScores
from balancer_gui.numerics.progress import Cancelled, Progress
from tests.support import REAL_TABLES, built_ins, run, step

from .commands import balancer, peak_megabytes
from .measuring import Limit, Race
from .tables import MILLION, as_csv, balanced, segmented


def enlarged(table, rows, noise, shuffled):
    """Sample the rows, add noise to some numbers and shuffle some categories, so that few rows repeat."""
    rng = np.random.default_rng(0)
    frame = table.iloc[rng.integers(len(table), size=rows)].reset_index(drop=True)
    for name, (spread, digits) in noise.items():
        frame[name] = (frame[name] + rng.normal(0, spread, rows)).round(digits)
    for name in shuffled:
        frame[name] = rng.permutation(frame[name].to_numpy())
    return frame.rename(columns={frame.columns[-1]: "label"})


def like_telco(rows):
    """It has 3 numbers and 16 categories."""
    table = pd.read_csv(REAL_TABLES / "telco_churn.csv", na_values=" ").drop(columns="customerID").dropna()
    table["SeniorCitizen"] = table["SeniorCitizen"].map({0: "No", 1: "Yes"})
    noise = {"MonthlyCharges": (1, 2), "TotalCharges": (20, 2)}
    return enlarged(table, rows, noise, ["gender", "Partner", "PaperlessBilling", "PaymentMethod"])


def like_bank(rows):
    """It has 7 numbers and 13 categories, since three numbers with few values are made categories."""
    table = pd.read_csv(REAL_TABLES / "bank_additional.csv", sep=None, engine="python")
    table["pdays"] = np.where(table["pdays"] == 999, "never", "before")
    for name in ("emp.var.rate", "nr.employed"):
        table[name] = "about " + table[name].astype(str)
    noise = {"age": (2, 0), "duration": (40, 0), "euribor3m": (0.02, 3)}
    return enlarged(table, rows, noise, ["housing", "loan", "day_of_week", "marital"])


def smote_job(source, method="smote"):
    return "run", source, "-o", source.with_name("out.csv"), "--target", "label", "--step", method


def until_first_scores(result):
    """Compare methods until two of them have a score to show, as the Model tab does."""
    scores = PartialScores()
    settings = EvaluationSettings(compare=True, skip_slow=True)

    def stop_when_shown(_share, _label):
        if sum(row.folds > 0 for row in scores.rows()) > 2:
            raise Cancelled

    try:
        evaluate(result, built_ins(), settings, Progress(stop_when_shown), scores)
    except Cancelled:
        return
    raise AssertionError("No score was shown before the end.")


def rows_for(title, make, folder):
    frame = make(100_000)
    balanced(frame.head(5000), "smote")  # So that no round pays for imports.
    features = frame.drop(columns="label")
    peer = SMOTENC([name for name in features if features[name].dtype.kind not in "if"])
    theirs = partial(peer.fit_resample, features, frame["label"])
    yield Race(f"SMOTE, 100k {title}", 40, partial(balanced, frame, "smote"), theirs, 3)
    small = as_csv(frame, folder)
    large = as_csv(make(MILLION), folder)
    with_smote = balancer(*smote_job(small))
    name = f"CSV to SMOTE to CSV, 1M {title} against 100k"
    yield Race(name, 1 / 15, balancer(*smote_job(large)), with_smote, 3)
    small_peak = partial(peak_megabytes, *smote_job(small))
    yield Limit(f"{name}: memory", "MB", partial(peak_megabytes, *smote_job(large)), small_peak, times=12)
    for method in ("smote_enn", "borderline_smote"):
        name = f"CSV to `{method}` to CSV, 100k {title}, against `smote`"
        yield Race(name, 1 / 4, balancer(*smote_job(small, method)), with_smote, 3)
    evaluating = ("evaluate", small, "--target", "label", "--step", "smote")
    comparing = balancer(*evaluating, "--compare", "--skip-slow")
    yield Race(
        f"Compare methods, 100k {title}, against one evaluation", 1 / 10, comparing, balancer(*evaluating), 1
    )
    result = run(frame, step("smote"), target="label")
    name = f"Compare methods, 100k {title}: its first scores"
    yield Race(name, 1, partial(until_first_scores, result), partial(evaluate, result, built_ins()), 1)


def rows(folder):
    tables = {"invented": partial(segmented, numbers=7, categories=13)}
    if REAL_TABLES.exists():
        tables = {"like telco": like_telco, "like bank": like_bank}
    for title, make in tables.items():
        yield from rows_for(title, make, folder / title)
