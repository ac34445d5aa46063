"""Shows a trained model, and asks which rows to score with it and what to write about each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from ...messages import Message, Note, Text, tr
from ...prediction.model_file import ModelFacts
from ...prediction.prediction_text import NOT_CAUSES, model_sentences
from ...prediction.scoring import ScoringSettings
from ...tables.formats import without_extension
from ..plots.model_charts import DriversChart, TreeChart
from ..state.document import Document
from ..widgets import STRETCH, AnswerDialog, as_widget, button, column, label, named, row, scroll_area
from .standard_dialogs import ask_for_table, ask_to_save

_CONTENTS = (
    (Message("The prediction and three reasons"), ScoringSettings(reasons=3)),
    (Message("The prediction"), ScoringSettings()),
    (Message("Only the ID and the probability, as for a competition"), ScoringSettings(only_risk=True)),
)
_WIDTH = 680


@dataclass(frozen=True)
class ScoreRequest:
    table: Path
    output: Path
    settings: ScoringSettings


class ScoreDialog(AnswerDialog):
    chosen = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        facts: ModelFacts,
        notes: Sequence[Note] = (),
        save: Callable[["ScoreDialog"], object] | None = None,
        unlabelled: Path | None = None,
    ) -> None:
        """`save` is for a model that has no file yet. `unlabelled` is its table, if that has such rows."""
        super().__init__(parent, tr("Score new rows"))
        self._document = document
        self.summary = label(Message.join(model_sentences(facts)), wrap=True)
        self.drivers = DriversChart(facts)
        self.tree = TreeChart(facts)
        self.table = named(QLineEdit(), tr("Rows to score"))
        self.table.setPlaceholderText(tr("Choose a file, or drop it here"))
        self.table.setAcceptDrops(False)
        self.only_unlabelled = QCheckBox(tr("Only the rows that have no class"))
        self.only_top = QCheckBox(tr("Only the riskiest rows:"))
        self.top = named(QSpinBox(minimum=1, maximum=10**9, value=100), tr("Number of rows"))
        self.contents = named(QComboBox(), tr("For each row"))
        self.contents.addItems([str(title) for title, _ in _CONTENTS])
        self.score = button(tr("Score the rows…"), self._ask_for_output, primary=True)
        self.save = button(tr("Save the model…"), lambda: save and save(self))
        self._saved = label(style="muted", wrap=True)
        about = self._description(facts, notes)
        self.score.setDefault(True)
        buttons = row(self.save, STRETCH, button(tr("Close"), self.reject), self.score)
        form = self._form(has_risks=facts.decision is not None)
        column(about, form, self._saved, buttons, on=self, margin=14, spacing=10, grow=about)
        self.save.setVisible(save is not None)
        self._saved.hide()
        self.only_unlabelled.setVisible(unlabelled is not None)
        if unlabelled is not None:
            self.table.setText(str(unlabelled))
            self.only_unlabelled.setChecked(True)
        self.table.textChanged.connect(self._follow_table)
        self.only_top.toggled.connect(self.top.setEnabled)
        self.top.setEnabled(False)
        self.score.setEnabled(unlabelled is not None)
        self.setAcceptDrops(True)
        self.table.setFocus()
        self._fit_screen()

    def show_saved(self, text: Text) -> None:
        self._saved.setText(str(text))
        self._saved.show()
        self._fit_screen()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if [url.isLocalFile() for url in event.mimeData().urls()] == [True]:
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.table.setText(event.mimeData().urls()[0].toLocalFile())

    def _description(self, facts: ModelFacts, notes: Sequence[Note]) -> QWidget:
        parts: list[QWidget] = [
            self.summary,
            *(label(note.message, "alarm", wrap=True) for note in notes if note.level != "info"),
        ]
        if self.drivers.lines:
            how = Message("A bar shows how much PR-AUC falls on unseen rows if the column is shuffled.")
            caption = label(Message.join([how, NOT_CAUSES]), "muted", wrap=True)
            parts += [label(tr("What drives the predictions"), "heading"), self.drivers, caption]
        if facts.tree:
            parts += [label(tr("Decision tree"), "heading"), self.tree]
        self._about = as_widget(column(*parts, STRETCH, spacing=8))
        self._area = scroll_area(tr("The model"))
        self._area.setWidget(self._about)
        if self.drivers.lines or facts.tree:  # A chart takes the focus, and passes on the keys that scroll.
            self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return self._area

    def _form(self, has_risks: bool) -> QFormLayout:
        form = QFormLayout()
        form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
        browse = named(button(tr("Browse…"), self._ask_for_table), tr("Browse for the rows to score"))
        form.addRow(tr("Rows to score"), row(self.table, browse))
        form.addRow("", self.only_unlabelled)
        if has_risks:
            form.addRow("", row(self.only_top, self.top, STRETCH))
        form.addRow(tr("For each row"), self.contents)
        return form

    def _fit_screen(self) -> None:
        """Show all of the description, unless the screen is too small for it."""
        rest = self.sizeHint().height() - self._area.sizeHint().height()
        wanted = rest + self._about.heightForWidth(_WIDTH - 28) + 4
        self.resize(_WIDTH, min(wanted, self.screen().availableSize().height() - 80))

    def _follow_table(self) -> None:
        self.score.setEnabled(bool(self.table.text().strip()))
        self.only_unlabelled.setChecked(False)

    def _ask_for_table(self) -> None:
        if path := ask_for_table(self, self._document, tr("Rows to score")):
            self.table.setText(str(path))

    def _ask_for_output(self) -> None:
        table = self._document.preferences.folder("tables") / self.table.text().strip()
        _, contents = _CONTENTS[self.contents.currentIndex()]
        settings = ScoringSettings(
            top=self.top.value() if self.only_top.isChecked() else None,
            reasons=contents.reasons,
            only_risk=contents.only_risk,
            only_unlabelled=self.only_unlabelled.isChecked(),
        )
        types = [(tr("Excel workbook"), "*.xlsx"), ("CSV", "*.csv"), ("Parquet", "*.parquet")]
        if settings.only_risk:
            types.insert(0, types.pop(1))
        name = f"{without_extension(table)}-predictions{types[0][1][1:]}"
        if output := ask_to_save(self, self._document, "exports", tr("Save the predictions"), types, name):
            self.answer(ScoreRequest(table, output, settings))
