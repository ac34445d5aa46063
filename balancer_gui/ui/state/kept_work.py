"""Following the document, so that every table comes back as it was left, and knowing what is saved."""

import hashlib
import json
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...messages import Note, Remedy, counted
from ...tables.reading.table_input import TableInput
from ...tables.settings import Reading
from ..timers import single_shot_timer
from ..workers import Worker
from .crash_record import Crash, CrashRecord
from .document import Document
from .examples import usual_recipe
from .work_store import Work, WorkStore

_MOST_OFFERED = 3
_NOT_KEPT = "Your work cannot be kept in Balancer's own folder. Save the recipe, so that it is not lost."
_UNREADABLE = (
    "Your earlier work on {name} cannot be read: its file is damaged, or is from a later Balancer. "
    "Open a saved recipe, or add the steps again. The file is kept as {file}."
)


class KeptWork(QObject):
    changed = Signal()
    """The work on show, or whether it is saved."""
    damage_found = Signal(str)

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document, self._store = document, WorkStore()
        self._writer, self._searcher, self._writing = Worker(self), Worker(self), threading.Lock()
        self._latest: dict[str, Work] = {}
        """By table, for all that this window has shown. The latest is last."""
        self._written: dict[str, Work] = {}
        self._taken_up: dict[str, Work] = {}
        """Another window's work, which goes once this one has its own copy."""
        self._columns = ""
        self._delay = single_shot_timer(self, 300)
        self._delay.timeout.connect(self._write_in_background)
        self.crash_record = CrashRecord(document, self._store, self._write)
        document.opened.connect(self._note_columns)
        document.about_to_run.connect(self.follow)
        document.recipe_changed.connect(self.follow)

    @property
    def present(self) -> Work | None:
        """The work on show."""
        table_input = self._document.table_input
        return self._latest.get(table_input.key) if table_input else None

    @property
    def is_unsaved(self) -> bool:
        return (work := self.present) is not None and _is_unsaved(work)

    @property
    def unsaved_pastes(self) -> list[Work]:
        return [work for work in self._latest.values() if work.table_input.path is None and _is_unsaved(work)]

    def unfinished(self) -> list[Work]:
        """The latest that windows which are gone left unsaved."""
        left = (work for work in self._store.read() if not work.is_saved and self._store.is_left(work))
        return list(islice(left, _MOST_OFFERED))

    def saved_in(self, recipe_file: Path) -> Work | None:
        """The latest work that has this recipe file, and whose table is still there. It reads the disk."""
        own = (work for work in self._all() if work.recipe_file == recipe_file)
        return next((work for work in own if (path := work.table_input.path) and path.is_file()), None)

    def earlier(self, table_input: TableInput) -> Work | None:
        """The latest work on this table, in any window."""
        found = [self._latest.get(table_input.key), next(self._store.read(table_input.key), None)]
        work = max(filter(None, found), key=lambda one: one.at, default=None)
        return replace(work, table_input=table_input) if work and _is_worth_keeping(work) else None

    def open(self, table_input: TableInput, usual: RecipeSpec | None = None) -> None:
        """With its earlier work, or else with the `usual` recipe."""
        if unreadable := self._store.set_aside_unreadable(table_input.key):
            self.damage_found.emit(_UNREADABLE.format(name=table_input.name, file=unreadable[0]))
        if work := self.earlier(table_input):
            self.resume(work)
            self._document.with_result(self._tell_of_return)
        else:
            self._document.open(table_input, usual)
            self._document.with_result(self._look_for_same_columns)

    def resume(self, work: Work) -> None:
        if work.file is not None:
            self._taken_up[work.table_input.key] = work
        self._document.open(work.table_input, work.recipe, work.link())

    def take_over(self, crash: Crash) -> Work | None:
        """The work that was on show. However it is opened from now on, the plugins' steps are off."""
        if not crash.table_key or (work := next(self._store.read(crash.table_key), None)) is None:
            return None
        steps = [
            step.but(enabled=False) if step.method in crash.methods else step for step in work.recipe.steps
        ]
        recipe = work.recipe.but(steps=steps)
        safe = replace(
            work, recipe=recipe, is_saved=work.is_saved and recipe == work.recipe, at=time.time_ns()
        )
        self._taken_up[work.table_input.key], self._latest[work.table_input.key] = work, safe
        self._delay.start()
        return safe

    def follow(self) -> None:
        """Take in the present recipe, and what is saved of it."""
        if (entry := self._document.history.present) is not None and not self._document.loading:
            link, key = entry.link, entry.table_input.key
            is_saved = link.recipe == entry.recipe
            work = Work(
                entry.table_input, entry.recipe, self._columns, link.path, is_saved, link.stamp, link.is_own
            )
            if self._latest.get(key) != work:
                self._latest.pop(key, None)
                self._latest[key] = work
                self._delay.start()
        self.changed.emit()

    def close(self) -> None:
        """Pasted cells are left on the disk only by a crash."""
        self._delay.stop()
        self.crash_record.close()
        self._write()
        for work in self._latest.values():
            if work.table_input.path is None:
                self._store.remove(work.table_input)
        self._store.unlock()

    def _note_columns(self) -> None:
        assert self._document.result is not None
        names = sorted(self._document.result.opened.columns)
        self._columns = hashlib.sha256(json.dumps(names).encode()).hexdigest()[:16]

    def _all(self) -> Iterator[Work]:
        """Latest first."""
        own = dict(self._latest)
        return chain(reversed(own.values()), (w for w in self._store.read() if w.table_input.key not in own))

    def _write_in_background(self) -> None:
        self._writer.submit(lambda _progress: self._write(), self._tell_if_failed)

    def _tell_if_failed(self, all_kept: bool) -> None:
        if not all_kept:
            self._document.message_posted.emit(_NOT_KEPT)

    def _write(self) -> bool:
        """On any thread."""
        all_kept = True
        with self._writing:
            for work in list(self._latest.values()):
                if self._written.get(key := work.table_input.key) is work:
                    continue
                if not _is_worth_keeping(work):
                    self._store.remove(work.table_input)
                elif not self._store.write(work):
                    all_kept = False
                    continue
                self._written[key] = work
                if earlier := self._taken_up.pop(key, None):
                    # After a fresh start, no older work may come back in its place.
                    outdated = [earlier] if _is_worth_keeping(work) else list(self._store.read(key))
                    for old in filter(self._store.is_left, outdated):
                        old.discard()
        return all_kept

    def _tell_of_return(self, result: Result) -> None:
        remedy = Remedy("Start over", lambda recipe: recipe, opens="start_over")
        template = "Your earlier work on this table is back: {work}."
        self._document.remark(
            Note.of("work_back", template, remedies=[remedy], work=extent_of(result.recipe))
        )

    def _look_for_same_columns(self, result: Result) -> None:
        if (present := self.present) is None:
            return

        def search(_progress: object) -> Work | None:
            others = (work for work in self._all() if work.table_input.key != present.table_input.key)
            alike = (work for work in others if work.columns == present.columns and _is_worth_keeping(work))
            return next((one for one in alike if _as_read(one.recipe, present) != present.recipe), None)

        self._searcher.submit(search, partial(self._offer, present))

    def _offer(self, present: Work, other: Work | None) -> None:
        if other is None or self.present != present or self._document.loading:
            return
        recipe = _as_read(other.recipe, present)
        note = Note.of(
            "same_columns",
            "This table has the same columns as {name!q}, where you have {work}.",
            "advice",
            remedies=[Remedy("Use that recipe", lambda _: recipe)],
            name=other.table_input.name,
            work=extent_of(recipe),
        )
        self._document.remark(note)


def extent_of(recipe: RecipeSpec) -> str:
    return counted(len(recipe.steps), "step") if recipe.steps else "some settings"


def _as_read(recipe: RecipeSpec, work: Work) -> RecipeSpec:
    return recipe.but(reading=work.recipe.reading)


def _is_worth_keeping(work: Work) -> bool:
    recipe = work.recipe.with_reading(code_page=Reading().code_page)  # That comes from the preferences.
    return work.recipe_file is not None or recipe not in (usual_recipe(work.table_input), RecipeSpec())


def _is_unsaved(work: Work) -> bool:
    return not work.is_saved and _is_worth_keeping(work)
