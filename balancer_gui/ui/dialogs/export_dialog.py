"""Asks for an export's file, format and extras, and offers steps to fix whatever would stop a model."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QFormLayout, QLineEdit, QWidget

from ...edits.model_ready import model_ready, obstacles
from ...engine.output.export import ExportSettings, Extras, check_export, needs_provenance, usage_notes
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...messages import Message, Refusal, Text, tr
from ...tables.formats import PluginFormat, extension, without_extension, writable
from ...tables.writing import Dialect
from ..searching import Picker
from ..state.document import Document
from ..state.examples import EXAMPLES_FOLDER
from ..state.saved_preferences import SavedPreferences
from ..titles import SEPARATOR_TITLES
from ..widgets import STRETCH, AnswerDialog, button, column, icon_label, label, named, row, tooltip
from ..workers import Worker
from .standard_dialogs import confirm

_FORMATS: list[tuple[Text, tuple[str, str]]] = [
    ("CSV", ("csv", "")),
    (Message("CSV for Excel"), ("csv", "for_excel")),
    (Message("CSV with exact text (a spreadsheet may run it as a formula)"), ("csv", "exact_text")),
    (Message("Tab-separated text"), ("tsv", "")),
    (Message("Excel workbook"), ("xlsx", "")),
    ("Parquet", ("parquet", "")),
    ("ARFF (Weka)", ("arff", "")),
]
"""Each format has a title, and then its extension and its variant."""


class ExportDialog(AnswerDialog):
    """The dialog starts with the source's own format, so that the export opens in the same program."""

    chosen = Signal(object, object)
    """This gives the Result, which "Make it model-ready" may have changed, and the ExportSettings."""

    def __init__(self, parent: QWidget, result: Result, document: Document) -> None:
        super().__init__(parent, tr("Export"))
        self._document = document
        self._result = result
        self._worker = Worker(self)
        self._formats = document.plugins.catalogue.formats
        self._model_ready_recipe = result.recipe
        writers = [plugin.method for plugin in self._formats if plugin.method.writes()]
        self._choices = _FORMATS + [(Message(writer.title), (writer.extensions[0], "")) for writer in writers]
        self.file = named(QLineEdit(str(_suggested_path(result, document.preferences))), tr("File"))
        self.format = Picker(tr("Format"), self._use_format)
        self.separator = Picker(tr("Separator"), lambda _: None)
        self.decimal = Picker(tr("Decimal mark"), lambda _: None)
        provenance = tr("Add columns that tell new rows from real ones, and name their parents")
        self.provenance = QCheckBox(provenance)
        self.originals = QCheckBox(tr("Keep the original columns beside the normalised ones"))
        self.weights = QCheckBox(tr("Add a column of weights, with which the classes count the same"))
        self.shuffle = QCheckBox(tr("Shuffle the rows, so that the new ones are not all at the end"))
        self.one_workbook = QCheckBox()
        self.problem = label(style="alarm", wrap=True)
        self.export = button(tr("Export"), self._check, primary=True)
        self._heading = label(style="heading")
        self._caution = label(style="muted", wrap=True)
        self._test_file = label(wrap=True)
        self._obstacles = label(wrap=True)
        self._not_ready = QWidget()
        self._form = QFormLayout()
        self._lay_out()
        separators = [(title, mark) for mark, title in SEPARATOR_TITLES.items() if mark not in "\t "]
        self.separator.offer(separators, result.dialect.separator)
        self.decimal.offer([(tr("Point: 1.5"), "."), (tr("Comma: 1,5"), ",")], result.dialect.decimal)
        self.format.offer(self._choices, None)
        hint = tr("_row, _origin, _parent_1 and _parent_2, with the numbers that the Table tab shows")
        self.provenance.setToolTip(tooltip(hint))
        self.provenance.setChecked(needs_provenance(result))
        # Unmarked synthetic rows at the end of the file would give away their class by their position.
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
        form.addRow(tr("File"), row(self.file, button(tr("Browse…"), self._browse)))
        form.addRow(tr("Test rows"), self._test_file)
        for picker in (self.format, self.separator, self.decimal):
            form.addRow(picker.accessibleName(), picker)
        for box in (self.one_workbook, self.provenance, self.originals, self.weights, self.shuffle):
            form.addRow("", box)
        fix = button(tr("Make it model-ready"), self._make_model_ready)
        advice = icon_label("advice", tr("Advice"))
        row(advice, self._obstacles, fix, on=self._not_ready, grow=self._obstacles)
        parts = (self._heading, form, self._not_ready, self._caution, self.problem)
        column(*parts, STRETCH, self.button_row(self.export), on=self, margin=14, spacing=10)

    def _show(self, result: Result) -> None:
        self._result = result
        last = result.last
        catalogue = self._document.plugins.catalogue
        heading = Message("{count:# row|# rows}: {real} real, {new} new")
        self._heading.setText(tr(heading, count=len(last), real=len(last.real), new=len(last.new)))
        self._form.setRowVisible(self._test_file, bool(len(last.test)))
        self.one_workbook.setText(
            tr("Put the test rows and the steps in the same workbook, as sheets")
            if len(last.test)
            else tr("Add a sheet that tells the steps")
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
            self._worker.submit(lambda _: (obstacles(result), model_ready(result, catalogue)), self._advise)
        self.resize(660, self.heightForWidth(660))

    def _show_cautions(self) -> None:
        extras = Extras(self.provenance.isChecked(), weights=self.weights.isChecked())
        cautions = [note.text for note in usage_notes(self._result, extras)]
        self._caution.setText("\n\n".join(cautions))
        self._caution.setVisible(bool(cautions))
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _advise(self, found: tuple[Text, RecipeSpec]) -> None:
        """Say what in the table would stop a model, beside a button that adds the steps to fix it."""
        sentence, recipe = found
        if sentence and self.export.isEnabled():
            self._model_ready_recipe = recipe
            self._obstacles.setText(str(sentence))
            self._not_ready.setEnabled(True)
            self._not_ready.show()
            self.resize(self.width(), self.heightForWidth(self.width()))

    def _make_model_ready(self) -> None:
        self.export.setEnabled(False)
        self._not_ready.setEnabled(False)
        self._document.edit(self._model_ready_recipe, Message("'Make it model-ready'"))

    def _follow_result(self) -> None:
        if self._document.result is not None and self._document.result.recipe == self._document.recipe:
            self._show(self._document.result)

    def _path(self) -> Path:
        typed = self.file.text().strip()
        folder = self._document.preferences.folder("exports")
        path = folder / (Path.home() / typed[2:] if typed[:2] == "~/" else typed)
        return path if path.suffix or not typed else Path(f"{path}.{self.format.value[0]}")

    def _follow_name(self) -> None:
        found = writable(self._formats).get(extension(Path(self.file.text().strip())), self.format.value[0])
        ending = found.method.extensions[0] if isinstance(found, PluginFormat) else found
        if ending != self.format.value[0]:
            self.format.offer(self._choices, (ending, ""))
        self._form.setRowVisible(self.separator, ending == "csv")
        self._form.setRowVisible(self.decimal, ending in ("csv", "tsv"))
        self._form.setRowVisible(self.one_workbook, ending == "xlsx")
        count = len(self._result.last.test)
        self._test_file.setText(
            tr("{count} rows go to the sheet 'Test'", count=count)
            if self._is_one_workbook()
            else tr("{count} rows go to {file}", count=count, file=_test_path(self._path()).name)
        )
        self.problem.clear()

    def _is_one_workbook(self) -> bool:
        return self.one_workbook.isChecked() and self.format.value[0] == "xlsx"

    def _use_format(self, choice: tuple[str, str]) -> None:
        self.file.setText(f"{without_extension(self._path())}.{choice[0]}")

    def _browse(self) -> None:
        options = QFileDialog.Option.DontConfirmOverwrite  # The Export button asks.
        if name := QFileDialog.getSaveFileName(self, tr("Export to"), str(self._path()), options=options)[0]:
            self.file.setText(name)

    def _check(self) -> None:
        path = self._path()
        variant = self.format.value[1]
        dialect = Dialect(
            self.separator.value,
            self.decimal.value,
            byte_order_mark=self._result.dialect.byte_order_mark or variant == "for_excel",
            exact_text=variant == "exact_text",
        )
        extras = Extras(
            self.provenance.isChecked(), self.originals.isChecked(), self.weights.isChecked(), file_rows=True
        )
        one_workbook = self._is_one_workbook()
        test_path = _test_path(path) if len(self._result.last.test) and not one_workbook else None
        shuffle = self.shuffle.isChecked()
        settings = ExportSettings(path, dialect, extras, test_path, shuffle, one_workbook, self._formats)
        try:
            self._result.require_complete()
            check_export(settings, self._result.source.path)
        except Refusal as refusal:
            self.problem.setText(str(refusal.message))
            return
        if existing := [file.name for file in settings.paths if file.exists()]:
            question = tr("Replace the existing {names!q}?", names=existing)
            confirm(self, question, tr("Replace"), lambda: self._finish(settings))
        else:
            self._finish(settings)

    def _finish(self, settings: ExportSettings) -> None:
        self._document.preferences.remember_folder("exports", settings.path)
        self.answer(self._result, settings)


def _suggested_path(result: Result, preferences: SavedPreferences) -> Path:
    source = result.source
    folder = preferences.folder("exports")
    if source.path and source.path.parent != EXAMPLES_FOLDER and "exports" not in preferences.current.folders:
        folder = source.path.parent
    if result.resampled:
        suffix = "balanced"
    elif any(outcome.fitted.inputs for outcome in result.outcomes):
        suffix = "prepared"
    elif _is_normalised(result):
        suffix = "normalised"
    else:
        suffix = "export"
    return folder / f"{source.stem}-{suffix}.{source.format}"


def _test_path(path: Path) -> Path:
    stem = without_extension(path)
    return Path(f"{stem}-test{str(path).removeprefix(stem)}")


def _is_normalised(result: Result) -> bool:
    return any(column.edits for column in result.last.columns.values())
