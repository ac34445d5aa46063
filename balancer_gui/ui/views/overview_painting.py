"""How the Overview's cells and header are painted."""

import numpy as np
from cachetools import LRUCache
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPaintEngine, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ...messages import shortened
from ...numerics.arrays import Floats
from ...view_data.overview.small_histogram import HistogramPart
from ..plots.marks import group_colour
from ..theme import colours
from .overview_model import OverviewField, OverviewModel
from .table_model import Index

_Field, _Align = OverviewField, Qt.AlignmentFlag
_PAD = 6
_ARROW_WIDTH = 18
_MOST_OVERLAID = 3
_FIGURES = (_Field.POSITION, _Field.GAPS, _Field.DISTINCT)


class OverviewDelegate(QStyledItemDelegate):
    def __init__(self, grid: QTableView, model: OverviewModel) -> None:
        super().__init__(grid)
        self._grid, self._model = grid, model
        self._pictures: LRUCache[object, QPixmap] = LRUCache(400)
        self.hidden: frozenset[object] = frozenset()
        """The groups that the legend has switched off."""

    def arrow_rect(self, row: int) -> QRect:
        """Where the ▾ after a name is, in the grid's viewport."""
        cell = self._grid.visualRect(self._model.index(row, _Field.NAME))
        width = QFontMetrics(self._name_font()).horizontalAdvance(shortened(self._model.names[row], 200))
        left = min(cell.left() + _PAD + width + 2, cell.right() - _ARROW_WIDTH)
        survey = self._model.survey
        has_label = survey is not None and survey.stage.columns[self._model.names[row]].label
        return QRect(left, cell.top(), _ARROW_WIDTH, cell.height() * 3 // 5 if has_label else cell.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """From a kept picture, since painting a screenful anew is slow while a worker runs."""
        survey, theme, cell, row = self._model.survey, colours(), option.rect, index.row()
        assert survey is not None
        name, field, density = self._model.names[row], _Field(index.column()), self._grid.devicePixelRatio()
        paper = theme.chosen if option.state & QStyle.StateFlag.State_Selected else theme.paper
        if _is_for_a_file(painter, density):
            painter.save()
            self._paint_cell(painter, cell, row, field)
            painter.restore()
            return
        content = (
            field,
            self._model.text(name, field),
            survey.profiles.get(name),
            survey.stage.columns[name].role,
        )
        if (key := (content, self.hidden, paper, cell.width(), density)) not in self._pictures:
            self._pictures[key] = picture = QPixmap(cell.size() * density)
            picture.setDevicePixelRatio(density)
            picture.fill(QColor(paper))
            with QPainter(picture) as own:
                own.translate(-cell.topLeft())
                self._paint_cell(own, cell, row, field)
        painter.drawPixmap(cell.topLeft(), self._pictures[key])
        if field == _Field.POSITION and self._grid.hasFocus() and row == self._grid.currentIndex().row():
            painter.fillRect(cell.left(), cell.top(), 3, cell.height() - 1, QColor(theme.accent))

    def _paint_cell(self, painter: QPainter, cell: QRect, row: int, field: OverviewField) -> None:
        survey, theme, name = self._model.survey, colours(), self._model.names[row]
        assert survey is not None
        text, profile = self._model.text(name, field), survey.profiles.get(name)
        role, box = survey.stage.columns[name].role, QRectF(cell.adjusted(_PAD, 0, -_PAD, -1))
        painter.setFont(self._grid.font())
        painter.fillRect(cell.left(), cell.bottom(), cell.width(), 1, _faded(QColor(theme.line), 0.6))
        if field == _Field.NAME:
            arrow = QRectF(self.arrow_rect(row))
            _write(painter, arrow, "▾", theme.muted, _Align.AlignHCenter)
            if label := survey.stage.columns[name].label:
                _write(
                    painter, box.adjusted(0, box.height() * 0.45, 0, 0), shortened(label, 200), theme.muted
                )
                box.setBottom(arrow.bottom())
            box.setRight(arrow.left())
            painter.setFont(self._name_font())
            _write(painter, box, shortened(name, 200), theme.muted if role == "carried" else theme.ink)
        elif field == _Field.GAPS and profile and profile.gaps:
            _write(painter, box, text, theme.ink, _Align.AlignRight)
            meter = QRectF(box.right() - 56, box.center().y() + painter.fontMetrics().height() / 2 + 2, 56, 3)
            _paint_meter(painter, meter, profile.gaps / len(survey.stage.real), theme.alarm)
        elif field == _Field.HISTOGRAM and profile and profile.histogram:
            self._paint_histogram(painter, box.adjusted(10, 4, -10, 0), profile.histogram, role == "target")
        elif field == _Field.STRENGTH and profile and profile.strength is not None:
            _paint_meter(
                painter, QRectF(box.left(), box.center().y() - 3, 44, 6), profile.strength, theme.ink
            )
            _write(
                painter,
                box.adjusted(51, 0, 0, 0),
                text,
                theme.ink if profile.strength >= 0.095 else theme.muted,
            )
        else:
            stands_out = (field == _Field.DISTINCT and profile) or (field == _Field.ROLE and role == "target")
            box.adjust(10 if field == _Field.HISTOGRAM else 0, 0, 0, 0)
            _write(painter, box, text, theme.ink if stands_out else theme.muted, _alignment(field))

    def _name_font(self) -> QFont:
        font = self._grid.font()
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def _paint_histogram(
        self, painter: QPainter, box: QRectF, parts: list[HistogramPart], target: bool
    ) -> None:
        assert self._model.survey is not None
        theme, groups, font = colours(), self._model.survey.groups, painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.82)
        painter.setFont(font)
        line = painter.fontMetrics().height()
        peaks = np.hstack([part.shares for part in parts]).max(1)
        shown = [group for group, peak in enumerate(peaks) if peak and (target or group not in self.hidden)]
        if self._model.survey.stage.classes and self._model.survey.stage.classes.missing and len(shown) > 1:
            shown = [group for group in shown if group != groups.by_label[-1]]  # A few rows would tower.
        inks, peak = [group_colour(theme, groups, group) for group in shown], peaks[shown].max(initial=1e-9)
        striped = len(shown) > _MOST_OVERLAID and any(len(part.captions) > 1 for part in parts)
        for part, area in zip(parts, _areas(parts, box.adjusted(0, 0, 0, -line - 1)), strict=True):
            under, shares = QRectF(area.left(), area.bottom() + 1, area.width(), line), part.shares[shown]
            painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), QColor(theme.line))
            if len(part.captions) == 1:
                _write(painter, under, part.captions[0], theme.muted, _Align.AlignHCenter)
            else:
                half = under.width() / 2
                _write(painter, under.adjusted(0, 0, -half, 0), part.captions[0], theme.muted)
                _write(
                    painter, under.adjusted(half, 0, 0, 0), part.captions[1], theme.muted, _Align.AlignRight
                )
            if target:
                own = np.flatnonzero(shares)
                _paint_bars(painter, area, shares[own, 0] / peak, [inks[at] for at in own])
            elif striped:
                _paint_stripes(painter, area, shares / peaks[shown, None], inks)
            elif len(part.captions) == 1:
                _paint_bars(painter, area, shares[:, 0] / peak, inks)
            else:
                _paint_outlines(painter, area, shares / peak, inks)


