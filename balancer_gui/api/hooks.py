"""The two pluggy hooks through which a plugin offers its methods."""

from collections.abc import Iterable

import pluggy

from .normalising.normaliser import Normaliser
from .resampling.resampler import Resampler

GROUP = "balancer_gui"

hookimpl = pluggy.HookimplMarker(GROUP)
hookspec = pluggy.HookspecMarker(GROUP)


@hookspec
def balancer_resamplers() -> Iterable[type[Resampler]]:  # type: ignore[empty-body]
    """Return the plugin's resampler classes."""


@hookspec
def balancer_normalisers() -> Iterable[type[Normaliser]]:  # type: ignore[empty-body]
    """Return the plugin's normaliser classes."""
