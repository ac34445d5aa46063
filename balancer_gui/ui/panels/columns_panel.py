"""The target, and each column's kind and role."""

from typing import Any, TypeAlias

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from ...edits.placement import Traced, source_fates
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...engine.stages.stage import Stage
from ...messages import counted
from ..context_menus.column_entries import MEANINGS
from ..context_menus.column_search import ColumnSearch
from ..searching import Picker
from ..state.document import Document
from ..theme import colours
from ..widgets import (
    ARROW_WIDTH,
    DELETE_KEYS,
    STRETCH,
    column,
    label,
    named,
    row,
    selected_rows,
    shortcut,
    tool_button,
    tooltip,
)

Index: TypeAlias = QModelIndex | QPersistentModelIndex

_HEADER = ("Name", "Kind", "Role")
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table: Stage | None = None
        self.names: list[str] = []
        self._fates: dict[str, str] = {}
        self._remarks: dict[str, str] = {}

    def show(self, table: Stage, names: list[str], fates: dict[str, str], remarks: dict[str, str]) -> None:
        if table is self.table and (names, fates, remarks) == (self.names, self._fates, self._remarks):
            return
        self._fates, self._remarks = fates, remarks
        if names and names == self.names:  # Keep the scroll position and the selection.
            self.table = table
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.names) - 1, 2))
        else:
            self.beginResetModel()
            self.table, self.names = table, names
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_HEADER)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return _HEADER[section] if across and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        assert self.table is not None
        name = self.names[index.row()]
        one = self.table.columns[name]
        fate = self._fates.get(name, one.role)
        text = (
            ": ".join(filter(None, [name + self._remarks.get(name, ""), one.label])),
            one.shown_kind,
            fate,
        )[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{text} ▾" if index.column() else text
        if role == Qt.ItemDataRole.ToolTipRole:
            gaps = f"{text}: {counted(one.untouched.missing, 'missing value')}"
            return tooltip(f"{text.capitalize()}: {MEANINGS[text]}." if index.column() else gaps)
        if role == Qt.ItemDataRole.ForegroundRole and fate in ("carried", "dropped"):
            return QColor(colours().muted)
        return None


class ColumnsPanel(QWidget):
    menu_requested = Signal(list, QPoint)
    setting_requested = Signal(list, str, QPoint)
    drop_requested = Signal(list)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._model = document, _Model(self)
        self.target = Picker("Target", self._set_target, letters=14)
        self.list = view = named(QTableView(showGrid=False, wordWrap=False), "Columns")
        view.setModel(self._model)
        view.setItemDelegateForColumn(0, _NameDelegate(view))
        view.setTabKeyNavigation(False)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = view.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("category ▾") + 14)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(lambda at: self._offer(view.indexAt(at).siblingAtColumn(0)))
        view.clicked.connect(self._clicked)
        view.activated.connect(self._offer)
        shortcut(DELETE_KEYS, view, self._drop)
        self.search = ColumnSearch()
        self.enlarge = tool_button("enlarge", "Give the columns all the room")
        self.enlarge.setCheckable(True)
        heading = row(label("Columns", "heading"), STRETCH, label("Target"), self.target)
        self.sheet = SheetPicker(document)
        column(self.sheet, heading, row(self.search, self.enlarge), view, on=self).setSpacing(4)
        self.search.menu_requested.connect(self.menu_requested)
        self.search.box.textChanged.connect(self._search)
        view.selectionModel().selectionChanged.connect(self._count_selected)
        document.opened.connect(self.search.box.clear)
        document.result_changed.connect(self._show)
        self._show()

    def height_for(self, rows: int) -> int:
        """What the panel needs to show so many columns."""
        around = (
            self.target.sizeHint().height()
            + max(self.search.sizeHint().height(), self.enlarge.sizeHint().height())
            + 16
        )
        around += 0 if self.sheet.isHidden() else self.sheet.sizeHint().height() + 4
        view = self.list
        return (
            around
            + view.horizontalHeader().sizeHint().height()
            + rows * view.verticalHeader().defaultSectionSize()
        )

    def _search(self, wanted: str) -> None:
        self._show()
        if not wanted or self.height_for(len(self._model.names)) > self.height():
            self.enlarge.setChecked(bool(wanted))

    def _count_selected(self) -> None:
        if self._model.table is not None:
            self.search.follow(self._model.table, self._model.names, self.selected())

    def _show(self) -> None:
        if (result := self._document.result) is not None:
            table, target = result.opened, result.last.target
            fates, new_names = source_fates(result)
            found = table.columns_found_by(self.search.box.text())
            self._model.show(table, found, fates, _remarks(result.recipe, new_names))
            self._count_selected()
            is_made = target is not None and _is_made_by_a_step(target.name, result)
            if target is not None and is_made:
                self.target.offer([(target.name, target.name)], target.name)
            else:
                choices = [("(none)", None), *((one.title, name) for name, one in table.columns.items())]
                self.target.offer(choices, table.target.name if table.target else None)
            self.target.setEnabled(not is_made)
            self.target.setToolTip(
                tooltip(
                    "A step makes the target." if is_made else "The column that holds the classes to balance."
                )
            )

    def _set_target(self, name: str | None) -> None:
        self._document.edit(
            self._document.recipe.but(target=name, guess_target=False), "the choice of target"
        )

    def _clicked(self, index: QModelIndex) -> None:
        """A click on a name only selects it, unless it is on the arrow."""
        arrow_from = self.list.visualRect(index).right() - ARROW_WIDTH
        if index.column() or self.list.viewport().mapFromGlobal(QCursor.pos()).x() >= arrow_from:
            self._offer(index)

    def _offer(self, index: QModelIndex) -> None:
        if index.isValid():
            clicked, selected = self._model.names[index.row()], self.selected()
            names = list(dict.fromkeys([clicked, *selected])) if clicked in selected else [clicked]
            place = self.list.viewport().mapToGlobal(self.list.visualRect(index).bottomLeft())
            if index.column():
                self.setting_requested.emit(names, _HEADER[index.column()].lower(), place)
            else:
                self.menu_requested.emit(names, place)

    def _drop(self) -> None:
        self.drop_requested.emit(self.selected())

    def selected(self) -> list[str]:
        return [self._model.names[at] for at in selected_rows(self.list)]


