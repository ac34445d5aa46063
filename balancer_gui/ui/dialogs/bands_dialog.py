"""Asks how to cut a numeric column into named ranges (bands), and returns a formula for the new column."""

from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QLayout, QLineEdit, QToolButton, QWidget

from ...edits.formula_writing import bands_formula, suggested_limits
from ...engine.stages.preparer_input import column_in
from ...engine.stages.stage import Stage
from ...messages import Message, Refusal, shortened, tr
from ...numerics.arrays import Floats
from ..editors.typed_values import editable_text, parse_number
from ..widgets import AnswerDialog, button, column, label, named, row, tool_button
from ..workers import Worker
from .sizing import fit_to_content

_DEFAULT_NAMES = ("low", "middle", "high")
"""They become values in the table, so they are not translated."""
_MOST_BANDS = 15
_ABOUT = Message("A value that equals a limit goes into the higher band.")


class BandRow(NamedTuple):
    name: QLineEdit
    start: QLabel
    limit: QLineEdit
    """This is where the next band starts. The last band's is hidden."""
    rows: QLabel
    remove: QToolButton


class BandsDialog(AnswerDialog):
    chosen = Signal(str, str)
    """This gives the new column's name and its formula."""

    def __init__(self, parent: QWidget, stage: Stage, name: str) -> None:
        super().__init__(parent, tr("Cut {name:.60t} into bands", name=name))
        self._stage = stage
        self._source = name
        self._sorted: Floats | None = None
        self.bands: list[BandRow] = []
        self.name = named(QLineEdit(_free_name(f"{name}_band", stage)), tr("Name of the new column"))
        self.name.textChanged.connect(self._check)
        self.about = label(_ABOUT, "muted", wrap=True)
        self.problem = label("", "alarm", wrap=True)
        self.problem.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.add = button(tr("Add a band"), self._add_band)
        self.ok = button(tr("Add the column"), self._finish, primary=True)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(14)
        self._grid.setVerticalSpacing(2)
        for position, title in enumerate([tr("Band name"), tr("Lower limit"), tr("Upper limit")]):
            self._grid.addWidget(label(title, "heading"), 0, position)
        self._grid.setColumnMinimumWidth(0, 190)
        self._grid.setColumnMinimumWidth(1, 110)
        self._grid.setColumnMinimumWidth(3, 110)
        parts = (row(label(tr("Name of the new column")), self.name), self.about, self._grid, self.problem)
        layout = column(*parts, self.button_row(self.ok, self.add), on=self, margin=14, spacing=10)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        for band, limit in zip(_DEFAULT_NAMES, [*suggested_limits(stage, name), None], strict=True):
            self.bands.append(self._new_band(band, limit))
        self._lay_out()
        self.bands[0].limit.setFocus()
        self.bands[0].limit.selectAll()
        worker = Worker(self)
        self.finished.connect(worker.cancel)
        worker.submit(lambda _: _sorted_numbers(stage, name), self._show_range, self.problem.setText)

    def _new_band(self, name: str, limit: float | None) -> BandRow:
        band = BandRow(
            QLineEdit(name, self),
            label(),
            QLineEdit(editable_text(limit), self),
            label(style="muted"),
            tool_button("remove", tr("Remove the band"), lambda: self._remove(band)),
        )
        band.limit.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 11))
        band.rows.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        band.name.textEdited.connect(self._check)
        band.limit.textEdited.connect(self._check)
        return band

    def _lay_out(self) -> None:
        previous: QWidget = self.name
        for number, band in enumerate(self.bands, 1):
            named(band.name, tr("Name of band {number}", number=number))
            named(band.limit, tr("Upper limit of band {number}", number=number))
            named(band.remove, tr("Remove band {number}", number=number))
            for position, part in enumerate(band):
                self._grid.removeWidget(part)
                self._grid.addWidget(part, number, position)
            for part in (band.name, band.limit, band.remove):
                self.setTabOrder(previous, part)
                previous = part
            band.limit.setVisible(band is not self.bands[-1])
            band.remove.setEnabled(len(self.bands) > 2)
        self.add.setEnabled(len(self.bands) < _MOST_BANDS)
        self._check()
        fit_to_content(self)

    def _add_band(self) -> None:
        """Split the top band, as far above the last limit as that is above the limit before it."""
        try:
            *_, before, last = [0, *self._limits()]
            limit = editable_text(float(f"{last + (abs(last - before) or 1):.12g}"))
        except Refusal:
            limit = ""
        taken = {band.name.text() for band in self.bands}
        names = (f"band {number}" for number in count(len(self.bands) + 1))
        self.bands[-1].limit.setText(limit)
        self.bands.append(self._new_band(next(name for name in names if name not in taken), None))
        self._lay_out()
        self.bands[-2].limit.setFocus()
        self.bands[-2].limit.selectAll()

    def _remove(self, band: BandRow) -> None:
        self.bands.remove(band)
        for part in band:
            self._grid.removeWidget(part)
            part.hide()
            part.deleteLater()
        self._lay_out()

    def _show_range(self, numbers: Floats) -> None:
        self._sorted = numbers
        if len(numbers):
            template = Message("The values of {name!q} range from {low:.10g} to {high:.10g}.")
            span = tr(template, name=self._source, low=numbers[0], high=numbers[-1])
            self.about.setText(f"{span} {_ABOUT}")
        self._check()

    def _check(self) -> None:
        starts = [shortened(band.limit.text().strip(), 16) or "…" for band in self.bands[:-1]]
        for band, start in zip(self.bands, ["", *starts], strict=True):
            band.start.setText(start)
            band.rows.clear()
        try:
            self._show_sizes(self._limits())
            self._check_names()
            self.problem.clear()
        except Refusal as refusal:
            self.problem.setText(str(refusal.message))
        self.ok.setEnabled(not self.problem.text())

    def _limits(self) -> list[float]:
        typed = [band.limit.text() for band in self.bands[:-1]]
        if not all(text.strip() for text in typed):
            raise Refusal.of("no_band_limit", "Type an upper limit in every box.")
        limits = [parse_number(text) for text in typed]
        for lower, upper in pairwise(limits):
            if upper <= lower:
                template = Message("The limits must increase, but {upper} is not larger than {lower}.")
                raise Refusal.of(
                    "limits_not_rising", template, upper=editable_text(upper), lower=editable_text(lower)
                )
        return limits

    def _show_sizes(self, limits: list[float]) -> None:
        if self._sorted is not None:
            ends = [0, *np.searchsorted(self._sorted, np.array(limits, float)), len(self._sorted)]
            for band, size in zip(self.bands, np.diff(ends), strict=True):
                band.rows.setText(tr("{count:# row|# rows}", count=size))

    def _check_names(self) -> None:
        if not (name := self.name.text().strip()):
            raise Refusal.of("no_column_name", "Type a name for the new column.")
        if name in self._stage.columns:
            template = Message("The table already has a column named {name!q}. Type another name.")
            raise Refusal.of("column_exists", template, name=name)
        if not all(band.name.text().strip() for band in self.bands):
            raise Refusal.of("no_band_name", "Type a name for each band.")

    def _finish(self) -> None:
        names = [band.name.text().strip() for band in self.bands]
        self.answer(self.name.text().strip(), bands_formula(self._source, self._limits(), names))


def _free_name(wanted: str, stage: Stage) -> str:
    names = (wanted if index == 1 else f"{wanted}_{index}" for index in count(1))
    return next(name for name in names if name not in stage.columns)


def _sorted_numbers(stage: Stage, name: str) -> Floats:
    blocks = (stage.real, stage.test, stage.new)
    numbers = np.concatenate([column_in(stage, block, name).numbers for block in blocks])
    return np.sort(numbers[~np.isnan(numbers)])
