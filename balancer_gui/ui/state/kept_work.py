"""Autosaves each table's recipe, restores it on reopening, and offers it to tables with the same columns.

It also records which plugins are running, so that the next start knows what caused a crash.
"""

import hashlib
import json
import os
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...engine.plugins.faults import log, unwatch, watch
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...messages import Message, Note, Remedy, tr
from ...tables.reading.table_input import TableInput
from ..widgets import single_shot_timer
from ..workers import Worker
from .document import Document
from .history import History
from .work_store import Work, WorkStore, delete_file

_MOST_OFFERED = 3
_RUNNING = ".running"
_NOT_KEPT = Message(
    "Balancer cannot save your work automatically. Save the recipe, so that you do not lose it."
)
_UNREADABLE = Message(
    "Your earlier work on {name} cannot be read, because its file is damaged or is from a newer version of "
    "Balancer. Open a saved recipe, or add the steps again. The unreadable file is at {file}."
)


@dataclass(frozen=True)
class Crash:
    plugins: list[str]
    methods: list[str]
    """These are the ids of the plugins' methods."""
    table: Path | None
    """This is the table on show, and not one that was being opened, which may be what crashed."""
    table_key: str
    """A pasted table has only this. With no table on show, it is empty."""
    file: Path


class CrashRecord:
    """Keeps a file that names the running third-party plugins. If its window is gone, they crashed it."""

    def __init__(self, document: Document, store: WorkStore, keep_work: Callable[[], object]) -> None:
        self._document = document
        self._store = store
        self._keep_work = keep_work
        self._written = ""
        watch(self._write)

    def crashes(self) -> list[Crash]:
        """Return the crashes of earlier windows, latest first."""
        return list(filter(None, map(_read_crash, self._store.abandoned_files(_RUNNING))))

    def close(self) -> None:
        unwatch(self._write)
        delete_file(self._store.own_file(_RUNNING))

    def _write(self, running: frozenset[str]) -> None:
        """Record the running plugins. It is called on a plugin's thread, before and after its code runs."""
        names = sorted(running)
        if names:
            self._keep_work()
        text = json.dumps(self._record(names)) if names else ""
        if text == self._written:
            return
        try:
            self._store.lock()
            # The system keeps what a process wrote before it crashed, so this need not wait for the disk.
            self._store.own_file(_RUNNING).write_text(text, "utf-8")
            self._written = text
        except OSError:
            log.exception("The running plugins could not be recorded")

    def _record(self, names: list[str]) -> dict[str, object]:
        table = self._document.table_input
        return {
            "plugins": names,
            "methods": [entry.id for entry in self._document.plugins.loaded_entries if entry.plugin in names],
            "table": table and table.path and os.fspath(table.path),
            "table_key": table.key if table else "",
        }


