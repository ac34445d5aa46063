"""The editor that gives columns or labels other names, in a table that lists them all."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtWidgets import (
    QTableView,
)

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.stage import Stage
from ..searching import SEARCH_FROM, SearchBox
from ..widgets import column, label, named
from .basic_editors import Editor
from .label_source import LabelSource
from .mapping_table import MappingModel, MappingTable
from .typed_values import as_typed


class MappingEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._subject, self._columns, self._outdated = option.names, list[str](), False
        self._labels = LabelSource(self, self._list)
        self._model = MappingModel(self, option)
        self._model.edited.connect(self.changed)
        self.search = named(SearchBox("Search"), f"Search: {option.title}")
        self.search.textChanged.connect(self._list)
        self.table = named(MappingTable(self._model), option.title)
        self.table.selectionModel().selectionChanged.connect(self._show_hint)
        self.table.itemDelegate().closeEditor.connect(self._catch_up)
        self.hint = label("", "muted", wrap=True)
        column(self.search, self.table, self.hint, on=self).setSpacing(3)
        self._list()

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        if self._subject == "labels":
            self._labels.load(stage, picked)
        elif self._subject == "columns" and self._columns != list(stage.columns):
            self._columns = list(stage.columns)
            self._list()

    def display(self, value: Any, outcome: Outcome | None) -> None:
        given = {old: as_typed(new) for old, new in value.items()} if isinstance(value, Mapping) else {}
        if given != self._model.mapping:  # The analyst's own changes leave the rows where they are.
            self._model.mapping = given
            self._list()

    def _list(self) -> None:
        self._outdated = self.table.state() == QTableView.State.EditingState
        if self._outdated:
            return
        mapping, wanted = self._model.mapping, self.search.text().casefold()
        names = list(dict.fromkeys([*mapping, *self._columns, *self._labels.counts]))
        self.search.setVisible(len(names) >= SEARCH_FROM or bool(wanted))
        self.table.setVisible(bool(names) or self._model.is_free)
        self.table.fit_height(4 if self._model.is_free else len(names))
        if wanted:
            names = [name for name in names if wanted in f"{name}\n{mapping.get(name, '')}".casefold()]
        self._model.fill(names, self._labels.counts)
        self._show_hint()

    def _catch_up(self) -> None:
        if self._outdated:
            self._list()

    def _show_hint(self) -> None:
        if self._subject != "labels":
            hint = ""
        elif self.table.isHidden():
            hint = "Choose a column to see its labels."
        elif (count := len(self.table.chosen_rows())) > 1:
            hint = f"Type one name for these {count:,} labels."
        else:
            hint = "To merge labels, select them and type a name."
        self.hint.setText(hint)
        self.hint.setVisible(bool(hint))
