"""Building a condition from column, comparison and value, with no formula in sight."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from ...engine.stages.stage import Stage
from ...messages import Refusal
from ..searching import Picker
from ..widgets import STRETCH, column, row, tool_button
from .label_source import LabelSource
from .line_editors import TypedLine
from .simple_conditions import (
    COMPARISONS,
    GAPS,
    Condition,
    conditions_in,
    content_of,
    joined_conditions,
    typed_condition,
)
from .typed_values import as_typed

_MOST_CONDITIONS = 20
_JOINS = [("all of these", "AND"), ("any of these", "OR")]
_PLACEHOLDERS = {"number": "a number", "date": "year-month-day"}


class ConditionRow(QWidget):
    edited = Signal()
    """At each key."""
    committed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.condition: Condition | None = None
        """None while a part is missing or wrong."""
        self.mistake = ""
        self._stage: Stage | None = None
        self._labels = LabelSource(self, lambda: self.value.offer(list(self._labels.counts)))
        self.column = Picker("Column", self._change_column)
        self.comparison = Picker("Comparison", self._change_comparison, letters=8)
        self.comparison.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.value = TypedLine("Value")
        self.value.textEdited.connect(self._read)
        self.value.committed.connect(self._commit)
        self.remove = tool_button("remove", "Remove the condition")
        second = row(self.comparison, self.value, STRETCH)
        second.setStretch(1, 1000)
        column(row(self.column, self.remove), second, on=self).setSpacing(2)

    def follow(self, stage: Stage | None) -> None:
        self._stage = stage
        self._offer(self.column.value or "", self.comparison.value)

    def fill(self, condition: Condition | None) -> None:
        self.condition, self.mistake = condition, ""
        self.value.show_text(as_typed(condition.value) if condition else "")
        self._offer(condition.column if condition else "", condition.comparison if condition else None)

    def _offer(self, name: str, comparison: str | None) -> None:
        """What a formula names stays on offer, whether or not it fits the table."""
        stage, content = self._stage, content_of(self._stage, name)
        names = filter(None, dict.fromkeys([*(stage.columns if stage else ()), name]))
        unchosen = [] if name else [("Choose a column…", "")]
        self.column.offer([*unchosen, *((one, one) for one in names)], name)
        fitting = dict(COMPARISONS[content])
        if comparison:
            fitting.setdefault(comparison, COMPARISONS["unknown"][comparison])
        self.comparison.offer([(words, sign) for sign, words in fitting.items()], comparison)
        self.value.setVisible(self.comparison.value not in GAPS)
        self.value.setPlaceholderText(_PLACEHOLDERS.get(content, "a value"))
        for part in (self.comparison, self.value):
            part.setEnabled(bool(name))
        if stage is not None:
            has_labels = name in stage.columns and stage.columns[name].kind == "category"
            self._labels.load(stage, [name] if has_labels else [])

    def _change_column(self, name: str) -> None:
        fits = self.comparison.value in COMPARISONS[content_of(self._stage, name)]
        self.value.clear()
        self._offer(name, self.comparison.value if fits else None)
        self._commit()

    def _change_comparison(self, comparison: str) -> None:
        self.value.setVisible(comparison not in GAPS)
        self._commit()

    def _read(self) -> None:
        parts = self.column.value, self.comparison.value, self.value.text()
        try:
            self.condition, self.mistake = typed_condition(self._stage, *parts), ""
        except Refusal as refusal:
            self.condition, self.mistake = None, str(refusal)
        self.edited.emit()

    def _commit(self) -> None:
        self._read()
        self.committed.emit()


class ConditionBuilder(QWidget):
    edited = Signal()
    committed = Signal()

    def __init__(self) -> None:
        """`join` and `add` are for the owner to place."""
        super().__init__()
        self.rows: list[ConditionRow] = []
        self._spare: list[ConditionRow] = []
        """Removed rows are kept for later, since their workers may still be running."""
        self._stage: Stage | None = None
        self.join = Picker("Which conditions must hold", lambda _: self._commit())
        self.join.offer(_JOINS, "AND")
        self.add = tool_button("add", "Add a condition", self._add_empty)
        self._layout = column(on=self)

    @property
    def formula(self) -> str:
        """Of the conditions that are complete."""
        return joined_conditions([one.condition for one in self.rows if one.condition], self.join.value)

    @property
    def mistake(self) -> str:
        return next((one.mistake for one in self.rows if one.mistake), "")

    @property
    def typing(self) -> bool:
        return any(one.value.pause.isActive() for one in self.rows)

    def follow(self, stage: Stage) -> None:
        self._stage = stage
        for one in self.rows:
            one.follow(stage)

    def fill(self, formula: str) -> bool:
        """Whether it can show the formula. If not, it starts empty."""
        found = conditions_in(formula)
        fits = found is not None and len(found[0]) <= _MOST_CONDITIONS
        conditions, join = found if found and fits else ([], "AND")
        self.join.offer(_JOINS, join)
        while len(self.rows) > max(len(conditions), 1):
            self._take_out(self.rows[-1])
        while len(self.rows) < max(len(conditions), 1):
            self._add_row()
        for at, one in enumerate(self.rows):
            one.fill(conditions[at] if conditions else None)
        self._show_controls()
        return fits

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible)
        self._show_controls()

    def _add_row(self) -> ConditionRow:
        if self._spare:
            one = self._spare.pop()
        else:
            one = ConditionRow(self)
            one.edited.connect(self.edited)
            one.committed.connect(self.committed)
            one.remove.clicked.connect(lambda: self._remove(one))
        one.follow(self._stage)
        one.fill(None)
        self.rows.append(one)
        self._layout.addWidget(one)
        one.show()
        return one

    def _take_out(self, one: ConditionRow) -> None:
        one.value.pause.stop()
        self.rows.remove(one)
        self._spare.append(one)
        self._layout.removeWidget(one)
        one.hide()

    def _add_empty(self) -> None:
        self._add_row().column.setFocus()
        self._show_controls()

    def _remove(self, one: ConditionRow) -> None:
        self._take_out(one)
        self._show_controls()
        self._commit()

    def _commit(self) -> None:
        self.edited.emit()
        self.committed.emit()

    def _show_controls(self) -> None:
        self.join.setVisible(not self.isHidden() and len(self.rows) > 1)
        self.add.setVisible(not self.isHidden())
        self.add.setEnabled(len(self.rows) < _MOST_CONDITIONS)
        for one in self.rows:
            one.remove.setVisible(len(self.rows) > 1)
