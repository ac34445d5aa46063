"""Saves and opens recipes, shares the steps without what they learned, and applies them to another file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from ...engine.output.applying import apply_to_file
from ...engine.output.export import ExportSettings
from ...engine.output.save_recipe import fitted_recipe, steps_to_share
from ...engine.recipes.recipe_file import SavedRecipe
from ...engine.replay import Replay
from ...engine.result import Result, Unsettled
from ...messages import Message, Note, tr
from ...numerics.progress import Progress
from ...tables.reading.table_input import TableInput
from ...tables.writing.atomic_files import check_writable
from ..dialogs.apply_dialog import ApplyDialog, ApplyRequest
from ..dialogs.standard_dialogs import RECIPES, ask_for_table, ask_to_open, ask_to_save, confirm
from ..state.document import Document
from ..state.history import RecipeLink, file_stamp
from ..state.kept_work import KeptWork
from ..state.work_store import Work
from .background_writer import BackgroundWriter
from .file_questions import Answers, ask_about_file

_UNFITTED = Note.of(
    "recipe_not_fitted",
    "This recipe cannot be applied to another file yet, because some steps have not run. "
    "Save it again after all the steps have run.",
)
_REPLACE_QUESTION = Message(
    "{name} was saved from another table or by another program. Replace it with the recipe for this table? "
    "To keep both, cancel and choose 'Save the recipe as'."
)


@dataclass(eq=False)
class RecipeActions:
    _window: QWidget
    _document: Document
    _writer: BackgroundWriter
    _kept_work: KeptWork

    def save(self, then: Callable[[], object] | None = None) -> None:
        """Save the recipe to the file that it was last saved in or opened from, and then call `then`."""
        link = self._document.link
        if link.path is None:
            self.save_as(then)
        elif link.may_replace:
            self._write(link.path, then)
        else:
            question = tr(_REPLACE_QUESTION, name=link.path.name)
            confirm(self._window, question, tr("Replace"), partial(self._write, link.path, then))

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        name = str(self._document.link.path or f"{self._document.stem}-recipe.json")
        if path := ask_to_save(self._window, self._document, "recipes", tr("Save the recipe"), RECIPES, name):
            self._write(path.absolute(), then)

    def share_steps(self, result: Result) -> None:
        name = f"{self._document.stem}-steps.json"
        if path := ask_to_save(self._window, self._document, "recipes", tr("Share the steps"), RECIPES, name):
            catalogue = self._document.plugins.catalogue
            sources = self._document.sources
            self._writer.write(
                path,
                lambda _progress: steps_to_share(result, catalogue).write(path, sources),
                tr("Saved the steps to {name}, without the values that they learned.", name=path.name),
            )

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        """Save without waiting for a running step, since that may never end."""
        document = self._document
        recipe = document.recipe
        catalogue = document.plugins.catalogue
        sources = document.sources
        link = document.link
        result = document.result if document.result and document.result.recipe == recipe else None
        complete = result is not None and not any(note.blocks for note in result.notes)
        unchanged = link.path if link.recipe == recipe else None
        stamp = link.stamp

        def work(_progress: Progress) -> list[Note]:
            if not complete and unchanged and file_stamp(unchanged) == stamp:
                SavedRecipe.read(unchanged).write(path, sources)  # Its numbers cannot be fitted here.
                return []
            saved = fitted_recipe(result, catalogue) if result else SavedRecipe.unfitted(recipe)
            saved.write(path, sources)
            return [] if complete else [_UNFITTED]

        def done(notes: list[Note]) -> None:
            link.path = path
            link.recipe = recipe
            link.stamp = file_stamp(path)
            link.is_own = link.is_own or complete or bool(notes)
            self._kept_work.update()
            saved = tr("Saved the recipe to {name}.", name=path.name)
            privacy = tr("It contains values from the table, so keep it private.") if complete else ""
            self._writer.report(Message.join([saved, privacy]), notes, path)
            if then:
                QTimer.singleShot(0, self._window, then)  # By then the writer is no longer busy.

        self._writer.enqueue(work, tr("Writing {name}", name=path.name), done)

    def choose(self) -> None:
        if path := ask_to_open(self._window, self._document, "recipes", tr("Open a recipe"), RECIPES):
            self.open(path)

    def open(self, path: Path) -> None:
        path = path.absolute()
        self._writer.enqueue(
            lambda _progress: (SavedRecipe.read(path), self._kept_work.work_saved_in(path)),
            tr("Reading {name}", name=path.name),
            lambda found: self._use_recipe(path, *found),
        )

    def ask_to_apply(self) -> None:
        if self._document.result is None:
            self._ask_to_apply(None)
        else:
            self._document.with_result(self._ask_to_apply)

    def _use_recipe(self, path: Path, saved: SavedRecipe, last_used: Work | None) -> None:
        """Use the recipe on the open table, or else on the one that it was last used with."""
        document = self._document
        if document.history.present is not None:
            table = document.history.present.table_input
        elif last_used is not None:
            table = last_used.table_input
        elif chosen := ask_for_table(self._window, document, tr("Open a table for the recipe")):
            table = TableInput(chosen.absolute())
        else:
            return
        stamp = file_stamp(path)
        earlier = self._kept_work.latest_work(table)
        is_own = bool(earlier and earlier.is_own and (earlier.recipe_file, earlier.stamp) == (path, stamp))
        link = RecipeLink(path, saved.recipe, stamp, is_own)
        if document.history.present is None:
            if earlier is None:
                document.open(table, saved.recipe, link)
                return
            self._kept_work.resume(earlier)  # Undo then has whatever was never saved.
            if is_own and earlier.is_saved:
                return
        change = Message("opening a recipe")
        if document.loading:
            document.with_result(lambda _: document.edit(saved.recipe, change, link=link))
        else:
            document.edit(saved.recipe, change, link=link)

    def _ask_to_apply(self, result: Result | None) -> None:
        has_steps = bool(result and result.outcomes)
        ApplyDialog(self._window, self._document, has_steps).ask(partial(self._apply, result))

    def _apply(self, result: Result | None, request: ApplyRequest, answers: Answers | None = None) -> None:
        catalogue = self._document.plugins.catalogue
        sources = self._document.sources
        answers = answers or Answers({})

        def work(progress: Progress) -> tuple[int, list[Note]] | Note:
            check_writable(request.output, sources)
            if request.recipe is not None:
                saved = SavedRecipe.read(request.recipe)
            else:
                assert result is not None
                result.require_complete()
                saved = fitted_recipe(result, catalogue)
            replay = Replay(answers.applied_to(saved), catalogue, request.inverse, tables=answers.tables)
            export = ExportSettings(request.output, formats=catalogue.formats)
            try:
                return apply_to_file(
                    replay, replay.settings(), request.table, export, progress, like_source=True
                )
            except Unsettled as unsettled:
                return unsettled.note

        def done(written: tuple[int, list[Note]] | Note) -> None:
            if isinstance(written, Note):
                retry = partial(self._apply, result, request)
                ask_about_file(self._window, self._document, written, answers, retry)
                return
            count, notes = written
            summary = tr("Wrote {count:# row|# rows} to {name}.", count=count, name=request.output.name)
            self._writer.report(summary, notes, request.output)

        self._writer.enqueue(work, tr("Writing {name}", name=request.output.name), done)
