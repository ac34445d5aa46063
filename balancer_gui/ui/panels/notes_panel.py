"""Shows the most important note with its remedy buttons, and the other notes on request.

The analyst can dismiss advice, unfold merged notes, and jump to the rows that a note names.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

from ...advice import Advice, advise
from ...diagnostics.guards import Guards
from ...diagnostics.note_order import level_of, sort_by_importance
from ...engine.result import Result
from ...messages import Message, Note, Remedy, Text, shortened, tr
from ...view_data.table_rows import rows_named_by
from ..state.document import Document
from ..widgets import (
    STRETCH,
    FoldButton,
    button,
    column,
    icon_label,
    label,
    row,
    scroll_area,
    show_in,
    single_shot_timer,
    tool_button,
)
from ..workers import Worker

_ACTIONS_TAKEN = ("same_columns", "work_back", "test_set_added")
"""These notes are shown unasked although they are no problem, since they report what Balancer did."""
_MOST_LINES = 11
_NOTES_PER_PAGE = 30
_MOST_LETTERS_SIDE_BY_SIDE = 48
_DETAILS_PER_PAGE = 20
_INDENT = 22
_LEVEL_NAMES = {
    "question": Message("Question"),
    "error": Message("Error"),
    "warning": Message("Warning"),
    "advice": Message("Advice"),
    "info": Message("Information"),
}


class NoteDetails(QWidget):
    """Lists the notes within a merged note, a page at a time, so that 900 unfold as quickly as a few."""

    shown_changed = Signal(int)

    def __init__(
        self, parent: QWidget, notes: Sequence[Note], make_line: Callable[[Note], QLayout], shown: int
    ) -> None:
        super().__init__(parent)
        self._notes = notes
        self._make_line = make_line
        self._line_count = 0
        self._lines = column()
        self.toggle = button("", self._toggle)
        self._more = button("", lambda: self._show(self._line_count + _DETAILS_PER_PAGE))
        column(self._lines, row(self._more, STRETCH), on=self).setContentsMargins(_INDENT, 0, 0, 0)
        self._show(shown)

    def _toggle(self) -> None:
        self._show(max(self._line_count, _DETAILS_PER_PAGE) if self.isHidden() else 0)

    def _show(self, count: int) -> None:
        for note in self._notes[self._line_count : count]:
            self._lines.addLayout(self._make_line(note))
            self._line_count += 1
        left = len(self._notes) - self._line_count
        self._more.setText(tr("Show more details ({count} left)", count=left))
        self._more.setVisible(left > 0)
        self.toggle.setText(tr("Hide details" if count else "Show {count} details", count=len(self._notes)))
        self.setVisible(count > 0)
        self.shown_changed.emit(count)


class NotesPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._most_shown = _NOTES_PER_PAGE
        self._worker = Worker(self)
        self.notes: list[Note] = []
        self._advice: list[Advice] = []
        self._advised_on: Result | None = None
        self._dismissed: set[str] = set()
        self._postponed: tuple[str, Text] | None = None
        """It holds the advice's key and the remedy's label, for a click that waits for up-to-date advice."""
        self._details_shown: dict[Hashable, int] = {}
        self._area = scroll_area(tr("Notes"), paper=True)
        self.fold = FoldButton("")
        self.fold.toggled.connect(self._lay_out)
        self._content = QWidget()
        self.fold.setFixedHeight(2 * self.fontMetrics().height() + 14)
        row(self._area, self.fold, on=self, grow=self._area).setAlignment(
            self.fold, Qt.AlignmentFlag.AlignBottom
        )
        # Advice waits for a pause in the edits, so that it does not slow the plots while a slider is dragged.
        self._delay = single_shot_timer(self, 250)
        self._delay.timeout.connect(self._ask_for_advice)
        document.opened.connect(self._forget_table)
        document.result_changed.connect(self._follow_result)
        document.recommendation_changed.connect(self._follow_result)
        document.remarks_changed.connect(self._show)
        self._lay_out()
        self._follow_result()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def _fit_height(self) -> None:
        """Keep room for two lines at least, so that the plot seldom moves when another note comes."""
        needed = self._content.heightForWidth(self.width() - self.fold.sizeHint().width() - 8) + 2
        self._area.setFixedHeight(
            min(max(needed, self.fold.height()), _MOST_LINES * self.fontMetrics().height())
        )

    def _follow_result(self) -> None:
        self._worker.cancel()
        self._delay.start()
        self._show()

    def _forget_table(self) -> None:
        self._advice = []
        self._advised_on = None
        self.fold.setChecked(False)
        self._dismissed = set()
        self._postponed = None
        self._most_shown = _NOTES_PER_PAGE
        self._details_shown = {}

    def _ask_for_advice(self) -> None:
        if (result := self._document.result) is not None:
            catalogue = self._document.plugins.catalogue
            dismissed = frozenset(self._dismissed)
            work = partial(advise, result, catalogue, dismissed, recommendation=self._document.recommendation)
            self._worker.submit(work, partial(self._show_advice, result))

    def _show_advice(self, result: Result, found: list[Advice]) -> None:
        self._advice = [advice for advice in found if advice.key not in self._dismissed]
        is_first = self._advised_on is None
        self._advised_on = result
        self._show()
        if is_first:
            self._lay_out()
        postponed = self._postponed
        self._postponed = None
        for advice in self._advice:
            for remedy in advice.note.remedies:
                if (advice.key, remedy.label) == postponed:
                    self._use(advice.note, remedy)

    def _show(self) -> None:
        if (result := self._document.result) is None:
            return
        guards = Guards(tuple(advice.note for advice in self._advice if advice.note.level == "warning"))
        notes = [*self._document.remarks, *result.notes, *self._document.plugins.catalogue.notes]
        notes += [advice.note for advice in self._advice if advice.note.level != "warning"]
        earlier = self.notes
        self.notes = sort_by_importance(notes, guards, result)
        if self.notes != earlier:
            self._lay_out()

    def _lay_out(self) -> None:
        is_unfolded = self.fold.isChecked()
        shown = self.notes[: self._most_shown] if is_unfolded else list(filter(_is_important, self.notes))[:1]
        parts: list[QWidget | QBoxLayout] = []
        for note in shown:
            parts.append(line := self._line(note))
            if note.details and is_unfolded:
                parts.append(details := self._details(note))
                line.addWidget(details.toggle)
        rest = len(self.notes) - len(shown)
        if rest and is_unfolded:
            parts.append(row(button(tr("Show more ({count} left)", count=rest), self._show_more), STRETCH))
        if not parts and self._advised_on is not None:
            parts.append(label(tr("Nothing needs your attention."), "muted", wrap=True))
        self.fold.setText(_fold_title(is_unfolded, len(shown), rest))
        self.fold.setVisible(bool(self.notes))
        bar = self._area.verticalScrollBar()
        scrolled = bar.value()
        self._content = show_in(self._area, *([] if is_unfolded else [STRETCH]), *parts)
        self._fit_height()
        if any(self._details_shown.get(_merge_key(note)) for note in self.notes):
            bar.setValue(scrolled)  # The analyst is working down the parts, one remedy after another.

    def _line(self, note: Note) -> QBoxLayout:
        level = level_of(note)
        line = row(icon_label(level, _LEVEL_NAMES[level]), label(note.message, wrap=True))
        line.setStretch(1, 1)
        letters = sum(len(str(remedy.label)) for remedy in note.remedies)
        buttons = row() if letters <= _MOST_LETTERS_SIDE_BY_SIDE else column()
        for remedy in note.remedies:
            buttons.addWidget(button(shortened(str(remedy.label), 40), partial(self._use, note, remedy)))
        if (result := self._document.result) and len(ids := rows_named_by(note, result.opened)):
            title = tr("Show the {count:row|rows}", count=len(ids))
            line.addWidget(button(title, partial(self._show_rows, note)))
        line.addLayout(buttons)
        if self.fold.isChecked() and (key := self._advice_key(note)):
            line.addWidget(tool_button("dismiss", tr("Dismiss this advice"), partial(self._dismiss, key)))
        return line

    def _show_rows(self, note: Note) -> None:
        assert self._document.result is not None
        self._document.select(rows_named_by(note, self._document.result.opened))
        self._document.cells_requested.emit(note.columns[0])

    def _details(self, note: Note) -> NoteDetails:
        key = _merge_key(note)
        details = NoteDetails(self._area, note.details, self._line, self._details_shown.get(key, 0))
        details.shown_changed.connect(lambda count: self._details_shown.update({key: count}))
        details.shown_changed.connect(self._fit_height)
        return details

    def _advice_key(self, note: Note) -> str | None:
        return next((advice.key for advice in self._advice if advice.note == note), None)

    def _use(self, note: Note, remedy: Remedy) -> None:
        parent_keys = (advice.key for advice in self._advice if note in advice.note.details)
        key = self._advice_key(note) or next(parent_keys, None)
        if key and (self._advised_on is None or self._advised_on.recipe != self._document.recipe):
            # The advice was worked out for other steps. The remedy is used later, if it holds for these too.
            self._postponed = (key, remedy.label)
        else:
            self._document.use_remedy(self._latest_remedy(note, remedy))

    def _latest_remedy(self, note: Note, remedy: Remedy) -> Remedy:
        """Return this remedy from the latest equal note. A line is reused, so its own may be out of date."""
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
        self._most_shown += _NOTES_PER_PAGE
        self._lay_out()


def _is_important(note: Note) -> bool:
    return level_of(note) != "info" or note.kind in _ACTIONS_TAKEN


def _fold_title(is_unfolded: bool, shown: int, rest: int) -> str:
    if is_unfolded:
        return tr("Hide notes")
    if not rest:
        return tr("Details")
    return tr("{count:# more note|# more notes}" if shown else "{count:# note|# notes}", count=rest)


def _merge_key(note: Note) -> Hashable:
    """Return what stays the same in a merged note while the notes within it are settled."""
    return note.kind, note.level, note.step, note.among
