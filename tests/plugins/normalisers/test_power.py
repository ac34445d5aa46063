"""Tests the power transforms on values outside those that they learned from."""

import numpy as np
import pytest
from sklearn.preprocessing import PowerTransformer

from balancer_gui.api import Refusal
from tests.plugins.normalisers.samples import POSITIVE, Fitted, as_columns


@pytest.mark.parametrize("sign", [1, -1])
def test_yeo_johnson_takes_new_values_of_the_other_sign(sign):
    seen, new = sign * POSITIVE[:, :1], sign * as_columns([-7, -0.5, 0, 900])
    ours = Fitted("power", seen)
    np.testing.assert_allclose(ours.transform(new), PowerTransformer().fit(seen).transform(new), rtol=1e-5)
    np.testing.assert_allclose(ours.inverse(ours.transform(new)), new, atol=1e-9)


def test_box_cox_refuses_zeros_and_blanks_them_in_new_rows():
    with pytest.raises(Refusal, match="Yeo-Johnson") as refused:
        Fitted("power", [0, 1, 2], family="box_cox")
    assert refused.value.kind == "box_cox_not_positive"
    assert refused.value.message.values == {"name": "x0", "count": 1}
    fitted = Fitted("power", [1, 2, 5], family="box_cox")
    assert np.isnan(fitted.transform([0, 3])).ravel().tolist() == [True, False]
    assert "became missing" in fitted.notes[0]
