"""The editor for which columns a step takes."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem

from ...engine.result import Outcome
from ...engine.steps.contract import Adapter
from ..widgets import column, escape_ampersands, named
from .basic_editors import Editor

_CHECKED = Qt.CheckState.Checked


class ColumnsEditor(Editor):
    def __init__(self, traits: Adapter[Any]) -> None:
        super().__init__()
        self._traits = traits
        self._names: list[str] = []
        self._defaults: tuple[str, ...] = ()
        self._ticked: set[str] = set()
        self.all = QCheckBox(escape_ampersands(traits.default_columns_title), self)
        self.all.setVisible(bool(traits.default_columns_title))
        self.list = named(QListWidget(), "Columns of the step")
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.all.clicked.connect(lambda on: self.changed.emit(None if on else ()))
        self.list.itemChanged.connect(self._emit_ticked)
        column(self.all, self.list, on=self).setSpacing(3)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        self.all.setChecked(value is None)
        names = self._names
        if outcome is not None:
            names = self._traits.choices(outcome.before)
            self._defaults = outcome.fitted.columns if value is None else ()
        names = list(dict.fromkeys([*names, *self._defaults, *(value or ())]))
        ticked = set(self._defaults if value is None else value)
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
