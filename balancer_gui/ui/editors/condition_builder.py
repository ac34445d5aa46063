"""Lets the analyst build conditions from a column, a comparison and a value, without typing a formula.

It also writes such conditions as a formula, and reads them back from one.
"""

import math
import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

import pyarrow as pa
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from ...api.formula import Formula
from ...batches.batch import NUMERIC_KINDS
from ...edits.formula_writing import Constant, needs_exact
from ...engine.stages.stage import Stage
from ...messages import Message, Refusal, Text, tr
from ...messages.date_format import localised_date
from ...numerics import arrow
from ..searching import Picker
from ..widgets import STRETCH, column, row, tool_button
from .label_counter import LabelCounter
from .line_editors import TypedLine
from .typed_values import editable_text, parse_date, parse_number

Content: TypeAlias = Literal["number", "code", "flag", "date", "text", "unknown"]
"""This is what a column holds. A code is a label that is a number."""

_Titles: TypeAlias = dict[str, Text]
_EQUALITY: _Titles = {"=": Message("equals"), "<>": Message("does not equal")}
_ORDER: _Titles = {">": ">", ">=": ">=", "<": "<", "<=": "<="}
_TIME: _Titles = {
    "<": Message("is before"),
    ">": Message("is after"),
    "<=": Message("is on or before"),
    ">=": Message("is on or after"),
}
_SEARCH: _Titles = {"contains": Message("contains"), "lacks": Message("does not contain")}
_MISSING: _Titles = {"empty": Message("is missing"), "filled": Message("is not missing")}
_COMPARISONS: dict[Content, _Titles] = {
    "number": _EQUALITY | _ORDER | _MISSING,
    "code": _EQUALITY | _ORDER | _MISSING,
    "flag": _EQUALITY | _MISSING,
    "date": _TIME | _EQUALITY | _MISSING,
    "text": _EQUALITY | _SEARCH | _MISSING,
    "unknown": _EQUALITY | _ORDER | _SEARCH | _MISSING,
}

_FORMS = {
    ("empty", False): "ISBLANK({})",
    ("filled", False): "NOT(ISBLANK({}))",
    ("contains", False): "CONTAINS({}, {})",
    ("lacks", False): "NOT(CONTAINS({}, {}))",
    ("=", True): "EXACT({}, {})",
    ("<>", True): "NOT(EXACT({}, {}))",
    **{(sign, False): f"{{}} {sign} {{}}" for sign in _EQUALITY | _ORDER},
}
"""These are the formulas for each comparison, by whether letter case counts."""
_COLUMN = r"(\[(?:[^\]]|\]\])*\])"
_CONSTANT = r'("(?:[^"]|"")+"|-?\d{1,400}(?:\.\d+)?(?:e[+-]?\d+)?|TRUE|FALSE)'
_LONGEST_FORMULA = 5000
_MOST_CONDITIONS = 20
_JOINS = ((Message("Match all conditions"), "AND"), (Message("Match any condition"), "OR"))
_PLACEHOLDERS = {"number": Message("a number"), "date": Message("year-month-day")}


@dataclass(frozen=True)
class Condition:
    column: str
    comparison: str
    value: Constant = ""
    exact: bool = False
    """If this is set, letter case counts."""

    @property
    def formula(self) -> str:
        form = _FORMS[self.comparison, self.exact]
        return form.format(Formula.column(self.column), Formula.literal(self.value))


def _content_of(stage: Stage | None, name: str) -> Content:
    if stage is None or name not in stage.columns:
        return "unknown"
    column = stage.columns[name]
    if column.kind in NUMERIC_KINDS:
        return "number"
    if column.kind == "date":
        return "date"
    if pa.types.is_boolean(column.base.values.type):
        return "flag"
    return "code" if arrow.is_numeric(column.base.values) else "text"


def _typed_condition(stage: Stage | None, name: str, comparison: str, typed: str) -> Condition | None:
    """Build a condition, or None if a field is empty. A value that does not fit the column is refused."""
    if not name or not (typed or comparison in _MISSING):
        return None
    if comparison in _MISSING:
        return Condition(name, comparison)
    if comparison in _SEARCH:
        return Condition(name, comparison, typed)
    content = _content_of(stage, name)
    if content in ("number", "code") or (content == "unknown" and comparison in _ORDER):
        return Condition(name, comparison, parse_number(typed))
    if content == "date":
        return Condition(name, comparison, parse_date(typed))
    if content == "flag":
        if typed.strip().lower() not in ("true", "false"):
            template = Message("Column {name!q} contains only true and false. Type true or false.")
            raise Refusal.of("not_true_or_false", template, name=name)
        return Condition(name, comparison, typed.strip().lower() == "true")
    could_differ = content == "text" and comparison in _EQUALITY
    exact = could_differ and stage is not None and needs_exact(stage, name, typed)
    return Condition(name, comparison, typed, exact)


