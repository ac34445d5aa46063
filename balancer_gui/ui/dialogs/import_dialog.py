"""Lets the analyst change how a file is read, such as its separator or encoding, with a live preview."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from ...engine.recipes.spec import RecipeSpec
from ...engine.stages.shown_cells import shown_cells
from ...messages import Message, Text, shortened, tr
from ...numerics.progress import Progress
from ...tables.code_pages import CODE_PAGES
from ...tables.columns.dates.text_dates import DayMonthOrder
from ...tables.columns.source_column import SourceColumn
from ...tables.formats import Formats
from ...tables.reading.decoding import WrongEncoding
from ...tables.reading.table_input import TableInput
from ...tables.settings import NO_MARK, Reading, TableSettings
from ...tables.sheet import Source
from ...tables.table import TableMaker
from ..grids import ReadOnlyTable
from ..searching import Picker
from ..state.document import Document
from ..titles import KIND_TITLES, SEPARATOR_TITLES, sheet_choices
from ..widgets import AnswerDialog, button, column, label, named, row
from ..workers import Worker

_MARK_TITLES = {
    "separator": SEPARATOR_TITLES,
    "quote": {
        '"': Message('Double: "a, b"'),
        "'": Message("Single: 'a, b'"),
        NO_MARK: Message("None: quotes are ordinary text"),
    },
    "escape": {"\\": Message('Backslash: \\"'), NO_MARK: Message("None: quotes are doubled")},
    "decimal": {".": Message("Point: 1,234.5"), ",": Message("Comma: 1.234,5")},
}
_ENCODINGS: dict[str, Text] = {"utf-8": "UTF-8", "utf-16": "UTF-16"}
_ENCODINGS |= {name: page.title for name, page in CODE_PAGES.items()}


@dataclass(frozen=True)
class _Preview:
    source: Source | None
    """This is None if the text does not fit its encoding."""
    word: bytes
    """This word of the file is not ASCII, so it shows which encoding is right."""
    rows: list[list[Text]]
    summary: Message


class ImportDialog(AnswerDialog):
    chosen = Signal(object)

    def __init__(
        self, parent: QWidget, document: Document, table_input: TableInput, recipe: RecipeSpec
    ) -> None:
        super().__init__(parent, tr("Import settings: {name}", name=table_input.name))
        self._table_input = table_input
        self._recipe = recipe
        self._reading = recipe.reading
        self._preferences = document.preferences
        self._formats = document.plugins.catalogue.formats
        self._worker = Worker(self)
        self.finished.connect(self._worker.cancel)
        self.sheet = Picker(tr("Sheet"), lambda name: self._change(sheet=name), letters=31)
        self.header = named(QSpinBox(minimum=0, maximum=10000), tr("Header row"))
        self.header.setSpecialValueText(tr("Automatic"))
        self.no_header = QCheckBox(tr("The file has no header row"))
        self.separator = Picker(tr("Separator"), lambda mark: self._change(separator=mark))
        self.quote = Picker(tr("Quote character"), lambda mark: self._change(quote=mark))
        self.escape = Picker(tr("Escape character"), lambda mark: self._change(escape=mark))
        self.decimal = Picker(tr("Decimal mark"), lambda mark: self._change(decimal=mark))
        self.encoding = Picker(tr("Encoding"), lambda name: self._change(encoding=name), letters=34)
        self.keep_page = QCheckBox(tr("Use this encoding for all non-Unicode files"))
        self.keep_rows = QCheckBox(tr("Keep rows that look like units, totals or footnotes"))
        self.skip_hidden = QCheckBox(tr("Leave out hidden rows and columns"))
        self.preview = ReadOnlyTable(tr("Preview"))
        self.summary = label(wrap=True)
        self.open_button = button(tr("Open the table"), self._finish, primary=True)
        self._form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        self._lay_out()
        self._show_settings()
        self._change()

    def _lay_out(self) -> None:
        self._form.addRow(tr("Sheet"), self.sheet)
        self._form.addRow(tr("Header row"), row(self.header, self.no_header))
        self._form.addRow(tr("Separator"), self.separator)
        self._form.addRow(tr("Quote character"), row(self.quote, label(tr("Escape character")), self.escape))
        self._form.addRow(tr("Decimal mark"), self.decimal)
        self._form.addRow(tr("Encoding"), row(self.encoding, self.keep_page))
        self._form.addRow("", self.keep_rows)
        self._form.addRow("", self.skip_hidden)
        for picker in (self.separator, self.quote, self.escape, self.decimal):
            picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self._form.setRowVisible(self.sheet, False)
        column(self._form, self.preview, self.summary, self.button_row(self.open_button), on=self, margin=14)
        self.resize(860, 600)

    def _show_settings(self) -> None:
        for name, titles in _MARK_TITLES.items():
            current = getattr(self._reading, name)
            choices = [(title, mark) for mark, title in titles.items()]
            other = [] if current is None or current in titles else [(current, current)]
            getattr(self, name).offer([(tr("Automatic"), None), *choices, *other], current)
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
        self._shows_word = bool(word)
        chosen = self._reading.encoding
        titles = _ENCODINGS | ({} if chosen is None or chosen in _ENCODINGS else {chosen: chosen})
        decoded = {name: _decode(name, word) for name in titles}
        likely_first = sorted(titles, key=lambda name: not _is_word_like(decoded[name]))
        entries = [(Message.join([decoded[name], titles[name]], " – "), name) for name in likely_first]
        self.encoding.offer([(tr("Automatic"), None), *entries], chosen)

    def _change_header(self) -> None:
        self._change(header_row=0 if self.no_header.isChecked() else self.header.value() or None)

    def _change(self, **changes: Any) -> None:
        self._reading = self._reading.but(**changes)
        self.header.setEnabled(not self.no_header.isChecked())
        self.keep_page.setEnabled(self._reading.encoding in CODE_PAGES)
        self.open_button.setEnabled(False)
        self.summary.setText(tr("Reading the file…"))
        work = partial(_preview, self._table_input, self._reading, self._formats)
        self._worker.submit(work, partial(self._show, self._reading), self._show_refusal)

    def _show(self, reading: Reading, preview: _Preview) -> None:
        if reading is not self._reading:
            return
        self.preview.fill(preview.rows)
        self.summary.setText(str(preview.summary))
        if preview.word and not self._shows_word:
            self._offer_encodings(preview.word)
        if (source := preview.source) is None:
            return
        self.sheet.offer(sheet_choices(source.sheets), source.sheet)
        self._form.setRowVisible(self.sheet, bool(source.sheets))
        for picker in (self.separator, self.quote, self.escape):
            picker.setEnabled(source.format in ("csv", "tsv") and source.encoding is not None)
        self._form.setRowVisible(self.skip_hidden, bool(source.sheets))
        has_encoding = bool(source.encoding) or source.format in ("sav", "dta", "csv")
        self.encoding.setEnabled(source.path is not None and has_encoding)
        self.open_button.setEnabled(True)

    def _show_refusal(self, reason: str) -> None:
        self.preview.fill([])
        self.summary.setText(reason)

    def _finish(self) -> None:
        if self.keep_page.isEnabled() and self.keep_page.isChecked():
            self._preferences.change(code_page=self._reading.encoding)
        self.answer(self._recipe.but(reading=self._reading))


def _decode(encoding: str, word: bytes) -> str:
    """Decode the word, or return an empty text if this cannot be its encoding."""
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
        return _Preview(None, refusal.word, [], refusal.message)
    table = TableMaker(sheet).make(TableSettings(reading=reading), progress=progress)
    columns = list(table.columns.values())[:40]
    header: list[Text] = []
    for source in columns:
        kind = KIND_TITLES[source.codebook.shown_kind(source.kind)]
        header.append(tr("{name:.30t}\n{kind!l}", name=source.name, kind=kind))
    cells = list(map(_first_cells, columns))
    rows = [header, *map(list, zip(*cells, strict=True))]
    template = Message("The table has {rows:# row|# rows} and {columns:# column|# columns}.")
    size = Message(template, rows=len(table), columns=len(table.columns))
    summary = Message.join([size, *(note.message for note in table.notes[:4])], "\n")
    return _Preview(table.source, table.source.non_ascii_word, rows, summary)


def _first_cells(source: SourceColumn) -> list[Text]:
    order = DayMonthOrder(None, None, lambda: [source.values])
    cells = shown_cells(source.values[:30], source.kind, order)
    return [shortened(cell) if isinstance(cell, str) else cell for cell in cells]
