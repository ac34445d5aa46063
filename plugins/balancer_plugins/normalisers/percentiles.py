"""What the normalisers that learn from percentiles have in common."""

import numpy as np
from numpy.typing import ArrayLike

from balancer_gui.api import Context, Floats, Refusal, quoted


def percentiles(values: Floats, wanted: ArrayLike, context: Context) -> Floats:
    """Interpolated as numpy does by default, and close enough together to subtract."""
    if np.size(wanted) > 3:
        values = np.sort(values)  # For many percentiles, sorting first is quicker.
    found: Floats = np.percentile(values, np.asarray(wanted, float))
    if not np.isfinite(np.ptp(found)):
        raise Refusal(
            f"The values of column {quoted([context.columns[0]])} lie too far apart to compute with. "
            "Put a decimal scaling step before this one."
        )
    return found
