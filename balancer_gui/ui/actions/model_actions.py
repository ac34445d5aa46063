"""Saves and opens models, and scores a file with one."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget
from shiboken6 import isValid

from ...engine.output.export import ExportSettings
from ...engine.result import Result, Unsettled
from ...messages import Message, Note, Remedy, tr
from ...numerics.progress import Progress
from ...prediction.model_file import EXTENSION, SavedModel
from ...prediction.prediction_text import scoring_sentences
from ...prediction.scoring import Scoring, score_file
from ...prediction.training import Trained
from ...tables.writing.atomic_files import check_writable
from ..dialogs.score_dialog import ScoreDialog, ScoreRequest
from ..dialogs.standard_dialogs import ask_to_open, ask_to_save, message_box
from ..state.document import Document
from ..widgets import escape_ampersands
from .background_writer import BackgroundWriter

_MODELS = [(Message("Models"), f"*{EXTENSION}")]


@dataclass(eq=False)
class ModelActions:
    _window: QWidget
    _document: Document
    _writer: BackgroundWriter

    def choose(self) -> None:
        if path := ask_to_open(self._window, self._document, "models", tr("Open a model"), _MODELS):
            self.open(path)

    def open(self, path: Path) -> None:
        def show(saved: SavedModel) -> None:
            self._document.preferences.add_recent(path.absolute(), "models")
            dialog = ScoreDialog(self._window, self._document, saved.facts)
            dialog.ask(partial(self._score, saved, [path]))

        self._writer.enqueue(
            lambda _progress: SavedModel.read(path), tr("Reading {name}", name=path.name), show
        )

    def offer(self, result: Result, trained: Trained) -> None:
        """Show a model that was just trained on the open table."""
        saved = trained.saved
        sources = self._document.sources
        unlabelled = sources[0] if sources and trained.unlabelled_count else None
        save = partial(self._save, saved, result.source.stem, sources)
        dialog = ScoreDialog(self._window, self._document, saved.facts, trained.notes, save, unlabelled)
        dialog.ask(partial(self._score, saved, sources))

    def _save(self, saved: SavedModel, stem: str, sources: list[Path], dialog: ScoreDialog) -> None:
        path = ask_to_save(dialog, self._document, "models", tr("Save the model"), _MODELS, stem + EXTENSION)
        if path is None:
            return

        def done(_: None) -> None:
            self._document.preferences.add_recent(path.absolute(), "models")
            text = tr("Saved the model to {name}. Keep it as private as the table.", name=path.name)
            self._writer.report(text, (), path)
            if isValid(dialog):
                dialog.show_saved(text)

        label = tr("Writing {name}", name=path.name)
        self._writer.enqueue(lambda _progress: saved.write(path, sources), label, done)

    def _score(self, saved: SavedModel, sources: list[Path], request: ScoreRequest) -> None:
        catalogue = self._document.plugins.catalogue

        def work(progress: Progress) -> tuple[Message, list[Note]] | Note:
            check_writable(request.output, sources)
            scoring = Scoring(saved, catalogue, request.settings)
            export = ExportSettings(request.output, formats=catalogue.formats)
            like_source = not request.settings.only_risk
            try:
                reading = scoring.replay.settings()
                notes = score_file(scoring, reading, request.table, export, progress, like_source=like_source)
            except Unsettled as unsettled:
                return unsettled.note
            return Message.join(scoring_sentences(scoring, request.output.name)), notes

        def done(outcome: tuple[Message, list[Note]] | Note) -> None:
            if isinstance(outcome, Note):
                self._ask(outcome, saved, sources, request)
            else:
                self._writer.report(*outcome, request.output, always_in_a_box=True)

        self._writer.enqueue(work, tr("Scoring {name}", name=request.table.name), done)

    def _ask(self, question: Note, saved: SavedModel, sources: list[Path], request: ScoreRequest) -> None:
        """Ask about the file to score. The answer holds for this file only, and is not saved in the model."""

        def answer(remedy: Remedy) -> None:
            recipe = replace(saved.recipe, recipe=remedy.edit(saved.recipe.recipe))
            self._score(replace(saved, recipe=recipe), sources, request)

        cancel = QMessageBox.StandardButton.Cancel
        box = message_box(self._window, question.message, QMessageBox.Icon.Question, cancel)
        for remedy in question.remedies:
            choice = box.addButton(escape_ampersands(remedy.label), QMessageBox.ButtonRole.ActionRole)
            choice.clicked.connect(partial(answer, remedy))
        box.open()
