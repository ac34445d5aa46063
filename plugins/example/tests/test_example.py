"""Checks the example's methods against the plugin contract, and against figures worked by hand."""

import numpy as np
import pytest
from balancer_example import Frequency, SoftLog, TowardsCentre

from balancer_gui.api import Context, Rows, check_method


@pytest.mark.parametrize(
    "method", [TowardsCentre(), TowardsCentre(pull=1), SoftLog(), SoftLog(bend=5), Frequency()]
)
def test_keeps_the_contract(method):
    check_method(method)


def test_new_rows_lie_between_their_parent_and_the_centre():
    rows = Rows(
        numbers=np.array([[0.0], [8.0], *[[50.0]] * 30]),
        categories=np.empty((32, 0), int),
        labels=np.array([0, 0, *[1] * 30]),
        number_names=("x",),
        category_names=(),
        class_names=("small", "large"),
        whole=np.array([False]),
    )
    [new] = TowardsCentre(pull=0.5).resample(rows, Context()).added
    from_centre = np.abs(new.numbers - 4)
    assert len(from_centre) == 28
    assert ((from_centre >= 2) & (from_centre <= 4)).all()


def test_soft_log_keeps_zero_and_the_sign():
    values = np.array([[-10.0], [0.0], [10.0]])
    context = Context(columns=("profit",))
    result = SoftLog().transform(values, SoftLog().fit(values, None, context), context)
    assert result.ravel() == pytest.approx([-0.881374, 0, 0.881374], abs=1e-6)
