"""The built-in models."""

from balancer_gui.api import Model, hookimpl

from .boosting import Boosting
from .linear import Linear
from .neighbours import NearestNeighbours
from .trees import Trees


@hookimpl
def balancer_models() -> list[type[Model]]:
    return [Linear, Trees, NearestNeighbours, Boosting]
