"""The built-in normalisers."""

from balancer_gui.api import Normaliser, hookimpl

from .binning import Binning
from .mean_variance import LogMeanVariance, MeanVariance
from .min_max import MinMax
from .supervised_binning import SupervisedBinning


@hookimpl
def balancer_normalisers() -> list[type[Normaliser]]:
    return [MinMax, MeanVariance, LogMeanVariance, Binning, SupervisedBinning]
