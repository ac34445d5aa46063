"""Defines the editor of a mapping: a table that renames columns, merges labels, or takes typed pairs."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QItemSelectionModel, QModelIndex, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.stage import Stage
from ...messages import Message, number_text, tr
from ...messages.names import for_searching
from ..grids import Index, NamesModel, set_up_grid
from ..searching import MIN_ITEMS_FOR_SEARCH, SearchBox
from ..theme import colours
from ..widgets import column, label, named, selected_rows, tooltip
from .basic_editors import Editor
from .label_counter import LabelCounter
from .line_editors import label_completer
from .typed_values import editable_text

_Role = Qt.ItemDataRole
_OLD, _NEW, _ROWS = range(3)
_KEY_TITLES = {"columns": Message("Column"), "labels": Message("Old value")}


class MappingModel(NamesModel):
    edited = Signal(object)

    def __init__(self, parent: QWidget, option: Option) -> None:
        self.of_labels = option.names == "labels"
        titles = [_KEY_TITLES.get(option.names or "", Message("Applies to")), option.title]
        super().__init__(parent, [*titles, Message("Rows")] if self.of_labels else titles)
        self.mapping: dict[str, str] = {}
        self.has_typed_keys = option.names not in _KEY_TITLES
        """If the keys are neither columns nor labels, the analyst types them into an empty last row."""
        self.counts: Mapping[str, int] = {}

    def fill(self, names: list[str], counts: Mapping[str, int]) -> None:
        self.beginResetModel()
        self.names = [*names, ""] if self.has_typed_keys else names
        self.counts = counts
        self.endResetModel()

    def rename(self, rows: Sequence[int], new: str) -> None:
        """Give these rows the new name. An empty name restores their old ones."""
        mapping = dict(self.mapping)
        for old in (self.names[index] for index in rows):
            if new and (old if self.has_typed_keys else new != old):
                mapping[old] = new
            else:
                mapping.pop(old, None)
        self._change(mapping)

    def set_key(self, index: int, key: str) -> None:
        if not key or key in self.names:
            return
        old = self.names[index]
        self.names[index] = key
        if not old:
            self.beginInsertRows(QModelIndex(), index + 1, index + 1)
            self.names.append("")
            self.endInsertRows()
        self._change({key if name == old else name: new for name, new in self.mapping.items()})

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == _NEW or self.has_typed_keys else flags

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        old = self.names[index.row()]
        field = index.column()
        text = (old, self.mapping.get(old, ""), str(number_text(self.counts.get(old, 0))))[field]
        if role == _Role.DisplayRole and not text and self.has_typed_keys:
            return tr("Add an entry…") if field == _OLD else ""
        if role in (_Role.DisplayRole, _Role.EditRole):
            return text
        if role == _Role.ToolTipRole:
            return tooltip(text)
        if role == _Role.ForegroundRole and (field == _ROWS or not text):
            return QColor(colours().muted)
        if role == _Role.TextAlignmentRole and field == _ROWS:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def _change(self, mapping: dict[str, str]) -> None:
        is_changed = mapping != self.mapping
        self.mapping = mapping
        self.dataChanged.emit(self.index(0, _OLD), self.index(len(self.names) - 1, _NEW))
        if is_changed:
            self.edited.emit(mapping)


class MappingTable(QTableView):
    """A click on a new name, or any typing, edits the new name of the selected rows."""

    def __init__(self, name: str, model: MappingModel) -> None:
        super().__init__()
        self.mapping_model = model
        self.verticalHeader().setMinimumSectionSize(1)
        set_up_grid(self, name, model, self.fontMetrics().height() + 5)
        self.setItemDelegate(_NewNameDelegate(self))
        if not model.of_labels:
            self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        # With the table's own selection, the header would check every selected row at each paint.
        header.setSelectionModel(QItemSelectionModel(model, self))
        header.setSectionsClickable(False)
        header.setSectionResizeMode(header.ResizeMode.Stretch)
        if model.of_labels:
            header.setSectionResizeMode(_ROWS, header.ResizeMode.Fixed)
            header.resizeSection(_ROWS, self.fontMetrics().horizontalAdvance("000,000") + 10)
            header.moveSection(_ROWS, _NEW)

    def fit_height(self, rows: int) -> None:
        heading = self.horizontalHeader().sizeHint().height() + 2
        line = self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(heading + min(rows, 6) * line)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        is_plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        edits = is_plain and index.isValid() and (index.column() == _NEW or self.mapping_model.has_typed_keys)
        if not (edits and index.row() in selected_rows(self)):
            super().mousePressEvent(event)
        if edits:
            self._make_current(index)
            self.edit(index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        super().mouseDoubleClickEvent(event)
        self._edit_name()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state() == QTableView.State.EditingState:
            return
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.mapping_model.rename(selected_rows(self), "")
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2):
            self._edit_name()
        else:
            if event.text().isprintable() and event.text() and not self.mapping_model.has_typed_keys:
                self._make_current(self.currentIndex().siblingAtColumn(_NEW))
            super().keyPressEvent(event)

    def _edit_name(self) -> None:
        current = self.currentIndex()
        index = current if self.mapping_model.has_typed_keys else current.siblingAtColumn(_NEW)
        if index.isValid() and self.state() != QTableView.State.EditingState:
            self._make_current(index)
            self.edit(index)

    def _make_current(self, index: QModelIndex) -> None:
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)


class _NewNameDelegate(QStyledItemDelegate):
    def __init__(self, table: MappingTable) -> None:
        super().__init__(table)
        self._table = table
        self._rows: list[int] = []

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        line = named(QLineEdit(parent, frame=False), tr("New name"))
        model = self._table.mapping_model
        chosen = selected_rows(self._table)  # A click elsewhere changes the selection before it commits.
        self._rows = chosen if index.row() in chosen else [index.row()]
        if model.of_labels:
            names = list(dict.fromkeys([*model.mapping.values(), *model.counts]))
            line.setCompleter(label_completer(line, QStringListModel(names, line)))
            line.returnPressed.connect(lambda: self._finish(line))
        return line

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QLineEdit) and not editor.isModified():
            editor.setText(index.data(_Role.EditRole))
            editor.selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        text = editor.text() if editor.text().strip() else ""
        if index.column() == _OLD:
            self._table.mapping_model.set_key(index.row(), text)
        elif editor.isModified() or text != index.data(_Role.EditRole):
            self._table.mapping_model.rename(self._rows, text)

    def _finish(self, line: QLineEdit) -> None:
        """While the list of labels is open, Qt does not see the Enter that ends the edit."""
        if (popup := line.completer().popup()) and popup.isVisible():
            self.commitData.emit(line)
            self.closeEditor.emit(line, QStyledItemDelegate.EndEditHint.NoHint)


class MappingEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._subject = option.names
        self._columns: list[str] = []
        self._outdated = False
        self._labels = LabelCounter(self, self._refill)
        self._model = MappingModel(self, option)
        self._model.edited.connect(self.changed)
        self.search = named(SearchBox(tr("Search")), tr("Search: {list}", list=option.title))
        self.search.textChanged.connect(self._refill)
        self.table = MappingTable(str(option.title), self._model)
        self.table.selectionModel().selectionChanged.connect(self._show_hint)
        self.table.itemDelegate().closeEditor.connect(self._refill_if_outdated)
        self.hint = label("", "muted", wrap=True)
        column(self.search, self.table, self.hint, on=self).setSpacing(3)
        self._refill()

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        if self._subject == "labels":
            self._labels.load(stage, picked)
        elif self._subject == "columns" and self._columns != list(stage.columns):
            self._columns = list(stage.columns)
            self._refill()

    def display(self, value: Any, outcome: Outcome | None) -> None:
        given = {old: editable_text(new) for old, new in value.items()} if isinstance(value, Mapping) else {}
        if given != self._model.mapping:  # The analyst's own changes leave the rows where they are.
            self._model.mapping = given
            self._refill()

    def _refill(self) -> None:
        self._outdated = self.table.state() == QTableView.State.EditingState
        if self._outdated:
            return
        mapping = self._model.mapping
        wanted = for_searching(self.search.text())
        names = list(dict.fromkeys([*mapping, *self._columns, *self._labels.counts]))
        self.search.setVisible(len(names) >= MIN_ITEMS_FOR_SEARCH or bool(wanted))
        self.table.setVisible(bool(names) or self._model.has_typed_keys)
        self.table.fit_height(4 if self._model.has_typed_keys else len(names))
        if wanted:
            names = [name for name in names if wanted in for_searching(f"{name}\n{mapping.get(name, '')}")]
        self._model.fill(names, self._labels.counts)
        self._show_hint()

    def _refill_if_outdated(self) -> None:
        if self._outdated:
            self._refill()

    def _show_hint(self) -> None:
        if self._subject != "labels":
            hint = ""
        elif self.table.isHidden():
            hint = tr("Choose a column to see its categories.")
        elif (count := len(selected_rows(self.table))) > 1:
            hint = tr("Type one name for these {count} categories.", count=count)
        else:
            hint = tr("To merge categories, select them and type a name.")
        self.hint.setText(hint)
        self.hint.setVisible(bool(hint))
