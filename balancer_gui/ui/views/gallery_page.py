"""One column under every normaliser: a card for each, and a table of values."""

from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QWidget

from ...api.phrases import rounded
from ...insight.plots.normaliser_gallery import Exhibit, Gallery
from ..theme import colours
from ..widgets import Figures, column, label, scrolling, show_in, tip

_CARD_WIDTH = 172


class GalleryPage(QWidget):
    adopted = Signal(str, object)
    """The column, and the step."""

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Card] = []
        self._area, self._grid = scrolling("Normalisers"), QGridLayout()
        self.values, self._caption = Figures("Values"), label(look="muted", wrap=True)
        layout = column(self._caption, self._area, self.values, on=self)
        layout.setStretch(1, 4)
        layout.setStretch(2, 3)

    def show_gallery(self, gallery: Gallery) -> None:
        self.cards, self._grid = [Card(exhibit) for exhibit in gallery.exhibits], QGridLayout()
        for card in self.cards:
            card.clicked.connect(partial(self.adopted.emit, gallery.column, card.exhibit.step))
        self._place_cards()
        show_in(self._area, self._grid, margin=0)
        self.values.fill(gallery.table())
        self._caption.setText(f"Click a normaliser to use it for '{gallery.column}'. {gallery.caption}")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_cards()

    def _place_cards(self) -> None:
        across = max((self.width() - 20) // (_CARD_WIDTH + 6), 1)
        for at, card in enumerate(self.cards):
            self._grid.removeWidget(card)
            self._grid.addWidget(card, *divmod(at, across))


class Card(QAbstractButton):
    def __init__(self, exhibit: Exhibit) -> None:
        super().__init__()
        self.exhibit = exhibit
        self.setAccessibleName(f"Use {', '.join(exhibit.title.splitlines())}")
        self.setToolTip(tip(exhibit.problem or exhibit.title))
        self.setEnabled(exhibit.step is not None and not exhibit.problem)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setMinimumWidth(_CARD_WIDTH)
        self.setFixedHeight(3 * self.fontMetrics().height() + 44)

    def paintEvent(self, event: QPaintEvent) -> None:
        look, exhibit, line = colours(), self.exhibit, self.fontMetrics().height()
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
            painter.drawText(inside, flags.AlignTop, exhibit.title)
            painter.setPen(QColor(look.muted))
            if exhibit.problem:
                painter.drawText(inside, flags.AlignBottom, "Cannot be used here")
                return
            painter.drawText(inside, flags.AlignBottom, rounded(exhibit.edges[0], 4))
            painter.drawText(inside, flags.AlignBottom | flags.AlignRight, rounded(exhibit.edges[-1], 4))
            chart = inside.adjusted(0, 2 * line, 0, -line)
            width, colour = (
                chart.width() / len(exhibit.counts),
                QColor(look.classes[0] if exhibit.step else look.muted),
            )
            for at, count in enumerate(exhibit.counts.tolist()):
                height = max(chart.height() * count / max(exhibit.counts.max(), 1), min(count, 1))
                painter.fillRect(
                    QRectF(chart.left() + at * width, chart.bottom() - height, width - 1, height), colour
                )
