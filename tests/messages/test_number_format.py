"""The window writes and reads numbers by the locale, and whatever is stored ignores it."""

import numpy as np
import pytest

from balancer_gui.languages import ENGLISH, using_language
from balancer_gui.messages import Message, number_text, plain_numbers, read_number
from balancer_gui.messages.number_format import NumberFormat, set_number_format

TURKISH = NumberFormat(",", ".")
FRENCH = NumberFormat(",", "\u202f")
BRITISH = NumberFormat(".", ",")


@pytest.fixture(autouse=True)
def turkish():
    set_number_format(TURKISH)
    yield
    set_number_format(None)


@pytest.mark.parametrize(
    ("template", "value", "text"),
    [
        ("{x}", 1234567, "1.234.567"),
        ("{x}", np.float32(0.5), "0,5"),
        ("{x:.2f}", -12345.678, "-12.345,68"),
        ("{x:.5f}", 0.12345, "0,12345"),
        ("{x:.1%}", 0.256, "25,6%"),
        ("{x:.3r}", 123456.7, "123.457"),
        ("{x:.3g}", 1.5e-9, "1,5e-09"),
        ("{x:d}", 2024, "2024"),
        ("{x:# row|# rows}", 5174, "5.174 rows"),
        ("{x}", [1.5, 2.5, 3.0], "1,5; 2,5 and 3,0"),
        ("{x}", [1000, 2000, 3000], "1000, 2000 and 3000"),
        ("{x}", "min([a], 1234.5)", "min([a], 1234.5)"),
        ("{x}", Message("Mean {mean}.", mean=2.5), "Mean 2,5."),
        ("{x}", float("inf"), "inf"),
    ],
)
def test_a_message_has_the_marks_of_the_locale(template, value, text):
    assert str(Message(template, x=value)) == text


def test_stored_text_ignores_the_locale():
    number = number_text(1234.5, ",.2f")
    assert (str(number), number.english) == ("1.234,50", "1,234.50")
    with plain_numbers():
        assert str(number) == "1,234.50"
    with using_language(ENGLISH):
        assert str(number) == "1,234.50"


@pytest.mark.parametrize(
    "marks", [TURKISH, FRENCH, BRITISH, NumberFormat(".", "\u2019"), NumberFormat(",", "")]
)
@pytest.mark.parametrize("value", [0, 0.125, -1.5, 1500, 1.125, 1234567.25, 1e-9, 1e20])
def test_a_number_that_is_shown_can_be_typed(marks, value):
    set_number_format(marks)
    assert read_number(str(number_text(value))) == value


@pytest.mark.parametrize(
    ("marks", "text", "value"),
    [
        (TURKISH, "0.500", 0.5),
        (TURKISH, "2.5", 2.5),
        (TURKISH, "1.500", 1500),
        (BRITISH, "2,5", 2.5),
        (FRENCH, " −1 500,5 ", -1500.5),
        *((TURKISH, text, None) for text in ("", "1,234.5", "1.2.3", "nan", "1e999", "1_0")),
    ],
)
def test_typed_numbers(marks, text, value):
    set_number_format(marks)
    assert read_number(text) == value
