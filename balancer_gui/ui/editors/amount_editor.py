"""The editors for how large each class should become."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QFormLayout, QWidget

from ...api.resampling.amounts import Amount, Sizes
from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...messages import Message, shortened_apart
from ..searching import Picker
from ..widgets import column, label, row
from .basic_editors import Editor, NumberEditor

_FORMS = {
    "Ratio of class sizes": "ratio",
    "Percentage of each class": "percentage",
    "Count for each class": "counts",
}
_SIZE_FORMS = {"Mean of the classes": "mean", "One number of rows": "one", "Count for each class": "counts"}
_MOST_CLASSES = 30
_MOST_SIZES = 8


class _ClassSizesEditor(Editor):
    """A choice of forms, of which one is a count for each class, above the sizes that it comes to."""

    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._named: dict[str, int] = {}
        self._asked: dict[str, int] = {}
        self._grows = True
        self.form = Picker(f"{option.title} as", self._change_form, letters=14)
        self.counts: dict[str, NumberEditor] = {}
        self._counts_box, self._counts_form = QWidget(), QFormLayout()
        column(self._counts_form, on=self._counts_box)
        self.sizes = label(look="muted", wrap=True)
        self._heading = row(label(str(option.title)), self.form)
        self._heading.setStretch(1, 1)

    def _lay_out(self, *editors: QWidget) -> None:
        column(self._heading, *editors, self._counts_box, self.sizes, on=self).setSpacing(3)

    def _change_form(self, form: str) -> None:
        raise NotImplementedError

    def _show_counts(self, value: object, outcome: Outcome | None) -> None:
        self._counts_box.setVisible(isinstance(value, dict))
        self._named = value if isinstance(value, dict) else {}
        if outcome is not None:
            self._show_sizes(outcome, with_editors=isinstance(value, dict))

    def _show_sizes(self, outcome: Outcome, with_editors: bool) -> None:
        names, before = outcome.before.class_names, outcome.before.counts
        asked = before if outcome.fitted.asked is None else outcome.fitted.asked
        ranked = [label for label in np.argsort(-before, kind="stable") if before[label]]
        self._asked = {names[j]: int(asked[j]) for j in ranked if asked[j] != before[j]}
        self._grows = not (asked < before).any()
        short = shortened_apart(names, 20)
        sizes = [
            f"{short[j]}: {before[j]:,}" + (f" → {asked[j]:,}" if asked[j] != before[j] else "")
            for j in ranked
        ]
        if len(sizes) > _MOST_SIZES:
            sizes[_MOST_SIZES:] = [f"{len(sizes) - _MOST_SIZES:,} more"]
        self.sizes.setText(", ".join(sizes) if outcome.error is None else "")
        had = {names[j]: int(before[j]) for j in ranked[-_MOST_CLASSES:]} if with_editors else {}
        if list(had) != list(self.counts):
            self._make_count_editors(had, top=int(before.max(initial=1)))
        for name, editor in self.counts.items():
            editor.display(self._named.get(name, had[name]), None)

    def _make_count_editors(self, had: dict[str, int], top: int) -> None:
        while self._counts_form.rowCount():
            self._counts_form.removeRow(0)
        self.counts = {}
        for name, short in zip(had, shortened_apart(list(had), 14), strict=True):
            editor = NumberEditor(
                Option("", Message(f"Rows of {name}"), Message(""), "integer", 0, (), 0, 1e9, slider=(0, top))
            )
            editor.changed.connect(partial(self._change_count, name))
            self._counts_form.addRow(label(short), editor)
            self.counts[name] = editor

    def _change_count(self, name: str, count: int) -> None:
        self.changed.emit(
            {other: n for other, n in self._named.items() if other in self.counts} | {name: count}
        )


class AmountEditor(_ClassSizesEditor):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self.ratio = NumberEditor(
            Option("", Message("Ratio"), Message(""), "number", 1, (), 0.0001, 1, slider=(0.01, 1))
        )
        self.percentage = NumberEditor(
            Option("", Message("Percentage"), Message(""), "number", 100, (), 0, 1e9, slider=(0, 500))
        )
        self.percentage.box.setSuffix("%")
        self.ratio.changed.connect(self.changed)
        self.percentage.changed.connect(
            lambda share: self.changed.emit(f"{round(share, 6):f}".rstrip("0").rstrip(".") + "%")
        )
        self._lay_out(self.ratio, self.percentage)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        try:
            amount = Amount(value)
        except ValueError:
            amount = Amount()
        self.form.offer(_FORMS.items(), amount.form)
        self.ratio.setVisible(amount.form == "ratio")
        self.percentage.setVisible(amount.form == "percentage")
        self.ratio.display(amount.root, None)
        if isinstance(amount.root, str):
            self.percentage.display(float(amount.root[:-1]), None)
        self._show_counts(amount.root, outcome)

    def _change_form(self, form: str) -> None:
        percentage = "100%" if self._grows else "50%"
        self.changed.emit({"ratio": 1.0, "percentage": percentage, "counts": self._asked}[form])


class SizesEditor(_ClassSizesEditor):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self._usual = 100
        self.number = NumberEditor(
            Option("", Message("Rows in each class"), Message(""), "integer", 100, (), 1, 1e9)
        )
        self.number.box.setSuffix(" rows")
        self.number.box.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 14))
        self.number.changed.connect(self.changed)
        self._lay_out(self.number)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        try:
            size = Sizes(value).root
        except ValueError:
            size = Sizes().root
        form = "counts" if isinstance(size, dict) else "one" if isinstance(size, int) else "mean"
        self.form.offer(_SIZE_FORMS.items(), form)
        self.number.setVisible(form == "one")
        self.number.display(size, None)
        self._show_counts(size, outcome)
        if outcome is not None and (counts := outcome.after.counts).any():
            self._usual = round(counts[counts > 0].mean())

    def _change_form(self, form: str) -> None:
        self.changed.emit({"mean": "mean", "one": self._usual, "counts": self._asked}[form])
