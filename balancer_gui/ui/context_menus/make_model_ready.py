"""Adding the steps that leave only numbers, and no gaps."""

from PySide6.QtCore import QObject

from ...edits.model_ready import model_ready
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ..state.document import Document
from ..workers import Worker


class ModelReadyAction:
    def __init__(self, parent: QObject, document: Document) -> None:
        self._document, self._worker = document, Worker(parent)
        self._worker.refused.connect(document.refused)

    def run(self) -> None:
        self._document.with_result(self._plan)

    def _plan(self, result: Result) -> None:
        catalogue = self._document.plugins.catalogue

        def use(recipe: RecipeSpec) -> None:
            if result.recipe != self._document.recipe:
                self.run()
            elif recipe == result.recipe.but(model_ready=True):
                self._document.edit(recipe, "making it model-ready")
                self._document.message_posted.emit("The steps leave only numbers and no gaps already.")
            else:
                self._document.edit(recipe, "making it model-ready")

        self._worker.submit(lambda _progress: model_ready(result, catalogue), use)
