"""Choosing a file to apply a fitted recipe to."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QWidget

from ...tables.formats import Formats, extension, without_ending, writable
from ..state.saved_preferences import SavedPreferences
from ..widgets import STRETCH, button, column, label, named, row
from .file_dialogs import RECIPES, ask_to_open, ask_to_save, tables
from .messages import confirm

_ABOUT = (
    "Uses the steps on another file, with what they have learned. Nothing is fitted again, no rows are "
    "added or removed, and columns are matched by name."
)


@dataclass(frozen=True)
class ApplyRequest:
    recipe: Path | None
    """None is the recipe in the window."""
    table: Path
    output: Path
    inverse: bool


class ApplyDialog(QDialog):
    chosen = Signal(object)

    def __init__(
        self, parent: QWidget, preferences: SavedPreferences, formats: Formats, has_steps: bool
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Apply to another file")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._has_steps, self._preferences, self._form = has_steps, preferences, QFormLayout()
        self._endings = list(writable(formats))
        self.apply = button("Apply", self._check, primary=True)
        self.apply.setDefault(True)
        self.recipe = self._add(
            "Recipe", lambda: ask_to_open(self, preferences, "recipes", "Recipe", RECIPES)
        )
        self.table = self._add(
            "Table", lambda: ask_to_open(self, preferences, "tables", "Table", tables(formats))
        )
        self.output = self._add("Write to", self._ask_for_output)
        self.recipe.setPlaceholderText("The steps in the window" if has_steps else "A saved recipe")
        self.inverse = QCheckBox("Go back to the original units instead")
        self._form.addRow("", self.inverse)
        buttons = row(STRETCH, button("Cancel", self.reject), self.apply)
        column(label(_ABOUT, "muted", wrap=True), self._form, buttons, on=self, margin=14).setSpacing(10)
        self.table.textChanged.connect(self._suggest_output)
        self.inverse.toggled.connect(self._suggest_output)
        self.resize(640, self.sizeHint().height())
        self._enable()

    def _add(self, name: str, ask: Callable[[], Path | None]) -> QLineEdit:
        line = named(QLineEdit(), name)
        line.textChanged.connect(self._enable)
        browse = button("Browse…", lambda: line.setText(str(ask() or line.text())))
        self._form.addRow(name, row(line, named(browse, f"Browse: {name}")))
        return line

    def _ask_for_output(self) -> Path | None:
        name = self.output.text() or self.output.placeholderText() or "applied.csv"
        kinds = {"Tables": " ".join(f"*.{ending}" for ending in self._endings)}
        return ask_to_save(self, self._preferences, "exports", "Write to", kinds, name)

    def _suggest_output(self) -> None:
        table = self._path(self.table.text())
        ending = extension(table) if extension(table) in self._endings else "csv"
        done = "original" if self.inverse.isChecked() else "applied"
        self.output.setPlaceholderText(f"{without_ending(table)}-{done}.{ending}")

    def _enable(self) -> None:
        self.apply.setEnabled(bool(self.table.text() and (self._has_steps or self.recipe.text())))

    def _path(self, typed: str) -> Path:
        return self._preferences.folder("tables") / typed.strip()

    def _check(self) -> None:
        request = ApplyRequest(
            self._path(self.recipe.text()) if self.recipe.text() else None,
            self._path(self.table.text()),
            self._path(self.output.text() or self.output.placeholderText()),
            self.inverse.isChecked(),
        )
        if request.output.exists():
            confirm(
                self,
                f"Replace the existing '{request.output.name}'?",
                "Replace",
                lambda: self._finish(request),
            )
        else:
            self._finish(request)

    def _finish(self, request: ApplyRequest) -> None:
        self.accept()
        self.chosen.emit(request)
