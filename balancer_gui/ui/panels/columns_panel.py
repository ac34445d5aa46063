"""Shows the Columns panel: a searchable list of columns, kinds and roles, and target and sheet pickers."""

from typing import Any

from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from ...edits.placement import ColumnTrace, source_column_changes
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...engine.stages.schema import StageColumn
from ...engine.stages.stage import Stage
from ...messages import Message, tr
from ...tables.settings import KIND_NAMES, ROLE_NAMES
from ..context_menus import KIND_AND_ROLE_DESCRIPTIONS
from ..grids import Index, NamesModel, set_up_grid
from ..searching import ColumnSearch, Picker
from ..state.document import Document
from ..theme import colours
from ..widgets import (
    ARROW_WIDTH,
    DELETE_KEYS,
    STRETCH,
    column,
    label,
    row,
    selected_rows,
    shortcut,
    tool_button,
    tooltip,
)

_NAME, _KIND, _ROLE = range(3)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_TERMS = KIND_NAMES | ROLE_NAMES | {"dropped": Message("dropped")}


class _ColumnsModel(NamesModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, (Message("Name"), Message("Kind"), Message("Role")))
        self.table: Stage | None = None
        self._roles: dict[str, str] = {}
        """It holds the roles that steps change, which may be "dropped"."""
        self._annotated: dict[str, str] = {}

    def show(self, table: Stage, names: list[str], roles: dict[str, str], annotated: dict[str, str]) -> None:
        if table is self.table and (names, roles, annotated) == (self.names, self._roles, self._annotated):
            return
        self._roles = roles
        self._annotated = annotated
        if names and names == self.names:  # Keep the scroll position and the selection.
            self.table = table
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.names) - 1, 2))
        else:
            self.beginResetModel()
            self.table = table
            self.names = names
            self.endResetModel()

    def data(self, index: Index, role: int = 0) -> Any:
        assert self.table is not None
        described = self.table.columns[self.names[index.row()]]
        final_role = self._roles.get(described.name, described.role)
        setting = described.shown_kind if index.column() == _KIND else final_role
        if role == Qt.ItemDataRole.DisplayRole:
            return self._title(described) if index.column() == _NAME else f"{_TERMS[setting]} ▾"
        if role == Qt.ItemDataRole.ToolTipRole and index.column() == _NAME:
            template = Message("{column}: {count:# missing value|# missing values}")
            return tooltip(tr(template, column=self._title(described), count=described.base.missing))
        if role == Qt.ItemDataRole.ToolTipRole:
            meaning = KIND_AND_ROLE_DESCRIPTIONS[setting]
            return tooltip(tr("{term!u}: {meaning}.", term=_TERMS[setting], meaning=meaning))
        if role == Qt.ItemDataRole.ForegroundRole and final_role in ("carried", "dropped"):
            return QColor(colours().muted)
        return None

    def _title(self, described: StageColumn) -> str:
        return ": ".join(filter(None, [self._annotated.get(described.name, described.name), described.label]))


