"""Saving, opening and applying recipes."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...api.notes import Note
from ...api.phrases import counted
from ...engine.output.applying import apply_to_file
from ...engine.output.deliver import Delivery
from ...engine.output.save_recipe import fitted_recipe, unfitted_recipe
from ...engine.recipes.recipe_file import SavedRecipe
from ...engine.replaying.replay import Replay
from ...engine.result import Result
from ...numerics.progress import Progress
from ...tables.reading.table_input import TableInput
from ...tables.writing.whole_file import check_writable
from ..dialogs.apply_dialog import ApplyDialog, ApplyRequest
from ..dialogs.file_dialogs import RECIPES, TABLES, ask_to_open, ask_to_save, stem_of
from ..state.document import Document
from .background_writer import BackgroundWriter

_UNFITTED = Note.of(
    "recipe_not_fitted",
    "Not every step has run, so the recipe has no fitted numbers. It can be opened and run, but not yet "
    "applied to another file. Save it again once the steps have run.",
)


class RecipeActions:
    def __init__(self, window: QWidget, document: Document, writer: BackgroundWriter) -> None:
        self._window, self._document, self._writer = window, document, writer
        self._opened: SavedRecipe | None = None

    def save(self) -> None:
        """It never waits for a step, since that one may never end."""
        document, name = self._document, f"{stem_of(self._document.table_input)}-recipe.json"
        path = ask_to_save(self._window, document.preferences, "recipes", "Save the recipe", RECIPES, name)
        if path is None:
            return
        recipe, catalogue = document.recipe, document.plugins.catalogue
        sources, opened = document.sources, self._opened
        result = document.result if document.result and document.result.recipe == recipe else None
        complete = result is not None and not any(note.blocks for note in result.notes)

        def work(_progress: Progress) -> list[Note]:
            if not complete and opened is not None and opened.recipe == recipe:
                opened.write(path, sources)  # Its numbers cannot be fitted here, and must not be lost.
                return []
            saved = fitted_recipe(result, catalogue) if result else unfitted_recipe(recipe, catalogue)
            saved.write(path, sources)
            return [] if complete else [_UNFITTED]

        self._writer.write(work, f"Writing {path.name}", f"Saved the recipe to {path}.")

    def choose(self) -> None:
        if path := ask_to_open(self._window, self._document.preferences, "recipes", "Open a recipe", RECIPES):
            self.open(path)

    def open(self, path: Path) -> None:
        self._writer.prepare(lambda _progress: SavedRecipe.read(path), f"Reading {path.name}", self._use)

    def ask_to_apply(self) -> None:
        if self._document.result is None:
            self._ask_to_apply(None)
        else:
            self._document.with_result(self._ask_to_apply)

    def _use(self, saved: SavedRecipe) -> None:
        self._opened, document = saved, self._document
        if document.table_input is not None:
            document.edit(saved.recipe, "opening a recipe")
        elif path := ask_to_open(
            self._window, document.preferences, "tables", "Open a table for the recipe", TABLES
        ):
            document.open(TableInput(path), saved.recipe)

    def _ask_to_apply(self, result: Result | None) -> None:
        dialog = ApplyDialog(
            self._window, self._document.preferences, has_steps=bool(result and result.outcomes)
        )
        dialog.chosen.connect(partial(self._apply, result))
        dialog.open()

    def _apply(self, result: Result | None, request: ApplyRequest) -> None:
        catalogue, sources = self._document.plugins.catalogue, self._document.sources

        def work(progress: Progress) -> tuple[int, list[Note]]:
            check_writable(request.output, sources)
            if request.recipe is not None:
                saved = SavedRecipe.read(request.recipe)
            else:
                assert result is not None
                result.require_complete()
                saved = fitted_recipe(result, catalogue)
            replay, delivery = Replay(saved, catalogue, request.inverse), Delivery(request.output)
            return apply_to_file(
                replay, replay.settings(), request.table, delivery, progress, like_source=True
            )

        def done(written: tuple[int, list[Note]]) -> None:
            self._writer.report(f"Wrote {counted(written[0], 'row')} to {request.output}.", written[1])

        self._writer.prepare(work, f"Writing {request.output.name}", done)
