"""Saving, opening and applying recipes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from ...engine.output.applying import apply_to_file
from ...engine.output.deliver import Delivery
from ...engine.output.save_recipe import fitted_recipe, steps_to_share
from ...engine.recipes.recipe_file import SavedRecipe
from ...engine.replaying.replay import Replay
from ...engine.result import Result
from ...messages import Note, counted
from ...numerics.progress import Progress
from ...tables.reading.table_input import TableInput
from ...tables.writing.whole_file import check_writable
from ..dialogs.apply_dialog import ApplyDialog, ApplyRequest
from ..dialogs.file_dialogs import RECIPES, ask_to_open, ask_to_save, tables
from ..dialogs.messages import confirm
from ..state.document import Document
from ..state.kept_work import KeptWork
from ..state.recipe_link import RecipeLink, stamp_of
from ..state.work_store import Work
from .background_writer import BackgroundWriter

_UNFITTED = Note.of(
    "recipe_not_fitted",
    "Not every step has run, so the recipe has no fitted numbers. It can be opened and run, but not yet "
    "applied to another file. Save it again once the steps have run.",
)
_NOT_OWN = (
    "{name} was last saved from another table or by another program. Replace it with this recipe, and with "
    "what the steps learned from this table? To keep both, choose Save the recipe as."
)


class RecipeActions:
    def __init__(self, window: QWidget, document: Document, writer: BackgroundWriter, kept: KeptWork) -> None:
        self._window, self._document, self._writer, self._kept = window, document, writer, kept

    def save(self, then: Callable[[], object] | None = None) -> None:
        """To the file that it was last saved in or opened from. `then` is called if it is written."""
        link = self._document.link
        if link.path is None:
            self.save_as(then)
        elif link.may_replace:
            self._write(link.path, then)
        else:
            confirm(
                self._window,
                _NOT_OWN.format(name=link.path.name),
                "Replace",
                partial(self._write, link.path, then),
            )

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        document = self._document
        name = str(document.link.path or f"{document.stem}-recipe.json")
        if path := ask_to_save(
            self._window, document.preferences, "recipes", "Save the recipe", RECIPES, name
        ):
            self._write(path.absolute(), then)

    def share_steps(self) -> None:
        self._document.with_result(self._share_steps)

    def _share_steps(self, result: Result) -> None:
        document = self._document
        name = f"{document.stem}-steps.json"
        if path := ask_to_save(
            self._window, document.preferences, "recipes", "Share the steps", RECIPES, name
        ):
            catalogue, sources = document.plugins.catalogue, document.sources
            self._writer.write(
                path,
                lambda _progress: steps_to_share(result, catalogue).write(path, sources),
                f"Saved the steps to {path.name}, with nothing that was learned from the rows.",
            )

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        """It never waits for a step, since that one may never end."""
        document = self._document
        recipe, catalogue, sources, link = (
            document.recipe,
            document.plugins.catalogue,
            document.sources,
            document.link,
        )
        result = document.result if document.result and document.result.recipe == recipe else None
        complete = result is not None and not any(note.blocks for note in result.notes)
        unchanged, stamp = link.path if link.recipe == recipe else None, link.stamp

        def work(_progress: Progress) -> list[Note]:
            if not complete and unchanged and stamp_of(unchanged) == stamp:
                SavedRecipe.read(unchanged).write(path, sources)  # Its numbers cannot be fitted here.
                return []
            saved = fitted_recipe(result, catalogue) if result else SavedRecipe.unfitted(recipe)
            saved.write(path, sources)
            return [] if complete else [_UNFITTED]

        def done(notes: list[Note]) -> None:
            link.path, link.recipe, link.stamp = path, recipe, stamp_of(path)
            link.is_own = link.is_own or complete or bool(notes)
            self._kept.follow()
            privacy = " It holds values from the table, so keep it private." if complete else ""
            self._writer.report(f"Saved the recipe to {path.name}.{privacy}", notes, path)
            if then:
                QTimer.singleShot(0, self._window, then)  # Once the writer is no longer busy.

        self._writer.prepare(work, f"Writing {path.name}", done)

    def choose(self) -> None:
        if path := ask_to_open(self._window, self._document.preferences, "recipes", "Open a recipe", RECIPES):
            self.open(path)

    def open(self, path: Path) -> None:
        path = path.absolute()
        self._writer.prepare(
            lambda _progress: (SavedRecipe.read(path), self._kept.saved_in(path)),
            f"Reading {path.name}",
            lambda found: self._use(path, *found),
        )

    def ask_to_apply(self) -> None:
        if self._document.result is None:
            self._ask_to_apply(None)
        else:
            self._document.with_result(self._ask_to_apply)

    def _use(self, path: Path, saved: SavedRecipe, last_used: Work | None) -> None:
        """On the open table, or else on the one that it was last used with."""
        document = self._document
        if document.history.present is not None:
            table = document.history.present.table_input
        elif last_used is not None:
            table = last_used.table_input
        elif chosen := ask_to_open(
            self._window,
            document.preferences,
            "tables",
            "Open a table for the recipe",
            tables(document.plugins.catalogue.formats),
        ):
            table = TableInput(chosen.absolute())
        else:
            return
        stamp, earlier = stamp_of(path), self._kept.earlier(table)
        is_own = (
            earlier is not None and earlier.is_own and (earlier.recipe_file, earlier.stamp) == (path, stamp)
        )
        link = RecipeLink(path, saved.recipe, stamp, is_own)
        if document.history.present is None:
            if earlier is None:
                document.open(table, saved.recipe, link)
                return
            self._kept.resume(earlier)  # Undo then has whatever was never saved.
            if is_own and earlier.is_saved:
                return
        if document.loading:
            document.with_result(lambda _: document.edit(saved.recipe, "opening a recipe", link=link))
        else:
            document.edit(saved.recipe, "opening a recipe", link=link)

    def _ask_to_apply(self, result: Result | None) -> None:
        dialog = ApplyDialog(
            self._window,
            self._document.preferences,
            self._document.plugins.catalogue.formats,
            has_steps=bool(result and result.outcomes),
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
            replay = Replay(saved, catalogue, request.inverse)
            delivery = Delivery(request.output, formats=catalogue.formats)
            return apply_to_file(
                replay, replay.settings(), request.table, delivery, progress, like_source=True
            )

        def done(written: tuple[int, list[Note]]) -> None:
            self._writer.report(
                f"Wrote {counted(written[0], 'row')} to {request.output.name}.", written[1], request.output
            )

        self._writer.prepare(work, f"Writing {request.output.name}", done)
