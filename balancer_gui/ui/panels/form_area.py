"""A form whose lists take the height that is left, so that only they scroll and the form does not."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QLayout, QScrollArea, QWidget

from ..timers import single_shot_timer
from ..widgets import WHOLE_HEIGHT, show_in

_LEAST = 66


class FormArea(QScrollArea):
    def __init__(self, name: str) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._form = QWidget()
        self._soon = single_shot_timer(self, 0)
        self._soon.timeout.connect(self._fit_lists)

    def show_form(self, *parts: QWidget | QLayout) -> None:
        self._form = show_in(self, *parts, margin=2)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._soon.start()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._soon.start()

    def _fit_lists(self) -> None:
        form = self._form  # PySide keeps whatever a search finds for as long as the searched widget lives.
        views = [one for one in form.findChildren(QAbstractItemView) if one.property(WHOLE_HEIGHT)]
        lists = [one for one in views if one.window() is self.window() and one.isVisibleTo(form)]
        for part in reversed([form, *form.findChildren(QWidget)]):
            if layout := part.layout():
                layout.activate()  # From the inside out, or the form's height is that of an earlier state.
        needed = max(form.heightForWidth(self.width()), form.minimumSizeHint().height())
        room = self.height() - needed + sum(one.minimumHeight() for one in lists)
        for left, view in enumerate(sorted(lists, key=lambda one: one.property(WHOLE_HEIGHT)), -len(lists)):
            view.setFixedHeight(min(view.property(WHOLE_HEIGHT), max(room // -left, _LEAST)))
            room -= view.minimumHeight()
        # Left to itself, a scroll bar would make the text wrap, and so stay needed.
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOff if room >= 0 else policy.ScrollBarAsNeeded)
