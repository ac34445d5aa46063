"""The editor for which columns a normaliser takes."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem

from ...engine.result import Outcome
from ...tables import arrow
from ..widgets import column, named
from .basic_editors import Editor

_CHECKED = Qt.CheckState.Checked


class ColumnsEditor(Editor):
    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] = []
        self._numeric: tuple[str, ...] = ()
        self._ticked: set[str] = set()
        self.all = QCheckBox("All numeric features")
        self.list = named(QListWidget(), "Columns to normalise")
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.all.clicked.connect(lambda on: self.changed.emit(None if on else ()))
        self.list.itemChanged.connect(self._emit_ticked)
        column(self.all, self.list, on=self).setSpacing(3)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        self.all.setChecked(value is None)
        names = self._names
        if outcome is not None:
            table, self._numeric = outcome.before.table, outcome.before.number_names
            names = [
                n for n, c in table.columns.items() if arrow.is_numeric(c.values) and c is not table.target
            ]
        names = list(dict.fromkeys([*names, *self._numeric, *(value or ())]))
        ticked = set(self._numeric if value is None else value)
        with QSignalBlocker(self.list):
            if names != self._names:
                self.list.clear()
                for name in names:
                    QListWidgetItem(name, self.list).setCheckState(Qt.CheckState.Unchecked)
                self._names, self._ticked = names, set()
                self.list.setFixedHeight(max(self.list.sizeHintForRow(0), 16) * min(len(names), 5) + 4)
            if ticked != self._ticked:
                for at, name in enumerate(names):
                    self.list.item(at).setCheckState(_CHECKED if name in ticked else Qt.CheckState.Unchecked)
        self._ticked = ticked

    def _emit_ticked(self) -> None:
        self._ticked = {
            name for at, name in enumerate(self._names) if self.list.item(at).checkState() == _CHECKED
        }
        self.changed.emit(tuple(name for name in self._names if name in self._ticked))
