"""Shows a legend whose entries hide or show a class, or the real, new, removed or held-out rows."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from ...engine.stages.stage import Part
from ...messages import Message, shortened_apart, tr
from ...view_data.groups import Groups
from ..theme import Colours
from ..widgets import STRETCH, escape_ampersands, row, tooltip
from .marks import ORIGIN_NAMES, marker, marker_icon

_Names = dict[Part, Message]
_LETTERS_A_LINE = 110


class Legend(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.hidden: frozenset[int | Part] = frozenset()
        self.entries: dict[int | Part, QToolButton] = {}
        self._shown: object = None
        self._grid = QGridLayout()
        self._grid.setSpacing(0)
        row(STRETCH, self._grid, STRETCH, on=self)
        self.setMinimumWidth(100)

    def show_entries(
        self, groups: Groups, parts: Sequence[Part], colours: Colours, titles: _Names = ORIGIN_NAMES
    ) -> None:
        if self._shown == (groups, parts, colours, titles):
            return
        self._shown = (groups, parts, colours, titles)
        for entry in self.entries.values():
            self._grid.removeWidget(entry)
            entry.hide()
            entry.deleteLater()
        self.entries = {}
        names = list(map(str, groups.names))
        for group, short_name in enumerate(shortened_apart(names, 36)):
            self._add(group, names[group], marker(colours, groups, group, "real", 9), colours)
            self.entries[group].setText(escape_ampersands(short_name))
        if len(parts) > 1 or self.hidden.intersection(parts):
            for part in parts:
                self._add(part, str(titles[part]), marker(colours, groups, None, part, 9), colours)
        letters = sum(len(entry.text()) + 5 for entry in self.entries.values())
        across = math.ceil(len(self.entries) / (letters // _LETTERS_A_LINE + 1))
        for index, entry in enumerate(self.entries.values()):
            self._grid.addWidget(entry, *divmod(index, across))
        # Showing an entry lays the window out, and the plots would jump if the grid were empty then.
        for entry in self.entries.values():
            entry.show()

    def show_all(self) -> None:
        self.hidden = frozenset()
        self._shown = None

    def _add(self, key: int | Part, name: str, style: dict[str, object], colours: Colours) -> None:
        self.entries[key] = entry = QToolButton(self)
        entry.setCheckable(True)
        entry.setChecked(key not in self.hidden)
        entry.setText(name)
        entry.setIcon(marker_icon(style))
        entry.setAccessibleName(tr("Show {name}", name=name))
        entry.setToolTip(tooltip(tr("Hide or show: {name}", name=name)))
        entry.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        entry.setStyleSheet(
            f"QToolButton {{ color: {colours.ink}; padding: 1px 4px; }}"
            f"QToolButton:!checked {{ color: {colours.muted}; }}"
        )
        entry.toggled.connect(partial(self._switch, key))
        self._strike_out_if_hidden(key)

    def _switch(self, key: int | Part, on: bool) -> None:
        self.hidden = self.hidden - {key} if on else self.hidden | {key}
        self._strike_out_if_hidden(key)
        self.changed.emit()

    def _strike_out_if_hidden(self, key: int | Part) -> None:
        font = self.font()
        font.setStrikeOut(key in self.hidden)
        self.entries[key].setFont(font)