class OverviewHeader(QHeaderView):
    """Qt's own header asks whether each column is wholly selected, which is slow with thousands of rows."""

    def paintSection(self, painter: QPainter, rect: QRect, position: int) -> None:
        theme, title = colours(), self.model().headerData(position, self.orientation())
        painter.fillRect(rect, QColor(theme.window))
        painter.setPen(QColor(theme.line))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        if sorts := position == self.sortIndicatorSection():
            title += " ▼" if self.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder else " ▲"
        box = QRectF(rect.adjusted(_PAD + (10 if position == _Field.HISTOGRAM else 0), 0, -_PAD, 0))
        _write(painter, box, title, theme.ink if sorts else theme.muted, _alignment(_Field(position)))


def _is_for_a_file(painter: QPainter, density: float) -> bool:
    """A saved picture is of shapes, or finer than the screen, so the kept pixels would be blurred in it."""
    return (
        painter.paintEngine().type() != QPaintEngine.Type.Raster or painter.deviceTransform().m11() != density
    )


def _alignment(field: OverviewField) -> Qt.AlignmentFlag:
    return _Align.AlignRight if field in _FIGURES else _Align.AlignLeft


def _write(
    painter: QPainter, box: QRectF, text: str, colour: str, side: Qt.AlignmentFlag = _Align.AlignLeft
) -> None:
    painter.setPen(QColor(colour))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, side | _Align.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


