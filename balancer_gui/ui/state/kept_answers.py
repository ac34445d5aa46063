"""Keeps each table's latest evaluation beside its automatically saved recipe, and reads it back.

The scores have a file of their own, so that damage to it cannot cost the analyst their recipe.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.plugins.catalogue import Catalogue
from ...engine.plugins.faults import log
from ...engine.recipes.spec import RecipeSpec
from ...evaluation.answer import Answer
from ...evaluation.evaluate import EvaluationSettings
from ...evaluation.model_choice import models_for
from ...messages import Refusal, tr
from ...tables.reading.table_input import TableInput
from ...tables.writing.atomic_files import atomic_write
from ..workers import Worker
from .document import Document
from .history import file_stamp
from .work_store import work_folder

_FORMAT = 1
_MOST_BYTES = 2**20
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class KeptAnswer:
    """This is an answer, with what is needed to know whether it is out of date."""

    answer: Answer
    file_stamp: str
    recipe_digest: str
    model: str
    model_options: Mapping[str, Any]
    has_model: bool = field(default=True, compare=False)
    """The model is still installed, and accepts these options."""

    def is_for(self, recipe: RecipeSpec) -> bool:
        return self.recipe_digest == _digest(recipe.model_dump(mode="json"))

    def with_test_of(self, earlier: "KeptAnswer | None") -> "KeptAnswer":
        """Keep the final test of an earlier answer for the same file, recipe and model."""
        if earlier is None or self.answer.test_scores or replace(earlier, answer=self.answer) != self:
            return self
        test = earlier.answer
        return replace(
            self, answer=replace(self.answer, test_text=test.test_text, test_scores=test.test_scores)
        )


class KeptAnswers(QObject):
    found = Signal(KeptAnswer)
    """The table that was just opened has an earlier answer."""

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self._reader = Worker(self)
        self._writer = Worker(self)
        self._latest: dict[str, KeptAnswer] = {}
        """These are the answers that this window has shown. A pasted table's answer is kept only here."""
        self._key = ""
        self._file: Path | None = None
        self._stamps: dict[TableInput, str] = {}
        """These are the stamps that the open files had when they were first shown."""
        document.opened.connect(self._look_for_answer)
        document.result_changed.connect(lambda: self.file_stamp)
        if document.result is not None:  # A table given on the command line opens before the tabs exist.
            self._look_for_answer()

    @property
    def file_stamp(self) -> str:
        """Return a text that differs if the table or any of its other tables is another version."""
        inputs = filter(None, [self._document.table_input, *self._document.tables.values()])
        self._stamps = {
            given: self._stamps.get(given) or " ".join(map(file_stamp, given.paths)) for given in inputs
        }
        return " ".join(self._stamps.values())

    def keep(self, answer: Answer, recipe: RecipeSpec, settings: EvaluationSettings) -> None:
        """Keep this as the open table's answer."""
        self._reader.cancel()
        digest = _digest(recipe.model_dump(mode="json"))
        kept = KeptAnswer(answer, self.file_stamp, digest, settings.model, settings.model_options)
        kept = kept.with_test_of(self._latest.get(self._key))
        self._latest[self._key] = kept
        if file := self._file:
            self._writer.submit(lambda _progress: _write(kept, file), self._warn_if_failed)

    def _look_for_answer(self) -> None:
        table_input = self._document.table_input
        result = self._document.result
        assert table_input is not None
        assert result is not None
        self._key = _digest([table_input.key, result.source.sheet])
        self._file = table_input.path and work_folder() / f"{self._key}.scores"
        catalogue = self._document.plugins.catalogue
        find = partial(_find, self._latest.get(self._key), self._file, catalogue)
        self._reader.cancel()
        self._reader.submit(lambda _progress: find(), self._announce)

    def _announce(self, kept: KeptAnswer | None) -> None:
        if kept is not None:
            self._latest[self._key] = kept
            self.found.emit(kept)

    def _warn_if_failed(self, is_written: bool) -> None:
        if not is_written:
            text = tr("Balancer cannot save these scores automatically. To keep them, save a report.")
            self._document.message_posted.emit(text)


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


def _find(latest: KeptAnswer | None, file: Path | None, catalogue: Catalogue) -> KeptAnswer | None:
    if (kept := latest or (_read(file) if file else None)) is None:
        return None
    try:
        models_for(catalogue, kept.model, kept.model_options)
    except Refusal:
        return replace(kept, has_model=False)
    return replace(kept, has_model=True)


def _write(kept: KeptAnswer, path: Path) -> bool:
    saved = {
        "format": _FORMAT,
        "file_stamp": kept.file_stamp,
        "recipe_digest": kept.recipe_digest,
        "model": kept.model,
        "model_options": dict(kept.model_options),
        "answer": kept.answer.to_json(),
    }
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write(json.dumps(saved).encode())
    except (OSError, Refusal):
        log.exception("The scores could not be kept")
        return False
    return True


def _read(file: Path) -> KeptAnswer | None:
    try:
        if not file.exists() or file.stat().st_size > _MOST_BYTES:
            return None
        saved = json.loads(file.read_bytes())
        if saved["format"] != _FORMAT:
            return None
        return KeptAnswer(
            Answer.from_json(saved["answer"]),
            str(saved["file_stamp"]),
            str(saved["recipe_digest"]),
            str(saved["model"]),
            dict(saved["model_options"]),
        )
    except _DAMAGE:
        log.exception("The kept scores cannot be read")
        return None
