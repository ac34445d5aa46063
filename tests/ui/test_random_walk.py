"""Takes seeded actions, mostly without waiting for the last one. `tests.long.random_walk` takes more."""

import pytest

from tests.support import TWO_CLASSES
from tests.ui.walk import Walk


@pytest.mark.slow
def test_a_random_walk_ends_with_no_crash_stale_picture_or_leak(analyst, tmp_path, pytestconfig, caplog):
    actions = pytestconfig.getoption("walk_actions")
    seed = pytestconfig.getoption("walk_seed")
    walk = Walk(analyst, tmp_path, seed)
    memory = []
    part = actions // (parts := 10 if actions >= 5000 else 2)
    analyst.window.open(TWO_CLASSES)
    analyst.settle()
    walk.warm_up()
    for done in range(1, parts + 1):
        for taken in range(0, part, 50):
            walk.take(min(50, part - taken))
            walk.check_pictures()
        memory.append(walk.memory())
        print(f"\nMemory blocks and Qt objects after {done * part:,} actions: {memory[-1]}", flush=True)
    walk.stop()
    print(walk.coverage())
    (blocks, objects) = memory[parts // 2 - 1]
    (later_blocks, later_objects) = memory[-1]
    assert later_blocks < blocks * 1.02
    assert later_objects < objects + 30
    assert len(list(tmp_path.glob("[0-9]*"))) > actions // 200
    assert not list(tmp_path.glob(".*"))
    assert not [record.message for record in caplog.records if record.levelname == "ERROR"]