def _paint_meter(painter: QPainter, box: QRectF, share: float, colour: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    for ink, width in ((colours().line, box.width()), (colour, share and max(box.width() * share, 2))):
        painter.setBrush(QColor(ink))
        painter.drawRoundedRect(QRectF(box.left(), box.top(), width, box.height()), 2, 2)


def _areas(parts: list[HistogramPart], box: QRectF) -> list[QRectF]:
    """Side by side. A run of bins takes what the single bars leave."""
    gap, bars = 4, sum(len(part.captions) == 1 for part in parts)
    room = box.width() - gap * (len(parts) - 1)
    bar = room / bars if bars == len(parts) else min(40, room / 6)
    areas, left = [], box.left()
    for part in parts:
        width = bar if len(part.captions) == 1 else room - bar * bars
        areas.append(QRectF(round(left), box.top(), round(width), box.height()))
        left += width + gap
    return areas


def _paint_bars(painter: QPainter, area: QRectF, heights: Floats, inks: list[QColor]) -> None:
    width = int(min(16, area.width() / (len(inks) + 1)))
    left = round(area.center().x() - width * len(inks) / 2)
    for at, (pixels, ink) in enumerate(zip(np.ceil(heights * area.height()), inks, strict=True)):
        painter.fillRect(QRectF(left + at * width, area.bottom() - pixels, max(width - 1, 1), pixels), ink)


def _paint_outlines(painter: QPainter, area: QRectF, heights: Floats, inks: list[QColor]) -> None:
    xs = np.linspace(area.left(), area.right() - 1, heights.shape[1] + 1).round().repeat(2).tolist()
    for own, ink in zip(heights, inks, strict=True):
        ys = [
            area.bottom(),
            *(area.bottom() - np.ceil(own * area.height())).repeat(2).tolist(),
            area.bottom(),
        ]
        points = [QPointF(x, y) for x, y in zip(xs, ys, strict=True)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_faded(ink, 0.3))
        painter.drawPolygon(points)
        painter.setPen(QPen(ink, 1))
        painter.drawPolyline(points)


def _paint_stripes(painter: QPainter, area: QRectF, strengths: Floats, inks: list[QColor]) -> None:
    """Many classes' outlines would be a tangle."""
    xs = np.linspace(area.left(), area.right(), strengths.shape[1] + 1).round().tolist()
    ys = np.linspace(area.top(), area.bottom(), len(inks) + 1).round().tolist()
    for own, ink, top, bottom in zip(strengths.tolist(), inks, ys, ys[1:], strict=False):
        for strength, left, right in zip(own, xs, xs[1:], strict=False):
            if strength:
                painter.fillRect(
                    QRectF(left, top, right - left, bottom - top), _faded(ink, 0.1 + 0.9 * strength)
                )


def _faded(ink: QColor, opacity: float) -> QColor:
    return QColor(ink.red(), ink.green(), ink.blue(), round(255 * opacity))
