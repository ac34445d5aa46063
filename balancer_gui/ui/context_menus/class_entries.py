"""What a class offers."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from ...edits.quick_edits import PointedClasses
from ...messages import counted, shortened
from ..dialogs.merge_dialog import MergeDialog
from ..state.document import Document
from ..widgets import escape_ampersands
from .entries import Entries

_MOST_CLASSES_LISTED = 20


class ClassEntries(Entries):
    def __init__(self, window: QWidget, document: Document, pointed: PointedClasses) -> None:
        super().__init__(window, document, pointed.result)
        self._pointed = pointed

    def add_for_class(self, menu: QMenu) -> None:
        (name,), stage = self._pointed.names, self._pointed.stage
        sizes = dict(zip(stage.class_names, stage.counts.tolist(), strict=True))
        others = sorted((one for one in sizes if one != name and sizes[one]), key=lambda one: -sizes[one])
        into = menu.addMenu(escape_ampersands(f"Merge {shortened(name, 30)} into"))
        into.setEnabled(len(others) > 1)
        for other in others[:_MOST_CLASSES_LISTED]:
            self._add(into, shortened(other), partial(self._pointed.merged, other), "merging classes")
        menu.addAction("Merge several, or rename…", self._ask_to_merge)
        text = f"Remove its {counted(sizes[name], 'row')}"
        self._add(menu, text, self._pointed.removed, "removing a class").setEnabled(len(others) > 1)

    def _ask_to_merge(self) -> None:
        dialog = MergeDialog(self._window, self._pointed.stage, self._pointed.labels)
        dialog.chosen.connect(
            lambda labels, name: self._use(
                "merging classes", partial(replace(self._pointed, labels=labels).merged, name)
            )
        )
        dialog.open()
