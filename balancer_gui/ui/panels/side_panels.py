"""Columns, Steps and Options above each other, with the room given to what is in use."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from ..state.document import Document
from .columns_panel import ColumnsPanel
from .options_panel import OptionsPanel
from .steps_panel import StepsPanel

_FEWEST_COLUMNS = 4
_COLUMNS_SHARE = 0.25
_OPTIONS_LINES = 20


class SidePanels(QSplitter):
    """Choosing another step moves nothing, so that the list stays under the pointer."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(Qt.Orientation.Vertical, parent, childrenCollapsible=False, handleWidth=8)
        self._document, self._step_count, self._steps_height = document, 0, 0
        self._dragged: dict[bool, list[int]] = {}
        """The analyst's own sizes, with the options and without."""
        self.columns, self.steps, self.options = (
            ColumnsPanel(document),
            StepsPanel(document),
            OptionsPanel(document),
        )
        for panel in (self.columns, self.steps, self.options):
            self.addWidget(panel)
        self.columns.enlarge.toggled.connect(self._share_room)
        self.steps.list.itemClicked.connect(lambda: self.columns.enlarge.setChecked(False))
        self.splitterMoved.connect(lambda: self._dragged.update({self.options.isHidden(): self.sizes()}))
        document.recipe_changed.connect(self._follow_steps)
        document.result_changed.connect(self._follow_steps)
        self._follow_steps()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._steps_height = 0
        self._share_room()

    def _follow_steps(self) -> None:
        if (count := len(self._document.recipe.steps)) != self._step_count:
            self._step_count, self._steps_height = count, 0
            self.columns.enlarge.setChecked(False)
        self._share_room()

    def _share_room(self) -> None:
        self.columns.enlarge.setVisible(bool(self._step_count))
        self.options.setHidden(alone := not self._step_count or self.columns.enlarge.isChecked())
        # It only grows, or the options would move whenever a slider changes a step's sentence.
        steps = self._steps_height = max(self._steps_height, self.steps.whole_height())
        room, result = self.height() - (1 if alone else 2) * self.handleWidth(), self._document.result
        whole = self.columns.height_for(len(result.opened.columns) if result else 0)
        if alone:
            columns = min(whole, room - min(steps, room // 3))
            sizes = [columns, room - columns, 0]
        else:
            columns = min(whole, max(self.columns.height_for(_FEWEST_COLUMNS), int(room * _COLUMNS_SHARE)))
            steps = min(steps, max(room - columns - _OPTIONS_LINES * self.fontMetrics().height(), room // 5))
            sizes = [columns, steps, room - columns - steps]
        self.setSizes(self._dragged.get(alone, sizes))
