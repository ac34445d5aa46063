"""Shows Distributions: histograms, class rates, box plots, correlations, or normalisers to pick from."""

from functools import partial
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QGridLayout, QPushButton, QStackedWidget, QWidget

from ...edits.normaliser_steps import with_normaliser
from ...engine.recipes.spec import Step
from ...engine.result import Result
from ...engine.stages.stage import Stage
from ...messages import Message, Text, shortened, tr
from ...numerics.progress import Progress
from ...view_data.box_plots import BoxPlots, box_plots_of
from ...view_data.class_rates import ClassRates, class_rates_of, rate_columns
from ...view_data.comparison import sides
from ...view_data.correlations import Correlations, correlations_of
from ...view_data.descriptives import descriptives_of
from ...view_data.distributions import Distributions, distributions_of
from ...view_data.normaliser_gallery import Gallery, Variant, gallery_of
from ...view_data.scatter.axes import axis_choices, axis_title
from ..grids import ReadOnlyTable
from ..plots.box_chart import BoxChart
from ..plots.correlation_chart import CorrelationChart
from ..plots.histogram_figure import HistogramFigure
from ..plots.rate_chart import RateChart
from ..searching import Picker
from ..state.document import Document
from ..theme import colours
from ..widgets import STRETCH, column, label, row, scroll_area, show_in, tooltip
from .view import View

Chart: TypeAlias = Literal["histograms", "rates", "boxes", "correlations"]
_Described: TypeAlias = tuple[Distributions, list[list[Text]], Text]
"""These are a column's histograms, its table of figures, and a note on the rows in that table."""

_CHARTS: dict[Chart, Message] = {
    "histograms": Message("Histograms"),
    "rates": Message("Class rate"),
    "boxes": Message("Box plots"),
    "correlations": Message("Correlations"),
}
_Align = Qt.AlignmentFlag
_CARD_WIDTH = 172


