"""One column under every normaliser: a card for each, and a table of values."""

from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QWidget

from ...messages import in_quotes, rounded
from ...view_data.normaliser_gallery import Gallery, Variant
from ..theme import colours
from ..widgets import ReadOnlyTable, column, label, scroll_area, show_in, tooltip

_CARD_WIDTH = 172


class GalleryPage(QWidget):
    adopted = Signal(str, object)
    """The column, and the step."""

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Card] = []
        self._area, self._grid = scroll_area("Normalisers"), QGridLayout()
        self.values, self._caption = ReadOnlyTable("Values"), label(look="muted", wrap=True)
        layout = column(self._caption, self._area, self.values, on=self)
        layout.setStretch(1, 4)
        layout.setStretch(2, 3)

    def show_gallery(self, gallery: Gallery) -> None:
        self.cards, self._grid = [Card(variant) for variant in gallery.variants], QGridLayout()
        for card in self.cards:
            card.clicked.connect(partial(self.adopted.emit, gallery.column, card.variant.step))
        self._place_cards()
        show_in(self._area, self._grid, margin=0)
        self.values.fill(gallery.table())
        self._caption.setText(
            f"Click a normaliser to use it for {in_quotes(gallery.column)}. {gallery.caption}"
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_cards()

    def _place_cards(self) -> None:
        across = max((self.width() - 20) // (_CARD_WIDTH + 6), 1)
        for at, card in enumerate(self.cards):
            self._grid.removeWidget(card)
            self._grid.addWidget(card, *divmod(at, across))


class Card(QAbstractButton):
    def __init__(self, variant: Variant) -> None:
        super().__init__()
        self.variant = variant
        self.setAccessibleName(f"Use {', '.join(variant.title.splitlines())}")
        self.setToolTip(tooltip(variant.problem or variant.title))
        self.setEnabled(variant.step is not None and not variant.problem)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setMinimumWidth(_CARD_WIDTH)
        self.setFixedHeight(3 * self.fontMetrics().height() + 44)

    def paintEvent(self, event: QPaintEvent) -> None:
        look, variant, line = colours(), self.variant, self.fontMetrics().height()
        inside, flags = QRectF(self.rect()).adjusted(6, 3, -6, -3), Qt.AlignmentFlag
        with QPainter(self) as painter:
            painter.setBrush(QColor(look.paper))
            painter.setPen(
                QColor(
                    look.accent if self.isEnabled() and (self.underMouse() or self.hasFocus()) else look.line
                )
            )
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.setPen(QColor(look.ink))
            cut, width = Qt.TextElideMode.ElideRight, int(inside.width())
            lines = [self.fontMetrics().elidedText(text, cut, width) for text in variant.title.splitlines()]
            painter.drawText(inside, flags.AlignTop, "\n".join(lines))
            painter.setPen(QColor(look.muted))
            if variant.problem:
                painter.drawText(inside, flags.AlignBottom, "Cannot be used here")
                return
            painter.drawText(inside, flags.AlignBottom, rounded(variant.span[0], 4))
            painter.drawText(inside, flags.AlignBottom | flags.AlignRight, rounded(variant.span[1], 4))
            chart = inside.adjusted(0, 2 * line, 0, -line)
            colour, heights = QColor(look.classes[0] if variant.step else look.muted), variant.heights
            edges = chart.left() + chart.width() * (
                (variant.edges - variant.edges[0]) / np.ptp(variant.edges)
            )
            for (left, right), share in zip(pairwise(edges), heights / (heights.max() or 1), strict=True):
                height = max(chart.height() * share, 1) if share else 0
                painter.fillRect(
                    QRectF(left, chart.bottom() - height, max(right - left - 1, 1), height), colour
                )
