import numpy as np
import pytest

from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.reports.methods_section import methods_section
from tests.support import blobs, built_ins, run, step

TABLE = blobs([160, 40]).assign(day=np.arange(200), ward=np.arange(200) // 4)


def text_of(**settings):
    result = run(TABLE, step("smote"), target="label", **settings)
    return " ".join(methods_section(result, built_ins(), None, None).paragraphs)


@pytest.mark.parametrize(
    ("share", "shown"), [(0.2, "20%"), (0.07, "7%"), (0.125, "12.5%"), (0.3333, "33.33%")]
)
def test_the_test_share_is_given_exactly(share, shown):
    assert f"A test set of {shown} was" in text_of(hold_out=HoldOut(share=share))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "a stratified random sample of 40 rows (32 in 'a' and 8 in 'b')."),
        ({"order_by": "day"}, "in the order of 'day'."),
        ({"group": "ward"}, "Rows with the same 'ward' were kept together."),
    ],
)
def test_it_says_how_the_test_rows_were_chosen(settings, expected):
    assert expected in text_of(hold_out=HoldOut(share=0.2), **settings)
