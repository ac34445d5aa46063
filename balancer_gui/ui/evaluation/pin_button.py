"""Pinning a recipe's steps, so that a comparison ranks them beside later ones."""

from itertools import count

from PySide6.QtWidgets import QPushButton

from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...messages import listed
from ..state.document import Document
from ..widgets import tooltip


class PinButton(QPushButton):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._numbers = document, count(1)
        self._pinned: dict[str, RecipeSpec] = {}
        self.clicked.connect(lambda: document.with_result(self._toggle))
        document.recipe_changed.connect(self._show)
        document.opened.connect(self._forget_table)
        self._show()

    def others(self, recipe: RecipeSpec) -> dict[str, RecipeSpec]:
        """By title."""
        return {title: one for title, one in self._pinned.items() if one.steps != recipe.steps}

    def _toggle(self, result: Result) -> None:
        if (others := self.others(result.recipe)) != self._pinned:
            self._pinned = others
        else:
            steps = (
                listed([str(outcome.title) for outcome in result.outcomes if outcome.step], 3) or "no step"
            )
            name = f"Pin {next(self._numbers)}"
            self._pinned[f"{name}: {steps}"] = result.recipe
            self._document.message_posted.emit(
                f"These steps are {name}. Change them, and then compare methods."
            )
        self._show()

    def _forget_table(self) -> None:
        self._pinned, self._numbers = {}, count(1)
        self._show()

    def _show(self) -> None:
        self.setText("Pin" if self.others(self._document.recipe) == self._pinned else "Unpin")
        pinned = f" Pinned: {'; '.join(self._pinned)}." if self._pinned else ""
        self.setToolTip(
            tooltip(f"Keep these steps, so that Compare methods ranks them beside later ones.{pinned}")
        )
