"""Menu entries that change the recipe."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...messages import Refusal, shortened
from ..dialogs.messages import ask_for_text
from ..state.document import Document
from ..widgets import escape_ampersands


class Entries:
    """They are worked out for one result, and are used on no other recipe."""

    def __init__(self, window: QWidget, document: Document, result: Result) -> None:
        self._window, self._document, self._result = window, document, result

    def _add(self, menu: QMenu, text: str, edit: Callable[[], RecipeSpec], change: str = "") -> QAction:
        return menu.addAction(escape_ampersands(text), partial(self._use, change or f"'{text}'", edit))

    def _add_asking(
        self, menu: QMenu, text: str, question: str, first: str, edit: Callable[[str], RecipeSpec]
    ) -> None:
        def use(answer: str) -> None:
            self._use(f"'{text.removesuffix('…')} {shortened(answer, 20)}'", partial(edit, answer))

        menu.addAction(text, partial(ask_for_text, self._window, question, first, use))

    def _use(self, change: str, edit: Callable[[], RecipeSpec]) -> None:
        if self._result.recipe != self._document.recipe:
            self._document.refused.emit("The steps have changed since you chose that. Choose it again.")
            return
        try:
            self._document.edit(edit(), change)
        except Refusal as refusal:
            self._document.refused.emit(str(refusal))
