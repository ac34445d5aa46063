"""Asks whether to switch off a plugin that crashed Balancer last time, and restores the analyst's work."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMessageBox, QWidget

from ...engine.result import Result
from ...messages import Message, Note, tr
from ...tables.reading.table_input import TableInput
from ..dialogs.standard_dialogs import message_box
from ..state.document import Document
from ..state.kept_work import Crash, KeptWork
from ..state.work_store import delete_file

_QUESTION = Message(
    "Balancer crashed last time while the {plugins:plugin|plugins} {plugins!q} {plugins:was|were} running. "
    "Switch {plugins:it|them} off?"
)
_SWITCHED_OFF = Message(
    "Your work was restored. {numbers:Step|Steps} {numbers} {numbers:is|are} switched off, because Balancer "
    "crashed while {plugins!q} {plugins:was|were} running."
)


class CrashRecovery:
    """Asks the question before any third-party plugin loads, since loading may be what crashed."""

    def __init__(self, window: QWidget, document: Document, kept_work: KeptWork) -> None:
        self._window = window
        self._document = document
        self._kept_work = kept_work
        self._crashes = kept_work.crash_record.crashes()
        self._pending_open: Callable[[], None] | None = None

    def start(self) -> None:
        if not self._crashes:
            self._document.plugins.reload()
            return
        plugins = sorted({name for crash in self._crashes for name in crash.plugins})
        box = message_box(self._window, tr(_QUESTION, plugins=plugins), QMessageBox.Icon.Warning)
        work_returns = tr("Your work will be restored in both cases.") if self._crashes[0].table_key else ""
        risk = tr("If you keep a faulty plugin on, Balancer may crash again.")
        box.setInformativeText(str(Message.join([work_returns, risk])))
        box.setStandardButtons(QMessageBox.StandardButton.NoButton)
        switch_off = box.addButton(tr("Switch off"), QMessageBox.ButtonRole.AcceptRole)
        box.setDefaultButton(switch_off)
        box.setEscapeButton(box.addButton(tr("Keep on"), QMessageBox.ButtonRole.RejectRole))
        box.finished.connect(lambda: self._recover(plugins if box.clickedButton() is switch_off else []))
        box.open()

    def when_answered(self, open_file: Callable[[], None]) -> None:
        """Open a file once the question is answered. It takes the place of the earlier work."""
        if self._crashes:
            self._pending_open = open_file
        else:
            open_file()

    def _recover(self, unwanted: list[str]) -> None:
        crashes = self._crashes
        self._crashes = []
        recovered = [self._kept_work.recover(crash) for crash in reversed(crashes)]
        for crash in crashes:
            delete_file(crash.file)
        self._document.plugins.switch(*unwanted, on=False)
        latest = crashes[0]
        if self._pending_open is not None:
            self._pending_open()
        elif (work := recovered[-1]) is not None:
            self._kept_work.resume(work)
        elif latest.table is not None:
            self._kept_work.open(TableInput(latest.table))
        self._document.with_result(partial(self._note_disabled_steps, latest))

    def _note_disabled_steps(self, crash: Crash, result: Result) -> None:
        names = crash.plugins
        steps = enumerate(result.recipe.steps, 1)
        if numbers := [number for number, step in steps if step.method in crash.methods and not step.enabled]:
            note = Note.of("steps_switched_off", _SWITCHED_OFF, "warning", numbers=numbers, plugins=names)
            self._document.add_remark(note)
