"""Questions, errors, warnings and advice, each with its one-click remedies."""

from functools import partial
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLabel, QWidget

from ...api.phrases import shortened
from ...tables.notes import Level, Note, Remedy
from ..document import Document
from ..theme import icon
from ..widgets import STRETCH, button, column, label, named, row, scrolling, show_in

_FIRST_FEW = 30


class NotesPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._most = document, _FIRST_FEW
        self.notes: list[Note] = []
        self._area, self._tally = scrolling("Notes", paper=True), label(look="muted")
        column(row(label("Notes", "heading"), STRETCH, self._tally), self._area, on=self).setSpacing(3)
        document.result_changed.connect(self._show)
        self._lay_out()
        self._show()

    def _show(self) -> None:
        if (result := self._document.result) is not None:
            notes = [*result.notes, *self._document.installed.catalogue.notes]
            notes.sort(key=lambda note: get_args(Level).index(note.level))
            same, self.notes = notes == self.notes, notes
            if not same:
                self._lay_out()

    def _lay_out(self) -> None:
        lines = [self._line(at, note) for at, note in enumerate(self.notes[: self._most])]
        if (rest := len(self.notes) - self._most) > 0:
            lines.append(row(button(f"Show more ({rest:,} left)", self._show_more), STRETCH))
        show_in(self._area, *lines or [row(label("Nothing to note.", "muted"))])
        self._tally.setText(f"{len(self.notes):,}" if self.notes else "")

    def _line(self, at: int, note: Note) -> QBoxLayout:
        sign = named(QLabel(pixmap=icon(note.level).pixmap(16, 16)), note.level.capitalize())
        sign.setToolTip(note.level.capitalize())
        buttons = [
            button(shortened(remedy.label, 32), partial(self._use, at, position))
            for position, remedy in enumerate(note.remedies)
        ]
        line = row(sign, label(note.text, wrap=True), *buttons)
        line.setAlignment(sign, Qt.AlignmentFlag.AlignVCenter)
        line.setStretch(1, 1)
        return line

    def _use(self, at: int, position: int) -> None:
        remedy: Remedy = self.notes[at].remedies[position]
        self._document.edit(remedy.edit(self._document.recipe), f"'{remedy.label}'")

    def _show_more(self) -> None:
        self._most += _FIRST_FEW
        self._lay_out()