def _remarks(recipe: RecipeSpec, new_names: dict[str, str]) -> dict[str, str]:
    remarks = {name: f" → {new}" for name, new in new_names.items()}
    for name, choice in recipe.columns.items():
        if choice.missing:
            remarks[name] = f"{remarks.get(name, '')} ({', '.join(choice.missing)} = gap)"
    return remarks


def _is_made_by_a_step(target: str, result: Result) -> bool:
    traced, chosen = Traced(result, len(result.outcomes), [target]), result.opened.target
    return not (chosen and traced.reaches(0) and traced.names_at(0) == [chosen.name])


class _NameDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        painter.setPen(QColor(colours().muted))
        painter.drawText(option.rect.adjusted(0, 0, -5, 0), _RIGHT, "▾")

    def displayText(self, value: Any, locale: Any) -> str:
        return f"{value}    "  # Room for the arrow.


class SheetPicker(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.picker = document, Picker("Sheet", self._open, letters=14)
        self.picker.setToolTip(tooltip("Another sheet gets the same steps and settings."))
        row(label("Sheet"), self.picker, on=self).setStretch(1, 1)
        document.result_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        source = self._document.result.source if self._document.result else None
        self.setHidden(source is None or len(source.sheets) < 2)
        if source is not None:
            self.picker.offer([(name, name) for name in source.sheets], source.sheet)

    def _open(self, sheet: str) -> None:
        recipe = self._document.recipe.with_reading(sheet=sheet, header_row=None)
        self._document.edit(recipe, "the change of sheet", adapt=True)
