"""Shows message boxes, simple questions and file choosers, and opens a folder in the file manager.

A message box never blocks the event loop, and shows its text literally. Escape closes it and changes nothing.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLabel, QLineEdit, QMessageBox, QWidget

from ...messages import Message, Note, Text, tr
from ...tables.formats import readable
from ...tables.reading.table_input import TableInput
from ..editors.day_box import DayBox
from ..state.document import Document
from ..widgets import Dialog, button, column, label

FileTypes = Sequence[tuple[Text, str]]
"""Each type has a title, and its patterns with spaces between them."""
RECIPES = [(Message("Recipes"), "*.json")]


def message_box(
    parent: QWidget | None,
    text: Text,
    icon: QMessageBox.Icon,
    closing: QMessageBox.StandardButton = QMessageBox.StandardButton.Ok,
) -> QMessageBox:
    """Return a box whose one button, `closing`, also answers Enter and Escape when others are added."""
    box = QMessageBox(icon, "Balancer", str(text), closing, parent)
    box.setDefaultButton(closing)
    box.setEscapeButton(closing)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def warn(parent: QWidget, text: Text) -> None:
    message_box(parent, text, QMessageBox.Icon.Warning).open()


def warn_if_blocked(parent: QWidget, notes: Iterable[Note]) -> bool:
    """Show the first question or error that blocks an export, and return whether there is one."""
    if blocking := [note.message for note in notes if note.blocks]:
        warn(parent, tr("Resolve this problem in the main window first:\n\n{note}", note=blocking[0]))
    return bool(blocking)


def confirm(parent: QWidget, text: Text, verb: Text, then: Callable[[], object]) -> None:
    box = message_box(parent, text, QMessageBox.Icon.Question, QMessageBox.StandardButton.Cancel)
    box.addButton(str(verb), QMessageBox.ButtonRole.AcceptRole)
    box.accepted.connect(then)
    box.open()


def confirm_replacing(parent: QWidget, paths: Iterable[Path], then: Callable[[], object]) -> None:
    """Call `then`, but ask first if any of these files exists."""
    if names := [path.name for path in paths if path.exists()]:
        question = tr("{names!q} already {names:exists|exist}. Replace {names:it|them}?", names=names)
        confirm(parent, question, tr("Replace"), then)
    else:
        then()


def ask_about_saving(
    parent: QWidget, text: Text, save: Callable[[], object], discard: Callable[[], object]
) -> None:
    box = message_box(parent, text, QMessageBox.Icon.Question, QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(box.addButton(tr("Save"), QMessageBox.ButtonRole.AcceptRole))
    box.defaultButton().clicked.connect(lambda: save())
    box.addButton(tr("Don't save"), QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: discard())
    box.open()


def ask_for_text(parent: QWidget, question: Text, initial: str, then: Callable[[str], object]) -> None:
    """Ask for a line of text, and call `then` with it unless it is empty."""
    box = QInputDialog(parent)
    box.setWindowTitle("Balancer")
    box.setLabelText(str(question))
    box.setTextValue(initial)
    for line in box.findChildren(QLineEdit):
        line.setAccessibleName(str(question))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for text in box.findChildren(QLabel):
        text.setTextFormat(Qt.TextFormat.PlainText)
    box.textValueSelected.connect(lambda answer: answer.strip() and then(answer.strip()))
    box.open()


def ask_for_day(parent: QWidget, question: Text, then: Callable[[date], object]) -> None:
    box = Dialog(parent, "Balancer")
    day = DayBox(question)
    problem = label(style="alarm", wrap=True)
    day.refused.connect(problem.setText)
    day.chosen.connect(problem.clear)

    def finish() -> None:
        if chosen := day.read():
            box.accept()
            then(chosen)

    use = button(tr("Use this date"), finish, primary=True)
    column(label(question), day, problem, box.button_row(use), on=box, margin=14)
    box.open()


def ask_to_open(
    parent: QWidget, document: Document, purpose: str, title: Text, types: FileTypes
) -> Path | None:
    """Ask for an existing file, starting in the folder that was last used for this purpose."""
    folder = document.preferences.folder(purpose)
    name, _ = QFileDialog.getOpenFileName(parent, str(title), str(folder), _filters(types))
    if name:
        document.preferences.remember_folder(purpose, Path(name))
    return Path(name) if name else None


def ask_for_table(parent: QWidget, document: Document, title: Text) -> Path | None:
    return ask_to_open(parent, document, "tables", title, _table_types(document))


def ask_for_tables(parent: QWidget, document: Document, title: Text, also: str = "") -> list[Path]:
    """Ask for one or more tables. `also` has the patterns of other files that may be chosen."""
    return ask_for_files(parent, document, "tables", title, _table_types(document, also))


def ask_for_files(
    parent: QWidget, document: Document, purpose: str, title: Text, types: FileTypes
) -> list[Path]:
    folder = str(document.preferences.folder(purpose))
    names, _ = QFileDialog.getOpenFileNames(parent, str(title), folder, _filters(types))
    paths = [Path(name) for name in names if name]
    if paths:
        document.preferences.remember_folder(purpose, paths[0])
    return paths


def stacked_input(paths: Iterable[Path]) -> TableInput:
    """Stack the files by name, with 2 before 10, whatever order they were clicked in."""

    def order(path: Path) -> list[str]:
        return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]

    return TableInput.of(sorted((path.absolute() for path in paths), key=order))


def _table_types(document: Document, also: str = "") -> FileTypes:
    endings = readable(document.plugins.catalogue.formats)
    patterns = " ".join([*(f"*.{ending}" for ending in endings), *also.split()])
    return [(tr("Tables"), patterns), (tr("All files"), "*")]


def ask_to_save(
    parent: QWidget, document: Document, purpose: str, title: Text, types: FileTypes, name: str
) -> Path | None:
    """Ask where to save, and confirm an existing file. A name with no ending gets the chosen type's."""
    start = document.preferences.folder(purpose) / name
    dialog = QFileDialog(parent, str(title), str(start), _filters(types))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(chosen.rpartition(".")[2][:-1]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        document.preferences.remember_folder(purpose, path)
    return path


def open_folder(parent: QWidget, folder: Path) -> None:
    folder = folder.absolute()
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder))):
        warn(parent, tr("Balancer cannot open the folder. It is here:\n\n{folder}", folder=folder))


def _filters(types: FileTypes) -> str:
    return ";;".join(f"{title} ({patterns})" for title, patterns in types)
