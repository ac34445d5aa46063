"""`evaluate` as a whole process, against a script with the same folds and models on one core."""

from functools import partial

from tests.support import REAL_TABLES

from .commands import balancer, peak_megabytes, python
from .measuring import Limit, Race
from .tables import as_csv, customers, of_classes

THEIR_SCRIPT = """
import os, sys
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
import pandas as pd
from imblearn.over_sampling import SMOTENC
from imblearn.pipeline import make_pipeline
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.preprocessing import OneHotEncoder, StandardScaler

frame = pd.read_csv(sys.argv[1], na_values=" ", index_col=0)
features, rare = frame.iloc[:, :-1], frame.iloc[:, -1] == "Yes"
features = features.fillna(features.mean(numeric_only=True))
labels = [name for name in features if features[name].nunique() < 10]
encoder = make_column_transformer((OneHotEncoder(sparse_output=False), labels), remainder=StandardScaler())

def model(**options):
    if sys.argv[2] == "linear":
        return LogisticRegression(max_iter=300, **options)
    return RandomForestClassifier(100, min_samples_leaf=2, **options)

scores = ["recall", "precision", "f1", "average_precision", "roc_auc", "neg_brier_score"]
folds = StratifiedKFold(5, shuffle=True, random_state=0)
for pipeline in (
    make_pipeline(encoder, model()),
    make_pipeline(SMOTENC(labels), encoder, model()),
    make_pipeline(encoder, model(class_weight="balanced")),
):
    print(cross_validate(pipeline, features, rare, cv=folds, scoring=scores, error_score="raise"))
"""


def rows(folder):
    title, source = "telco", REAL_TABLES / "telco_churn.csv"
    if not source.exists():
        title, source = "an invented table like telco", as_csv(customers(7043), folder)
    for model in ("linear", "trees"):
        ours = balancer("evaluate", source, "--step", "smote", "--model", model)
        yield Race(f"`evaluate` on {title}, {model}", 2, ours, python(THEIR_SCRIPT, source, model), 3)
    many = ("evaluate", as_csv(of_classes(900), folder), "--target", "label", "--step", "smote")
    for model in ("linear", "trees"):
        name = f"`evaluate`, 10,000 rows of 900 classes, {model}: peak memory"
        yield Limit(name, "MB", partial(peak_megabytes, *many, "--model", model), 1000)
