"""Lists the kinds of step. Plugin discovery, the menus, recipes and the command line all use this table."""

from dataclasses import dataclass
from typing import Any

from ...api.method import Method
from ...api.normaliser import Normaliser
from ...api.preparer import Preparer
from ...api.resampler import Resampler
from .contract import Adapter
from .normalising import NormaliserAdapter
from .preparing import PreparerAdapter
from .resampling import ResamplerAdapter


@dataclass(frozen=True)
class StepKind:
    name: str
    hook: str
    """This pluggy hook returns a plugin's classes of this kind."""
    base: type[Method]
    adapter: type[Adapter[Any]]


STEP_KINDS = [
    StepKind("resampler", "balancer_resamplers", Resampler, ResamplerAdapter),
    StepKind("normaliser", "balancer_normalisers", Normaliser, NormaliserAdapter),
    StepKind("preparer", "balancer_preparers", Preparer, PreparerAdapter),
]
