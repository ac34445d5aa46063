"""Shows the Add button's searchable menu of methods, grouped by purpose, and "Make it model-ready"."""

from collections.abc import Callable
from itertools import groupby

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QMouseEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QWidget

from ...api.method import Purpose
from ...engine.plugins.catalogue import Catalogue, StepEntry
from ...engine.plugins.method_search import best_match, search_methods
from ...messages import Message, ShortList, Text, tr
from ..searching import SearchBox
from ..widgets import STRETCH, button, column, label, named, row, show_below

_INDENT = "   "


class _MethodList(QListWidget):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore it. The first click on "more" unfolds the list, so the second would pick a method."""


class AddMenu(QFrame):
    picked = Signal(object)
    model_ready_requested = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup, frameShape=QFrame.Shape.StyledPanel)
        self._catalogue = Catalogue(())
        self._entries: dict[int, StepEntry] = {}
        self._folded: dict[int, list[StepEntry]] = {}
        """The rarely needed methods hide behind a "more" row. Both dicts are keyed by the row in the list."""
        self._unfolded: set[Purpose] = set()
        self.list = named(_MethodList(), tr("Methods"))
        self.search = SearchBox(tr("Search the methods"), self.list)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The search box passes the arrow keys on to it.
        self.list.setMouseTracking(True)
        self.list.setSpacing(1)
        self.list.setFixedWidth(260)
        self._title = label(style="heading", wrap=True)
        self._summary = label(wrap=True)
        self._source = label(style="muted", wrap=True)
        about = column(self._title, self._summary, self._source, STRETCH, margin=6)
        self.model_ready = button(tr("Make it model-ready"), self._ask_for_model_ready)
        hint = label(tr("Adds the steps that leave only numbers, and no gaps."), "muted")
        column(self.search, row(self.list, about), row(self.model_ready, hint, STRETCH), on=self, margin=8)
        self.resize(560, 440)
        self.search.textChanged.connect(self._list_matches)
        self.search.returnPressed.connect(self._pick)
        self.list.itemEntered.connect(self._highlight)
        self.list.itemClicked.connect(self._click)
        self.list.currentRowChanged.connect(self._describe)

    def offer(self, catalogue: Catalogue, below: QWidget) -> None:
        self._catalogue = catalogue
        self._unfolded = set()
        self.search.clear()
        self._list_matches()
        show_below(self, below)
        self.search.setFocus()

    def _list_matches(self) -> None:
        wanted = self.search.text()
        self._entries = {}
        self._folded = {}
        self.list.clear()
        matches = search_methods(wanted, self._catalogue.entries.values())
        for purpose, entries in groupby(matches, lambda entry: entry.method.purpose):
            self._add_styled(tr(purpose.value), QFont.setBold).setFlags(Qt.ItemFlag.NoItemFlags)
            folded = []
            for entry in entries:
                if entry.method.rarely_needed and not wanted.strip() and purpose not in self._unfolded:
                    folded.append(entry)
                else:
                    self._entries[self.list.count()] = entry
                    self.list.addItem(_INDENT + str(entry.title))
            if folded:
                self._folded[self.list.count()] = folded
                self._add_styled(_INDENT + tr("{count} more…", count=len(folded)), QFont.setItalic)
        best = best_match(wanted, self._entries.values())
        self.list.setCurrentRow(next((index for index, entry in self._entries.items() if entry is best), -1))
        self._describe()

    def _add_styled(self, text: str, set_style: Callable[[QFont, bool], None]) -> QListWidgetItem:
        item = QListWidgetItem(text, self.list)
        set_style(font := self.font(), True)
        item.setFont(font)
        return item

    def _ask_for_model_ready(self) -> None:
        self.hide()
        self.model_ready_requested.emit()

    def _highlight(self, item: QListWidgetItem) -> None:
        if item.flags():
            self.list.setCurrentItem(item)

    def _click(self, item: QListWidgetItem) -> None:
        if item.flags():
            self._pick()

    def _describe(self) -> None:
        if entry := self._entries.get(self.list.currentRow()):
            warning = Message("It is slow on large tables.") if entry.traits.is_slow else None
            source = Message("Source: {source}", source=Message(entry.method.source) or entry.plugin)
            self._show_description(entry.title, Message.join([entry.summary, warning]), source)
        elif folded := self._folded.get(self.list.currentRow()):
            titles = ShortList.of([entry.title for entry in folded], most=20)
            self._show_description(Message("Less often needed"), Message("{titles}.", titles=titles))
        else:
            self._show_description(Message("No method matches."))

    def _show_description(self, title: Text, summary: Text = "", source: Text = "") -> None:
        self._title.setText(str(title))
        self._summary.setText(str(summary))
        self._source.setText(str(source))

    def _pick(self) -> None:
        index = self.list.currentRow()
        if folded := self._folded.get(index):
            self._unfold(folded)
        elif self.isVisible() and (entry := self._entries.get(index)):
            self.hide()
            self.picked.emit(entry)

    def _unfold(self, folded: list[StepEntry]) -> None:
        scrolled = self.list.verticalScrollBar().value()
        self._unfolded.add(folded[0].method.purpose)
        self._list_matches()
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)
        rows = [index for index, entry in self._entries.items() if entry in folded]
        self.list.scrollToItem(self.list.item(rows[-1]))
        self.list.setCurrentRow(rows[0])
