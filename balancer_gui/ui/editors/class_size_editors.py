"""Defines the editors for how many rows each class should have after resampling."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QFormLayout, QWidget

from ...api.amounts import Amount, Sizes
from ...api.declaration import OptionType
from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...messages import Message, number_text, shortened_apart, tr
from ..searching import Picker
from ..widgets import column, label, row, show_percent_sign
from .basic_editors import Editor, NumberEditor

_MOST_COUNT_EDITORS = 30
_MOST_SIZES_LISTED = 8


def size_change(before: int, after: int) -> str:
    return " → ".join(str(number_text(size)) for size in dict.fromkeys((before, after)))


def _number_editor(
    title: Message, kind: OptionType, low: float, high: float, slider: tuple[float, float] | None = None
) -> NumberEditor:
    return NumberEditor(Option("", title, Message(""), kind, None, (), low, high, slider))


class _ClassSizesEditor(Editor):
    """Offers ways to give the sizes, such as a ratio or counts, and shows the resulting sizes."""

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._given_counts: dict[str, int] = {}
        self._requested_counts: dict[str, int] = {}
        self._is_oversampling = True
        self.form = Picker(tr("How to give the class sizes"), self._change_form, letters=8)
        self.counts: dict[str, NumberEditor] = {}
        self._counts_box = QWidget()
        self._counts_form = QFormLayout()
        column(self._counts_form, on=self._counts_box)
        self.sizes = label(style="muted", wrap=True)

    def _change_form(self, form: str) -> None:
        raise NotImplementedError

    def _show_sizes(self, value: object, outcome: Outcome | None) -> None:
        self._counts_box.setVisible(isinstance(value, dict))
        self._given_counts = value if isinstance(value, dict) else {}
        if outcome is None:
            return
        names = outcome.before.class_names
        before = outcome.before.counts
        after = before if outcome.fitted.asked is None else outcome.fitted.asked
        ranked = [code for code in np.argsort(-before, kind="stable") if before[code]]
        changed = [code for code in ranked if after[code] != before[code]]
        self._requested_counts = {names[code]: int(after[code]) for code in changed}
        self._is_oversampling = not (after < before).any()
        short_names = shortened_apart(names, 20)
        sizes = [f"{short_names[code]}: {size_change(before[code], after[code])}" for code in ranked]
        if len(sizes) > _MOST_SIZES_LISTED:
            sizes[_MOST_SIZES_LISTED:] = [tr("{count} more", count=len(sizes) - _MOST_SIZES_LISTED)]
        self.sizes.setText(", ".join(sizes) if outcome.error is None else "")
        smallest = ranked[-_MOST_COUNT_EDITORS:] if isinstance(value, dict) else []
        editable = {names[code]: int(before[code]) for code in smallest}
        if list(editable) != list(self.counts):
            self._make_count_editors(list(editable), largest=int(before.max(initial=1)))
        for name, editor in self.counts.items():
            editor.display(self._given_counts.get(name, editable[name]), None)

    def _make_count_editors(self, names: list[str], largest: int) -> None:
        while self._counts_form.rowCount():
            self._counts_form.removeRow(0)
        self.counts = {}
        for name, short_name in zip(names, shortened_apart(names, 14), strict=True):
            editor = _number_editor(Message("Rows of {name}", name=name), "integer", 0, 1e9, (0, largest))
            editor.changed.connect(partial(self._change_count, name))
            self._counts_form.addRow(label(short_name), editor)
            self.counts[name] = editor

    def _change_count(self, name: str, count: int) -> None:
        kept = {other: size for other, size in self._given_counts.items() if other in self.counts}
        self.changed.emit(kept | {name: count})


class AmountEditor(_ClassSizesEditor):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self.ratio = _number_editor(Message("Ratio of class sizes"), "number", 0.0001, 1, slider=(0.01, 1))
        self.percentage = _number_editor(
            Message("Percentage of each class"), "number", 0, 1e9, slider=(0, 500)
        )
        show_percent_sign(self.percentage.box)
        self.ratio.changed.connect(self.changed)
        self.percentage.changed.connect(
            lambda share: self.changed.emit(f"{round(share, 6):f}".rstrip("0").rstrip(".") + "%")
        )
        self.rare_part = QWidget()
        column(
            row(label(tr("Amount as")), self.form, grow=self.form), self.sizes, on=self.rare_part, spacing=3
        )
        self._ratio_hint = label(tr("1 makes the classes equal."), "muted", wrap=True)
        column(self.ratio, self._ratio_hint, self.percentage, self._counts_box, on=self, spacing=3)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        try:
            amount = Amount(value)
        except ValueError:
            amount = Amount()
        titles = tr("Ratio of class sizes"), tr("Percentage of each class"), tr("Rows for each class")
        self.form.offer(zip(titles, ("ratio", "percentage", "counts"), strict=True), amount.form)
        self.ratio.setVisible(amount.form == "ratio")
        self._ratio_hint.setVisible(amount.form == "ratio")
        self.percentage.setVisible(amount.form == "percentage")
        self.ratio.display(amount.root, None)
        if isinstance(amount.root, str):
            self.percentage.display(float(amount.root[:-1]), None)
        self._show_sizes(amount.root, outcome)

    def _change_form(self, form: str) -> None:
        percentage = "100%" if self._is_oversampling else "50%"
        self.changed.emit({"ratio": 1.0, "percentage": percentage, "counts": self._requested_counts}[form])


class SizesEditor(_ClassSizesEditor):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self._mean_size = 100
        self.number = _number_editor(Message("Rows in each class"), "integer", 1, 1e9)
        self.number.box.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 10) + 30)
        self.number.changed.connect(self.changed)
        column(self.form, self.number, self._counts_box, self.sizes, on=self, spacing=3)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        try:
            size = Sizes(value).root
        except ValueError:
            size = Sizes().root
        form = {dict: "counts", int: "number"}.get(type(size), "mean")
        titles = tr("The mean class size"), tr("A number of rows"), tr("Rows for each class")
        self.form.offer(zip(titles, ("mean", "number", "counts"), strict=True), form)
        self.number.setVisible(form == "number")
        self.number.display(size, None)
        self._show_sizes(size, outcome)
        if outcome is not None and (counts := outcome.after.counts).any():
            self._mean_size = round(counts[counts > 0].mean())

    def _change_form(self, form: str) -> None:
        self.changed.emit({"mean": "mean", "number": self._mean_size, "counts": self._requested_counts}[form])
