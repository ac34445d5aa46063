"""Parting a number column into named bands."""

from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QGridLayout, QLabel, QLayout, QLineEdit, QToolButton, QWidget

from ...edits.formula_writing import bands_formula, first_limits
from ...engine.stages.batches import column_in
from ...engine.stages.stage import Stage
from ...messages import Refusal, counted, quoted, shortened
from ...numerics.arrays import Floats
from ..editors.typed_values import as_typed, typed_number
from ..widgets import STRETCH, button, column, label, named, row, tool_button
from ..workers import Worker

_FIRST_NAMES = ("low", "middle", "high")
_MOST_BANDS = 15
_ABOUT = "A value that is exactly on a limit goes into the higher band."


@dataclass(frozen=True)
class BandRow:
    name: QLineEdit
    start: QLabel
    limit: QLineEdit
    """Where the next band starts. The last band's is hidden."""
    rows: QLabel
    remove: QToolButton

    @property
    def parts(self) -> tuple[QWidget, ...]:
        return self.name, self.start, self.limit, self.rows, self.remove


class BandsDialog(QDialog):
    chosen = Signal(str, str)
    """The new column's name, and its formula."""

    def __init__(self, parent: QWidget, stage: Stage, name: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Bands of {shortened(name)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._stage, self._source = stage, name
        self._sorted: Floats | None = None
        self.bands: list[BandRow] = []
        self.name = named(QLineEdit(_free_name(f"{name}_band", stage)), "Name of the new column")
        self.name.textChanged.connect(self._check)
        self.about, self.problem = label(_ABOUT, "muted", wrap=True), label("", "alarm", wrap=True)
        self.problem.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.add = button("Add a band", self._add_band)
        self.ok = button("Add the column", self._finish, primary=True)
        self.ok.setDefault(True)
        self._grid = QGridLayout()
        self._grid.setColumnMinimumWidth(0, 150)
        self._grid.setColumnMinimumWidth(1, 170)
        self._grid.setColumnMinimumWidth(3, 90)
        layout = column(
            row(label("New column"), self.name),
            self.about,
            self._grid,
            self.problem,
            row(self.add, STRETCH, button("Cancel", self.reject), self.ok),
            on=self,
            margin=14,
        )
        layout.setSpacing(10)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        for band, limit in zip(_FIRST_NAMES, [*first_limits(stage, name), None], strict=True):
            self.bands.append(self._new_band(band, limit))
        self._lay_out()
        self.bands[0].limit.setFocus()
        self.bands[0].limit.selectAll()
        worker = Worker(self)
        self.finished.connect(worker.cancel)
        worker.submit(lambda _: _sorted_numbers(stage, name), self._keep, self.problem.setText)

    def _new_band(self, name: str, limit: float | None) -> BandRow:
        band = BandRow(
            named(QLineEdit(name, self), "Name of the band"),
            label(),
            named(QLineEdit(as_typed(limit), self), "Limit"),
            label(look="muted"),
            tool_button("remove", "Remove the band", lambda: self._remove(band)),
        )
        band.limit.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 11))
        for text in (band.start, band.rows):
            text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        band.name.textEdited.connect(self._check)
        band.limit.textEdited.connect(self._check)
        return band

    def _lay_out(self) -> None:
        previous: QWidget = self.name
        for at, band in enumerate(self.bands):
            for position, part in enumerate(band.parts):
                self._grid.removeWidget(part)
                self._grid.addWidget(part, at, position)
            for part in (band.name, band.limit, band.remove):
                self.setTabOrder(previous, part)
                previous = part
            band.limit.setVisible(band is not self.bands[-1])
            band.remove.setEnabled(len(self.bands) > 2)
        self.add.setEnabled(len(self.bands) < _MOST_BANDS)
        self._check()

    def _add_band(self) -> None:
        """It parts the top band, as far above the last limit as that is above the one before."""
        try:
            *_, before, last = [0, *self._limits()]
            limit = as_typed(float(f"{last + (abs(last - before) or 1):.12g}"))
        except Refusal:
            limit = ""
        taken = {band.name.text() for band in self.bands}
        name = next(name for at in count(len(self.bands) + 1) if (name := f"band {at}") not in taken)
        self.bands[-1].limit.setText(limit)
        self.bands.append(self._new_band(name, None))
        self._lay_out()
        self.bands[-2].limit.setFocus()
        self.bands[-2].limit.selectAll()

    def _remove(self, band: BandRow) -> None:
        self.bands.remove(band)
        for part in band.parts:
            self._grid.removeWidget(part)
            part.hide()
            part.deleteLater()
        self._lay_out()

    def _keep(self, numbers: Floats) -> None:
        self._sorted = numbers
        if len(numbers):
            low, high = (f"{number:.10g}" for number in numbers[[0, -1]])
            self.about.setText(f"{quoted([self._source])} runs from {low} to {high}. {_ABOUT}")
        self._check()

    def _check(self) -> None:
        starts = [shortened(band.limit.text().strip(), 16) or "…" for band in self.bands[:-1]]
        words = ["below", *(f"from {start} to below" for start in starts[:-1]), f"{starts[-1]} and above"]
        for band, text in zip(self.bands, words, strict=True):
            band.start.setText(text)
            band.rows.clear()
        try:
            self._show_sizes(self._limits())
            self._check_names()
            self.problem.clear()
        except Refusal as refusal:
            self.problem.setText(str(refusal))
        self.ok.setEnabled(not self.problem.text())

    def _limits(self) -> list[float]:
        typed = [band.limit.text() for band in self.bands[:-1]]
        if not all(text.strip() for text in typed):
            raise Refusal("Type a limit for each band.")
        limits = [typed_number(text) for text in typed]
        for lower, upper in pairwise(limits):
            if upper <= lower:
                raise Refusal(f"The limits must rise, but {as_typed(upper)} comes after {as_typed(lower)}.")
        return limits

    def _show_sizes(self, limits: list[float]) -> None:
        if self._sorted is not None:
            ends = [0, *np.searchsorted(self._sorted, np.array(limits, float)), len(self._sorted)]
            for band, size in zip(self.bands, np.diff(ends), strict=True):
                band.rows.setText(counted(size, "row"))

    def _check_names(self) -> None:
        if not (name := self.name.text().strip()):
            raise Refusal("Type a name for the new column.")
        if name in self._stage.columns:
            raise Refusal(f"The table already has a column {quoted([name])}. Type another name.")
        if not all(band.name.text().strip() for band in self.bands):
            raise Refusal("Type a name for each band.")

    def _finish(self) -> None:
        names = [band.name.text().strip() for band in self.bands]
        answer = self.name.text().strip(), bands_formula(self._source, self._limits(), names)
        self.accept()
        self.chosen.emit(*answer)


def _free_name(wanted: str, stage: Stage) -> str:
    names = (wanted if at == 1 else f"{wanted}_{at}" for at in count(1))
    return next(name for name in names if name not in stage.columns)


def _sorted_numbers(stage: Stage, name: str) -> Floats:
    blocks = (stage.real, stage.test, stage.new)
    numbers = np.concatenate([column_in(stage, block, name).numbers for block in blocks])
    return np.sort(numbers[~np.isnan(numbers)])
