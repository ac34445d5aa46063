"""The built-in resamplers."""

from balancer_gui.api import Resampler, hookimpl

from .smote import Smote


@hookimpl
def balancer_resamplers() -> list[type[Resampler]]:
    return [Smote]
