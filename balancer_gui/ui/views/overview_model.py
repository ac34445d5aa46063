"""A Survey as Qt's table view asks for it: a row for each column, searched and sorted."""

from enum import IntEnum
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt

from ...view_data.overview.class_strength import FOLDS, strength_word
from ...view_data.overview.column_profile import MOST_COUNTED, share_text
from ...view_data.overview.survey import Survey
from ..widgets import tooltip
from .table_model import Index


class OverviewField(IntEnum):
    POSITION = 0
    NAME = 1
    KIND = 2
    ROLE = 3
    GAPS = 4
    DISTINCT = 5
    HISTOGRAM = 6
    STRENGTH = 7


_Field, _Role = OverviewField, Qt.ItemDataRole
_TITLES = ("#", "Column", "Kind", "Role", "Gaps", "Distinct", "Values by class", "Tells the class")
_EXPLANATIONS = {
    _Field.POSITION: "The column's place in the table. Click to go back to that order.",
    _Field.GAPS: "Missing values: how many, and their share of the rows.",
    _Field.DISTINCT: "How many different (unique) values it has, apart from gaps.",
    _Field.HISTOGRAM: (
        "A histogram of each class, as shares of that class, so that a rare class shows as well as a common "
        "one. For numbers in more than three classes, each class has a stripe, strongest where most of its "
        "rows are. Far outliers and gaps have bars of their own. "
        "The target's bars are shares of all rows."
    ),
    _Field.STRENGTH: (
        "How well this column alone tells the classes apart: 0 is no better than chance, and 1 is without "
        "fail, which may mean that it leaks the answer. The class is guessed from the column's ranges, "
        f"labels and gaps, and the guess is tested on other rows ({FOLDS}-fold cross-validation). The figure "
        "is 2 × AUC − 1, less what luck could give. Every class counts equally, but one with fewer than "
        f"{FOLDS} rows is left out. A large table is sampled. A column near 0 may still help beside others."
    ),
}


class OverviewModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.survey: Survey | None = None
        self.names: list[str] = []
        self._positions: dict[str, int] = {}

    def show(self, survey: Survey, search: str, sort_by: OverviewField, descending: bool) -> None:
        """It is reset only if other names are listed, or in another order. Else the view must repaint."""
        positions = {name: at for at, name in enumerate(survey.stage.columns, 1)}
        names = survey.stage.columns_found_by(search)
        keys = positions if sort_by == _Field.POSITION else _sort_keys(survey, sort_by)
        known = sorted((name for name in names if name in keys), key=keys.__getitem__, reverse=descending)
        names = known + [name for name in names if name not in keys]
        if names == self.names:
            self.survey, self._positions = survey, positions
        else:
            self.beginResetModel()
            self.survey, self.names, self._positions = survey, names, positions
            self.endResetModel()

    def clear(self) -> None:
        self.beginResetModel()
        self.survey, self.names = None, []
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == _Role.ToolTipRole:
            return tooltip(_EXPLANATIONS.get(_Field(section), "Click to sort."))
        if role != _Role.DisplayRole:
            return None
        no_classes = self.survey is not None and self.survey.stage.classes is None
        return "Values" if section == _Field.HISTOGRAM and no_classes else _TITLES[section]

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role in (_Role.DisplayRole, _Role.AccessibleTextRole):
            return self.text(self.names[index.row()], _Field(index.column()))
        if role == _Role.ToolTipRole and index.column() in (_Field.NAME, _Field.HISTOGRAM):
            return tooltip(self.text(self.names[index.row()], _Field(index.column())))
        return None

    def text(self, name: str, field: OverviewField) -> str:
        assert self.survey is not None
        stage, profile = self.survey.stage, self.survey.profiles.get(name)
        column = stage.columns[name]
        if field <= _Field.ROLE:
            return (str(self._positions[name]), column.title, column.shown_kind, column.role)[field]
        if profile is None:
            return "…"
        if field == _Field.GAPS:
            if not profile.gaps:
                return "none"
            return f"{profile.gaps:,} ({share_text(profile.gaps / len(stage.real))})"
        if field == _Field.DISTINCT:
            return f"over {MOST_COUNTED:,}" if profile.distinct is None else f"{profile.distinct:,}"
        if field == _Field.HISTOGRAM:
            return profile.summary
        if profile.strength is not None:
            return f"{profile.strength:.2f} {strength_word(profile.strength)}"
        if stage.classes is None:
            return "no target"
        if column.role == "target":
            return "is the class"
        return "only one class" if (stage.real_counts > 0).sum() == 1 else "too few rows"


def _sort_keys(survey: Survey, field: OverviewField) -> dict[str, Any]:
    """A column with no such figure is left out, and goes last either way."""
    columns, profiles = survey.stage.columns.items(), survey.profiles.items()
    match field:
        case _Field.NAME:
            return {name: name.casefold() for name, _ in columns}
        case _Field.KIND:
            return {name: column.shown_kind for name, column in columns}
        case _Field.ROLE:
            return {name: column.role for name, column in columns}
        case _Field.GAPS:
            return {name: one.gaps for name, one in profiles}
        case _Field.DISTINCT:
            return {
                name: MOST_COUNTED + 1 if one.distinct is None else one.distinct for name, one in profiles
            }
    return {name: one.strength for name, one in profiles if one.strength is not None}
