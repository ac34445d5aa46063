"""Writes the manual's pictures, by following the guide in the real window. It needs no display.

The English pictures go in `pictures`. Those for a translated guide, `guide-LANGUAGE`, go in
`pictures/LANGUAGE`. An argument names another folder than `pictures`.
"""

import os
import sys
import tempfile
from pathlib import Path

import pytest
from PySide6.QtCore import QLocale
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QApplication, QWidget

DOCS = Path(__file__).absolute().parent
sys.path.insert(0, str(DOCS.parent))

from balancer_gui.languages import ENGLISH, set_language  # noqa: E402
from balancer_gui.messages import tr  # noqa: E402
from balancer_gui.ui.actions.example_files import copy_example_files  # noqa: E402
from balancer_gui.ui.application import translate_qt, use_locale  # noqa: E402
from balancer_gui.ui.dialogs.combine_dialog import CombineDialog  # noqa: E402
from balancer_gui.ui.dialogs.export_dialog import ExportDialog  # noqa: E402
from balancer_gui.ui.dialogs.score_dialog import ScoreDialog  # noqa: E402
from balancer_gui.ui.evaluation.threshold_panel import ThresholdPanel  # noqa: E402
from balancer_gui.ui.window import Window  # noqa: E402
from tests.ui.analyst import Analyst  # noqa: E402


class Illustrator(Analyst):
    """Finds each control by its translated text, so that one script serves every language."""

    def __init__(self, window: Window, patch: pytest.MonkeyPatch, folder: Path) -> None:
        super().__init__(window, patch)
        self.folder = folder

    def use_menu(self, template: str) -> None:
        next(
            action for action in self.window.findChildren(QAction) if action.text() == tr(template)
        ).trigger()
        self.settle(fully=True)

    def add_first_method(self, button: str) -> None:
        self.press(tr(button), self.space.recipe)
        self.click_row(self.space.recipe.menu.list, 0)

    def save(self, name: str, widget: QWidget) -> None:
        self.settle(fully=True)
        widget.grab().save(str(self.folder / f"{name}.png"))

    def save_with_popup(self, name: str, widget: QWidget, popup: QWidget) -> None:
        picture = widget.grab()
        with QPainter(picture) as painter:
            painter.drawPixmap(widget.mapFromGlobal(popup.pos()), popup.grab())
        picture.save(str(self.folder / f"{name}.png"))

    def balance(self) -> None:
        self.press(tr("Split by date"))
        self.settle(fully=True)
        self.use_context_menu("age", then=())
        self.save_with_popup("columns", self.space.tabs, self.space.context_menus.menu)
        self.choose(tr("Fill missing values"), tr("With the median"))
        self.tab(self.space.scatter)
        self.add_first_method("Balance")
        self.add_first_method("Normalise")
        self.click(self.steps.lines[1])
        self.save("window", self.window)
        self.press(tr("Export…"))
        dialog = self.dialog(ExportDialog)
        dialog.file.setText("members-balanced.csv")
        self.save("export", dialog)
        dialog.reject()

    def evaluate(self) -> None:
        view = self.tab(self.space.evaluation)
        self.click(view.evaluate)
        height = self.window.height()
        self.window.resize(self.window.width(), 540)
        self.save("evaluation", self.space.tabs)
        self.window.resize(self.window.width(), height)
        self.press(tr("Details"), view)
        self.type(view.findChild(ThresholdPanel).cost, 5)
        self.save("threshold", self.space.tabs)

    def score(self) -> None:
        self.press(tr("Remove the balancing"), self.space.evaluation)
        self.use_menu("Score &new rows…")
        dialog = self.dialog(ScoreDialog)
        dialog.table.setText("new-members.csv")
        self.save("score", dialog)
        dialog.reject()

    def report(self) -> None:
        self.use_menu("Class &rate")
        self.pick(self.space.distributions.column, "visits_a_month")
        self.save("class-rate", self.space.distributions)

    def combine(self, visits: Path) -> None:
        self.use_menu("&Start over")
        self.use_menu("A&dd columns from another table…")
        dialog = self.dialog(CombineDialog)
        self.will_choose(visits)
        self.click(dialog.browse)
        self.pick(dialog.time, tr("A fixed date"))
        self.type(dialog.before, "2026-01-01")
        self.save("summarise", dialog)
        dialog.reject()


def write_pictures(folder: Path, language: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    set_language(language)
    QLocale.setDefault(locale := QLocale(language))
    use_locale(locale)
    translate_qt()
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        patch.setenv("BALANCER_HOME", home)
        copy_example_files(Path(home))
        window = Window()
        window.resize(1200, 700)
        window.show()
        window.open(Path(home, "members.csv"))
        illustrator = Illustrator(window, patch, folder)
        illustrator.settle(fully=True)
        illustrator.balance()
        illustrator.evaluate()
        illustrator.score()
        illustrator.report()
        illustrator.combine(Path(home, "visits.csv"))
        window.close_unsaved()
        illustrator.settle()


def main(folder: Path) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    QApplication([])
    write_pictures(folder, ENGLISH)
    for guide in sorted(DOCS.glob("guide-*")):
        language = guide.name.removeprefix("guide-")
        write_pictures(folder / language, language)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DOCS / "pictures")
