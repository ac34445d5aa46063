"""Asks for a recipe, a table to apply it to, and the file to write the result to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from ...messages import Message, tr
from ...tables.formats import extension, without_extension, writable
from ..state.document import Document
from ..widgets import AnswerDialog, button, column, label, named, row
from .standard_dialogs import RECIPES, ask_for_table, ask_to_open, ask_to_save, confirm_replacing

_ABOUT = Message(
    "The steps change the other table in the same way as the original table. No rows are added or removed."
)


@dataclass(frozen=True)
class ApplyRequest:
    recipe: Path | None
    """None means the recipe in the window."""
    table: Path
    output: Path
    inverse: bool


class ApplyDialog(AnswerDialog):
    chosen = Signal(object)

    def __init__(self, parent: QWidget, document: Document, has_steps: bool) -> None:
        super().__init__(parent, tr("Apply to another file"))
        self._document = document
        self._has_steps = has_steps
        self._form = QFormLayout()
        self._endings = list(writable(document.plugins.catalogue.formats))
        self.apply = button(tr("Apply the recipe"), self._check, primary=True)
        ask_for_recipe = partial(ask_to_open, self, document, "recipes", types=RECIPES)
        self.recipe = self._add_row(tr("Recipe"), ask_for_recipe)
        self.table = self._add_row(tr("Input file"), partial(ask_for_table, self, document))
        self.output = self._add_row(tr("Output file"), self._ask_for_output)
        self.recipe.setPlaceholderText(tr("The current steps" if has_steps else "Choose a saved recipe"))
        self.inverse = QCheckBox(tr("Convert normalised values back to their original units"))
        self._form.addRow("", self.inverse)
        buttons = self.button_row(self.apply)
        column(label(_ABOUT, "muted", wrap=True), self._form, buttons, on=self, margin=14, spacing=10)
        self.table.textChanged.connect(self._suggest_output)
        self.inverse.toggled.connect(self._suggest_output)
        self.resize(640, self.heightForWidth(640))
        self._enable()

    def _add_row(self, name: str, ask: Callable[[str], Path | None]) -> QLineEdit:
        line = named(QLineEdit(), name)
        line.textChanged.connect(self._enable)
        browse = button(tr("Browse…"), lambda: line.setText(str(ask(name) or line.text())))
        self._form.addRow(name, row(line, named(browse, tr("Browse: {name}", name=name))))
        return line

    def _ask_for_output(self, title: str) -> Path | None:
        name = self.output.text() or self.output.placeholderText() or "applied.csv"
        types = [(tr("Tables"), " ".join(f"*.{ending}" for ending in self._endings))]
        return ask_to_save(self, self._document, "exports", title, types, name)

    def _suggest_output(self) -> None:
        table = self._path(self.table.text())
        ending = extension(table) if extension(table) in self._endings else "csv"
        suffix = "original" if self.inverse.isChecked() else "applied"
        self.output.setPlaceholderText(f"{without_extension(table)}-{suffix}.{ending}")

    def _enable(self) -> None:
        self.apply.setEnabled(bool(self.table.text() and (self._has_steps or self.recipe.text())))

    def _path(self, typed: str) -> Path:
        return self._document.preferences.folder("tables") / typed.strip()

    def _check(self) -> None:
        request = ApplyRequest(
            self._path(self.recipe.text()) if self.recipe.text() else None,
            self._path(self.table.text()),
            self._path(self.output.text() or self.output.placeholderText()),
            self.inverse.isChecked(),
        )
        confirm_replacing(self, [request.output], lambda: self.answer(request))
