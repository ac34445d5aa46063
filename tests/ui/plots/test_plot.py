"""The axes of a plot have readable ticks."""

import pytest

from balancer_gui.ui.plots.plot import tick_text


@pytest.mark.parametrize(
    ("value", "spacing", "text"),
    [
        (0.1 + 0.2, 0.1, "0.3"),
        (-1e-17, 0.1, "0"),
        (0.0002, 0.0001, "0.0002"),
        (250_000, 50_000, "250000"),
        (1_500_000, 500_000, "1.5M"),
        (1e9 + 2, 1, "1000000002"),
        (123456.5, 0.5, "123456.5"),
        (1.0000002e20, 1e13, "1.0000002e+20"),
        (3e-9, 1e-9, "3e-09"),
    ],
)
def test_ticks_have_the_digits_that_tell_them_apart(value, spacing, text):
    assert tick_text(value, spacing) == text
