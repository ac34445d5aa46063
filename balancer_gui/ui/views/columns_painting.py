"""Paints the cells and the header of the Columns tab's table, with its meters and small histograms."""

import numpy as np
from cachetools import LRUCache
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPaintEngine, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ...engine.stages.schema import StageColumn
from ...messages import Text, shortened
from ...numerics.arrays import Floats
from ...view_data.overview.column_profile import HistogramPart
from ...view_data.overview.overview import Overview
from ..grids import Index
from ..plots.legend import Legend
from ..plots.marks import group_colour
from ..theme import colours
from .columns_model import ColumnField, ColumnsModel

_Field = ColumnField
_Align = Qt.AlignmentFlag
_LEFT = _Align.AlignLeft
_PAD = 6
_ARROW_WIDTH = 18
_MOST_OVERLAID = 3
_RIGHT_ALIGNED = (_Field.POSITION, _Field.MISSING, _Field.DISTINCT)


class ColumnsDelegate(QStyledItemDelegate):
    def __init__(self, grid: QTableView, model: ColumnsModel, legend: Legend) -> None:
        super().__init__(grid)
        self._grid = grid
        self._model = model
        self._legend = legend
        self._pictures: LRUCache[object, QPixmap] = LRUCache(400)

    @property
    def _overview(self) -> Overview:
        assert self._model.overview is not None
        return self._model.overview

    def arrow_rect(self, row: int) -> QRect:
        """Return where the ▾ after a column's name is, in the grid's viewport."""
        cell = self._grid.visualRect(self._model.index(row, _Field.NAME))
        width = QFontMetrics(self._name_font()).horizontalAdvance(shortened(self._model.names[row], 200))
        left = min(cell.left() + _PAD + width + 2, cell.right() - _ARROW_WIDTH)
        has_label = self._model.subtitle(self._model.names[row])
        return QRect(left, cell.top(), _ARROW_WIDTH, cell.height() * 3 // 5 if has_label else cell.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """Cells are cached as pictures, since painting a screenful anew is slow while a worker runs."""
        cell = option.rect
        row = index.row()
        field = _Field(index.column())
        pixel_ratio = self._grid.devicePixelRatio()
        if _is_for_a_file(painter, pixel_ratio):
            painter.save()
            self._paint_cell(painter, cell, row, field)
            painter.restore()
            return
        name = self._model.names[row]
        paper = colours().chosen if option.state & QStyle.StateFlag.State_Selected else colours().paper
        role = self._overview.stage.columns[name].role
        texts = self._model.text(name, field), self._model.subtitle(name)
        content = field, texts, self._overview.profiles.get(name), role
        if (key := (content, self._legend.hidden, paper, cell.width(), pixel_ratio)) not in self._pictures:
            self._pictures[key] = picture = QPixmap(cell.size() * pixel_ratio)
            picture.setDevicePixelRatio(pixel_ratio)
            picture.fill(QColor(paper))
            with QPainter(picture) as picture_painter:
                picture_painter.translate(-cell.topLeft())
                self._paint_cell(picture_painter, cell, row, field)
        painter.drawPixmap(cell.topLeft(), self._pictures[key])
        if field == _Field.POSITION and self._grid.hasFocus() and row == self._grid.currentIndex().row():
            painter.fillRect(cell.left(), cell.top(), 3, cell.height() - 1, QColor(colours().accent))
        if field in (_Field.KIND, _Field.ROLE) and option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(cell.left(), cell.bottom() - 2, cell.width(), 2, QColor(colours().accent))

    def _paint_cell(self, painter: QPainter, cell: QRect, row: int, field: ColumnField) -> None:
        theme = colours()
        column = self._overview.stage.columns[self._model.names[row]]
        text = self._model.text(column.name, field)
        profile = self._overview.profiles.get(column.name)
        is_target = column.role == "target"
        box = QRectF(cell.adjusted(_PAD, 0, -_PAD, -1))
        painter.setFont(self._grid.font())
        painter.fillRect(cell.left(), cell.bottom(), cell.width(), 1, _faded(QColor(theme.line), 0.6))
        if field == _Field.NAME:
            self._paint_name(painter, box, QRectF(self.arrow_rect(row)), column)
        elif field in (_Field.KIND, _Field.ROLE):
            _paint_text(painter, box, f"{text} ▾", theme.muted if column.role == "carried" else theme.ink)
        elif field == _Field.MISSING and profile and profile.missing:
            _paint_text(painter, box, text, theme.ink, _Align.AlignRight)
            meter = QRectF(box.right() - 56, box.center().y() + painter.fontMetrics().height() / 2 + 2, 56, 3)
            _paint_meter(painter, meter, profile.missing / len(self._overview.stage.real), theme.alarm)
        elif field == _Field.HISTOGRAM and profile and profile.histogram:
            self._paint_histogram(painter, box.adjusted(10, 4, -10, 0), profile.histogram, is_target)
        elif field == _Field.STRENGTH and profile and profile.strength is not None:
            meter = QRectF(box.left(), box.center().y() - 3, 44, 6)
            _paint_meter(painter, meter, profile.strength, theme.ink)
            colour = theme.ink if profile.strength >= 0.095 else theme.muted
            _paint_text(painter, box.adjusted(51, 0, 0, 0), text, colour)
        else:
            stands_out = field == _Field.DISTINCT and profile
            box.adjust(10 if field == _Field.HISTOGRAM else 0, 0, 0, 0)
            _paint_text(painter, box, text, theme.ink if stands_out else theme.muted, _alignment(field))

    def _paint_name(self, painter: QPainter, box: QRectF, arrow: QRectF, column: StageColumn) -> None:
        muted = colours().muted
        _paint_text(painter, arrow, "▾", muted, _Align.AlignHCenter)
        if subtitle := self._model.subtitle(column.name):
            lower_half = box.adjusted(0, box.height() * 0.45, 0, 0)
            _paint_text(painter, lower_half, shortened(subtitle, 200), muted)
            box.setBottom(arrow.bottom())
        box.setRight(arrow.left())
        painter.setFont(self._name_font())
        colour = muted if column.role == "carried" else colours().ink
        _paint_text(painter, box, shortened(column.name, 200), colour)

    def _name_font(self) -> QFont:
        font = self._grid.font()
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def _visible_groups(self, peaks: Floats, is_target: bool) -> list[int]:
        hidden = () if is_target else self._legend.hidden
        shown = [group for group, peak in enumerate(peaks) if peak and group not in hidden]
        classes = self._overview.stage.classes
        if classes and classes.missing and len(shown) > 1:
            # The few rows that have no class would tower over the rest, since each group is shown as shares.
            return [group for group in shown if group != self._overview.groups.by_label[-1]]
        return shown

    def _paint_histogram(
        self, painter: QPainter, box: QRectF, parts: list[HistogramPart], is_target: bool
    ) -> None:
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.82)
        painter.setFont(font)
        line = painter.fontMetrics().height()
        peaks = np.hstack([part.shares for part in parts]).max(1)
        shown = self._visible_groups(peaks, is_target)
        inks = [group_colour(colours(), self._overview.groups, group) for group in shown]
        peak = peaks[shown].max(initial=1e-9)
        striped = len(shown) > _MOST_OVERLAID and any(len(part.captions) > 1 for part in parts)
        for part, area in zip(parts, _areas(parts, box.adjusted(0, 0, 0, -line - 1)), strict=True):
            painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), QColor(colours().line))
            _paint_captions(painter, QRectF(area.left(), area.bottom() + 1, area.width(), line), part)
            shares = part.shares[shown]
            if is_target:
                present = np.flatnonzero(shares)
                _paint_bars(painter, area, shares[present, 0] / peak, [inks[index] for index in present])
            elif striped:
                _paint_stripes(painter, area, shares / peaks[shown, None], inks)
            elif len(part.captions) == 1:
                _paint_bars(painter, area, shares[:, 0] / peak, inks)
            else:
                _paint_outlines(painter, area, shares / peak, inks)


