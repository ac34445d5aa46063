"""Gives Qt the Columns tab's text: a row of statistics for each column, filtered by a search and sorted."""

from enum import IntEnum
from typing import Any

from PySide6.QtCore import QObject, Qt

from ...messages import Message, alphabetical, number_text, tr
from ...tables.settings import KIND_NAMES, ROLE_NAMES
from ...view_data.overview.class_strength import strength_word
from ...view_data.overview.column_profile import MOST_COUNTED, share_text
from ...view_data.overview.overview import Overview
from ..grids import Index, NamesModel
from ..widgets import tooltip


class ColumnField(IntEnum):
    POSITION = 0
    NAME = 1
    KIND = 2
    ROLE = 3
    MISSING = 4
    DISTINCT = 5
    HISTOGRAM = 6
    STRENGTH = 7


_Field = ColumnField
_Role = Qt.ItemDataRole
TITLES = (
    Message("#"),
    Message("Column"),
    Message("Type"),
    Message("Role"),
    Message("Missing"),
    Message("Distinct"),
    Message("Distribution"),
    Message("Predictive strength"),
)
ROLE_TERMS = ROLE_NAMES | {"dropped": Message("dropped")}
_MANY_DISTINCT = Message("over {count}", count=MOST_COUNTED)
_EXPLANATIONS = {
    _Field.POSITION: Message("The column's position in the table. Click to sort by it."),
    _Field.KIND: Message("Click a column's type to change it."),
    _Field.ROLE: Message("Click a column's role to change it."),
    _Field.MISSING: Message("The number of missing values, and their share of the rows."),
    _Field.DISTINCT: Message("The number of different values, not counting missing values."),
    _Field.HISTOGRAM: Message(
        "A histogram for each class, in percentages of that class. Outliers and missing values have their "
        "own bars."
    ),
    _Field.STRENGTH: Message(
        "How well this column alone predicts the target, from 0 (no better than chance) to 1 (perfectly). "
        "A value near 1 may mean that the column gives away the answer."
    ),
}


class ColumnsModel(NamesModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, TITLES)
        self.overview: Overview | None = None
        self._positions: dict[str, int] = {}
        self.later_roles: dict[str, str] = {}
        """It holds the roles that later steps give the columns, which may be "dropped"."""
        self.remarks: dict[str, Message] = {}
        """It says which columns are renamed later, or have values that are read as missing."""

    def show(self, overview: Overview, search: str, sort_by: ColumnField, descending: bool) -> None:
        """List the matching columns in order. If that list is unchanged, the view must repaint itself."""
        positions = {name: index for index, name in enumerate(overview.stage.columns, 1)}
        names = overview.stage.columns_found_by(search)
        keys = positions if sort_by == _Field.POSITION else _sort_keys(overview, sort_by)
        known = sorted((name for name in names if name in keys), key=keys.__getitem__, reverse=descending)
        names = known + [name for name in names if name not in keys]
        if is_reordered := names != self.names:
            self.beginResetModel()
            self.names = names
        self.overview = overview
        self._positions = positions
        if is_reordered:
            self.endResetModel()

    def clear(self) -> None:
        self.beginResetModel()
        self.overview = None
        self.names = []
        self.endResetModel()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.ToolTipRole and orientation == Qt.Orientation.Horizontal:
            return tooltip(_EXPLANATIONS.get(_Field(section), Message("Click to sort.")))
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role in (_Role.DisplayRole, _Role.AccessibleTextRole):
            return self.text(self.names[index.row()], _Field(index.column()))
        if role == _Role.ToolTipRole and index.column() == _Field.NAME:
            name = self.names[index.row()]
            return tooltip(Message.join([name, self.subtitle(name)], ": "))
        if role == _Role.ToolTipRole and index.column() == _Field.HISTOGRAM:
            return tooltip(self.text(self.names[index.row()], _Field(index.column())))
        return None

    def subtitle(self, name: str) -> str:
        """Return the line under a column's name."""
        assert self.overview is not None
        return str(Message.join([self.overview.stage.columns[name].label, self.remarks.get(name)], "; "))

    def text(self, name: str, field: ColumnField) -> str:
        assert self.overview is not None
        stage = self.overview.stage
        column = stage.columns[name]
        if field <= _Field.ROLE:
            terms = KIND_NAMES[column.shown_kind], ROLE_TERMS[self.later_roles.get(name, column.role)]
            return str((self._positions[name], column.title, *terms)[field])
        if (profile := self.overview.profiles.get(name)) is None:
            return "…"
        if field == _Field.MISSING and not profile.missing:
            return "0"
        if field == _Field.MISSING:
            return f"{number_text(profile.missing)} ({share_text(profile.missing / len(stage.real))})"
        if field == _Field.DISTINCT:
            return str(_MANY_DISTINCT if profile.distinct is None else number_text(profile.distinct))
        if field == _Field.HISTOGRAM:
            return str(profile.summary)
        if profile.strength is not None:
            return f"{number_text(profile.strength, '.2f')} {strength_word(profile.strength)}"
        if stage.classes is None:
            return tr("no target")
        if column.role == "target":
            return tr("the target")
        return tr("only one class" if (stage.real_counts > 0).sum() == 1 else "too few rows")


def _sort_keys(overview: Overview, field: ColumnField) -> dict[str, Any]:
    """Return each column's sort key. A column with no such figure is left out, and goes last either way."""
    columns = overview.stage.columns.items()
    profiles = overview.profiles.items()
    match field:
        case _Field.NAME:
            return {name: alphabetical(name) for name, _ in columns}
        case _Field.KIND:
            return {name: column.shown_kind for name, column in columns}
        case _Field.ROLE:
            return {name: column.role for name, column in columns}
        case _Field.MISSING:
            return {name: profile.missing for name, profile in profiles}
        case _Field.DISTINCT:
            counts = ((name, profile.distinct) for name, profile in profiles)
            return {name: MOST_COUNTED + 1 if count is None else count for name, count in counts}
    return {name: profile.strength for name, profile in profiles if profile.strength is not None}
