"""Times the descriptive statistics against pandas."""

from balancer_gui.view_data.descriptives import descriptives_of
from tests.support import run

from .measuring import Race
from .tables import MILLION, clustered


def rows(folder):
    frame = clustered(MILLION, 30)
    result = run(frame)
    yield Race(
        "Descriptive statistics by class, 1M x 30, against groupby().describe()",
        1,
        lambda: descriptives_of(result).number_table(),
        lambda: frame.groupby(frame.columns[-1]).describe(),
        rounds=3,
    )
