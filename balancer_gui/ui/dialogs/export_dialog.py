"""Choosing where and how to export."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QFormLayout, QLineEdit, QWidget

from ...edits.model_ready import model_ready, obstacles
from ...engine.output.deliver import (
    Delivery,
    Extras,
    check_delivery,
    delivery_notes,
    needs_provenance,
)
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...messages import Refusal, counted, quoted
from ...tables.formats import PluginFormat, extension, without_ending, writable
from ...tables.settings import SEPARATORS
from ...tables.writing import Dialect
from ..searching import Picker
from ..state.document import Document
from ..state.examples import FOLDER
from ..state.saved_preferences import SavedPreferences
from ..widgets import STRETCH, button, column, icon_label, label, named, row, tooltip
from ..workers import Worker
from .messages import confirm

FORMATS = {
    "CSV": ("csv", ""),
    "CSV for Excel": ("csv", "for_excel"),
    "CSV with exact text (a spreadsheet may run it as a formula)": ("csv", "exact_text"),
    "Tab-separated text": ("tsv", ""),
    "Excel workbook": ("xlsx", ""),
    "Parquet": ("parquet", ""),
    "ARFF (Weka)": ("arff", ""),
}
"""Each has its extension, and its variant."""


class ExportDialog(QDialog):
    """It starts with the source's own format, so that the export opens in the same program."""

    chosen = Signal(object, object)
    """The Result, which its offers may have changed, and the Delivery."""

    def __init__(self, parent: QWidget, result: Result, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document, self._worker, preferences = document, Worker(self), document.preferences
        self._result, self._preferences, self._like = result, preferences, result.dialect
        self._formats = document.plugins.catalogue.formats
        writers = [one.method for one in self._formats if one.method.writes()]
        self._choices = [*FORMATS.items(), *((one.title, (one.extensions[0], "")) for one in writers)]
        self.file = named(QLineEdit(str(_suggested_path(result, preferences))), "File")
        self.format = Picker("Format", self._use_format)
        self.separator = Picker("Separator", lambda _: None)
        self.decimal = Picker("Decimal mark", lambda _: None)
        self.provenance = QCheckBox("Add columns that tell new rows from real ones, and name their parents")
        self.originals = QCheckBox("Keep the original columns beside the normalised ones")
        self.weights = QCheckBox("Add a column of weights, with which the classes count the same")
        self.shuffle = QCheckBox("Shuffle the rows, so that the new ones are not all at the end")
        self.one_workbook = QCheckBox()
        self._heading, self._caution = label(look="heading"), label(look="muted", wrap=True)
        self._not_ready = _Offer("advice", self._use)
        self.problem, self._test_file = label(look="alarm", wrap=True), label(wrap=True)
        self.export = button("Export", self._check, primary=True)
        self._form = QFormLayout()
        self._lay_out()
        separators = {mark: name.capitalize() for name, mark in SEPARATORS.items() if mark not in "\t "}
        self.separator.offer([(name, mark) for mark, name in separators.items()], self._like.separator)
        self.decimal.offer([("Point: 1.5", "."), ("Comma: 1,5", ",")], self._like.decimal)
        self.format.offer(self._choices, None)
        self.provenance.setToolTip(
            tooltip("_row, _origin, _parent_1 and _parent_2, with the numbers that the Table tab shows")
        )
        self.provenance.setChecked(needs_provenance(result))
        # Unmarked new rows at the end of the file would tell their class by their place.
        self.shuffle.setChecked(bool(len(result.last.new)) and not needs_provenance(result))
        self.provenance.toggled.connect(self._show_cautions)
        self.finished.connect(self._worker.cancel)
        self.file.textChanged.connect(self._follow_name)
        self.one_workbook.toggled.connect(self._follow_name)
        self.weights.toggled.connect(self._show_cautions)
        document.result_changed.connect(self._follow_result)
        self._show(result)

    def _lay_out(self) -> None:
        form = self._form
        form.addRow("File", row(self.file, button("Browse…", self._browse)))
        form.addRow("Test rows", self._test_file)
        form.addRow("Format", self.format)
        form.addRow("Separator", self.separator)
        form.addRow("Decimal mark", self.decimal)
        form.addRow("", self.one_workbook)
        form.addRow("", self.provenance)
        form.addRow("", self.originals)
        form.addRow("", self.weights)
        form.addRow("", self.shuffle)
        self.export.setDefault(True)
        column(
            self._heading,
            form,
            self._not_ready,
            self._caution,
            self.problem,
            STRETCH,
            row(STRETCH, button("Cancel", self.reject), self.export),
            on=self,
            margin=14,
        ).setSpacing(10)

    def _show(self, result: Result) -> None:
        self._result, last, catalogue = result, result.last, self._document.plugins.catalogue
        self._heading.setText(f"{counted(len(last), 'row')}: {len(last.real):,} real, {len(last.new):,} new")
        self._form.setRowVisible(self._test_file, bool(len(last.test)))
        self.one_workbook.setText(
            "Put the test rows and the steps in the same workbook, as sheets"
            if len(last.test)
            else "Add a sheet that tells the steps"
        )
        self.originals.setEnabled(_is_normalised(result))
        self.weights.setEnabled(bool(last.counts.any()))
        self._show_cautions()
        self._not_ready.hide()
        self._follow_name()
        self.export.setEnabled(True)
        if blocking := [note.text for note in result.notes if note.blocks]:
            self.problem.setText(blocking[0])
        else:
            self._worker.submit(
                lambda _: (obstacles(result), model_ready(result, catalogue)), self._offer_steps
            )
        self.resize(660, self.heightForWidth(660))

    def _show_cautions(self) -> None:
        extras = Extras(self.provenance.isChecked(), weights=self.weights.isChecked())
        cautions = [note.text for note in delivery_notes(self._result, extras)]
        self._caution.setText("\n\n".join(cautions))
        self._caution.setVisible(bool(cautions))
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _offer_steps(self, found: tuple[str, RecipeSpec]) -> None:
        if found[0] and self.export.isEnabled():
            self._not_ready.offer(found[0], "Make it model-ready", lambda: found[1])
            self.resize(self.width(), self.heightForWidth(self.width()))

    def _use(self, label: str, edit: Callable[[], RecipeSpec]) -> None:
        try:
            recipe = edit()
        except Refusal as refusal:
            self.problem.setText(str(refusal))
            return
        for part in (self.export, self._not_ready):
            part.setEnabled(False)
        self._document.edit(recipe, f"'{label}'")

    def _follow_result(self) -> None:
        if self._document.result is not None and self._document.result.recipe == self._document.recipe:
            self._show(self._document.result)

    def _path(self) -> Path:
        typed = self.file.text().strip()
        path = self._preferences.folder("exports") / (Path.home() / typed[2:] if typed[:2] == "~/" else typed)
        return path if path.suffix or not typed else Path(f"{path}.{self.format.value[0]}")

    def _follow_name(self) -> None:
        found = writable(self._formats).get(extension(Path(self.file.text().strip())), self.format.value[0])
        form = found.method.extensions[0] if isinstance(found, PluginFormat) else found
        if form != self.format.value[0]:
            self.format.offer(self._choices, (form, ""))
        self._form.setRowVisible(self.separator, form == "csv")
        self._form.setRowVisible(self.decimal, form in ("csv", "tsv"))
        self._form.setRowVisible(self.one_workbook, form == "xlsx")
        place = "the sheet 'Test'" if self._is_one_workbook() else _test_path(self._path()).name
        self._test_file.setText(f"{len(self._result.last.test):,} rows go to {place}")
        self.problem.clear()

    def _is_one_workbook(self) -> bool:
        return self.one_workbook.isChecked() and self.format.value[0] == "xlsx"

    def _use_format(self, form: tuple[str, str]) -> None:
        self.file.setText(f"{without_ending(self._path())}.{form[0]}")

    def _browse(self) -> None:
        asked = QFileDialog.Option.DontConfirmOverwrite  # The Export button asks.
        if name := QFileDialog.getSaveFileName(self, "Export to", str(self._path()), options=asked)[0]:
            self.file.setText(name)

    def _check(self) -> None:
        path = self._path()
        delivery = Delivery(
            path,
            Dialect(
                self.separator.value,
                self.decimal.value,
                byte_order_mark=self._like.byte_order_mark or self.format.value[1] == "for_excel",
                exact_text=self.format.value[1] == "exact_text",
            ),
            Extras(
                self.provenance.isChecked(),
                self.originals.isChecked(),
                self.weights.isChecked(),
                file_rows=True,
            ),
            _test_path(path) if len(self._result.last.test) and not self._is_one_workbook() else None,
            self.shuffle.isChecked(),
            self._is_one_workbook(),
            self._formats,
        )
        try:
            self._result.require_complete()
            check_delivery(delivery, self._result.source.path)
        except Refusal as refusal:
            self.problem.setText(str(refusal))
            return
        if there := [file.name for file in delivery.paths if file.exists()]:
            confirm(self, f"Replace the existing {quoted(there)}?", "Replace", lambda: self._finish(delivery))
        else:
            self._finish(delivery)

    def _finish(self, delivery: Delivery) -> None:
        self._preferences.keep_folder("exports", delivery.path)
        self.accept()
        self.chosen.emit(self._result, delivery)


class _Offer(QWidget):
    """What is wrong with the table to be exported, and a button that adds the steps to mend it."""

    def __init__(self, level: str, use: Callable[[str, Callable[[], RecipeSpec]], None]) -> None:
        super().__init__()
        self._text = label(wrap=True)
        self._edit: Callable[[], RecipeSpec] = RecipeSpec
        self._mend = button("", lambda: use(self._mend.text(), self._edit))
        row(icon_label(level, level.capitalize()), self._text, self._mend, on=self).setStretch(1, 1)

    def offer(self, text: str, verb: str, edit: Callable[[], RecipeSpec]) -> None:
        self._text.setText(text)
        self._mend.setText(verb)
        self._edit = edit
        self.setEnabled(True)
        self.show()


def _suggested_path(result: Result, preferences: SavedPreferences) -> Path:
    source = result.source
    beside = source.path and source.path.parent != FOLDER and "exports" not in preferences.current.folders
    folder = source.path.parent if source.path and beside else preferences.folder("exports")
    if result.resampled:
        done = "balanced"
    elif any(outcome.fitted.inputs for outcome in result.outcomes):
        done = "prepared"
    elif _is_normalised(result):
        done = "normalised"
    else:
        done = "export"
    return folder / f"{source.stem}-{done}.{source.format}"


def _test_path(path: Path) -> Path:
    stem = without_ending(path)
    return Path(f"{stem}-test{str(path).removeprefix(stem)}")


def _is_normalised(result: Result) -> bool:
    return any(column.edits for column in result.last.columns.values())
