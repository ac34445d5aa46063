"""A table that was oversampled before it was opened is recognised, and no real table is accused."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import ADASYN, SMOTE, RandomOverSampler
from sklearn import datasets

from tests.support import DEFAULTS, GYM, blobs, exported, real_table, run, step

REAL = [
    *("bank_additional.csv", "ecoli.csv", "mammography.csv", "oil_spill.csv"),
    *("phoneme.csv", "pima.csv", "sick.arff", "telco_churn.csv"),
]
INVENTED = [DEFAULTS / "noise.csv", DEFAULTS / "plain.csv", GYM]
TABLES = [
    *(pytest.param(path, id=path.name) for path in INVENTED),
    *(pytest.param(name, marks=pytest.mark.slow) for name in REAL),
]
SAMPLERS = {"smote": SMOTE, "adasyn": ADASYN, "random_over": RandomOverSampler}


@cache
def features_and_target(table):
    """Without the carried columns, whose empty cells would be a marker."""
    result = run(real_table(table) if table in REAL else table)
    names = [name for name, column in result.first.columns.items() if column.role != "carried"]
    return exported(result, provenance=False)[names], result.first.target.name


def is_accused(frame, target):
    shuffled = frame.sample(frac=1, random_state=0).reset_index(drop=True)
    return run(shuffled, target=target).split.earlier_balancing is not None


@pytest.mark.parametrize("method", SAMPLERS)
@pytest.mark.parametrize("table", TABLES)
def test_a_table_that_balancer_balanced_is_recognised(table, method):
    frame, target = features_and_target(table)
    assert is_accused(exported(run(frame, step(method), target=target), provenance=False), target)


@pytest.mark.parametrize("method", SAMPLERS)
@pytest.mark.parametrize("table", TABLES)
def test_a_table_that_imbalanced_learn_balanced_is_recognised(table, method):
    frame, target = features_and_target(table)
    frame = frame[frame[target].map(frame[target].value_counts()) > 6]  # It needs five neighbours.
    numbers = pd.get_dummies(frame.drop(columns=target).dropna(axis=1, how="all"), dtype=int)
    rows, labels = SAMPLERS[method](random_state=0).fit_resample(
        numbers.fillna(numbers.median()), frame[target]
    )
    assert is_accused(rows.assign(**{target: labels}), target)


@pytest.mark.parametrize("normaliser", ["min_max", "mean_variance"])
def test_scaling_afterwards_hides_nothing(normaliser):
    result = run(DEFAULTS / "noise.csv", step("smote"), step(normaliser))
    assert is_accused(exported(result, provenance=False), "y")


@pytest.mark.parametrize("table", TABLES)
def test_a_table_as_it_is_or_cut_to_equal_classes_is_not_accused(table):
    frame, target = features_and_target(table)
    assert run(real_table(table) if table in REAL else table).split.earlier_balancing is None
    assert not is_accused(frame, target)
    sizes = frame[target].value_counts().loc[lambda sizes: sizes >= 20]
    equal = frame[frame[target].isin(sizes.index)].groupby(target).sample(sizes.min(), random_state=0)
    assert not is_accused(equal, target)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_a_classic_table_is_not_accused(name):
    """The classes of iris are exactly equal, and those of digits nearly so."""
    assert not is_accused(getattr(datasets, f"load_{name}")(as_frame=True).frame, "target")


def test_columns_that_nearly_follow_each_other_are_no_sign():
    frame = blobs([300, 300], apart=0)
    assert not is_accused(frame.assign(x1=frame["x0"] + 0.001 * frame["x1"]), "label")


def test_answers_on_a_short_scale_are_often_equal_and_no_sign():
    answers = np.random.default_rng(0).integers(1, 4, (400, 3))
    assert not is_accused(pd.DataFrame(answers, columns=list("abc")).assign(y=["no", "yes"] * 200), "y")
