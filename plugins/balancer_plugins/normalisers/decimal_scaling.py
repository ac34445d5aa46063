from decimal import Decimal

import numpy as np

from balancer_gui.api import ColumnNormaliser, Context, Floats, Ints, Purpose, State

from .. import references


class Places(State):
    places: int


class DecimalScaling(ColumnNormaliser):
    """Moves the decimal point until every value is between -1 and 1. Use it to keep the digits readable."""

    id = "decimal_scaling"
    title = "Decimal scaling"
    purpose = Purpose.SCALE
    rank = 4
    source = "Han and Kamber, 2006"
    citations = (references.HAN_AND_KAMBER,)
    learns = Places
    is_deterministic = True

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Places:
        # From the digits, since a logarithm rounds 999.9999999999999 up to 3.
        return Places(places=Decimal(repr(float(np.abs(values).max()))).adjusted() + 1)

    def transform_column(self, values: Floats, state: Places, context: Context) -> Floats:
        return _shifted(values, -state.places)

    def inverse_column(self, values: Floats, state: Places, context: Context) -> Floats:
        return _shifted(values, state.places)

    def inverse_is_exact(self) -> bool:
        return True


def _shifted(values: Floats, places: int) -> Floats:
    if abs(places) > 300:  # The power of ten itself would overflow.
        return _shifted(_shifted(values, places // 2), places - places // 2)
    # A float holds 1000 exactly, but not 0.001.
    return values * 10.0**places if places > 0 else values / 10.0**-places
