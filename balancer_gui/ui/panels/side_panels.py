"""Stacks the Columns, Steps and Options panels, and gives the most height to the one that is in use."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from ..state.document import Document
from .columns_panel import ColumnsPanel
from .options_panel import OptionsPanel
from .steps_panel import StepsPanel

_FEWEST_COLUMNS = 4
_STEPS_LINES = 10
"""With this much room, the first few steps come and go without moving the Add button."""
_OPTIONS_LINES = 21
_OPTIONS_SHARE = 0.45
_SETTING_KEYS = ("columns_above_options", "columns_alone")


class SidePanels(QSplitter):
    """Shares out the height. Selecting another step moves nothing, so the list stays under the pointer."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(Qt.Orientation.Vertical, parent, childrenCollapsible=False, handleWidth=8)
        self._document = document
        self._step_count = 0
        self._steps_height = 0
        self._dragged_steps: int | None = None
        saved = document.preferences.current.layout
        self.dragged_heights = {key: height for key, height in saved.items() if key in _SETTING_KEYS}
        """These are the heights that the analyst gave the Columns panel, as the settings store them."""
        self.columns = ColumnsPanel(document)
        self.options = OptionsPanel(document)
        self.steps = StepsPanel(document, self.columns.selected)
        for panel in (self.columns, self.steps, self.options):
            self.addWidget(panel)
        self.columns.enlarge.toggled.connect(self._share_room)
        self.steps.list.itemClicked.connect(lambda: self.columns.enlarge.setChecked(False))
        self.splitterMoved.connect(self._follow_drag)
        document.recipe_changed.connect(self._follow_steps)
        document.result_changed.connect(self._follow_steps)
        self._follow_steps()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._steps_height = 0
        self._share_room()

    def _follow_steps(self) -> None:
        if (count := len(self._document.recipe.steps)) != self._step_count:
            self._step_count = count
            self._steps_height = 0
            self._dragged_steps = None
            self.columns.enlarge.setChecked(False)
            self.columns.list.clearSelection()
        self._share_room()

    def _share_room(self) -> None:
        self.columns.enlarge.setVisible(bool(self._step_count))
        self.options.setHidden(alone := not self._step_count or self.columns.enlarge.isChecked())
        # It only grows, or the options would move whenever a slider changes a step's sentence.
        steps = self._steps_height = max(self._steps_height, self.steps.whole_height())
        room = self.height() - (1 if alone else 2) * self.handleWidth()
        result = self._document.result
        whole = self.columns.height_for(len(result.opened.columns) if result else 0)
        line = self.fontMetrics().height()
        options = max(_OPTIONS_LINES * line, int(room * _OPTIONS_SHARE))
        if (dragged := self.dragged_heights.get(_SETTING_KEYS[alone], "")).isdecimal():
            columns = min(int(dragged), room - (room // 8 if alone else room // 3))
        elif alone:
            columns = min(whole, room - min(steps, room // 3))
        else:
            left = room - options - max(steps, _STEPS_LINES * line)
            columns = min(whole, max(left, self.columns.height_for(_FEWEST_COLUMNS)))
        spare = max(room - columns - _OPTIONS_LINES * line, room // 5)
        steps = room - columns if alone else self._dragged_steps or min(steps, spare)
        self.setSizes([columns, steps, room - columns - steps])

    def _follow_drag(self, _place: int, handle: int) -> None:
        if handle == 1:
            self.dragged_heights[_SETTING_KEYS[self.options.isHidden()]] = str(self.columns.height())
        else:
            self._dragged_steps = self.steps.height()
