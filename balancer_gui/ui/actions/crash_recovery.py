"""The start after a plugin has crashed Balancer."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox, QWidget

from ...engine.result import Result
from ...messages import Note, tr
from ...tables.reading.table_input import TableInput
from ..dialogs.messages import message_box
from ..state.crash_record import Crash
from ..state.document import Document
from ..state.kept_work import KeptWork

_QUESTION = (
    "Balancer stopped last time while the {plugins:plugin|plugins} {plugins!q} {plugins:was|were} running. "
    "Switch {plugins:it|them} off?"
)
_SWITCHED_OFF = (
    "Your work is back. {numbers:Step|Steps} {numbers} {numbers:is|are} switched off, since Balancer stopped "
    "while {plugins!q} {plugins:was|were} running."
)


class CrashRecovery(QObject):
    """No third-party plugin loads until the question is answered, since loading may be what crashed."""

    def __init__(self, window: QWidget, document: Document, kept: KeptWork) -> None:
        super().__init__(window)
        self._window, self._document, self._kept = window, document, kept
        self._crashes = kept.crash_record.crashes()
        self._instead: Callable[[], None] | None = None

    def start(self) -> None:
        if not self._crashes:
            self._document.plugins.reload()
            return
        plugins = sorted({name for crash in self._crashes for name in crash.plugins})
        box = message_box(self._window, tr(_QUESTION, plugins=plugins), QMessageBox.Icon.Warning)
        back = "Either way, your work comes back. " if self._crashes[0].table_key else ""
        box.setInformativeText(f"{back}A plugin that stays on may stop Balancer again.")
        box.setStandardButtons(QMessageBox.StandardButton.NoButton)
        box.setDefaultButton(switch_off := box.addButton("Switch off", QMessageBox.ButtonRole.AcceptRole))
        box.setEscapeButton(box.addButton("Keep on", QMessageBox.ButtonRole.RejectRole))
        box.finished.connect(lambda: self._go_on(plugins if box.clickedButton() is switch_off else []))
        box.open()

    def when_answered(self, opening: Callable[[], None]) -> None:
        """What the analyst asked to open comes in the place of the earlier work."""
        if self._crashes:
            self._instead = opening
        else:
            opening()

    def _go_on(self, unwanted: list[str]) -> None:
        crashes, self._crashes = self._crashes, []
        works = [self._kept.take_over(crash) for crash in reversed(crashes)]
        for crash in crashes:
            crash.forget()
        self._document.plugins.switch(*unwanted, on=False)
        latest, work = crashes[0], works[-1]
        if self._instead is not None:
            self._instead()
        elif work is not None:
            self._kept.resume(work)
        elif latest.table is not None:
            self._kept.open(TableInput(latest.table))
        self._document.with_result(partial(self._tell_of_steps, latest))

    def _tell_of_steps(self, crash: Crash, result: Result) -> None:
        steps = enumerate(result.recipe.steps, 1)
        if numbers := [number for number, step in steps if step.method in crash.methods and not step.enabled]:
            note = Note.of(
                "steps_switched_off", _SWITCHED_OFF, "warning", numbers=numbers, plugins=list(crash.plugins)
            )
            self._document.remark(note)
