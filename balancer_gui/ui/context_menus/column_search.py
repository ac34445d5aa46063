"""Provides a search box for columns, and a button that opens the menu of those found or selected."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QWidget

from ...engine.stages.stage import Stage
from ...messages import tr
from ..searching import SearchBox
from ..widgets import button, named, row, tooltip


class ColumnSearch(QWidget):
    menu_requested = Signal(list, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] = []
        self.box = SearchBox(tr("Search columns"))
        self.act = named(button("", self._ask_for_menu), tr("Act on these columns"))
        hint = tr("Drop, fill or encode these columns at once. The target is left out.")
        self.act.setToolTip(tooltip(hint))
        widest = tr("{count} selected ▾", count="000")
        self.act.setMinimumWidth(self.fontMetrics().horizontalAdvance(widest) + 16)
        self.box.returnPressed.connect(self.act.click)
        row(self.box, self.act, on=self).setStretch(0, 1)

    def follow(self, stage: Stage, found: Sequence[str], selected: Sequence[str] = ()) -> None:
        is_selection = len(selected) > 1
        names = selected if is_selection else found
        self._names = [name for name in names if stage.columns[name].role != "target"]
        count = len(self._names)
        if is_selection:
            self.act.setText(tr("{count} selected ▾", count=count))
        else:
            self.act.setText(tr("{count} found ▾" if self.box.text().strip() else "All ▾", count=count))
        self.act.setEnabled(bool(self._names))

    def _ask_for_menu(self) -> None:
        self.menu_requested.emit(self._names, self.act.mapToGlobal(self.act.rect().bottomLeft()))
