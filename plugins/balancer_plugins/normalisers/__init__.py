"""The built-in normalisers."""

from balancer_gui.api import Normaliser, hookimpl

from .along_rows import GlobalContrast, LpNorm
from .binning import Binning
from .clip import Clip
from .decimal_scaling import DecimalScaling
from .fill_missing import FillMissing
from .mean_variance import LogMeanVariance, MeanVariance
from .min_max import MinMax
from .power import Power
from .quantile import Quantile
from .robust import Robust
from .squash import Squash
from .supervised_binning import SupervisedBinning


@hookimpl
def balancer_normalisers() -> list[type[Normaliser]]:
    return [
        *(MinMax, MeanVariance, Robust, DecimalScaling),
        *(LogMeanVariance, Power, Quantile, Binning, SupervisedBinning, Squash),
        *(Clip, FillMissing),
        *(LpNorm, GlobalContrast),
    ]
