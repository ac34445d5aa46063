"""Asks which sections a report should have, and in which format and language. It remembers all three."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from ...languages import current_language
from ...messages import Message, Text, tr
from ...reports.sections import SECTION_TITLES
from ..application import language_names
from ..searching import Picker
from ..state.saved_preferences import SavedPreferences
from ..widgets import STRETCH, AnswerDialog, button, column, label

REPORT_FORMATS: dict[str, Text] = {
    "docx": Message("Word document"),
    "pdf": "PDF",
    "html": Message("Web page"),
}
_LONGER_TITLES = {
    "summary": Message("Summary and warnings"),
    "methods": Message("Methods text and references"),
    "appendix": Message("Appendix: steps, learned values, checks and columns"),
}


class ReportDialog(AnswerDialog):
    chosen = Signal(object, str, str)
    """This gives the names of the sections, the file's extension, and the language."""

    def __init__(self, parent: QWidget, preferences: SavedPreferences, *, is_evaluated: bool) -> None:
        super().__init__(parent, tr("Save a report"))
        self._preferences = preferences
        self.sections = {
            name: QCheckBox(str(text)) for name, text in (SECTION_TITLES | _LONGER_TITLES).items()
        }
        self.format = Picker(tr("Format"), lambda _: None, letters=16)
        self.format.offer(
            [(title, end) for end, title in REPORT_FORMATS.items()], preferences.current.report_format
        )
        self.language = Picker(tr("Language"), lambda _: None, letters=16)
        self.language.offer(
            [(name, code) for code, name in language_names().items()],
            preferences.current.report_language or current_language(),
        )
        self.save = button(tr("Save…"), self._finish, primary=True)
        for name, box in self.sections.items():
            box.setChecked(name not in preferences.current.report_sections_left_out)
        if not is_evaluated:
            models = self.sections["models"]
            models.setText(tr("Model results (evaluate the recipe first)"))
            models.setChecked(False)
            models.setEnabled(False)
        form = QFormLayout()
        form.addRow(tr("Format"), self.format)
        form.addRow(tr("Language"), self.language)
        ticks = column(label(tr("What should it include?"), "heading"), *self.sections.values())
        column(ticks, form, STRETCH, self.button_row(self.save), on=self, margin=14, spacing=12)
        for box in self.sections.values():
            box.toggled.connect(self._follow_ticks)
        self._follow_ticks()

    def _ticked(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.sections.items() if box.isChecked())

    def _follow_ticks(self) -> None:
        self.save.setEnabled(bool(self._ticked()))

    def _finish(self) -> None:
        """Remember the choices. A section that could not be chosen this time keeps its earlier one."""
        earlier = self._preferences.current.report_sections_left_out
        left_out = tuple(
            name
            for name, box in self.sections.items()
            if (not box.isChecked() if box.isEnabled() else name in earlier)
        )
        language = self.language.value
        self._preferences.change(
            report_sections_left_out=left_out,
            report_format=self.format.value,
            report_language="" if language == current_language() else language,
        )
        self.answer(self._ticked(), self.format.value, language)
