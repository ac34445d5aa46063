"""Shows the pop-up list of methods under Prepare, Balance or Normalise, and searches steps and commands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QFont, QHideEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from ...api.method import Purpose
from ...engine.plugins.catalogue import StepEntry
from ...engine.plugins.method_search import Fit, Section, fit_of, fit_of_method, section_of
from ...messages import Message, Text, tr
from ..grids import Index
from ..searching import SearchBox
from ..state.document import Document
from ..theme import colours
from ..widgets import column, keys_text, label, named, set_text_style, single_shot_timer, tooltip

KEYWORDS = "keywords"
"""This property of a command holds other words for it, separated by commas."""

_DESCRIPTION = Qt.ItemDataRole.AccessibleDescriptionRole
_PAD = 4
_MODEL_READY = Message("Make it model-ready")
_PREVIEW_DELAY_MS = 120


@dataclass(frozen=True)
class _Choice:
    """This is a line of the list. It adds a method, runs a command, or is only a heading."""

    title: Text
    description: Text = ""
    entry: StepEntry | None = None
    run: Callable[[], object] | None = None
    closes_menu: bool = True

    @property
    def is_heading(self) -> bool:
        return self.entry is None and self.run is None


class MethodMenu(QFrame):
    picked = Signal(object)
    highlighted = Signal(object)
    """It carries the method to preview, or None."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, Qt.WindowType.Popup, frameShape=QFrame.Shape.StyledPanel)
        self._document = document
        self._section: Section | None = None
        self._shows_all = False
        self._choices: list[_Choice] = []
        self.commands: Sequence[QAction] = ()
        self.list = named(_ChoiceList(), tr("Methods and commands"))
        self.search = SearchBox(tr("Search steps and commands"), self.list)
        self.scope = label(style="heading", wrap=True)
        self.details = label(style="muted", wrap=True)
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setMinimumHeight(4 * self.fontMetrics().height())
        column(self.search, self.scope, self.list, self.details, on=self, margin=6, grow=self.list)
        self._preview_delay = single_shot_timer(self, _PREVIEW_DELAY_MS)
        self._preview_delay.timeout.connect(lambda: self.highlighted.emit(self.current_entry()))
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._pick)
        self.list.itemEntered.connect(self._highlight)
        self.list.itemClicked.connect(self._click)
        self.list.currentRowChanged.connect(self._follow_highlight)
        document.preview_changed.connect(self._describe)

    def offer(self, section: Section | None, place: QRect, scope: Text = "") -> None:
        """List one section's usual methods, or those of all three. `scope` names the columns to be used."""
        self._section = section
        self._shows_all = False
        self.scope.setText(str(scope))
        self.scope.setVisible(bool(scope))
        self.setGeometry(place)
        self.show()
        self.search.clear()
        self._fill()
        self.search.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self._preview_delay.stop()
        self.highlighted.emit(None)

    def _fill(self) -> None:
        if search := self.search.text().strip():
            self._choices, selects_first = self._matches(search)
        else:
            self._choices = self._listed_methods()
            selects_first = self._section is not None
        self.list.clear()
        for choice in self._choices:
            item = QListWidgetItem(str(choice.title), self.list)
            item.setData(_DESCRIPTION, str(choice.description))
            item.setToolTip(tooltip(choice.description))
            if choice.is_heading:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
        if selects_first:
            rows = (index for index, choice in enumerate(self._choices) if not choice.is_heading)
            self.list.setCurrentRow(next(rows, -1))
        self._follow_highlight()

    def _listed_methods(self) -> list[_Choice]:
        """List the usual methods, and then a line that unfolds into the others, by purpose."""
        entries = self._document.plugins.catalogue.entries.values()
        choices: list[_Choice] = []
        rare: list[StepEntry] = []
        for section in [self._section] if self._section else Section:
            own = [entry for entry in entries if section_of(entry) is section]
            own.sort(key=lambda entry: entry.method.purpose is not Purpose.REPAIR)
            rare += [entry for entry in own if entry.method.rarely_needed]
            if self._section is None:
                choices.append(_Choice(section.value))
            choices += [_method_choice(entry) for entry in own if not entry.method.rarely_needed]
            if section is Section.PREPARE:
                choices.append(self._model_ready_choice())
        if self._shows_all:
            for purpose, group in groupby(rare, lambda entry: entry.method.purpose):
                choices += [_Choice(Message(purpose.value)), *map(_method_choice, group)]
        elif rare:
            title = Message("{count:# more method…|# more methods…}", count=len(rare))
            choices.append(_Choice(title, run=self._show_all, closes_menu=False))
        return choices

    def _matches(self, search: str) -> tuple[list[_Choice], bool]:
        """Return the matches, best first, and whether the best is good enough to be selected."""
        entries = self._document.plugins.catalogue.entries.values()
        found = [(fit_of_method(search, entry), _method_choice(entry)) for entry in entries]
        for action in self.commands:
            title = action.text().replace("&", "")
            fit = fit_of(search, [title], (action.property(KEYWORDS) or "").split(","))
            if action.isEnabled():
                found.append((fit, _Choice(title, keys_text(action.shortcut()), run=action.trigger)))
        found = sorted((match for match in found if match[0]), key=lambda match: -match[0])
        return [choice for _, choice in found], bool(found) and found[0][0] > Fit.DESCRIPTION

    def _model_ready_choice(self) -> _Choice:
        description = Message("Fills missing values and makes dummy columns.")
        return _Choice(_MODEL_READY, description, run=self._document.make_model_ready)

    def _show_all(self) -> None:
        heading = self.list.currentRow()
        self._shows_all = True
        self._fill()
        self.list.setCurrentRow(heading + 1)
        self.list.scrollToItem(self.list.item(heading), QListWidget.ScrollHint.PositionAtTop)

    def _current(self) -> _Choice | None:
        index = self.list.currentRow()
        return self._choices[index] if 0 <= index < len(self._choices) else None

    def current_entry(self) -> StepEntry | None:
        return choice.entry if (choice := self._current()) else None

    def _highlight(self, item: QListWidgetItem) -> None:
        if item.flags():
            self.list.setCurrentItem(item)

    def _click(self, item: QListWidgetItem) -> None:
        if item.flags():
            self._pick()

    def _follow_highlight(self) -> None:
        self._describe()
        if self.isVisible():
            self._preview_delay.start()

    def _describe(self) -> None:
        """Say when to use the highlighted method, or why it would fail on this table."""
        entry = self.current_entry()
        previewed = self._document.previewed
        text: Text = "" if self._choices else Message("No step or command matches. Try another word.")
        problem = None
        if entry and previewed:
            ran = zip(previewed.recipe.steps, previewed.outcomes, strict=True)
            problem = next((outcome.error for step, outcome in ran if step == entry.step()), None)
        if entry:
            slow = Message("It is slow on large tables.") if entry.traits.is_slow else None
            advice = str(entry.summary).removeprefix(str(entry.description)).strip()
            # A step that only waits for its columns or its formula has no problem yet.
            problem = problem if entry.traits.balances or entry.traits.normalises else None
            text = problem or Message.join([advice or entry.description, slow])
        self.details.setText(str(text))
        set_text_style(self.details, "alarm" if problem else "muted")

    def _pick(self) -> None:
        if (choice := self._current()) is None or not self.isVisible():
            return
        if choice.entry:
            self.picked.emit(
                choice.entry
            )  # This comes first, so that the preview stays until the step has run.
        if choice.closes_menu:
            self.hide()
        if choice.run:
            choice.run()


