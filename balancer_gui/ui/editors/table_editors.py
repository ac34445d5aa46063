"""Defines the editors that choose another table's file, and one or more of that table's columns."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.stage import Stage
from ...messages import shortened, tr
from ..widgets import button, escape_ampersands, row
from .basic_editors import ColumnEditor, Editor
from .columns_editor import ColumnListEditor
from .typed_values import editable_text


class TableEditor(Editor):
    """Its value is the table's name, which stays when another file is chosen for it."""

    file_requested = Signal(str)

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._name = ""
        self.browse = button("", lambda: self.file_requested.emit(self._name))
        self.browse.setAccessibleName(tr("Browse: {name}", name=option.title))
        row(self.browse, on=self)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        self._name = editable_text(value)
        table = outcome.before.tables.get(self._name) if outcome else None
        title = table and (table.settings.reading.sheet or table.given.paths[0].name)
        self.browse.setText(escape_ampersands(shortened(title, 22) if title else tr("Choose the file…")))


class OtherColumns:
    """A mixin for an editor that lists the other table's columns, and not those of the step's own."""

    _names: list[str]

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        pass

    def follow_other(self, stage: Stage | None) -> None:
        self._names = list(stage.columns) if stage else []


class OtherColumnEditor(OtherColumns, ColumnEditor):
    pass


class OtherColumnListEditor(OtherColumns, ColumnListEditor):
    pass
