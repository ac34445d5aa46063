"""The methods on offer, grouped by purpose, with a search box. The rarely needed ones are folded away."""

from itertools import groupby

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QWidget

from ...api.method import Purpose
from ...engine.plugins.catalogue import Catalogue, Entry
from ...engine.plugins.method_search import best_found, methods_found
from ...messages import listed
from ..searching import SearchBox
from ..widgets import STRETCH, button, column, label, named, row, show_below


class _MethodList(QListWidget):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """After a click on "more", the second click would pick what has come to lie there."""


class AddMenu(QFrame):
    picked = Signal(object)
    model_ready_requested = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self._catalogue, self._entries = Catalogue(()), dict[int, Entry]()
        self._folded: dict[int, list[Entry]] = {}
        """Like the entries, by their row in the list."""
        self._unfolded: set[Purpose] = set()
        self.list = named(_MethodList(), "Methods")
        self.search = SearchBox("Search the methods", self.list)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The search takes all keys, and steers it.
        self.list.setMouseTracking(True)
        self.list.setSpacing(1)
        self.list.setFixedWidth(260)
        self._title, self._summary = label(look="heading", wrap=True), label(wrap=True)
        self._source = label(look="muted", wrap=True)
        about = column(self._title, self._summary, self._source, STRETCH, margin=6)
        self.model_ready = button("Make it model-ready", self._ask_for_model_ready)
        foot = row(
            self.model_ready, label("Adds the steps that leave only numbers, and no gaps.", "muted"), STRETCH
        )
        column(self.search, row(self.list, about), foot, on=self, margin=8)
        self.resize(560, 440)
        self.search.textChanged.connect(self._list_matches)
        self.search.returnPressed.connect(self._pick)
        self.list.itemEntered.connect(self._point_at)
        self.list.itemClicked.connect(self._click)
        self.list.currentRowChanged.connect(self._describe)

    def offer(self, catalogue: Catalogue, below: QWidget) -> None:
        self._catalogue, self._unfolded = catalogue, set()
        self.search.clear()
        self._list_matches()
        show_below(self, below)
        self.search.setFocus()

    def _list_matches(self) -> None:
        wanted = self.search.text()
        self._entries, self._folded = {}, {}
        self.list.clear()
        matches = methods_found(wanted, self._catalogue.entries.values())
        for purpose, entries in groupby(matches, lambda entry: entry.method.purpose):
            heading, bold = QListWidgetItem(purpose.value, self.list), self.font()
            bold.setBold(True)
            heading.setFont(bold)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            folded = []
            for entry in entries:
                if entry.method.rarely_needed and not wanted.strip() and purpose not in self._unfolded:
                    folded.append(entry)
                else:
                    self._entries[self.list.count()] = entry
                    self.list.addItem(f"   {entry.title}")
            if folded:
                self._folded[self.list.count()] = folded
                more, italic = QListWidgetItem(f"   {len(folded)} more…", self.list), self.font()
                italic.setItalic(True)
                more.setFont(italic)
        best = best_found(wanted, self._entries.values())
        self.list.setCurrentRow(next((at for at, entry in self._entries.items() if entry is best), -1))
        self._describe()

    def _ask_for_model_ready(self) -> None:
        self.hide()
        self.model_ready_requested.emit()

    def _point_at(self, item: QListWidgetItem) -> None:
        if item.flags():
            self.list.setCurrentItem(item)

    def _click(self, item: QListWidgetItem) -> None:
        if item.flags():
            self._pick()

    def _describe(self) -> None:
        title, summary, source = "No method matches.", "", ""
        if entry := self._entries.get(self.list.currentRow()):
            title, source = str(entry.title), f"Source: {entry.method.source or entry.plugin}"
            summary = str(
                f"{entry.summary} It is slow on large tables." if entry.traits.is_slow else entry.summary
            )
        elif folded := self._folded.get(self.list.currentRow()):
            title, summary = "Less often needed", f"{listed([str(one.title) for one in folded], 20)}."
        self._title.setText(title)
        self._summary.setText(summary)
        self._source.setText(source)

    def _pick(self) -> None:
        at = self.list.currentRow()
        if folded := self._folded.get(at):
            self._unfold(folded)
        elif self.isVisible() and (entry := self._entries.get(at)):
            self.hide()
            self.picked.emit(entry)

    def _unfold(self, folded: list[Entry]) -> None:
        scrolled = self.list.verticalScrollBar().value()
        self._unfolded.add(folded[0].method.purpose)
        self._list_matches()
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)
        rows = [at for at, entry in self._entries.items() if entry in folded]
        self.list.scrollToItem(self.list.item(rows[-1]))
        self.list.setCurrentRow(rows[0])
