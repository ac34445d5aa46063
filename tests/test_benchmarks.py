"""The benchmarks are seldom run, so this checks that they keep up with the methods."""

import pytest

from tests.benchmarks import growth
from tests.support import built_ins


@pytest.mark.slow
def test_the_growth_benchmark_can_run_every_step_that_does_not_search(tmp_path):
    ran = set()
    for group, name, work in growth.works((300, 20), tmp_path):
        work()
        if group == "a step":
            ran.add(name)
    assert ran == set(built_ins().entries) - set(growth.SEARCHING)
