"""A search among columns, and a button that acts on all that are found or selected."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QWidget

from ...engine.stages.stage import Stage
from ..searching import SearchBox
from ..widgets import button, named, row, tooltip


class ColumnSearch(QWidget):
    menu_requested = Signal(list, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] = []
        self.box = SearchBox("Search columns")
        self.act = named(button("", self._ask_for_menu), "Act on these columns")
        self.act.setToolTip(tooltip("Drop, fill or encode these columns at once. The target is left out."))
        self.act.setMinimumWidth(self.fontMetrics().horizontalAdvance("000 selected ▾") + 16)
        self.box.returnPressed.connect(self.act.click)
        row(self.box, self.act, on=self).setStretch(0, 1)

    def follow(self, stage: Stage, found: Sequence[str], selected: Sequence[str] = ()) -> None:
        is_selection = len(selected) > 1
        self._names = [
            name for name in (selected if is_selection else found) if stage.columns[name].role != "target"
        ]
        count = f"{len(self._names):,}"
        if is_selection:
            self.act.setText(f"{count} selected ▾")
        else:
            self.act.setText(f"{count} found ▾" if self.box.text().strip() else "All ▾")
        self.act.setEnabled(bool(self._names))

    def _ask_for_menu(self) -> None:
        self.menu_requested.emit(self._names, self.act.mapToGlobal(self.act.rect().bottomLeft()))
