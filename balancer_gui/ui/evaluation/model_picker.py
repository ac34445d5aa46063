"""Choosing the model that an evaluation trains, and its options."""

from collections import defaultdict
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from ..editors.basic_editors import Editor
from ..panels.options_panel import editor_for
from ..searching import Picker
from ..state.document import Document
from ..widgets import STRETCH, button, column, label, row, tooltip


class ModelPicker(QWidget):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._plugins = document.plugins
        self._options: dict[str, dict[str, Any]] = defaultdict(dict)
        self.picker = Picker("Model", lambda _: self._follow_choice(), letters=16)
        self._more = button("Options…", self._ask_for_options)
        self.editors: dict[str, Editor] = {}
        row(label("with"), self.picker, self._more, on=self)
        self._plugins.changed.connect(self._offer)
        self._offer()

    @property
    def model(self) -> str:
        return self.picker.value or "linear"

    @property
    def options(self) -> dict[str, Any]:
        return dict(self._options[self.model])

    def _offer(self) -> None:
        self.picker.offer(
            [(str(one.title), one.id) for one in self._plugins.catalogue.models.values()], self.model
        )
        self._follow_choice()

    def _follow_choice(self) -> None:
        entry = self._plugins.catalogue.models.get(self.model)
        self.picker.setToolTip(tooltip(str(entry.summary if entry else "")))
        self._more.setEnabled(bool(entry and entry.options))
        self.changed.emit()

    def _ask_for_options(self) -> None:
        entry, dialog, form = self._plugins.catalogue.model(self.model), QDialog(self), QFormLayout()
        dialog.setWindowTitle(str(entry.title))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.editors = {option.name: editor_for(option) for option in entry.options}
        for option in entry.options:
            editor = self.editors[option.name]
            editor.display(self.options.get(option.name, option.default), None)
            editor.setToolTip(tooltip(str(option.help)))
            editor.changed.connect(partial(self._change, entry.id, option.name, editor))
            form.addRow(label(str("" if editor.wide else option.title)), editor)
        close = row(STRETCH, button("Close", dialog.accept))
        column(label(str(entry.summary), "muted", wrap=True), form, close, on=dialog, margin=14)
        dialog.setMinimumWidth(420)
        dialog.open()

    def _change(self, model: str, name: str, editor: Editor, value: Any) -> None:
        """A box that is still being typed in reports as its dialog goes, when another model may be chosen."""
        self._options[model][name] = value
        editor.display(value, None)
        self.changed.emit()
