"""The built-in methods that shortcuts add."""

from collections.abc import Sequence
from typing import Any

from ..engine.plugins.catalogue import Catalogue
from ..engine.recipes.spec import Step
from ..messages import Refusal


class BuiltIns:
    """They serve even if a third party has one of their ids, but not if they are switched off."""

    def __init__(self, catalogue: Catalogue) -> None:
        plugins = [plugin for plugin in catalogue.plugins if plugin.built_in]
        self.entries = {
            entry.id: entry for plugin in plugins for entry in (*plugin.entries, *plugin.displaced)
        }

    def __contains__(self, method: str) -> bool:
        return method in self.entries

    def step(self, method: str, columns: Sequence[str] | None = None, /, **options: Any) -> Step:
        if method not in self.entries:
            raise Refusal(f"This needs the built-in method '{method}'. Switch the built-in plugins on.")
        return self.entries[method].step(options, None if columns is None else tuple(columns))
