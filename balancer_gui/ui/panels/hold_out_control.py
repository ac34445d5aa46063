"""The control that sets test rows aside before any step, and says how rows are split."""

from typing import NamedTuple
from weakref import WeakSet

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from ...batches.batch import NUMERIC
from ...engine.recipes.spec import HoldOut
from ...engine.stages.schema import StageColumn
from ...engine.stages.stage import Stage
from ..searching import Picker
from ..state.document import Document
from ..widgets import named, row, tooltip


class _Way(NamedTuple):
    group: str | None = None
    order_by: str | None = None
    in_order: bool = False

    @property
    def title(self) -> str:
        order = f"latest by {self.order_by}" if self.order_by else "last in the file" if self.in_order else ""
        group = f"grouped by {self.group}" if self.group else ""
        return f"{order}, {group}" if order and group else order or group or "at random"


class HoldOutControl(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown = _Way()
        self._offered_for = WeakSet[Stage]()
        """Listing the ways anew would be a pause on a wide table."""
        self.switch = QCheckBox("Hold out")
        self.share = named(QSpinBox(minimum=1, maximum=99, singleStep=5, suffix="%"), "Share to hold out")
        self.share.setKeyboardTracking(False)
        self.way = Picker("How test rows are chosen", self._change_way, 6)
        self.switch.setToolTip(
            tooltip(
                "Set real rows aside for testing a model, before any step. They are never resampled, are "
                "normalised with the training rows' numbers, and are exported as a second file."
            )
        )
        self.way.setToolTip(
            tooltip(
                "How test rows are chosen, here and in an evaluation: at random row by row, the latest "
                "ones, or with the rows of one customer or patient together."
            )
        )
        self.switch.clicked.connect(self._switch)
        self.share.valueChanged.connect(self._change_share)
        row(self.switch, self.share, self.way, on=self).setStretch(2, 1)
        document.recipe_changed.connect(self._show)
        document.result_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        recipe, result = self._document.recipe, self._document.result
        self.switch.setChecked(recipe.hold_out is not None)
        with QSignalBlocker(self.share):
            self.share.setValue(round((recipe.hold_out or HoldOut()).share * 100))
        self.share.setEnabled(recipe.hold_out is not None)
        guessed = result.split.group if result and result.split.is_guessed and recipe.guess_group else None
        is_ordered = recipe.order_by or recipe.in_order
        current = _Way(
            recipe.group or (guessed.name if guessed and not is_ordered else None),
            recipe.order_by,
            recipe.in_order,
        )
        self._shown = current
        if result is None:
            self._offered_for.clear()
            self._offer([], current)
        elif result.opened not in self._offered_for or current != self.way.value:
            self._offered_for = WeakSet([result.opened])
            self._offer([one for one in result.opened.columns.values() if one.role != "target"], current)

    def _offer(self, columns: list[StageColumn], current: _Way) -> None:
        ways = [
            _Way(),
            *(_Way(order_by=one.name) for one in columns if one.kind == "date"),
            _Way(in_order=True),
            *(_Way(group=one.name) for one in columns if one.kind != "number"),
            *(_Way(order_by=one.name) for one in columns if one.kind in NUMERIC),
            current,
        ]
        self.way.offer([(way.title, way) for way in dict.fromkeys(ways)], current)

    def _switch(self, on: bool) -> None:
        self._document.edit(
            self._document.recipe.with_hold_out(HoldOut().share if on else None), "the hold-out"
        )

    def _change_share(self, percent: int) -> None:
        if self._document.recipe.hold_out is not None:
            recipe = self._document.recipe.with_hold_out(percent / 100)
            self._document.edit(recipe, "the change of hold-out", gesture="share")

    def _change_way(self, way: _Way) -> None:
        recipe = self._document.recipe
        if way == _Way() and self._shown.group:  # The analyst has seen the group, and does not want it.
            recipe = recipe.with_group(None)
        recipe = recipe.but(group=way.group).with_order(way.order_by, way.in_order)
        self._document.edit(recipe, "the change of split")
