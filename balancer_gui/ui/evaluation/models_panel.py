"""Shows a comparison of models: the recommended model, one table of scores, and the ROC and PR curves."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSignalBlocker
from PySide6.QtWidgets import QWidget

from ...evaluation.model_comparison import ModelComparison
from ...messages import Text, tr
from ..grids import ReadOnlyTable
from ..plots.score_curves import ModelCurvesFigure
from ..widgets import button, column, label, row

_MOST_ROWS = 5
_CURVES_HEIGHT = 190


class ModelsPanel(QWidget):
    def __init__(self, choose: Callable[[str], None]) -> None:
        """`choose` is given the recommended model's id."""
        super().__init__()
        self._choose = choose
        self.comparison: ModelComparison | None = None
        self.warnings = label(style="alarm", wrap=True)
        self.advice = label(style="heading", wrap=True)
        self.use = button("", self._use_recommended, primary=True)
        self.table = ReadOnlyTable(tr("Scores of the models"))
        self.roc = ModelCurvesFigure(is_roc=True)
        self.precision_recall = ModelCurvesFigure(is_roc=False)
        self._method = label(style="muted", wrap=True)
        curves = row(self.roc, self.precision_recall)
        for position, plot in enumerate((self.roc, self.precision_recall)):
            plot.setFixedHeight(_CURVES_HEIGHT)
            curves.setStretch(position, 1)
        advice = row(self.advice, self.use, spacing=18, grow=self.advice)
        column(self.warnings, advice, self.table, curves, self._method, on=self)
        self.table.currentCellChanged.connect(self._draw_curves)

    def show_comparison(self, comparison: ModelComparison) -> None:
        self.comparison = comparison
        self.advice.setText(str(comparison.recommendation))
        self._method.setText(str(comparison.method))
        with QSignalBlocker(self.table):
            self.table.fill(comparison.table())
            self.table.fit_height(_MOST_ROWS)
            self.table.selectRow(comparison.rows.index(comparison.recommended))
        self._draw_curves()

    def follow(self, model: str, why_outdated: Text) -> None:
        """Offer the recommended model, unless it is chosen already or the scores are out of date."""
        if self.comparison is None:
            return
        is_chosen = model == self.comparison.recommended.model.entry.id
        self.use.setText(tr("This model is selected") if is_chosen else tr("Use this model"))
        self.use.setEnabled(not is_chosen and not why_outdated)
        warnings = [str(why_outdated), *(note.text for note in self.comparison.warnings)]
        self.warnings.setText(" ".join(filter(None, warnings)))
        self.warnings.setVisible(bool(self.warnings.text()))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._draw_curves()

    def _use_recommended(self) -> None:
        if self.comparison is not None:
            self._choose(self.comparison.recommended.model.entry.id)

    def _draw_curves(self) -> None:
        if self.comparison is not None:
            selected = self.comparison.rows[max(self.table.currentRow(), 0)]
            for plot in (self.roc, self.precision_recall):
                plot.show_models(self.comparison, selected)
