import numpy as np
import pandas as pd
import pytest

from balancer_gui.advice import advise
from balancer_gui.engine.job import Job
from tests.support import EXAMPLES, blobs, built_ins, real_table, run, sheet_of, step

RNG = np.random.default_rng(0)
CALM = blobs([100, 100])
OUTLIER = EXAMPLES / "height-salary-outlier.csv"
CASES = {
    "out_of_balance": (blobs([100, 20]), []),
    "different_scales": (CALM.assign(x1=CALM["x1"] * 1000), []),
    "outlier Boy": (OUTLIER, []),
    "long_tail x1": (CALM.assign(x1=RNG.lognormal(size=200)), []),
    "zeros_moved x1": (CALM.assign(x1=np.maximum(RNG.normal(-0.5, size=200), 0)), [step("mean_variance")]),
    "not_bell_shaped x1": (
        CALM.assign(x1=RNG.lognormal(sigma=2, size=200)),
        [step("mean_variance", use_cdf=True)],
    ),
    "fitted_twice x0": (CALM, [step("min_max"), step("mean_variance", ("x0",))]),
}


def advice_on(result):
    return {advice.key: advice.note for advice in advise(result, built_ins())}


@pytest.mark.parametrize("key", CASES)
def test_each_advice_is_given_and_its_remedy_settles_it(key):
    table, steps = CASES[key]
    result = run(table, *steps, **({"target": "label"} if isinstance(table, pd.DataFrame) else {}))
    note = advice_on(result)[key]
    assert len(note.text.split()) <= 25
    assert all(len(str(remedy.label).split()) <= 4 for remedy in note.remedies)
    remedy = note.remedies[-1]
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


def test_a_long_tail_is_no_outlier():
    calls = CALM.assign(x1=np.append(0, np.random.default_rng(1).lognormal(5, 1, size=199).round()))
    assert "outlier x1" not in advice_on(run(calls, step("min_max")))
    slip = CALM.assign(x1=np.append([900, 950], CALM["x1"][2:]))
    assert "outlier x1" in advice_on(run(slip, step("min_max")))


def test_the_length_of_a_call_has_no_outlier_to_clip():
    assert "outlier duration" not in advice_on(
        run(real_table("bank_additional.csv"), step("min_max", ("duration",)))
    )


def test_a_step_that_removes_most_of_the_table_says_so():
    (note,) = [n for n in run(blobs([300, 8]), step("near_miss")).notes if n.kind == "most_rows_removed"]
    assert (note.level, note.values["left"], note.values["count"]) == ("warning", 16, 308)
    assert "most_rows_removed" not in [note.kind for note in run(blobs([100, 60]), step("near_miss")).notes]
