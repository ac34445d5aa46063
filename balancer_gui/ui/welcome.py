"""Shows the welcome page, with examples and recent files, while no table is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QWidget

from ..messages import tr
from .actions.open_actions import OpenActions
from .state.examples import EXAMPLES
from .state.saved_preferences import SavedPreferences
from .theme import icon
from .widgets import STRETCH, as_widget, button, column, keys_text, label, named, row, tooltip


class Welcome(QWidget):
    def __init__(self, open_actions: OpenActions, preferences: SavedPreferences, unfinished: QWidget) -> None:
        super().__init__()
        self._preferences = preferences
        logo = QLabel(pixmap=icon("balancer").pixmap(64, 64))
        self.open_button = button(tr("Open a table…"), open_actions.choose_file, primary=True)
        self.open_button.setMinimumHeight(36)
        self.recent = named(QListWidget(), tr("Recent files"))
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setSpacing(3)
        self.recent.setFixedWidth(300)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda item: open_actions.open_file(Path(item.data(Qt.ItemDataRole.UserRole))))
        example_list = column(label(tr("Examples"), "heading"))
        starts = [button(example.title, partial(open_actions.open_example, example)) for example in EXAMPLES]
        widest = max(start.sizeHint().width() for start in starts)
        for start, example in zip(starts, EXAMPLES, strict=True):
            start.setFixedSize(widest + 16, 34)
            example_list.addLayout(row(start, label(example.description, "muted", wrap=True)))
        example_list.addStretch(1)
        self._recent_box = as_widget(column(label(tr("Recent files"), "heading"), self.recent))
        page = QWidget(minimumWidth=600, maximumWidth=900)
        tagline = tr("Prepare, balance and normalise a table, and see every change.")
        formats = tr(
            "You can also drop files here, or paste cells with {keys}. Several files are stacked.\n"
            "Balancer opens CSV, text, Excel, ODS, Parquet, ARFF, SPSS, Stata, SAS and SQLite files.",
            keys=keys_text("Ctrl+V"),
        )
        title = row(logo, column(label("Balancer", "title"), label(tagline, "muted")), STRETCH)
        other_ways = label(formats, "muted", wrap=True)
        opening = row(self.open_button, other_ways, spacing=12, grow=other_ways)
        lists = row(example_list, self._recent_box, spacing=24, grow=example_list)
        column(title, opening, unfinished, lists, on=page, spacing=22)
        middle = row(STRETCH, page, STRETCH)
        middle.setStretch(1, 6)
        column(STRETCH, middle, STRETCH, on=self, margin=20)
        preferences.changed.connect(self._show_recent)
        self._show_recent()

    def _show_recent(self) -> None:
        self.recent.clear()
        for name in self._preferences.current.recent_files:
            item = QListWidgetItem(Path(name).name, self.recent)
            item.setData(Qt.ItemDataRole.UserRole, name)
            item.setToolTip(tooltip(name))
        self._recent_box.setVisible(bool(self.recent.count()))
