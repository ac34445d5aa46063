"""Questions, errors, warnings and advice, each with its one-click remedies."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

from ...advice import Advice, advise
from ...diagnostics.guards import Guards
from ...diagnostics.note_order import by_harm, level_of
from ...engine.result import Result
from ...messages import Note, Remedy, shortened
from ...view_data.table_rows import rows_named_by
from ..state.document import Document
from ..timers import single_shot_timer
from ..widgets import (
    STRETCH,
    button,
    column,
    icon_label,
    label,
    row,
    scroll_area,
    show_in,
    tool_button,
)
from ..workers import Worker

_FIRST_FEW = 30
_LETTERS_IN_A_ROW = 34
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


class NotesPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._most, self._worker = document, _FIRST_FEW, Worker(self)
        self.notes: list[Note] = []
        self._advice: list[Advice] = []
        self._advised_on: Result | None = None
        self._dismissed: set[str] = set()
        self._clicked: tuple[str, str] | None = None
        """The key of some advice, and the label of its remedy."""
        self._details_shown: dict[Hashable, int] = {}
        self._area, self._count = scroll_area("Notes", paper=True), label(look="muted")
        column(row(label("Notes", "heading"), STRETCH, self._count), self._area, on=self).setSpacing(3)
        # While a slider is dragged, the picture has the processor to itself.
        self._delay = single_shot_timer(self, 250)
        self._delay.timeout.connect(self._ask_for_advice)
        document.opened.connect(self._forget_table)
        document.result_changed.connect(self._follow_result)
        document.recommended.connect(self._follow_result)
        document.remarked.connect(self._show)
        self._lay_out()
        self._follow_result()

    def _follow_result(self) -> None:
        self._worker.cancel()
        self._delay.start()
        self._show()

    def _forget_table(self) -> None:
        self._advice, self._dismissed, self._clicked, self._most = [], set(), None, _FIRST_FEW
        self._details_shown = {}

    def _ask_for_advice(self) -> None:
        if (result := self._document.result) is not None:
            catalogue, dismissed = self._document.plugins.catalogue, frozenset(self._dismissed)
            work = partial(advise, result, catalogue, dismissed, recommendation=self._document.recommendation)
            self._worker.submit(work, partial(self._show_advice, result))

    def _show_advice(self, result: Result, advice: list[Advice]) -> None:
        self._advice, self._advised_on = [one for one in advice if one.key not in self._dismissed], result
        self._show()
        clicked, self._clicked = self._clicked, None
        for one in self._advice:
            for remedy in one.note.remedies:
                if (one.key, remedy.label) == clicked:
                    self._use(one.note, remedy)

    def _show(self) -> None:
        if (result := self._document.result) is not None:
            guards = Guards(tuple(one.note for one in self._advice if one.note.level == "warning"))
            advice = [one.note for one in self._advice if one.note.level != "warning"]
            notes = by_harm(
                [*self._document.remarks, *result.notes, *self._document.plugins.catalogue.notes, *advice],
                guards,
                result,
            )
            same, self.notes = notes == self.notes, notes
            if not same:
                self._lay_out()

    def _lay_out(self) -> None:
        parts: list[QWidget | QBoxLayout] = []
        for note in self.notes[: self._most]:
            parts.append(line := self._line(note))
            if note.details:
                parts.append(details := self._details(note))
                line.addWidget(details.toggle)
        if (rest := len(self.notes) - self._most) > 0:
            parts.append(row(button(f"Show more ({rest:,} left)", self._show_more), STRETCH))
        bar = self._area.verticalScrollBar()
        scrolled = bar.value()
        show_in(self._area, *parts or [label("Nothing to note.", "muted")])
        if any(self._details_shown.get(_sort_of(note)) for note in self.notes):
            bar.setValue(scrolled)  # The analyst is working down the parts, one remedy after another.
        self._count.setText(f"{len(self.notes):,}" if self.notes else "")

    def _line(self, note: Note) -> QBoxLayout:
        line = row(icon_label(level := level_of(note), level.capitalize()), label(note.text, wrap=True))
        line.setStretch(1, 1)
        buttons = (
            row() if sum(len(str(remedy.label)) for remedy in note.remedies) < _LETTERS_IN_A_ROW else column()
        )
        for remedy in note.remedies:
            buttons.addWidget(button(shortened(str(remedy.label), 32), partial(self._use, note, remedy)))
        if (result := self._document.result) and len(ids := rows_named_by(note, result.opened)):
            line.addWidget(
                button("Show the row" if len(ids) == 1 else "Show the rows", partial(self._show_rows, note))
            )
        line.addLayout(buttons)
        if key := self._key_of(note):
            line.addWidget(tool_button("dismiss", "Dismiss this advice", partial(self._dismiss, key)))
        return line

    def _show_rows(self, note: Note) -> None:
        assert self._document.result is not None
        self._document.select(rows_named_by(note, self._document.result.opened))
        self._document.cells_requested.emit(note.columns[0])

    def _details(self, note: Note) -> NoteDetails:
        sort = _sort_of(note)
        details = NoteDetails(self._area, note.details, self._line, self._details_shown.get(sort, 0))
        details.shown_changed.connect(lambda count: self._details_shown.update({sort: count}))
        return details

    def _key_of(self, note: Note) -> str | None:
        return next((advice.key for advice in self._advice if advice.note == note), None)

    def _use(self, note: Note, remedy: Remedy) -> None:
        recipe = self._document.recipe
        key = self._key_of(note) or next((one.key for one in self._advice if note in one.note.details), None)
        if key and (self._advised_on is None or self._advised_on.recipe != recipe):
            # It was worked out for other steps. If it still holds for these, it is used then.
            self._clicked = (key, str(remedy.label))
        else:
            self._document.use_remedy(self._current(note, remedy))

    def _current(self, note: Note, remedy: Remedy) -> Remedy:
        """A line is kept while its note reads the same, but the latest note has the edit for these steps."""
        for latest in self.notes:
            for candidate in (latest, *latest.details):
                if candidate == note:
                    return candidate.remedies[note.remedies.index(remedy)]
        return remedy

    def _dismiss(self, key: str) -> None:
        self._dismissed.add(key)
        self._advice = [advice for advice in self._advice if advice.key != key]
        self._follow_result()

    def _show_more(self) -> None:
        self._most += _FIRST_FEW
        self._lay_out()


def _sort_of(note: Note) -> Hashable:
    """What stays the same in a merged note while its parts are settled."""
    return note.kind, note.level, note.step, note.among