class ColumnsHeader(QHeaderView):
    """Paints its own sections. Qt's header checks each column's selection, which is slow with many rows."""

    def paintSection(self, painter: QPainter, rect: QRect, position: int) -> None:
        theme = colours()
        title = self.model().headerData(position, self.orientation())
        painter.fillRect(rect, QColor(theme.window))
        painter.setPen(QColor(theme.line))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        if sorts := position == self.sortIndicatorSection():
            title += " ▼" if self.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder else " ▲"
        box = QRectF(rect.adjusted(_PAD + (10 if position == _Field.HISTOGRAM else 0), 0, -_PAD, 0))
        _paint_text(painter, box, title, theme.ink if sorts else theme.muted, _alignment(_Field(position)))


def _is_for_a_file(painter: QPainter, pixel_ratio: float) -> bool:
    """Return whether the painter draws vectors or finer than the screen, where cached pixels would blur."""
    is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
    return not is_raster or painter.deviceTransform().m11() != pixel_ratio


def _alignment(field: ColumnField) -> Qt.AlignmentFlag:
    return _Align.AlignRight if field in _RIGHT_ALIGNED else _LEFT


def _paint_text(painter: QPainter, box: QRectF, text: Text, colour: str, side: _Align = _LEFT) -> None:
    painter.setPen(QColor(colour))
    text = painter.fontMetrics().elidedText(str(text), Qt.TextElideMode.ElideRight, int(box.width()))
    # The dot of a capital İ can rise above the font's line, so the text is not clipped to its box.
    flags = Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
    painter.drawText(box, side | _Align.AlignVCenter | flags, text)


