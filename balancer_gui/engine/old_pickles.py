"""Opening the recipes that 0.1.0 pickled. They name its internal modules, which have since moved."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from pydantic import BaseModel

_MOVED = {"frames": (), "recipe": ("Recipe", "Step", "HoldOut"), "recipe_file": ("SavedRecipe", "Learned")}


class _Fields(dict[str, Any]):
    """Stands in for any of the old classes, and keeps only their fields."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.update(state.get("__dict__", state))


def stand_in_for_moved_modules() -> None:
    for name, classes in _MOVED.items():
        module = ModuleType(f"{__package__}.{name}")
        vars(module).update(dict.fromkeys(classes, _Fields), __getattr__=_public_recipe)
        sys.modules[module.__name__] = module


def recipe_file_of(saved: dict[str, Any]) -> dict[str, Any]:
    """What the recipe's file would hold, given its pickled fields."""
    recipe = _plain(saved["recipe"])
    steps = [
        step | {"fitted": _plain(fit)} for step, fit in zip(recipe["steps"], saved["learned"], strict=True)
    ]
    return recipe | {"format_version": 1, "steps": steps}


def _public_recipe(name: str) -> Any:
    if name != "Recipe":
        raise AttributeError(name)
    return import_module("balancer_gui").Recipe


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel | dict):
        return {
            name: _plain(one) for name, one in (value if isinstance(value, dict) else vars(value)).items()
        }
    return [_plain(one) for one in value] if isinstance(value, list | tuple) else value
