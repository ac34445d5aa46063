"""Asks what an export is for, shows the files that it will write, and folds its other options away."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QFormLayout, QLineEdit, QRadioButton, QWidget

from ...edits.model_ready import model_ready, obstacles
from ...engine.output.export import (
    INVALID_SIGNIFICANCE_TESTS,
    ExportSettings,
    Extras,
    check_export,
    check_result_fits,
    usage_notes,
)
from ...engine.output.export_defaults import (
    defaults_for_reading,
    defaults_for_training,
    is_normalised,
    looks_like_training_data,
    path_for_test_rows,
    suggested_stem,
)
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...messages import Message, Refusal, Text, tr
from ...tables.formats import PluginFormat, extension, without_extension, writable
from ...tables.settings import ALL_SHEETS
from ...tables.writing import Dialect
from ..searching import Picker
from ..state.document import Document
from ..state.examples import EXAMPLES_FOLDER
from ..state.saved_preferences import SavedPreferences
from ..titles import SEPARATOR_TITLES
from ..widgets import (
    STRETCH,
    AnswerDialog,
    FoldButton,
    as_widget,
    button,
    column,
    icon_label,
    label,
    named,
    row,
    tooltip,
)
from ..workers import Worker
from .sizing import fit_to_content
from .standard_dialogs import confirm_replacing

_WIDTH = 660
_WIDEST_NAME = 360
_FORMATS: list[tuple[Text, tuple[str, str]]] = [
    ("CSV", ("csv", "")),
    (Message("CSV for Excel"), ("csv", "for_excel")),
    (Message("CSV with exact text (Excel may run it as formulas)"), ("csv", "exact_text")),
    (Message("Tab-separated text"), ("tsv", "")),
    (Message("Excel workbook"), ("xlsx", "")),
    ("Parquet", ("parquet", "")),
    ("ARFF (Weka)", ("arff", "")),
]
"""Each format has a title, and then its extension and its variant."""
_MODEL_READY_HELP = Message(
    "Add steps that drop unused columns, fill missing values (also in later files), and replace each "
    "category column with dummy columns."
)
_MARKS_REVEAL_THE_CLASS = Message(
    "Do not train on the columns that mark synthetic rows, or on IDs, because they reveal the class."
)


class ExportDialog(AnswerDialog):
    chosen = Signal(object, object)
    """This gives the Result, which "Make it model-ready" may have changed, and the ExportSettings."""

    def __init__(self, parent: QWidget, result: Result, document: Document, *, weights: bool = False) -> None:
        super().__init__(parent, tr("Export"))
        self._document = document
        self._result = result
        self._wants_weights = weights
        self._worker = Worker(self)
        self._formats = document.plugins.catalogue.formats
        self._model_ready_recipe: RecipeSpec | None = None
        writers = [plugin.method for plugin in self._formats if plugin.method.writes()]
        self._choices = _FORMATS + [(Message(writer.title), (writer.extensions[0], "")) for writer in writers]
        self.to_train = QRadioButton(tr("To train a model"))
        self.to_read = QRadioButton(tr("To read"))
        self.file = named(QLineEdit(str(_suggested_path(result, document.preferences))), tr("File"))
        self.format = Picker(tr("Format"), self._use_format)
        self.files = label(style="heading", wrap=True)
        self.cautions = label(style="muted", wrap=True)
        self.separator = Picker(tr("Separator"), lambda _: None)
        self.decimal = Picker(tr("Decimal mark"), lambda _: None)
        self.one_workbook = QCheckBox()
        self.provenance = QCheckBox(tr("Mark synthetic rows, and keep IDs and other unused columns"))
        self.originals = QCheckBox(tr("Keep the original columns beside the normalised ones"))
        self.weights = QCheckBox(tr("Add a column of class weights"))
        self.shuffle = QCheckBox(tr("Shuffle the rows"))
        self.problem = label(style="alarm", wrap=True)
        self.export = button(tr("Export"), self._check, primary=True)
        self._not_ready = QWidget()
        self._options = QFormLayout()
        folded = self._lay_out_options()
        self.more = FoldButton(tr("More options"), folded)
        self._lay_out(folded)
        self.format.offer(self._choices, None)
        answer = self.to_train if weights or looks_like_training_data(result) else self.to_read
        answer.setChecked(True)
        answer.setFocus()
        self._use_defaults()
        self._show(result)
        self.to_train.toggled.connect(self._use_defaults)
        self.file.textChanged.connect(self._follow_name)
        for box in (self.more, self.one_workbook, self.provenance, self.weights):
            box.toggled.connect(self._describe)
        self.finished.connect(self._worker.cancel)
        document.result_changed.connect(self._follow_result)

    def _lay_out_options(self) -> QWidget:
        dialect = self._result.dialect
        separators = [(title, mark) for mark, title in SEPARATOR_TITLES.items() if mark not in "\t "]
        self.separator.offer(separators, dialect.separator)
        self.decimal.offer([(tr("Point: 1.5"), "."), (tr("Comma: 1,5"), ",")], dialect.decimal)
        hint = tr(
            "Adds the columns _row, _origin, _parent_1 and _parent_2, to show where each row came from."
        )
        self.provenance.setToolTip(tooltip(hint))
        self.weights.setToolTip(tooltip(tr("With these weights, every class has the same total weight.")))
        for box in (self.one_workbook, self.provenance, self.originals, self.weights, self.shuffle):
            self._options.addRow(box)
        for picker in (self.separator, self.decimal):
            self._options.addRow(picker.accessibleName(), picker)
        return as_widget(column(self._options))

    def _lay_out(self, folded: QWidget) -> None:
        question = label(tr("What is it for?"), "heading")
        for answer in (self.to_train, self.to_read):
            answer.setAccessibleDescription(question.text())
        browse = button(tr("Browse…"), self._browse)
        form = QFormLayout()
        form.addRow(tr("File"), row(self.file, browse))
        form.addRow(tr("Format"), self.format)
        reason = label(tr("Most models cannot use categories or missing values."), wrap=True)
        fix = button(tr("Make it model-ready"), self._make_model_ready)
        fix.setToolTip(tooltip(_MODEL_READY_HELP))
        row(icon_label("advice", tr("Advice")), reason, fix, on=self._not_ready, grow=reason)
        column(
            row(question, self.to_train, self.to_read, STRETCH, spacing=18),
            form,
            self.files,
            self._not_ready,
            self.cautions,
            self.more,
            folded,
            self.problem,
            STRETCH,
            self.button_row(self.export),
            on=self,
            margin=14,
            spacing=12,
        )
        self.resize(_WIDTH, self.height())

    def _use_defaults(self) -> None:
        to_train = self.to_train.isChecked()
        defaults = defaults_for_training(self._result) if to_train else defaults_for_reading(self._result)
        self.one_workbook.setChecked(defaults.one_workbook)
        self.provenance.setChecked(defaults.provenance)
        self.originals.setChecked(defaults.originals)
        self.weights.setChecked(to_train and self._wants_weights)
        self.shuffle.setChecked(defaults.shuffle)
        self._use_format((defaults.ending, ""))
        self._follow_name()

    def _show(self, result: Result) -> None:
        self._result = result
        self._model_ready_recipe = None
        catalogue = self._document.plugins.catalogue
        self.one_workbook.setText(
            tr("Put the test rows and the steps in the same workbook")
            if len(result.last.test)
            else tr("Add a sheet that lists the steps")
        )
        self.originals.setEnabled(is_normalised(result))
        self.weights.setEnabled(bool(result.last.counts.any()))
        self.export.setEnabled(True)
        if blocking := [note.text for note in result.notes if note.blocks]:
            self.problem.setText(blocking[0])
        else:
            self._worker.submit(lambda _: (obstacles(result), model_ready(result, catalogue)), self._advise)
        self._describe()

    def _describe(self) -> None:
        """Show the files, options and cautions that go with the current choices."""
        ending = self.format.value[0]
        self._options.setRowVisible(self.separator, ending == "csv")
        self._options.setRowVisible(self.decimal, ending in ("csv", "tsv"))
        self._options.setRowVisible(self.one_workbook, ending == "xlsx")
        settings = self._settings()
        self.files.setText("\n".join(self._file_lines(settings)))
        cautions = [note.message for note in usage_notes(self._result, settings.extras)]
        if self.to_train.isChecked() and settings.extras.provenance and len(self._result.last.new):
            cautions.append(_MARKS_REVEAL_THE_CLASS)
        if self.to_read.isChecked() and len(self._result.last.new):
            cautions.append(INVALID_SIGNIFICANCE_TESTS)
        if len(self._result.source.sheets) > 1 and self._result.source.sheet != ALL_SHEETS:
            cautions.append(Message("Only the sheet {name!q} is exported.", name=self._result.source.sheet))
        self.cautions.setText("\n".join(map(str, cautions)))
        self.cautions.setVisible(bool(cautions))
        self._not_ready.setVisible(self.to_train.isChecked() and self._model_ready_recipe is not None)
        self.problem.setVisible(bool(self.problem.text()))
        fit_to_content(self)

    def _file_lines(self, settings: ExportSettings) -> list[str]:
        middle = Qt.TextElideMode.ElideMiddle
        names = [self.fontMetrics().elidedText(path.name, middle, _WIDEST_NAME) for path in settings.paths]
        rows = len(self._result.last)
        test = len(self._result.last.test)
        if settings.one_workbook and test:
            template = Message("{name}: {rows:# row|# rows}, {test:# test row|# test rows} and the steps")
        elif settings.one_workbook:
            template = Message("{name}: {rows:# row|# rows} and the steps")
        else:
            template = Message("{name}: {rows:# row|# rows}")
        lines = [tr(template, name=names[0], rows=rows, test=test)]
        return lines + [
            tr("{name}: {test:# test row|# test rows}", name=name, test=test) for name in names[1:]
        ]

    def _advise(self, found: tuple[Text, RecipeSpec]) -> None:
        """Offer the steps that make the table model-ready, if something in it would stop a model."""
        sentence, recipe = found
        if sentence and self.export.isEnabled():
            self._model_ready_recipe = recipe
            self._not_ready.setToolTip(tooltip(sentence))
            self._not_ready.setEnabled(True)
            self._describe()

    def _make_model_ready(self) -> None:
        assert self._model_ready_recipe is not None
        self.export.setEnabled(False)
        self._not_ready.setEnabled(False)
        self._document.edit(self._model_ready_recipe, Message("'Make it model-ready'"))

    def _follow_result(self) -> None:
        if self._document.result is not None and self._document.result.recipe == self._document.recipe:
            self.problem.clear()
            self._show(self._document.result)

    def _path(self) -> Path:
        typed = self.file.text().strip() or suggested_stem(self._result)
        folder = self._document.preferences.folder("exports")
        path = folder / (Path.home() / typed[2:] if typed[:2] == "~/" else typed)
        return path if path.suffix else Path(f"{path}.{self.format.value[0]}")

    def _follow_name(self) -> None:
        found = writable(self._formats).get(extension(Path(self.file.text().strip())), self.format.value[0])
        ending = found.method.extensions[0] if isinstance(found, PluginFormat) else found
        if ending != self.format.value[0]:
            self.format.offer(self._choices, (ending, ""))
        self.problem.clear()
        self._describe()

    def _use_format(self, choice: tuple[str, str]) -> None:
        self.file.setText(f"{without_extension(self._path())}.{choice[0]}")

    def _browse(self) -> None:
        options = QFileDialog.Option.DontConfirmOverwrite  # The Export button asks.
        if name := QFileDialog.getSaveFileName(self, tr("Export"), str(self._path()), options=options)[0]:
            self.file.setText(name)

    def _settings(self) -> ExportSettings:
        path = self._path()
        ending, variant = self.format.value
        dialect = Dialect(
            self.separator.value,
            self.decimal.value,
            byte_order_mark=self._result.dialect.byte_order_mark or variant == "for_excel",
            exact_text=variant == "exact_text",
        )
        extras = Extras(
            self.provenance.isChecked(), self.originals.isChecked(), self.weights.isChecked(), file_rows=True
        )
        one_workbook = self.one_workbook.isChecked() and ending == "xlsx"
        test_path = path_for_test_rows(path) if len(self._result.last.test) and not one_workbook else None
        shuffle = self.shuffle.isChecked()
        return ExportSettings(
            path, dialect, extras, test_path, shuffle, one_workbook, self._formats, keeps_sheet_name=True
        )

    def _check(self) -> None:
        settings = self._settings()
        try:
            self._result.require_complete()
            check_export(settings, self._result.inputs)
            check_result_fits(self._result, settings)
        except Refusal as refusal:
            self.problem.setText(str(refusal.message))
            self._describe()
        else:
            confirm_replacing(self, settings.paths, lambda: self._finish(settings))

    def _finish(self, settings: ExportSettings) -> None:
        self._document.preferences.remember_folder("exports", settings.path)
        self.answer(self._result, settings)


def _suggested_path(result: Result, preferences: SavedPreferences) -> Path:
    source = result.source
    folder = preferences.folder("exports")
    if source.path and source.path.parent != EXAMPLES_FOLDER and "exports" not in preferences.current.folders:
        folder = source.path.parent
    return folder / f"{suggested_stem(result)}.{source.format}"
