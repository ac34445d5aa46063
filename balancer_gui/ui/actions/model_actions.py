"""Saves and opens models, and scores a file with one."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from ...engine.output.export import ExportSettings
from ...engine.result import Result, Unsettled
from ...messages import Message, Note, tr
from ...numerics.progress import Progress
from ...prediction.model_file import EXTENSION, SavedModel
from ...prediction.prediction_text import scoring_sentences
from ...prediction.scoring import Scoring, score_file
from ...prediction.training import Trained
from ...tables.settings import ALL_SHEETS
from ...tables.writing.atomic_files import check_writable
from ..dialogs.score_dialog import ScoreDialog, ScoreRequest
from ..dialogs.standard_dialogs import ask_to_open, ask_to_save
from ..state.document import Document
from .background_writer import BackgroundWriter
from .file_questions import Answers, ask_about_file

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
        is_one_file = len(result.source.paths) == 1 and result.recipe.reading.sheet != ALL_SHEETS
        unlabelled = result.source.path if is_one_file and trained.unlabelled_count else None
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

    def _score(
        self, saved: SavedModel, sources: list[Path], request: ScoreRequest, answers: Answers | None = None
    ) -> None:
        document = self._document
        catalogue = document.plugins.catalogue
        # The open table's own rows go with its other tables. Any other file needs them anew.
        is_open = document.table_input is not None and request.table == document.table_input.path
        answers = answers or Answers(document.tables if is_open else {})
        model = replace(saved, recipe=answers.applied_to(saved.recipe))

        def work(progress: Progress) -> tuple[Message, list[Note]] | Note:
            check_writable(request.output, sources)
            scoring = Scoring(model, catalogue, request.settings, answers.tables)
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
                retry = partial(self._score, saved, sources, request)
                ask_about_file(self._window, document, outcome, answers, retry)
            else:
                self._writer.report(*outcome, request.output, always_in_a_box=True)

        self._writer.enqueue(work, tr("Scoring {name}", name=request.table.name), done)
