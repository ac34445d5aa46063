"""Choosing where and how to export."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QFormLayout, QLineEdit, QWidget

from ...api.errors import Refusal
from ...api.phrases import counted, quoted
from ...engine.output.deliver import Delivery, Extras, check_delivery, delivery_notes
from ...engine.result import Result
from ...tables.formats import WRITABLE, extension, without_ending
from ...tables.settings import SEPARATORS
from ...tables.writing import Dialect
from ..state.examples import FOLDER
from ..state.saved_preferences import SavedPreferences
from ..widgets import STRETCH, Picker, button, column, label, named, row, tooltip
from .messages import confirm

FORMATS = {
    "CSV": ("csv", False),
    "CSV for Excel (guards text that would run as a formula)": ("csv", True),
    "Tab-separated text": ("tsv", False),
    "Excel workbook": ("xlsx", False),
    "Parquet": ("parquet", False),
    "ARFF (Weka)": ("arff", False),
}


class ExportDialog(QDialog):
    """It starts with the source's own format, so that the export opens in the same program."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget, result: Result, preferences: SavedPreferences) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._result, self._preferences, self._like = result, preferences, result.dialect
        self.file = named(QLineEdit(str(_suggested_path(result, preferences))), "File")
        self.format = Picker("Format", self._use_format)
        self.separator = Picker("Separator", lambda _: None)
        self.decimal = Picker("Decimal mark", lambda _: None)
        self.provenance = QCheckBox("Add columns that tell new rows from real ones, and name their parents")
        self.originals = QCheckBox("Keep the original columns beside the normalised ones")
        self.problem, self._test_file = label(look="alarm", wrap=True), label(wrap=True)
        self.export = button("Export", self._check, primary=True)
        self._form = QFormLayout()
        self._lay_out()
        separators = {mark: name.capitalize() for name, mark in SEPARATORS.items() if mark not in "\t "}
        self.separator.offer([(name, mark) for mark, name in separators.items()], self._like.separator)
        self.decimal.offer([("Point: 1.5", "."), ("Comma: 1,5", ",")], self._like.decimal)
        self.format.offer(FORMATS.items(), None)
        self.originals.setEnabled(_is_normalised(result))
        self.provenance.setToolTip(tooltip("_row, _origin, _parent_1 and _parent_2"))
        self.file.textChanged.connect(self._follow_name)
        self._follow_name()
        self.resize(660, self.heightForWidth(660))

    def _lay_out(self) -> None:
        last, form = self._result.last, self._form
        form.addRow("File", row(self.file, button("Browse…", self._browse)))
        form.addRow("Test rows", self._test_file)
        form.setRowVisible(self._test_file, bool(len(last.test)))
        form.addRow("Format", self.format)
        form.addRow("Separator", self.separator)
        form.addRow("Decimal mark", self.decimal)
        form.addRow("", self.provenance)
        form.addRow("", self.originals)
        self.export.setDefault(True)
        column(
            label(f"{counted(len(last), 'row')}: {len(last.real):,} real, {len(last.new):,} new", "heading"),
            form,
            *(label(note.text, "muted", wrap=True) for note in delivery_notes(self._result)),
            self.problem,
            STRETCH,
            row(STRETCH, button("Cancel", self.reject), self.export),
            on=self,
            margin=14,
        ).setSpacing(10)

    def _path(self) -> Path:
        typed = self.file.text().strip()
        path = self._preferences.folder("exports") / (Path.home() / typed[2:] if typed[:2] == "~/" else typed)
        return path if path.suffix or not typed else Path(f"{path}.{self.format.value[0]}")

    def _follow_name(self) -> None:
        form = WRITABLE.get(extension(Path(self.file.text().strip())), self.format.value[0])
        if form != self.format.value[0]:
            self.format.offer(FORMATS.items(), (form, False))
        self._form.setRowVisible(self.separator, form == "csv")
        self._form.setRowVisible(self.decimal, form in ("csv", "tsv"))
        self._test_file.setText(f"{len(self._result.last.test):,} rows go to {_test_path(self._path()).name}")
        self.problem.clear()

    def _use_format(self, form: tuple[str, bool]) -> None:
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
                self.separator.value, self.decimal.value, self._like.byte_order_mark, self.format.value[1]
            ),
            Extras(self.provenance.isChecked(), self.originals.isChecked()),
            _test_path(path) if len(self._result.last.test) else None,
        )
        try:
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
        self.chosen.emit(delivery)


def _suggested_path(result: Result, preferences: SavedPreferences) -> Path:
    source = result.source
    beside = source.path and source.path.parent != FOLDER and "exports" not in preferences.current.folders
    folder = source.path.parent if source.path and beside else preferences.folder("exports")
    if result.resampled:
        done = "balanced"
    elif _is_normalised(result):
        done = "normalised"
    else:
        done = "export"
    return folder / f"{without_ending(Path(source.name))}-{done}.{source.format}"


def _test_path(path: Path) -> Path:
    stem = without_ending(path)
    return Path(f"{stem}-test{str(path).removeprefix(stem)}")


def _is_normalised(result: Result) -> bool:
    return any(column.edits for column in result.last.columns.values())
