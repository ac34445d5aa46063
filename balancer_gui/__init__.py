"""Exports the Python API of Balancer, which prepares tables, balances classes and normalises columns.

The names here and in `balancer_gui.api` are public. All other modules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .version import __version__

if TYPE_CHECKING:
    from .engine.dataframes.recipe import BalancerWarning, Recipe, Run
    from .messages import Refusal
    from .prediction.predictor import Predictor

__all__ = ["BalancerWarning", "Predictor", "Recipe", "Refusal", "Run", "__version__"]


def __getattr__(name: str) -> Any:
    """Import a name on first use, since the window and the command line should not wait for pandas."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"Refusal": ".messages", "Predictor": ".prediction.predictor"}.get(
        name, ".engine.dataframes.recipe"
    )
    return getattr(import_module(module, __name__), name)
