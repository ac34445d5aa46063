"""Gives Qt the Overview tab's text: a row of statistics for each column, filtered by a search and sorted."""

from enum import IntEnum
from typing import Any

from PySide6.QtCore import QObject, Qt

from ...messages import Message, tr
from ...tables.settings import KIND_NAMES, ROLE_NAMES
from ...view_data.overview.class_strength import FOLDS, strength_word
from ...view_data.overview.column_profile import MOST_COUNTED, share_text
from ...view_data.overview.overview import Overview
from ..grids import Index, NamesModel
from ..widgets import tooltip


class OverviewField(IntEnum):
    POSITION = 0
    NAME = 1
    KIND = 2
    ROLE = 3
    MISSING = 4
    DISTINCT = 5
    HISTOGRAM = 6
    STRENGTH = 7


_Field = OverviewField
_Role = Qt.ItemDataRole
TITLES = (
    Message("#"),
    Message("Column"),
    Message("Kind"),
    Message("Role"),
    Message("Gaps"),
    Message("Distinct"),
    Message("Values by class"),
    Message("Tells the class"),
)
_MANY_DISTINCT = Message("over {count}", count=MOST_COUNTED)
_EXPLANATIONS = {
    _Field.POSITION: Message("The column's place in the table. Click to go back to that order."),
    _Field.MISSING: Message("Missing values: how many, and their share of the rows."),
    _Field.DISTINCT: Message("How many different (unique) values it has, apart from gaps."),
    _Field.HISTOGRAM: Message(
        "A histogram of each class, as shares of that class, so that a rare class shows as well as a common "
        "one. For numbers in more than three classes, each class has a stripe, strongest where most of its "
        "rows are. Far outliers and gaps have bars of their own. The target's bars are shares of all rows."
    ),
    _Field.STRENGTH: Message(
        "How well this column alone tells the classes apart: 0 is no better than chance, and 1 is without "
        "fail, which may mean that it leaks the answer. The class is guessed from the column's ranges, "
        "labels and gaps, and the guess is tested on other rows ({folds}-fold cross-validation). The figure "
        "is 2 × AUC − 1, less what luck could give. Every class counts equally, but one with fewer than "
        "{folds} rows is left out. A large table is sampled. A column near 0 may still help beside others.",
        folds=FOLDS,
    ),
}


class OverviewModel(NamesModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, TITLES)
        self.overview: Overview | None = None
        self._positions: dict[str, int] = {}

    def show(self, overview: Overview, search: str, sort_by: OverviewField, descending: bool) -> None:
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
        title = super().headerData(section, orientation, role)
        no_classes = self.overview is not None and self.overview.stage.classes is None
        return tr("Values") if title and section == _Field.HISTOGRAM and no_classes else title

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role in (_Role.DisplayRole, _Role.AccessibleTextRole):
            return self.text(self.names[index.row()], _Field(index.column()))
        if role == _Role.ToolTipRole and index.column() in (_Field.NAME, _Field.HISTOGRAM):
            return tooltip(self.text(self.names[index.row()], _Field(index.column())))
        return None

    def text(self, name: str, field: OverviewField) -> str:
        assert self.overview is not None
        stage = self.overview.stage
        column = stage.columns[name]
        if field <= _Field.ROLE:
            terms = KIND_NAMES[column.shown_kind], ROLE_NAMES[column.role]
            return str((self._positions[name], column.title, *terms)[field])
        if (profile := self.overview.profiles.get(name)) is None:
            return "…"
        if field == _Field.MISSING and not profile.missing:
            return tr("none")
        if field == _Field.MISSING:
            return f"{profile.missing:,} ({share_text(profile.missing / len(stage.real))})"
        if field == _Field.DISTINCT:
            return str(_MANY_DISTINCT) if profile.distinct is None else f"{profile.distinct:,}"
        if field == _Field.HISTOGRAM:
            return str(profile.summary)
        if profile.strength is not None:
            return f"{profile.strength:.2f} {strength_word(profile.strength)}"
        if stage.classes is None:
            return tr("no target")
        if column.role == "target":
            return tr("is the class")
        return tr("only one class" if (stage.real_counts > 0).sum() == 1 else "too few rows")


def _sort_keys(overview: Overview, field: OverviewField) -> dict[str, Any]:
    """Return each column's sort key. A column with no such figure is left out, and goes last either way."""
    columns = overview.stage.columns.items()
    profiles = overview.profiles.items()
    match field:
        case _Field.NAME:
            return {name: name.casefold() for name, _ in columns}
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
