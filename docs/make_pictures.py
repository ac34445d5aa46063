"""Writes the manual's pictures, by using the real window. It needs no display."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QWidget

DOCS = Path(__file__).absolute().parent
sys.path.insert(0, str(DOCS.parent))


def main(folder: Path) -> None:
    from balancer_gui.ui.dialogs.export_dialog import ExportDialog
    from balancer_gui.ui.dialogs.score_dialog import ScoreDialog
    from balancer_gui.ui.window import Window
    from tests.support import GYM
    from tests.ui.analyst import Analyst

    window = Window()
    window.resize(900, 520)
    window.show()
    analyst = Analyst(window, None)

    def save(name: str, widget: QWidget = window) -> None:
        analyst.settle(fully=True)
        widget.grab().save(str(folder / f"{name}.png"))

    def save_with_popup(name: str, popup: QWidget) -> None:
        picture = window.grab()
        with QPainter(picture) as painter:
            painter.drawPixmap(window.mapFromGlobal(popup.pos()), popup.grab())
        picture.save(str(folder / f"{name}.png"))

    save("welcome")
    window.resize(1280, 720)
    analyst.press("Two classes")
    analyst.click_point(*analyst.points(part="new")[0])
    save("parents", analyst.space.scatter)
    window.open(Path(shutil.copy(GYM, Path(os.environ["BALANCER_HOME"], "members.csv"))))
    analyst.settle(fully=True)
    analyst.use_context_menu("joined", then=("Extract a part of the date", "Year"))
    analyst.use_context_menu("member_id", then=("Drop",))
    analyst.settle(fully=True)
    analyst.use_context_menu("age", then=())
    save_with_popup("columns", analyst.space.context_menus.menu)
    analyst.choose("Fill missing values", "With the median")
    analyst.tab(analyst.space.scatter)
    analyst.settle(fully=True)
    analyst.press("Balance")
    analyst.settle(fully=True)
    save_with_popup("balance", analyst.space.recipe.menu)
    analyst.click_row(analyst.space.recipe.menu.list, 0)
    analyst.press("Normalise")
    analyst.click_row(analyst.space.recipe.menu.list, 0)
    analyst.click(analyst.steps.lines[-2])
    save("window")
    analyst.click(analyst.tab(analyst.space.evaluation).evaluate)
    analyst.press("Split by date", analyst.space.evaluation)
    save("evaluation", analyst.space.tabs)
    analyst.click(analyst.space.evaluation.score)
    save("score", analyst.dialog(ScoreDialog))
    analyst.dialog(ScoreDialog).reject()
    view = analyst.tab(analyst.space.distributions)
    analyst.pick(view.column, "spent")
    analyst.click(view.compare)
    save("normalisers", analyst.space.tabs)
    analyst.press("Export…")
    analyst.dialog(ExportDialog).file.setText("members-balanced.csv")
    save("export", analyst.dialog(ExportDialog))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"BALANCER_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
        app = QApplication([])
        main(Path(sys.argv[1]) if sys.argv[1:] else DOCS / "pictures")
