"""Tests how a computed column compares text."""

import pandas as pd

from tests.plugins.preparers.samples import after
from tests.support import step


def test_turkish_capitals_match_their_small_letters():
    frame = pd.DataFrame({"x": ["hayır", "evet", "İyi"], "left": list("aba")})
    found = after(step("compute", formula='OR([x] = "HAYIR", [x] = "iyi")'), frame=frame)
    assert found["computed"].tolist() == [1, 0, 1]
