"""Changing how a file is read, with a live preview."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QSpinBox, QWidget

from ...engine.recipes.spec import RecipeSpec
from ...engine.stages.lookup import shown
from ...messages import counted, shortened
from ...numerics.progress import Progress
from ...tables.code_pages import CODE_PAGES
from ...tables.formats import Formats
from ...tables.reading.decoding import WrongEncoding
from ...tables.reading.table_input import TableInput
from ...tables.settings import NO_MARK, SEPARATORS, Reading, TableSettings
from ...tables.sheet import Source
from ...tables.table import TableMaker
from ..searching import Picker
from ..state.saved_preferences import SavedPreferences
from ..widgets import STRETCH, ReadOnlyTable, button, column, label, named, row
from ..workers import Worker

_CHOICES: dict[str, dict[str, str]] = {
    "separator": {name.capitalize(): mark for name, mark in SEPARATORS.items()},
    "quote": {'Double: "a, b"': '"', "Single: 'a, b'": "'", "None: quotes are text": NO_MARK},
    "escape": {'Backslash: \\"': "\\", "None: quotes are doubled": NO_MARK},
    "decimal": {"Point: 1,234.5": ".", "Comma: 1.234,5": ","},
}
_ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16", **{name: page.title for name, page in CODE_PAGES.items()}}


@dataclass(frozen=True)
class _Preview:
    source: Source | None
    """None if the text does not fit its encoding."""
    word: bytes
    rows: list[list[str]]
    summary: str


class ImportDialog(QDialog):
    chosen = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        table_input: TableInput,
        recipe: RecipeSpec,
        preferences: SavedPreferences,
        formats: Formats = (),
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import settings: {table_input.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._table_input, self._recipe, self._preferences = table_input, recipe, preferences
        self._reading, self._formats = recipe.reading, formats
        self._worker = Worker(self)
        self.finished.connect(self._worker.cancel)
        self.sheet = Picker("Sheet", lambda name: self._change(sheet=name))
        self.header = named(QSpinBox(minimum=0, maximum=10000), "Header row")
        self.header.setSpecialValueText("Automatic")
        self.no_header = QCheckBox("There is no header")
        self.separator = Picker("Separator", lambda mark: self._change(separator=mark))
        self.quote = Picker("Quote mark", lambda mark: self._change(quote=mark))
        self.escape = Picker("Escape mark", lambda mark: self._change(escape=mark))
        self.decimal = Picker("Decimal mark", lambda mark: self._change(decimal=mark))
        self.encoding = Picker("Encoding", lambda name: self._change(encoding=name), letters=34)
        self.keep_page = QCheckBox("Use for all files that are not Unicode")
        self.keep_rows = QCheckBox("Keep rows that look like units, totals or footnotes")
        self.skip_hidden = QCheckBox("Leave out hidden rows and columns")
        self.preview, self.summary = ReadOnlyTable("Preview"), label(wrap=True)
        self.open_button = button("Open", self._finish, primary=True)
        self._form = QFormLayout()
        self._lay_out()
        self._show_settings()
        self._change()

    def _lay_out(self) -> None:
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        self._form.addRow("Sheet", self.sheet)
        self._form.addRow("Header row", row(self.header, self.no_header))
        self._form.addRow("Separator", self.separator)
        self._form.addRow("Quote mark", row(self.quote, label("Escape mark"), self.escape))
        self._form.addRow("Decimal mark", self.decimal)
        self._form.addRow("Encoding", row(self.encoding, self.keep_page))
        self._form.addRow("", row(self.keep_rows, self.skip_hidden))
        self._form.setRowVisible(self.sheet, False)
        self.open_button.setDefault(True)
        buttons = row(STRETCH, button("Cancel", self.reject), self.open_button)
        column(self._form, self.preview, self.summary, buttons, on=self, margin=14)
        self.resize(860, 600)

    def _show_settings(self) -> None:
        for name, choices in _CHOICES.items():
            value = getattr(self._reading, name)
            other = {} if value in (None, *choices.values()) else {value: value}
            getattr(self, name).offer([("Automatic", None), *choices.items(), *other.items()], value)
        self._offer_encodings(b"")
        self.header.setValue(self._reading.header_row or 0)
        self.no_header.setChecked(self._reading.header_row == 0)
        self.keep_rows.setChecked(self._reading.keep_all_rows)
        self.skip_hidden.setChecked(self._reading.skip_hidden)
        self.skip_hidden.toggled.connect(lambda on: self._change(skip_hidden=on))
        self.header.valueChanged.connect(self._change_header)
        self.no_header.toggled.connect(self._change_header)
        self.keep_rows.toggled.connect(lambda on: self._change(keep_all_rows=on))

    def _offer_encodings(self, word: bytes) -> None:
        """Show the word in each encoding. Those that give only letters come first."""
        self._shows_word, chosen = bool(word), self._reading.encoding
        titles = _ENCODINGS | ({} if chosen is None or chosen in _ENCODINGS else {chosen: chosen})
        readings = {name: _read_in(name, word) for name in titles}
        likely_first = sorted(titles, key=lambda name: not _is_word_like(readings[name]))
        entries = [(" – ".join(filter(None, [readings[name], titles[name]])), name) for name in likely_first]
        self.encoding.offer([("Automatic", None), *entries], chosen)

    def _change_header(self) -> None:
        self._change(header_row=0 if self.no_header.isChecked() else self.header.value() or None)

    def _change(self, **changes: Any) -> None:
        table_input, self._reading = self._table_input, (reading := self._reading.but(**changes))
        self.header.setEnabled(not self.no_header.isChecked())
        self.keep_page.setEnabled(reading.encoding in CODE_PAGES)
        self.open_button.setEnabled(False)
        self.summary.setText("Reading…")

        def show_if_current(preview: _Preview) -> None:
            if reading is self._reading:
                self._show(preview)

        self._worker.submit(
            lambda progress: _preview(table_input, reading, self._formats, progress),
            show_if_current,
            self._show_refusal,
        )

    def _show(self, preview: _Preview) -> None:
        self.preview.fill(preview.rows)
        self.summary.setText(preview.summary)
        if preview.word and not self._shows_word:
            self._offer_encodings(preview.word)
        if (source := preview.source) is None:
            return
        self.sheet.offer([(name, name) for name in source.sheets], source.sheet)
        self._form.setRowVisible(self.sheet, bool(source.sheets))
        for picker in (self.separator, self.quote, self.escape):
            picker.setEnabled(source.format in ("csv", "tsv") and source.encoding is not None)
        self.skip_hidden.setVisible(bool(source.sheets))
        self.encoding.setEnabled(
            source.path is not None and bool(source.encoding or source.format in ("sav", "dta", "csv"))
        )
        self.open_button.setEnabled(True)

    def _show_refusal(self, reason: str) -> None:
        self.preview.fill([])
        self.summary.setText(reason)

    def _finish(self) -> None:
        if self.keep_page.isEnabled() and self.keep_page.isChecked():
            self._preferences.change(code_page=self._reading.encoding)
        self.accept()
        self.chosen.emit(self._recipe.but(reading=self._reading))


def _read_in(encoding: str, word: bytes) -> str:
    """Return nothing where the encoding cannot be the word's."""
    try:
        return "" if encoding == "utf-16" else word.decode(encoding)
    except UnicodeError:
        return ""


def _is_word_like(text: str) -> bool:
    return text.isalpha() and (text.isupper() or text[1:] == text[1:].lower())


def _preview(table_input: TableInput, reading: Reading, formats: Formats, progress: Progress) -> _Preview:
    try:
        sheet = table_input.read(reading, progress, formats)
    except WrongEncoding as refusal:
        return _Preview(None, refusal.word, [], str(refusal))
    table = TableMaker(sheet).make(TableSettings(reading=reading), progress=progress)
    columns = list(table.columns.values())[:40]
    header = [f"{shortened(one.name, 30)}\n{one.codebook.shown_kind(one.kind)}" for one in columns]
    cells = [[shortened(cell) for cell in shown(pa.chunked_array([one.values[:30]]))] for one in columns]
    size = f"{counted(len(table), 'row')} and {counted(len(table.columns), 'column')}."
    summary = "\n".join([size, *(note.text for note in table.notes[:4])])
    return _Preview(
        table.source, table.source.foreign_word, [header, *map(list, zip(*cells, strict=True))], summary
    )
