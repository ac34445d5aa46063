"""Provides a box in which a day is typed, or picked from a calendar."""

from datetime import date

from PySide6.QtCore import QDate, Qt, Signal
from PySide6.QtWidgets import QCalendarWidget, QFrame, QLineEdit

from ...messages import Refusal, Text, tr
from ...messages.date_format import localised_date
from ..theme import icon
from ..widgets import column, named, show_below
from .typed_values import parse_day


class DayBox(QLineEdit):
    """Reads the text as a whole. QDateEdit reads it field by field, and turns a typed date into another."""

    chosen = Signal(object)
    refused = Signal(str)

    def __init__(self, name: Text) -> None:
        super().__init__()
        named(self, name)
        self._day = date.today()
        self.show_day(self._day)
        self.open_calendar = self.addAction(icon("calendar"), QLineEdit.ActionPosition.TrailingPosition)
        self.open_calendar.setText(tr("Choose a date…"))
        self.open_calendar.triggered.connect(self._show_calendar)
        self.editingFinished.connect(lambda: self.isModified() and self.read())

    def show_day(self, day: date) -> None:
        self._day = day
        if not self.isModified():  # What is being typed stays.
            self.setText(localised_date(day))

    def read(self) -> date | None:
        """Return the day in the box and announce it, or announce why the text is not a day."""
        self.setModified(False)
        try:
            day = parse_day(self.text())
        except Refusal as refusal:
            self.refused.emit(str(refusal))
            return None
        self.show_day(day)
        self.chosen.emit(day)
        return day

    def _show_calendar(self) -> None:
        popup = QFrame(self, Qt.WindowType.Popup)
        popup.setFrameShape(QFrame.Shape.StyledPanel)
        popup.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        calendar = named(QCalendarWidget(), self.accessibleName())
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        calendar.setSelectedDate(QDate(self._day.year, self._day.month, self._day.day))
        for picked in (calendar.clicked, calendar.activated):
            picked.connect(popup.close)
            picked.connect(self._pick)
        column(calendar, on=popup, margin=0)
        popup.resize(popup.sizeHint() * 1.3)  # Qt's hint leaves out the padding that the theme gives a row.
        show_below(popup, self)
        calendar.setFocus()

    def _pick(self, day: QDate) -> None:
        self.setText(localised_date(date(day.year(), day.month(), day.day())))
        self.read()
