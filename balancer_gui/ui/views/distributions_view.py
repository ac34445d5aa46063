"""The Distributions tab: one column's histograms, and the same column under every normaliser."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QPushButton, QStackedWidget, QWidget

from ...edits.normaliser_steps import normalising_with
from ...engine.recipes.spec import Step
from ...engine.result import Result
from ...view_data.comparison import sides
from ...view_data.distributions import Distributions, distributions_of
from ...view_data.normaliser_gallery import gallery_of
from ...view_data.scatter.axes import axis_choices, axis_title
from ..plots.histogram_figure import HistogramFigure
from ..searching import Picker
from ..state.document import Document
from ..widgets import STRETCH, ReadOnlyTable, column, label, row, tooltip
from .gallery_page import GalleryPage
from .view import View


class DistributionsView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.shown: Distributions | None = None
        self._picked: str | None = None
        """Until the analyst picks one, it is the first column that a step changes."""
        self.column = Picker("Column", self._pick, letters=18)
        self.shares = QCheckBox("As shares")
        self.shares.setToolTip(tooltip("Give every outline the same area, to compare shapes and not sizes."))
        self.compare = QPushButton("Compare normalisers")
        self.compare.setCheckable(True)
        self.figure, self.summary, self.gallery = HistogramFigure(), ReadOnlyTable("Summary"), GalleryPage()
        self._pages, histograms = QStackedWidget(), QWidget()
        column(self.figure, self.summary, on=histograms).setStretch(0, 1)
        self._pages.addWidget(histograms)
        self._pages.addWidget(self.gallery)
        controls = row(label("Column"), self.column, self.shares, STRETCH, self.compare)
        column(controls, self._pages, on=self).setContentsMargins(0, 6, 0, 0)
        self.shares.toggled.connect(self._draw)
        self.figure.legend.changed.connect(self._draw)
        self.compare.toggled.connect(self.refresh)
        self.gallery.adopted.connect(self._adopt)
        document.opened.connect(partial(self._pick, None))
        document.opened.connect(self.figure.legend.show_all)

    def show_result(self, result: Result) -> None:
        numeric = result.last.number_names
        comparing = self.compare.isChecked() and bool(numeric)
        self.compare.setEnabled(bool(numeric))
        self.compare.setToolTip("" if numeric else "The table has no numeric feature to normalise.")
        drawable = [
            name for name in axis_choices(*sides(result, self.document.viewed)) if isinstance(name, str)
        ]
        names = (
            list(numeric)
            if comparing
            else sorted(drawable, key=lambda name: name not in result.last.real.numbers)
        )
        before, after = (side.stage.columns for side in sides(result, self.document.viewed))
        changed = (name for name in names if name in after and after[name] is not before.get(name))
        self.column.offer(
            [(axis_title(name, result.last), name) for name in names], self._picked or next(changed, None)
        )
        self._pages.setCurrentIndex(1 if comparing else 0)
        self._pages.setVisible(bool(names))
        self.shares.setEnabled(not comparing)
        if names and comparing:
            work = partial(gallery_of, result, self.document.plugins.catalogue, self.column.value)
            self.worker.submit(work, self.gallery.show_gallery)
        elif names:
            self.worker.submit(
                partial(distributions_of, result, self.document.viewed, self.column.value), self._show
            )

    def _pick(self, name: str | None) -> None:
        self._picked = name
        self.refresh()

    def _show(self, shown: Distributions) -> None:
        self.shown = shown
        self.summary.fill(shown.summary)
        self.summary.fit_height(max(self.height() // 110, 3))
        self._draw()

    def _draw(self) -> None:
        if self.shown is not None:
            self.figure.show_distributions(self.shown, self.shares.isChecked())

    def _adopt(self, name: str, step: Step) -> None:
        self._picked = name

        def adopt(result: Result) -> None:
            self.document.edit(
                normalising_with(result.recipe, result, name, step), "the choice of normaliser"
            )
            self.compare.setChecked(False)

        self.document.with_result(adopt)