class ColumnsPanel(QWidget):
    menu_requested = Signal(list, QPoint)
    setting_requested = Signal(list, str, QPoint)
    drop_requested = Signal(list)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._model = _ColumnsModel(self)
        self.target = Picker(tr("Target"), self._set_target, letters=14)
        self.list = view = QTableView(showGrid=False)
        set_up_grid(view, tr("Columns"), self._model, self.fontMetrics().height() + 6)
        view.setItemDelegateForColumn(_NAME, _NameDelegate(view))
        header = view.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        widest = max(self.fontMetrics().horizontalAdvance(f"{term} ▾") for term in _TERMS.values())
        header.setDefaultSectionSize(widest + 14)
        header.setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(
            lambda point: self._request_menu(view.indexAt(point).siblingAtColumn(_NAME))
        )
        view.clicked.connect(self._click)
        view.activated.connect(self._request_menu)
        shortcut(DELETE_KEYS, view, lambda: self.drop_requested.emit(self.selected()))
        self.search = ColumnSearch()
        self.enlarge = tool_button("enlarge", tr("Give the columns all the room"))
        self.enlarge.setCheckable(True)
        heading = row(label(tr("Columns"), "heading"), STRETCH, label(tr("Target")), self.target)
        self.sheet = SheetPicker(document)
        column(self.sheet, heading, row(self.search, self.enlarge), view, on=self).setSpacing(4)
        self.search.menu_requested.connect(self.menu_requested)
        self.search.box.textChanged.connect(self._search)
        view.selectionModel().selectionChanged.connect(self._count_selected)
        document.opened.connect(self.search.box.clear)
        document.result_changed.connect(self._show)
        self._show()

    def height_for(self, rows: int) -> int:
        """Return the height that the panel needs to list so many columns."""
        search = max(self.search.sizeHint().height(), self.enlarge.sizeHint().height())
        sheet = 0 if self.sheet.isHidden() else self.sheet.sizeHint().height() + 4
        headings = self.target.sizeHint().height() + self.list.horizontalHeader().sizeHint().height()
        return sheet + headings + search + 16 + rows * self.list.verticalHeader().defaultSectionSize()

    def _search(self, wanted: str) -> None:
        self._show()
        if not wanted or self.height_for(len(self._model.names)) > self.height():
            self.enlarge.setChecked(bool(wanted))

    def _count_selected(self) -> None:
        if self._model.table is not None:
            self.search.follow(self._model.table, self._model.names, self.selected())

    def _show(self) -> None:
        if (result := self._document.result) is not None:
            roles, new_names = source_column_changes(result)
            found = result.opened.columns_found_by(self.search.box.text())
            self._model.show(result.opened, found, roles, _annotated_names(result.recipe, new_names))
            self._count_selected()
            self._show_target(result.opened, _target_made_by_a_step(result))

    def _show_target(self, table: Stage, made: str | None) -> None:
        if made is None:
            choices = [(table.title_of(name), name) for name in table.columns]
            self.target.offer([(tr("(none)"), None), *choices], table.target.name if table.target else None)
            self.target.setToolTip(tooltip(tr("The column that holds the classes to balance.")))
        else:
            self.target.offer([(made, made)], made)
            self.target.setToolTip(tooltip(tr("A step makes the target.")))
        self.target.setEnabled(made is None)

    def _set_target(self, name: str | None) -> None:
        recipe = self._document.recipe.but(target=name, guess_target=False)
        self._document.edit(recipe, tr("the choice of target"))

    def _click(self, index: QModelIndex) -> None:
        """A click on a name only selects it, unless it is on the arrow."""
        arrow_from = self.list.visualRect(index).right() - ARROW_WIDTH
        if index.column() or self.list.viewport().mapFromGlobal(QCursor.pos()).x() >= arrow_from:
            self._request_menu(index)

    def _request_menu(self, index: QModelIndex) -> None:
        if index.isValid():
            clicked = self._model.names[index.row()]
            selected = self.selected()
            names = list(dict.fromkeys([clicked, *selected])) if clicked in selected else [clicked]
            place = self.list.viewport().mapToGlobal(self.list.visualRect(index).bottomLeft())
            if index.column():
                self.setting_requested.emit(names, "kind" if index.column() == _KIND else "role", place)
            else:
                self.menu_requested.emit(names, place)

    def selected(self) -> list[str]:
        return [self._model.names[index] for index in selected_rows(self.list)]


def _annotated_names(recipe: RecipeSpec, new_names: dict[str, str]) -> dict[str, str]:
    """Return the text for each column that a step renames, or that has values which are read as missing."""
    titles = {name: f"{name} → {new}" for name, new in new_names.items()}
    for name, choice in recipe.columns.items():
        if choice.missing:
            values = ", ".join(choice.missing)
            titles[name] = tr("{column} ({values} = gap)", column=titles.get(name, name), values=values)
    return titles


def _target_made_by_a_step(result: Result) -> str | None:
    if (target := result.last.target) is None:
        return None
    traced = ColumnTrace(result, len(result.outcomes), [target.name])
    chosen = result.opened.target
    return None if chosen and traced.reaches(0) and traced.names_at(0) == [chosen.name] else target.name


class _NameDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        painter.setPen(QColor(colours().muted))
        painter.drawText(option.rect.adjusted(0, 0, -5, 0), _RIGHT, "▾")

    def displayText(self, value: Any, locale: Any) -> str:
        return f"{value}    "  # The spaces leave room for the arrow.


class SheetPicker(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.picker = Picker(tr("Sheet"), self._open, letters=14)
        self.picker.setToolTip(tooltip(tr("Another sheet gets the same steps and settings.")))
        row(label(tr("Sheet")), self.picker, on=self).setStretch(1, 1)
        document.result_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        source = self._document.result.source if self._document.result else None
        self.setHidden(source is None or len(source.sheets) < 2)
        if source is not None:
            self.picker.offer([(name, name) for name in source.sheets], source.sheet)

    def _open(self, sheet: str) -> None:
        recipe = self._document.recipe.with_reading(sheet=sheet, header_row=None)
        self._document.edit(recipe, tr("the change of sheet"), adapt=True)
