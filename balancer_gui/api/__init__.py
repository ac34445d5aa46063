"""All that a plugin may import. The modules below this one are internal."""

from .amounts import Amount
from .arrays import Floats, Ints
from .by_column import ColumnNormaliser
from .context import Context
from .errors import Refusal
from .growing import grow_classes, interpolate, share_out
from .hooks import hookimpl
from .kit import check_method
from .methods import Normaliser, Purpose, Resampler, Slider, State
from .neighbours import Distance, Neighbours
from .phrases import counted
from .rows import Change, NewRows, Rows
from .statistics import mean_and_sd

__all__ = [
    "Amount",
    "Change",
    "ColumnNormaliser",
    "Context",
    "Distance",
    "Floats",
    "Ints",
    "Neighbours",
    "NewRows",
    "Normaliser",
    "Purpose",
    "Refusal",
    "Resampler",
    "Rows",
    "Slider",
    "State",
    "check_method",
    "counted",
    "grow_classes",
    "hookimpl",
    "interpolate",
    "mean_and_sd",
    "share_out",
]
