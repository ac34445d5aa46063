"""Registers the built-in normalisers, which rescale, reshape or repair numeric columns."""

from balancer_gui.api import Normaliser, hookimpl

from .binning import Binning, SupervisedBinning
from .clip import Clip
from .fill_missing import FillMissing
from .power import Power
from .quantile import Quantile
from .range_scaling import DecimalScaling, MinMax
from .robust import Robust
from .row_scaling import GlobalContrast, LpNorm
from .z_scores import LogMeanVariance, MeanVariance, Squash


@hookimpl
def balancer_normalisers() -> list[type[Normaliser]]:
    return [
        *(MinMax, MeanVariance, Robust, DecimalScaling),
        *(LogMeanVariance, Power, Quantile, Binning, SupervisedBinning, Squash),
        *(Clip, FillMissing),
        *(LpNorm, GlobalContrast),
    ]