def _paint_captions(painter: QPainter, box: QRectF, part: HistogramPart) -> None:
    muted = colours().muted
    if len(part.captions) == 1:
        _paint_text(painter, box, part.captions[0], muted, _Align.AlignHCenter)
    else:
        half = box.width() / 2
        _paint_text(painter, box.adjusted(0, 0, -half, 0), part.captions[0], muted)
        _paint_text(painter, box.adjusted(half, 0, 0, 0), part.captions[1], muted, _Align.AlignRight)


def _paint_meter(painter: QPainter, box: QRectF, share: float, colour: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    for ink, width in ((colours().line, box.width()), (colour, share and max(box.width() * share, 2))):
        painter.setBrush(QColor(ink))
        painter.drawRoundedRect(QRectF(box.left(), box.top(), width, box.height()), 2, 2)


def _areas(parts: list[HistogramPart], box: QRectF) -> list[QRectF]:
    """Place the parts side by side. A run of bins takes the width that the single bars leave."""
    spacing = 4
    bars = sum(len(part.captions) == 1 for part in parts)
    room = box.width() - spacing * (len(parts) - 1)
    bar = room / bars if bars == len(parts) else min(40, room / 6)
    areas = []
    left = box.left()
    for part in parts:
        width = bar if len(part.captions) == 1 else room - bar * bars
        areas.append(QRectF(round(left), box.top(), round(width), box.height()))
        left += width + spacing
    return areas


def _paint_bars(painter: QPainter, area: QRectF, heights: Floats, inks: list[QColor]) -> None:
    width = int(min(16, area.width() / (len(inks) + 1)))
    left = round(area.center().x() - width * len(inks) / 2)
    for index, (pixels, ink) in enumerate(zip(np.ceil(heights * area.height()), inks, strict=True)):
        painter.fillRect(QRectF(left + index * width, area.bottom() - pixels, max(width - 1, 1), pixels), ink)


def _paint_outlines(painter: QPainter, area: QRectF, heights: Floats, inks: list[QColor]) -> None:
    xs = np.linspace(area.left(), area.right() - 1, heights.shape[1] + 1).round().repeat(2).tolist()
    for group_heights, ink in zip(heights, inks, strict=True):
        tops = (area.bottom() - np.ceil(group_heights * area.height())).repeat(2).tolist()
        points = [QPointF(x, y) for x, y in zip(xs, [area.bottom(), *tops, area.bottom()], strict=True)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_faded(ink, 0.3))
        painter.drawPolygon(points)
        painter.setPen(QPen(ink, 1))
        painter.drawPolyline(points)


def _paint_stripes(painter: QPainter, area: QRectF, strengths: Floats, inks: list[QColor]) -> None:
    """Give each class a stripe, since the outlines of many classes would be a tangle."""
    xs = np.linspace(area.left(), area.right(), strengths.shape[1] + 1).round().tolist()
    ys = np.linspace(area.top(), area.bottom(), len(inks) + 1).round().tolist()
    for stripe, ink, top, bottom in zip(strengths.tolist(), inks, ys, ys[1:], strict=False):
        for strength, left, right in zip(stripe, xs, xs[1:], strict=False):
            if strength:
                colour = _faded(ink, 0.1 + 0.9 * strength)
                painter.fillRect(QRectF(left, top, right - left, bottom - top), colour)


def _faded(ink: QColor, opacity: float) -> QColor:
    return QColor(ink.red(), ink.green(), ink.blue(), round(255 * opacity))
