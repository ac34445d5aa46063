"""The editor that gives columns or labels other names, in a table that lists them all."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.stage import Stage
from ..searching import SEARCH_FROM, SearchBox
from ..theme import colours
from ..widgets import ask_for_height, column, label, named, selected_rows, tooltip
from .basic_editors import Editor
from .label_source import LabelSource
from .line_editors import label_completer
from .typed_values import as_typed

_Index: TypeAlias = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_OLD, _NEW, _ROWS = range(3)
_TITLES = {"columns": "Column", "labels": "Label"}


class MappingModel(QAbstractTableModel):
    edited = Signal(object)

    def __init__(self, parent: QWidget, option: Option) -> None:
        super().__init__(parent)
        self.mapping: dict[str, str] = {}
        self.of_labels = option.names == "labels"
        self.is_free = option.names not in _TITLES
        """The keys are typed too, into an empty last row."""
        self.counts: Mapping[str, int] = {}
        self._titles = [_TITLES.get(option.names or "", "For"), option.title, "Rows"]
        self._names: list[str] = []

    def fill(self, names: list[str], counts: Mapping[str, int]) -> None:
        self.beginResetModel()
        self._names, self.counts = [*names, ""] if self.is_free else names, counts
        self.endResetModel()

    def give(self, rows: Sequence[int], new: str) -> None:
        """An empty name leaves them as they were."""
        mapping = dict(self.mapping)
        for old in (self._names[at] for at in rows):
            if new and (old if self.is_free else new != old):
                mapping[old] = new
            else:
                mapping.pop(old, None)
        self._change(mapping)

    def set_key(self, at: int, key: str) -> None:
        if not key or key in self._names:
            return
        old, self._names[at] = self._names[at], key
        if not old:
            self.beginInsertRows(QModelIndex(), at + 1, at + 1)
            self._names.append("")
            self.endInsertRows()
        self._change({key if name == old else name: new for name, new in self.mapping.items()})

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return len(self._names)

    def columnCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 3 if self.of_labels else 2

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        is_title = orientation == Qt.Orientation.Horizontal and role == _Role.DisplayRole
        return self._titles[section] if is_title else None

    def flags(self, index: _Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == _NEW or self.is_free else flags

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        old, at = self._names[index.row()], index.column()
        text = (old, self.mapping.get(old, ""), f"{self.counts.get(old, 0):,}")[at]
        if role == _Role.DisplayRole and not text and self.is_free:
            return "Add…" if at == _OLD else ""
        if role in (_Role.DisplayRole, _Role.EditRole):
            return text
        if role == _Role.ToolTipRole:
            return tooltip(text)
        if role == _Role.ForegroundRole and (at == _ROWS or not text):
            return QColor(colours().muted)
        if role == _Role.TextAlignmentRole and at == _ROWS:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def _change(self, mapping: dict[str, str]) -> None:
        changed, self.mapping = mapping != self.mapping, mapping
        self.dataChanged.emit(self.index(0, _OLD), self.index(len(self._names) - 1, _NEW))
        if changed:
            self.edited.emit(mapping)


class MappingTable(QTableView):
    """A click in the second cell, or any typing, edits the names of the selected rows."""

    def __init__(self, model: MappingModel) -> None:
        super().__init__()
        self.entries = model
        self.setModel(model)
        self.setItemDelegate(_NewNameDelegate(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        if not model.of_labels:
            self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSelectionModel(QItemSelectionModel(model, self))  # Or each paint asks every selected row.
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        if model.of_labels:
            header.setSectionResizeMode(_ROWS, QHeaderView.ResizeMode.Fixed)
            header.resizeSection(_ROWS, self.fontMetrics().horizontalAdvance("000,000") + 10)
            header.moveSection(_ROWS, _NEW)

    def fit_height(self, rows: int) -> None:
        heading, line = (
            self.horizontalHeader().sizeHint().height() + 2,
            self.verticalHeader().defaultSectionSize(),
        )
        ask_for_height(self, heading + rows * line, heading + 6 * line)

    def chosen_rows(self) -> list[int]:
        return selected_rows(self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        is_plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        edits = is_plain and index.isValid() and (index.column() == _NEW or self.entries.is_free)
        if not (edits and index.row() in self.chosen_rows()):
            super().mousePressEvent(event)
        if edits:
            self._point_at(index)
            self.edit(index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        super().mouseDoubleClickEvent(event)
        self._edit_name()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state() == QTableView.State.EditingState:
            return
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.entries.give(self.chosen_rows(), "")
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2):
            self._edit_name()
        else:
            if event.text().isprintable() and event.text() and not self.entries.is_free:
                self._point_at(self.currentIndex().siblingAtColumn(_NEW))
            super().keyPressEvent(event)

    def _edit_name(self) -> None:
        index = self.currentIndex() if self.entries.is_free else self.currentIndex().siblingAtColumn(_NEW)
        if index.isValid() and self.state() != QTableView.State.EditingState:
            self._point_at(index)
            self.edit(index)

    def _point_at(self, index: QModelIndex) -> None:
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)


class _NewNameDelegate(QStyledItemDelegate):
    def __init__(self, table: MappingTable) -> None:
        super().__init__(table)
        self._table, self._rows = table, list[int]()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: _Index) -> QWidget:
        line, entries = named(QLineEdit(parent, frame=False), "New name"), self._table.entries
        chosen = self._table.chosen_rows()  # A click elsewhere changes the selection before it commits.
        self._rows = chosen if index.row() in chosen else [index.row()]
        if entries.of_labels:
            names = list(dict.fromkeys([*entries.mapping.values(), *entries.counts]))
            line.setCompleter(label_completer(line, QStringListModel(names, line)))
            line.returnPressed.connect(lambda: self._finish(line))
        return line

    def setEditorData(self, editor: QWidget, index: _Index) -> None:
        if isinstance(editor, QLineEdit) and not editor.isModified():
            editor.setText(index.data(_Role.EditRole))
            editor.selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: _Index) -> None:
        assert isinstance(editor, QLineEdit)
        text = editor.text() if editor.text().strip() else ""
        if index.column() == _OLD:
            self._table.entries.set_key(index.row(), text)
        elif editor.isModified() or text != index.data(_Role.EditRole):
            self._table.entries.give(self._rows, text)

    def _finish(self, line: QLineEdit) -> None:
        """While the list of labels is open, Qt does not see the Enter that ends the edit."""
        if (popup := line.completer().popup()) and popup.isVisible():
            self.commitData.emit(line)
            self.closeEditor.emit(line, QAbstractItemDelegate.EndEditHint.NoHint)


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
        self.table = named(MappingTable(self._model), str(option.title))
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
