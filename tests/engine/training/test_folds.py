"""Tests how the rows are split into folds."""

import numpy as np

from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.engine.training import study
from balancer_gui.engine.training.folds import make_folds
from tests.support import blobs, run


def test_folds_are_repeated_only_for_a_class_under_500_rows():
    for rare, folds in ((499, 25), (500, 5)):
        result = run(blobs([600, rare]))
        assert len(make_folds(result, study.make_study(result, 10**5)).usable) == folds


def test_held_out_rows_take_no_part_and_groups_stay_in_one_fold():
    frame = blobs([200, 50]).assign(patient_id=np.arange(250) // 5)
    result = run(frame, hold_out=HoldOut(), group="patient_id")
    rows = study.make_study(result, 10**6)
    assert not np.isin(rows.rows.ids, result.last.test.ids).any()
    for fold in make_folds(result, rows).usable:
        assert not set(rows.rows.ids[fold.trained] // 5) & set(rows.rows.ids[fold.tested] // 5)
