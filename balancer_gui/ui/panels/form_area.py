"""A form whose lists take the height that is left, so that only they scroll and the form does not."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QAbstractItemView, QScrollArea

from ..widgets import WHOLE_HEIGHT

_LEAST = 66


class FormArea(QScrollArea):
    def __init__(self, name: str) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self._fit_lists()
        return super().viewportEvent(event)

    def _fit_lists(self) -> None:
        if (form := self.widget()) is None:
            return
        views = [one for one in form.findChildren(QAbstractItemView) if one.property(WHOLE_HEIGHT)]
        lists = [one for one in views if one.window() is self.window() and one.isVisibleTo(form)]
        if not lists:
            return
        needed = max(form.heightForWidth(self.width()), form.minimumSizeHint().height())
        room = self.height() - needed + sum(one.minimumHeight() for one in lists)
        for left, view in enumerate(sorted(lists, key=lambda one: one.property(WHOLE_HEIGHT)), -len(lists)):
            view.setFixedHeight(min(view.property(WHOLE_HEIGHT), max(room // -left, _LEAST)))
            room -= view.minimumHeight()