def _parse_formula(formula: str) -> tuple[list[Condition], str] | None:
    """Return the conditions and the join of a formula, or None if the builder could not have written it."""
    text = formula.strip()
    join = "AND"
    if len(text) > _LONGEST_FORMULA:
        return None
    if call := re.fullmatch(r"(AND|OR)\s*\((.+)\)", text, re.IGNORECASE | re.DOTALL):
        join = call[1].upper()
        text = call[2].strip()
    conditions = []
    while text:
        if (first := _first_condition(text)) is None:
            return None
        condition, rest = first
        conditions.append(condition)
        if text := rest.lstrip():
            if not (call and text[0] in ",;" and text[1:]):
                return None
            text = text[1:].lstrip()
    return conditions, join


def _pattern(form: str) -> re.Pattern[str]:
    parts = [re.escape(part).replace(",", "[,;]") for part in re.findall(r"\{\}|\w+|[<>=]+|\S", form)]
    pattern = r"\s*".join(parts).replace(r"\{\}", _COLUMN, 1).replace(r"\{\}", _CONSTANT, 1)
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


_PATTERNS = {key: _pattern(form) for key, form in _FORMS.items()}


def _first_condition(text: str) -> tuple[Condition, str] | None:
    """Return the condition that starts the text, and the rest of the text."""
    for (comparison, exact), pattern in _PATTERNS.items():
        if found := pattern.match(text):
            value = "" if comparison in _MISSING else _parse_constant(found[2])
            if isinstance(value, float) and math.isinf(value):
                return None
            name = found[1][1:-1].replace("]]", "]")
            return Condition(name, comparison, value, exact), text[found.end() :]
    return None


def _parse_constant(spelled: str) -> Constant:
    if spelled.startswith('"'):
        return spelled[1:-1].replace('""', '"')
    if spelled.isalpha():
        return spelled.upper() == "TRUE"
    return int(spelled) if spelled.lstrip("-").isdigit() else float(spelled)


class ConditionRow(QWidget):
    edited = Signal()
    """It is emitted at each key press, and `committed` once the value is ready for the recipe."""
    committed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.condition: Condition | None = None
        """It is None while a part is missing or wrong."""
        self.mistake: Message | None = None
        self._stage: Stage | None = None
        self._labels = LabelCounter(self, lambda: self.value.offer(list(self._labels.counts)))
        self.column = Picker(tr("Column"), self._change_column)
        self.comparison = Picker(tr("Comparison"), self._change_comparison, letters=8)
        self.comparison.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.value = TypedLine(tr("Value"))
        self.value.textEdited.connect(self._read_condition)
        self.value.committed.connect(self._commit)
        self.remove = tool_button("remove", tr("Remove the condition"))
        second = row(self.comparison, self.value, STRETCH)
        second.setStretch(1, 1000)
        column(row(self.column, self.remove), second, on=self).setSpacing(2)

    def follow(self, stage: Stage | None) -> None:
        self._stage = stage
        self._offer(self.column.value or "", self.comparison.value)
        if self.condition and self.value.text() == self.condition.value and not self.value.hasFocus():
            self.fill(self.condition)  # Only the stage tells whether the value is a date.

    def fill(self, condition: Condition | None) -> None:
        self.condition = condition
        self.mistake = None
        text = editable_text(condition.value) if condition else ""
        is_date = condition and _content_of(self._stage, condition.column) == "date"
        self.value.show_text(localised_date(text) if is_date else text)
        self._offer(condition.column if condition else "", condition.comparison if condition else None)

    def _offer(self, name: str, comparison: str | None) -> None:
        """Fill the pickers. What the formula names stays among the choices, even if the table lacks it."""
        stage = self._stage
        content = _content_of(stage, name)
        names = filter(None, dict.fromkeys([*(stage.columns if stage else ()), name]))
        unchosen = [] if name else [(tr("Choose a column…"), "")]
        self.column.offer([*unchosen, *((choice, choice) for choice in names)], name)
        comparisons = dict(_COMPARISONS[content])
        if comparison:
            comparisons.setdefault(comparison, _COMPARISONS["unknown"][comparison])
        self.comparison.offer([(title, sign) for sign, title in comparisons.items()], comparison)
        self.value.setVisible(self.comparison.value not in _MISSING)
        self.value.setPlaceholderText(str(_PLACEHOLDERS.get(content, Message("a value"))))
        self.comparison.setEnabled(bool(name))
        self.value.setEnabled(bool(name))
        if stage is not None:
            has_labels = name in stage.columns and stage.columns[name].kind == "category"
            self._labels.load(stage, [name] if has_labels else [])

    def _change_column(self, name: str) -> None:
        fits = self.comparison.value in _COMPARISONS[_content_of(self._stage, name)]
        self.value.clear()
        self._offer(name, self.comparison.value if fits else None)
        self._commit()

    def _change_comparison(self, comparison: str) -> None:
        self.value.setVisible(comparison not in _MISSING)
        self._commit()

    def _read_condition(self) -> None:
        self.condition = self.mistake = None
        parts = self.column.value, self.comparison.value, self.value.text()
        try:
            self.condition = _typed_condition(self._stage, *parts)
        except Refusal as refusal:
            self.mistake = refusal.message
        self.edited.emit()

    def _commit(self) -> None:
        self._read_condition()
        self.committed.emit()


