"""Asks the question that stopped a saved recipe or model on another file, such as for a missing table.

The answer holds for that file only, and is not saved.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from PySide6.QtWidgets import QMessageBox, QWidget

from ...engine.recipes.recipe_file import SavedRecipe
from ...messages import Note, Remedy, Text, tr
from ..dialogs.standard_dialogs import ask_for_day, ask_for_tables, message_box, stacked_input
from ..state.document import Document
from ..state.history import Tables
from ..widgets import escape_ampersands


@dataclass(frozen=True)
class Answers:
    """These are the answers so far: the remedies that were chosen, and the other tables' files."""

    tables: Tables
    remedies: tuple[Remedy, ...] = ()

    def applied_to(self, saved: SavedRecipe) -> SavedRecipe:
        for remedy in self.remedies:
            saved = replace(saved, recipe=remedy.edit(saved.recipe))
        return saved


def ask_about_file(
    window: QWidget, document: Document, question: Note, answers: Answers, retry: Callable[[Answers], object]
) -> None:
    icon = QMessageBox.Icon.Question if question.level == "question" else QMessageBox.Icon.Warning
    box = message_box(window, question.message, icon, QMessageBox.StandardButton.Cancel)

    def offer(text: Text, use: Callable[[], object]) -> None:
        choice = box.addButton(escape_ampersands(text), QMessageBox.ButtonRole.ActionRole)
        choice.clicked.connect(lambda: use())

    def choose_files(name: str) -> None:
        if paths := ask_for_tables(window, document, tr("Choose the table {name!q}", name=name)):
            retry(replace(answers, tables={**answers.tables, name: stacked_input(paths)}))

    def use_day(day: date) -> None:
        at = question.values["step_number"] - 1
        remedy = Remedy("", lambda recipe: recipe.with_step_answered(at, {"before": day.isoformat()}))
        retry(replace(answers, remedies=(*answers.remedies, remedy)))

    if question.kind == "table_missing":
        offer(tr("Choose the file…"), partial(choose_files, question.values["why"].values["name"]))
    elif question.kind == "date_needed":
        offer(tr("Choose a date…"), lambda: ask_for_day(window, tr("Use only rows before"), use_day))
    for remedy in question.remedies:
        offer(remedy.label, partial(retry, replace(answers, remedies=(*answers.remedies, remedy))))
    box.open()
