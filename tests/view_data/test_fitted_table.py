"""What a step learned is laid out as a table."""

import pandas as pd
import pytest

from balancer_gui import languages
from balancer_gui.view_data.fitted_table import fitted_table
from tests.support import run, step


@pytest.mark.parametrize(("language", "shares"), [("en", "0.25, 0.75"), ("tr", "0,25; 0,75")])
def test_numbers_with_a_decimal_comma_are_listed_with_semicolons(language, shares):
    languages.set_language(language)
    frame = pd.DataFrame({"town": ["a", "b", "b", "b"] * 10, "y": ["yes", "no"] * 20})
    result = run(frame, step("frequency_encode"), target="y")
    assert shares in map(str, fitted_table(result.outcomes[0].fitted, 10)[1])
