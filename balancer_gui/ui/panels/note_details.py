"""The parts of a merged note, folded away until they are asked for."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QWidget

from ...api.notes import Note
from ..widgets import STRETCH, button, column, row

_PAGE = 20
_INDENT = 22


class NoteDetails(QWidget):
    """Lines are made a page at a time, so that 900 parts unfold as quickly as a few."""

    shown_changed = Signal(int)

    def __init__(
        self, parent: QWidget, notes: Sequence[Note], make_line: Callable[[Note], QLayout], shown: int
    ) -> None:
        super().__init__(parent)
        self._notes, self._make_line = notes, make_line
        self._made = 0
        self._lines = column()
        self.toggle = button("Details", self._toggle)
        self._more = button("More", self._show_more)
        column(self._lines, row(self._more, STRETCH), on=self).setContentsMargins(_INDENT, 0, 0, 0)
        self._show(shown)

    def _toggle(self) -> None:
        self._show(max(self._made, _PAGE) if self.isHidden() else 0)

    def _show_more(self) -> None:
        self._show(self._made + _PAGE)

    def _show(self, count: int) -> None:
        for note in self._notes[self._made : count]:
            self._lines.addLayout(self._make_line(note))
            self._made += 1
        left = len(self._notes) - self._made
        self._more.setText(f"Show more details ({left:,} left)")
        self._more.setVisible(left > 0)
        self.toggle.setText("Hide details" if count else f"Show {len(self._notes):,} details")
        self.setVisible(count > 0)
        self.shown_changed.emit(count)
