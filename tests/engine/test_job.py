import numpy as np
import pandas as pd
import pytest

from balancer_gui.engine.job import Job
from balancer_gui.engine.recipes.spec import HoldOut, RecipeSpec
from balancer_gui.numerics import neighbours
from tests.support import blobs, built_ins, exported, run, sheet_of, step


@pytest.fixture
def searches(monkeypatch):
    seen = []
    search = neighbours.nearest
    monkeypatch.setattr(neighbours, "nearest", lambda *arguments: seen.append(1) or search(*arguments))
    return seen


def test_only_steps_at_or_after_a_change_run_again(searches):
    job = Job(sheet_of(blobs([200, 40])), built_ins())
    recipe = RecipeSpec(steps=(step("mean_variance"), step("smote"), step("min_max")))
    first = job.run(recipe)
    for changed in (recipe.with_step_changed(1, options={"amount": 0.5, "k": 3}), recipe.but(seed=5)):
        again = job.run(changed)
        assert [a is b for a, b in zip(first.outcomes, again.outcomes, strict=True)] == [True, False, False]
    assert len(searches) == 1
    assert job.run(recipe).outcomes == first.outcomes


def test_a_small_budget_forgets_all_but_the_latest():
    job = Job(sheet_of(blobs([2000, 400])), built_ins(), budget=20_000)
    recipe = RecipeSpec(steps=(step("smote"),))
    first = job.run(recipe)
    assert job.run(recipe).outcomes == first.outcomes
    job.run(recipe.but(seed=1))
    assert job.run(recipe).outcomes != first.outcomes


@pytest.mark.slow
def test_a_history_of_edits_gives_what_a_fresh_run_gives():
    frame = blobs([150, 40, 12], columns=3)
    rng = np.random.default_rng(0)
    job = Job(sheet_of(frame), built_ins())
    recipe = RecipeSpec()
    methods = list(built_ins().entries)
    for _ in range(60):
        at = int(rng.integers(len(recipe.steps) or 1))
        edits = [
            recipe.with_step(step(str(rng.choice(methods))), at),
            recipe.with_step(step("smote", k=int(rng.integers(1, 9)), amount="30%")),
            recipe.but(seed=int(rng.integers(3))),
            recipe.but(hold_out=None if recipe.hold_out else HoldOut()),
        ]
        recipe = recipe.without_step(at) if len(recipe.steps) > 3 else edits[rng.integers(len(edits))]
        cached = job.run(recipe)
        fresh = Job(sheet_of(frame), built_ins(), budget=0).run(recipe)
        assert cached.notes == fresh.notes
        for part in ("real", "new", "test", "removed"):
            np.testing.assert_equal(vars(cached.last.block(part)), vars(fresh.last.block(part)))


@pytest.mark.parametrize("columns", [4, 20])
def test_one_thread_and_two_give_the_same_rows(monkeypatch, columns):
    frame = blobs([110_000, 5_000], columns)
    results = []
    for threads in "12":
        monkeypatch.setenv("BALANCER_THREADS", threads)
        results.append(exported(run(frame, step("smote", placement="box"), step("mean_variance"))))
    pd.testing.assert_frame_equal(*results, check_exact=True)


def test_a_long_column_goes_in_pieces_yet_is_counted_whole():
    frame = blobs([150_000])
    result = run(frame, step("log_mean_variance", ("x0",), use_cdf=False), step("min_max", ("x1",)))
    assert f"{(frame['x0'] <= 0).sum():,} values became missing" in result.outcomes[0].notes[0].text
    assert np.array_equal(
        result.last.real.numbers["x1"], (frame["x1"] - frame["x1"].min()) / np.ptp(frame["x1"])
    )
