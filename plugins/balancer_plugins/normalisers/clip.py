import numpy as np

from balancer_gui.api import ColumnNormaliser, Context, Floats, Ints, Purpose

from .. import references
from .fences import FenceOptions, Fences

_CLIPPED = {
    (True, True): "Column {columns}: {count:# value was|# values were} clipped to between {lower:.10g} "
    "and {upper:.10g}.",
    (True, False): "Column {columns}: {count:# value was|# values were} raised to {lower:.10g}.",
    (False, True): "Column {columns}: {count:# value was|# values were} lowered to {upper:.10g}.",
}
"""By whether there is a lower limit, and an upper one."""


class Clip(FenceOptions, ColumnNormaliser):
    """Pulls far outliers in to a limit and leaves other values alone. Use it before min-max or a z-score."""

    id = "clip"
    title = "Clip outliers"
    also_called = ("winsorise", "cap")
    purpose = Purpose.REPAIR
    rank = 1
    source = "Tukey, 1977 (fences); winsorising"
    citations = (references.TUKEY,)
    learns = Fences
    is_deterministic = True
    zeroes_constants = False
    keeps_units = True

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Fences:
        return self.fences_of(values, context)

    def transform_column(self, values: Floats, state: Fences, context: Context) -> Floats:
        if not (count := np.count_nonzero(state.beyond(values))):
            return values
        context.note(
            "values_clipped",
            _CLIPPED[state.lower is not None, state.upper is not None],
            count=int(count),
            lower=state.lower,
            upper=state.upper,
            merged="{count:# value was|# values were} clipped in {columns:# column|# columns}: {columns}.",
        )
        return np.clip(values, *state.span)
