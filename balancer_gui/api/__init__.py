"""All that a plugin may import. The modules below this one are internal."""

from .amounts import Amount
from .arrays import Floats, Ints
from .by_column import ColumnNormaliser
from .context import Context
from .errors import Refusal
from .growing import Categories, Placement, grow_classes, interpolate, share_out
from .hooks import hookimpl
from .methods import Normaliser, Purpose, Resampler, Slider, State
from .neighbours import Distance, Neighbours
from .phrases import counted
from .rows import Change, NewRows, Rows
from .statistics import mean_and_sd, present

__all__ = [
    "Amount",
    "Categories",
    "Change",
    "ColumnNormaliser",
    "Context",
    "Distance",
    "Floats",
    "Ints",
    "Neighbours",
    "NewRows",
    "Normaliser",
    "Placement",
    "Purpose",
    "Refusal",
    "Resampler",
    "Rows",
    "Slider",
    "State",
    "counted",
    "grow_classes",
    "hookimpl",
    "interpolate",
    "mean_and_sd",
    "present",
    "share_out",
]