class KeptWork(QObject):
    changed = Signal()
    """The work on show has changed, or has been saved."""
    damage_found = Signal(str)

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self._store = WorkStore()
        self._writer = Worker(self)
        self._searcher = Worker(self)
        self._writing = threading.Lock()
        self._latest: dict[str, Work] = {}
        """This holds the work on each table that this window has shown, by key. The latest is last."""
        self._written: dict[str, Work] = {}
        self._adopted: dict[str, Work] = {}
        """This is other windows' work, which is deleted once this window has its own copy."""
        self._columns = ""
        self._delay = single_shot_timer(self, 300)
        self._delay.timeout.connect(self._write_in_background)
        self.crash_record = CrashRecord(document, self._store, self._write)
        document.opened.connect(self._hash_columns)
        document.about_to_run.connect(self.update)
        document.recipe_changed.connect(self.update)

    @property
    def present(self) -> Work | None:
        table_input = self._document.table_input
        return self._latest.get(table_input.key) if table_input else None

    @property
    def unsaved_pastes(self) -> list[Work]:
        return [work for work in self._latest.values() if work.table_input.path is None and work.is_unsaved]

    def unfinished(self) -> list[Work]:
        """Return the latest work that was left unsaved by windows that are gone."""
        unsaved = (work for work in self._store.read() if not work.is_saved)
        return list(islice(filter(Work.is_abandoned, unsaved), _MOST_OFFERED))

    def work_saved_in(self, recipe_file: Path) -> Work | None:
        """Return the latest work with this recipe file whose table is still there. This reads the disk."""
        own = (work for work in self._all() if work.recipe_file == recipe_file)
        return next((work for work in own if (path := work.table_input.path) and path.is_file()), None)

    def latest_work(self, table_input: TableInput) -> Work | None:
        """Return the latest work on this table, in any window."""
        found = [self._latest.get(table_input.key), next(self._store.read(table_input.key), None)]
        work = max(filter(None, found), key=lambda work: work.modified, default=None)
        if work is None or not work.is_worth_keeping:
            return None
        test_file = work.table_input.test_file
        if test_file and test_file.is_file():
            table_input = replace(table_input, test_file=test_file)
        # New inputs make the other tables be read again, since their files may have changed too.
        tables = {name: replace(table) for name, table in work.tables.items()}
        return replace(work, table_input=table_input, tables=tables)

    def open(self, table_input: TableInput, usual: RecipeSpec | None = None) -> None:
        """Open the table with its earlier work, or else with the `usual` recipe."""
        if unreadable := self._store.set_aside_unreadable(table_input.key):
            self.damage_found.emit(tr(_UNREADABLE, name=table_input.name, file=unreadable[0]))
        if work := self.latest_work(table_input):
            self.resume(work)
            self._document.with_result(self._announce_restored)
        else:
            self._document.open(table_input, usual)
            self._document.with_result(self._look_for_same_columns)

    def resume(self, work: Work) -> None:
        if work.file is not None:
            self._adopted[work.table_input.key] = work
        self._document.open(work.table_input, work.recipe, work.link(), work.tables)

    def take_over(self, history: History) -> None:
        """Go on with the work of a window that has just closed."""
        if history.present is not None:
            if work := self.latest_work(history.present.table_input):
                self._adopted[work.table_input.key] = work
            self._document.continue_from(history)

    def recover(self, crash: Crash) -> Work | None:
        """Return the work that was on show at the crash, and keep it with the plugins' steps switched off."""
        if not crash.table_key or (work := next(self._store.read(crash.table_key), None)) is None:
            return None
        steps = [
            step.but(enabled=False) if step.method in crash.methods else step for step in work.recipe.steps
        ]
        recipe = work.recipe.but(steps=steps)
        is_saved = work.is_saved and recipe == work.recipe
        safe = replace(work, recipe=recipe, is_saved=is_saved, modified=time.time_ns())
        self._adopted[work.table_input.key] = work
        self._latest[work.table_input.key] = safe
        self._delay.start()
        return safe

    def update(self) -> None:
        """Record the present recipe, and whether it is saved."""
        if (entry := self._document.history.present) is not None and not self._document.loading:
            link = entry.link
            table = entry.table_input
            is_saved = link.recipe == entry.recipe
            work = Work(
                table, entry.recipe, self._columns, link.path, is_saved, link.stamp, link.is_own, entry.tables
            )
            if self._latest.get(table.key) != work:
                self._latest.pop(table.key, None)
                self._latest[table.key] = work
                self._delay.start()
        self.changed.emit()

    def close(self) -> None:
        """Write the last changes and delete pasted tables, which only a crash leaves on the disk."""
        self._delay.stop()
        self.crash_record.close()
        self._write()
        for work in self._latest.values():
            if work.table_input.path is None:
                self._store.remove(work.table_input)
        self._store.unlock()

    def _hash_columns(self) -> None:
        assert self._document.result is not None
        names = sorted(self._document.result.opened.columns)
        self._columns = hashlib.sha256(json.dumps(names).encode()).hexdigest()[:16]

    def _all(self) -> Iterator[Work]:
        """Return the work of this window and then that of the others, latest first."""
        own = dict(self._latest)
        others = (work for work in self._store.read() if work.table_input.key not in own)
        return chain(reversed(own.values()), others)

    def _write_in_background(self) -> None:
        self._writer.submit(lambda _progress: self._write(), self._warn_if_failed)

    def _warn_if_failed(self, all_kept: bool) -> None:
        if not all_kept:
            self._document.message_posted.emit(str(_NOT_KEPT))

    def _write(self) -> bool:
        """Write the work that has changed, on any thread, and return whether that succeeded."""
        all_kept = True
        with self._writing:
            for work in list(self._latest.values()):
                key = work.table_input.key
                if self._written.get(key) is work:
                    continue
                if not work.is_worth_keeping:
                    self._store.remove(work.table_input)
                elif not self._store.write(work):
                    all_kept = False
                    continue
                self._written[key] = work
                if earlier := self._adopted.pop(key, None):
                    # After a fresh start, no older work may come back in its place.
                    outdated = [earlier] if work.is_worth_keeping else list(self._store.read(key))
                    for old in filter(Work.is_abandoned, outdated):
                        old.discard()
        return all_kept

    def _announce_restored(self, result: Result) -> None:
        remedy = Remedy(Message("Start over"), lambda recipe: recipe, opens="start_over")
        template = Message("Your earlier work on this table was restored ({work}).")
        note = Note.of("work_back", template, remedies=[remedy], work=describe_recipe_size(result.recipe))
        self._document.add_remark(note)

    def _look_for_same_columns(self, result: Result) -> None:
        """Offer the recipe of another table that has the same columns, if it differs from this one's."""
        if (present := self.present) is None:
            return

        def search(_progress: object) -> Work | None:
            others = (work for work in self._all() if work.table_input.key != present.table_input.key)
            alike = (work for work in others if work.columns == present.columns and work.is_worth_keeping)
            return next((work for work in alike if present.borrow_recipe(work) != present.recipe), None)

        self._searcher.submit(search, partial(self._offer_recipe, present))

    def _offer_recipe(self, present: Work, other: Work | None) -> None:
        if other is None or self.present != present or self._document.loading:
            return
        recipe = present.borrow_recipe(other)
        note = Note.of(
            "same_columns",
            "This table has the same columns as {name!q}. You can use the recipe of that table ({work}).",
            "advice",
            remedies=[Remedy(Message("Use that recipe"), lambda _: recipe)],
            name=other.table_input.name,
            work=describe_recipe_size(recipe),
        )
        self._document.add_remark(note)


def describe_recipe_size(recipe: RecipeSpec) -> Message:
    return Message("{count:# step|# steps}" if recipe.steps else "settings only", count=len(recipe.steps))


def _read_crash(file: Path) -> Crash | None:
    try:
        saved = json.loads(file.read_bytes())
        plugins = list(map(str, saved["plugins"]))
        methods = list(map(str, saved["methods"]))
        table = Path(saved["table"]) if saved["table"] else None
        return Crash(plugins, methods, table, str(saved["table_key"]), file)
    except (OSError, ValueError, LookupError, TypeError):  # It is empty while no plugin runs.
        delete_file(file)
        return None
