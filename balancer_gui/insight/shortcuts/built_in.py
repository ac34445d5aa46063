"""The built-in methods that shortcuts add."""

from collections.abc import Sequence
from typing import Any

from ...api.errors import Refusal
from ...engine.plugins.catalogue import Catalogue
from ...engine.recipes.spec import Step


class BuiltIns:
    """A plugin may have taken one of their ids for something else, or they may be switched off."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.entries = {e.id: e for plugin in catalogue.plugins if plugin.built_in for e in plugin.entries}

    def __contains__(self, method: str) -> bool:
        return method in self.entries

    def step(self, method: str, columns: Sequence[str] | None = None, /, **options: Any) -> Step:
        if method not in self.entries:
            raise Refusal(
                f"This needs the built-in method '{method}'. "
                "Switch the built-in plugins on, and any plugin with a method of that id off."
            )
        return self.entries[method].step(options, None if columns is None else tuple(columns))