class GalleryPage(QWidget):
    adopted = Signal(str, object)
    """It carries the column's name, and the step of the card that was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Card] = []
        self._area = scroll_area(tr("Normalising methods"))
        self._grid = QGridLayout()
        self.values = ReadOnlyTable(tr("Normalised values"))
        self._caption = label(style="muted", wrap=True)
        layout = column(self._caption, self._area, self.values, on=self)
        layout.setStretch(1, 4)
        layout.setStretch(2, 3)

    def show_gallery(self, gallery: Gallery) -> None:
        self.cards = [Card(variant) for variant in gallery.variants]
        self._grid = QGridLayout()
        for card in self.cards:
            card.clicked.connect(partial(self.adopted.emit, gallery.column, card.variant.step))
        self._place_cards()
        show_in(self._area, self._grid, margin=0)
        self.values.fill(gallery.table())
        hint = Message("Click a method to normalise {column!q} with it.", column=gallery.column)
        self._caption.setText(str(Message.join([hint, gallery.caption])))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_cards()

    def _place_cards(self) -> None:
        across = max((self.width() - 20) // (_CARD_WIDTH + 6), 1)
        for index, card in enumerate(self.cards):
            self._grid.removeWidget(card)
            self._grid.addWidget(card, *divmod(index, across))


class Card(QAbstractButton):
    def __init__(self, variant: Variant) -> None:
        super().__init__()
        self.variant = variant
        self._lines = str(variant.title).splitlines()
        self.setAccessibleName(tr("Use {method}", method=", ".join(self._lines)))
        self.setToolTip(tooltip(variant.problem or variant.title))
        self.setEnabled(variant.step is not None and not variant.problem)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setMinimumWidth(_CARD_WIDTH)
        self.setFixedHeight(3 * self.fontMetrics().height() + 44)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        inside = QRectF(self.rect()).adjusted(6, 3, -6, -3)
        is_active = self.isEnabled() and (self.underMouse() or self.hasFocus())
        with QPainter(self) as painter:
            painter.setBrush(QColor(theme.paper))
            painter.setPen(QColor(theme.accent if is_active else theme.line))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.setPen(QColor(theme.ink))
            elided = self.fontMetrics().elidedText
            lines = [elided(text, Qt.TextElideMode.ElideRight, int(inside.width())) for text in self._lines]
            painter.drawText(inside, _Align.AlignTop, "\n".join(lines))
            painter.setPen(QColor(theme.muted))
            if self.variant.problem:
                painter.drawText(inside, _Align.AlignBottom, tr("Cannot be used here"))
            else:
                self._paint_histogram(painter, inside)

    def _paint_histogram(self, painter: QPainter, inside: QRectF) -> None:
        variant = self.variant
        for side, value in zip((_Align.AlignLeft, _Align.AlignRight), variant.span, strict=True):
            painter.drawText(inside, _Align.AlignBottom | side, tr("{value:.4r}", value=value))
        chart = inside.adjusted(0, 2 * self.fontMetrics().height(), 0, -self.fontMetrics().height())
        colour = QColor(colours().ink if variant.step else colours().muted)
        edges = chart.left() + chart.width() * ((variant.edges - variant.edges[0]) / np.ptp(variant.edges))
        shares = variant.heights / (variant.heights.max() or 1)
        for (left, right), share in zip(pairwise(edges), shares, strict=True):
            height = max(chart.height() * share, 1) if share else 0
            painter.fillRect(QRectF(left, chart.bottom() - height, max(right - left - 1, 1), height), colour)


def _first_changed(names: list[str], before: Stage, after: Stage) -> str | None:
    kept = (name for name in names if name in after.columns)
    return next((name for name in kept if after.columns[name] is not before.columns.get(name)), None)


def _described(result: Result, step: int | None, name: str, progress: Progress) -> _Described:
    histograms = distributions_of(result, step, name, progress.part(0, 0.5))
    figures = descriptives_of(result, step, [name], progress.part(0.5, 1))
    table = figures.number_table() or figures.category_table()
    return histograms, table, Message.join(figures.notes)


class DistributionsView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.shown: Distributions | None = None
        self._picked: str | None = None
        """Until the analyst picks a column, the first one that a step changes is shown."""
        self._picked_class: str | None = None
        self.chart = Picker(tr("Show"), self.show_chart)
        self.chart.offer([(title, chart) for chart, title in _CHARTS.items()], "histograms")
        self.column = Picker(tr("Column"), self._pick, letters=18)
        self.rate_class = Picker(tr("Class"), self._pick_class)
        self._column_label = label(tr("Column"))
        self._class_label = label(tr("Class"))
        self.shares = QCheckBox(tr("Show percentages"))
        hint = tr("Shows percentages within each group, so that you can compare groups of different sizes.")
        self.shares.setToolTip(tooltip(hint))
        self.compare = QPushButton(tr("Compare normalising methods"))
        self.compare.setCheckable(True)
        self.figure = HistogramFigure()
        self.rates = RateChart()
        self.boxes = BoxChart()
        self.correlations = CorrelationChart()
        self.summary = ReadOnlyTable(tr("Summary statistics"))
        self._note = label(style="muted", wrap=True)
        self.gallery = GalleryPage()
        self._pages = QStackedWidget()
        for page in (self.figure, self.rates, self.boxes, self.correlations, self.gallery):
            self._pages.addWidget(page)
        pickers = (self.chart, self._column_label, self.column, self._class_label, self.rate_class)
        controls = row(label(tr("Show")), *pickers, self.shares, STRETCH, self.compare)
        layout = column(controls, self._pages, self.summary, self._note, on=self, grow=self._pages)
        layout.setContentsMargins(0, 6, 0, 0)
        self._show_controls()
        self.shares.toggled.connect(self._draw)
        self.figure.legend.changed.connect(self._draw)
        self.compare.toggled.connect(self.refresh)
        self.gallery.adopted.connect(self._adopt)
        document.opened.connect(self._forget_picks)
        document.opened.connect(self.figure.legend.show_all)

    @property
    def picture(self) -> QWidget:
        """Return the figure on show."""
        return self._pages.currentWidget() or self.figure

    def show_chart(self, chart: Chart) -> None:
        self.chart.offer([(title, value) for value, title in _CHARTS.items()], chart)
        self._show_controls()
        self.refresh()

    def show_result(self, result: Result) -> None:
        step = self.document.viewed_step
        if self.chart.value == "histograms":
            self._start_histograms(result)
        elif self.chart.value == "rates":
            self._start_rates(result)
        elif self.chart.value == "boxes":
            self.worker.submit(partial(box_plots_of, result, step), self._show_boxes)
        else:
            self.worker.submit(partial(correlations_of, result, step), self._show_correlations)

    def _show_controls(self) -> None:
        chart = self.chart.value
        for control in (self._column_label, self.column):
            control.setVisible(chart in ("histograms", "rates"))
        for control in (self._class_label, self.rate_class):
            control.setVisible(chart == "rates")
        self.shares.setVisible(chart == "histograms")
        self.compare.setVisible(chart == "histograms")

    def _show_page(self, page: QWidget, table: list[list[Text]], note: Text = "") -> None:
        """Show a chart together with its own figures."""
        self._pages.setCurrentWidget(page)
        self._pages.show()
        self.summary.fill(table)
        self.summary.fit_height(max(self.height() // (110 if page is self.figure else 150), 3))
        self.summary.setMinimumHeight(min(self.summary.height(), 3 * self.fontMetrics().height()))
        self.summary.setVisible(len(table) > 1)
        self._note.setText(str(note))
        self._note.setVisible(len(table) > 1 and bool(note))

    def _show_nothing(self) -> None:
        self.worker.cancel()
        self._pages.hide()
        self.summary.hide()
        self._note.hide()

    def _start_rates(self, result: Result) -> None:
        columns = rate_columns(result)
        self.column.offer([(shortened(column.title), column.name) for column in columns], self._picked)
        if columns:
            work = partial(class_rates_of, result, self.column.value, class_name=self._picked_class)
            self.worker.submit(work, partial(self._show_rates, result.last.class_names))
        else:
            self._show_nothing()

    def _show_rates(self, classes: tuple[str, ...], rates: ClassRates) -> None:
        self.rate_class.offer([(shortened(name), name) for name in classes if name], rates.class_name)
        self.rate_class.setEnabled(bool(rates.groups))
        self.rates.show_rates(rates)
        self._show_page(self.rates, rates.table())

    def _show_boxes(self, boxes: BoxPlots) -> None:
        self.boxes.show_boxes(boxes)
        self._show_page(self.boxes, boxes.table())

    def _show_correlations(self, correlations: Correlations) -> None:
        self.correlations.show_correlations(correlations)
        self._show_page(self.correlations, correlations.table())

    def _start_histograms(self, result: Result) -> None:
        numeric = result.last.number_names
        comparing = self.compare.isChecked() and bool(numeric)
        self.compare.setEnabled(bool(numeric))
        self.compare.setToolTip("" if numeric else tr("The table has no numeric features to normalise."))
        before, after = sides(result, self.document.viewed_step)
        names = list(numeric)
        if not comparing:
            names = [name for name in axis_choices(before, after) if isinstance(name, str)]
            names.sort(key=lambda name: name not in result.last.real.numbers)
        choices = [(axis_title(name, result.last), name) for name in names]
        self.column.offer(choices, self._picked or _first_changed(names, before.stage, after.stage))
        self.shares.setEnabled(not comparing)
        name = self.column.value
        if not names:
            self._show_nothing()
        elif comparing:
            self._show_page(self.gallery, [])
            work = partial(gallery_of, result, self.document.plugins.catalogue, name)
            self.worker.submit(work, self.gallery.show_gallery)
        else:
            self.worker.submit(partial(_described, result, self.document.viewed_step, name), self._show)

    def _pick(self, name: str | None) -> None:
        self._picked = name
        self.refresh()

    def _pick_class(self, name: str) -> None:
        self._picked_class = name
        self.refresh()

    def _forget_picks(self) -> None:
        self._picked_class = None
        self._pick(None)

    def _show(self, described: _Described) -> None:
        self.shown, table, note = described
        self._show_page(self.figure, table, note)
        self._draw()

    def _draw(self) -> None:
        if self.shown is not None:
            self.figure.show_distributions(self.shown, self.shares.isChecked())

    def _adopt(self, name: str, step: Step) -> None:
        self._picked = name

        def adopt(result: Result) -> None:
            recipe = with_normaliser(result.recipe, result, name, step)
            self.document.edit(recipe, tr("the choice of normalising method"))
            self.compare.setChecked(False)

        self.document.with_result(adopt)
