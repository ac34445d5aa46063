import numpy as np
import pandas as pd
import pytest

from balancer_gui.engine.job import Job
from balancer_gui.insight.advice import advise
from tests.support import EXAMPLES, blobs, built_ins, run, sheet_of, step

RNG = np.random.default_rng(0)
CALM = blobs([100, 100])
OUTLIER = EXAMPLES / "height-salary-outlier.csv"
CASES = {
    "out_of_balance": (blobs([100, 20]), []),
    "nothing_held_out": (blobs([100, 20]), [step("smote")]),
    "different_scales": (CALM.assign(x1=CALM["x1"] * 1000), []),
    "outlier Boy": (OUTLIER, []),
    "long_tail x1": (CALM.assign(x1=RNG.lognormal(size=200)), []),
    "zeros_moved x1": (CALM.assign(x1=np.maximum(RNG.normal(-0.5, size=200), 0)), [step("mean_variance")]),
    "not_bell_shaped x1": (
        CALM.assign(x1=RNG.lognormal(sigma=2, size=200)),
        [step("mean_variance", use_cdf=True)],
    ),
    "fitted_twice x0": (CALM, [step("min_max"), step("mean_variance", ("x0",))]),
    "gives_class_away paid": (CALM.assign(paid=(CALM["label"] == "a") * 9 + RNG.random(200)), []),
    "gives_class_away desk": (CALM.assign(desk=CALM["label"].map({"a": "x", "b": "y"})), []),
}


def advice_on(result):
    return {advice.key: advice.note for advice in advise(result, built_ins())}


@pytest.mark.parametrize("key", CASES)
def test_each_advice_is_given_and_its_remedy_settles_it(key):
    table, steps = CASES[key]
    result = run(table, *steps, **({"target": "label"} if isinstance(table, pd.DataFrame) else {}))
    (remedy,) = advice_on(result)[key].remedies
    remedied = Job(sheet_of(table), built_ins()).run(remedy.edit(result.recipe))
    remedied.require_complete()
    assert key not in advice_on(remedied)


@pytest.mark.parametrize(
    "steps", [[], [step("min_max")], [step("clip"), step("mean_variance", use_cdf=True)]]
)
def test_an_ordinary_table_gets_none(steps):
    assert advice_on(run(CALM, *steps)) == {}


def test_only_a_normaliser_that_goes_by_the_extremes_is_squeezed():
    assert "outlier Boy" in advice_on(run(OUTLIER, step("min_max")))
    assert "outlier Boy" not in advice_on(run(OUTLIER, step("robust")))