def _method_choice(entry: StepEntry) -> _Choice:
    return _Choice(entry.title, entry.description, entry)


class _ChoiceList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setItemDelegate(_TwoLines(self))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The search box passes the arrow keys on to it.
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore it. The first click on "more methods" unfolds the list, so the second would pick one."""


class _TwoLines(QStyledItemDelegate):
    """Paints a title, and under it a description that wraps onto a second line if it must."""

    def __init__(self, choices: QListWidget) -> None:
        super().__init__(choices)
        self._list = choices

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        metrics = self._list.fontMetrics()
        width = self._list.width() - self._list.verticalScrollBar().sizeHint().width() - 4 * _PAD - 2
        text = index.data(_DESCRIPTION)
        needed = metrics.boundingRect(QRect(0, 0, width, 0), Qt.TextFlag.TextWordWrap, text).height()
        return QSize(width, metrics.height() + min(needed if text else 0, 2 * metrics.height()) + 2 * _PAD)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme = colours()
        box = option.rect.adjusted(2 * _PAD, _PAD, -2 * _PAD, -_PAD)
        is_heading = not index.flags() & Qt.ItemFlag.ItemIsEnabled
        painter.save()
        if is_heading or option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.window if is_heading else theme.chosen))
        painter.setPen(QColor(theme.muted))
        below = box.adjusted(0, painter.fontMetrics().height(), 0, 0)
        painter.drawText(below, Qt.TextFlag.TextWordWrap, index.data(_DESCRIPTION))
        font = painter.font()
        font.setWeight(QFont.Weight.Normal if is_heading else QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(QColor(theme.muted if is_heading else theme.ink))
        title = painter.fontMetrics().elidedText(index.data(), Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.TextFlag.TextSingleLine, title)
        painter.restore()