class ConditionBuilder(QWidget):
    edited = Signal()
    committed = Signal()

    def __init__(self) -> None:
        """The owner places the button `add` in its own layout."""
        super().__init__()
        self.rows: list[ConditionRow] = []
        self._spare: list[ConditionRow] = []
        """Removed rows are kept for later, since their workers may still be running."""
        self._stage: Stage | None = None
        self.join = Picker(tr("How to combine the conditions"), lambda _: self._commit())
        self.join.offer(_JOINS, "AND")
        self.add = tool_button("add", tr("Add a condition"), lambda: self._add_row().column.setFocus())
        self._layout = column(self.join, on=self)

    @property
    def formula(self) -> str:
        """The formula leaves out conditions that are not complete."""
        parts = [line.condition.formula for line in self.rows if line.condition]
        return f"{self.join.value}({', '.join(parts)})" if len(parts) > 1 else "".join(parts)

    @property
    def mistake(self) -> Message | None:
        return next((line.mistake for line in self.rows if line.mistake), None)

    @property
    def typing(self) -> bool:
        return any(line.value.pause.isActive() for line in self.rows)

    def follow(self, stage: Stage) -> None:
        self._stage = stage
        for line in self.rows:
            line.follow(stage)

    def fill(self, formula: str) -> bool:
        """Show the formula, and return whether that was possible. If it was not, the builder starts empty."""
        found = _parse_formula(formula)
        fits = found is not None and len(found[0]) <= _MOST_CONDITIONS
        conditions, join = found if found and fits else ([], "AND")
        self.join.offer(_JOINS, join)
        while len(self.rows) > max(len(conditions), 1):
            self._set_aside(self.rows[-1])
        while len(self.rows) < max(len(conditions), 1):
            self._add_row()
        for index, line in enumerate(self.rows):
            line.fill(conditions[index] if conditions else None)
        return fits

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible)
        self._show_controls()

    def _add_row(self) -> ConditionRow:
        if self._spare:
            line = self._spare.pop()
        else:
            line = ConditionRow(self)
            line.edited.connect(self.edited)
            line.committed.connect(self.committed)
            line.remove.clicked.connect(lambda: self._remove(line))
        line.follow(self._stage)
        line.fill(None)
        self.rows.append(line)
        self._layout.addWidget(line)
        line.show()
        self._show_controls()
        return line

    def _set_aside(self, line: ConditionRow) -> None:
        line.value.pause.stop()
        self.rows.remove(line)
        self._spare.append(line)
        self._layout.removeWidget(line)
        line.hide()
        self._show_controls()

    def _remove(self, line: ConditionRow) -> None:
        self._set_aside(line)
        self._commit()

    def _commit(self) -> None:
        self.edited.emit()
        self.committed.emit()

    def _show_controls(self) -> None:
        self.join.setVisible(len(self.rows) > 1)
        self.add.setVisible(not self.isHidden())
        self.add.setEnabled(len(self.rows) < _MOST_CONDITIONS)
        for line in self.rows:
            line.remove.setVisible(len(self.rows) > 1)
