"""In the pseudo-language, no part of the window shows English."""

import html
import re

import pyqtgraph as pg
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsTextItem,
    QHeaderView,
    QMenu,
    QMenuBar,
    QTabBar,
    QTextBrowser,
    QWidget,
)

from balancer_gui import languages
from balancer_gui.edits.combining import COMBINING_METHODS
from balancer_gui.ui.application import translate_qt
from tests import pseudo_language
from tests.pseudo_language import english_words, greek_table
from tests.ui.analyst import views_of

_PROPERTIES = (
    "text",
    "title",
    "plainText",
    "toolTip",
    "statusTip",
    "placeholderText",
    "windowTitle",
    "accessibleName",
    "accessibleDescription",
    "informativeText",
    "prefix",
    "suffix",
    "specialValueText",
    "format",
)
_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole)
NAMES = {"Balancer", "English", "Parquet", "ARFF", "Weka", "CSV", "PDF", "Ctrl", "Up", "Down"}
DATA = {"computed", "target", "low", "middle", "high", "other", "unknown"}
"""These are the default names of new columns and labels, which are stored and so never translated."""


def _model_texts(model):
    columns = 1 if model.inherits("QAbstractListModel") else model.columnCount()
    for role in _ROLES:
        for column in range(columns):
            yield model.headerData(column, Qt.Orientation.Horizontal, role)
            yield from (model.index(row, column).data(role) for row in range(min(model.rowCount(), 80)))


def _texts_of(item):
    yield from (item.property(name) for name in _PROPERTIES)
    if isinstance(item, QTabBar):
        yield from (item.tabText(index) for index in range(item.count()))
        yield from (item.tabToolTip(index) for index in range(item.count()))
    elif (
        isinstance(item, QComboBox | QAbstractItemView) and not isinstance(item, QHeaderView) and item.model()
    ):
        yield from _model_texts(item.model())
    elif isinstance(item, pg.GraphicsView):
        yield from (part.toPlainText() for part in item.items() if isinstance(part, QGraphicsTextItem))


def _is_pyqtgraphs_unused_menu(item):
    return isinstance(item, QAction) and isinstance(item.parent(), pg.GraphicsScene)


class Reader:
    """Collects all the text that the window holds or paints."""

    def __init__(self, analyst, monkeypatch):
        self.analyst = analyst
        self.texts = set()
        draw = QPainter.drawText

        def draw_and_record(painter, *arguments):
            self.texts.update(text for text in arguments if isinstance(text, str))
            return draw(painter, *arguments)

        def record_file_dialog(*arguments, **_):
            self.texts.update(re.sub(r"\(\*.*?\)", "", text) for text in arguments if isinstance(text, str))
            return "", ""

        monkeypatch.setattr(QPainter, "drawText", draw_and_record)
        monkeypatch.setattr(QFileDialog, "getOpenFileName", record_file_dialog)
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", record_file_dialog)
        monkeypatch.setattr(
            QFileDialog,
            "exec",
            lambda dialog: not record_file_dialog(dialog.windowTitle(), *dialog.nameFilters()),
        )

    def read(self):
        self.analyst.settle(fully=True)
        window = self.analyst.window
        window.grab()
        for item in (window, *window.findChildren(QWidget), *window.findChildren(QAction)):
            if isinstance(item, QTextBrowser) or _is_pyqtgraphs_unused_menu(item):
                continue  # The browser holds the manual.
            self.texts.update((text) for text in _texts_of(item) if isinstance(text, str))

    def read_folded_and_unfolded(self):
        self.read()
        self.analyst.unfold_all()
        self.read()

    def read_method_list(self):
        """Read the usual methods and the rare ones, each with the advice under the list."""
        menu = self.analyst.space.recipe.menu
        self.read()
        usual = menu.list.count()
        self.analyst.choose_method(menu.list.item(usual - 1).text())
        assert menu.list.count() > usual
        self.read()
        for row in range(menu.list.count()):
            menu.list.setCurrentRow(row)
            self.texts.add(menu.details.text())
        menu.close()

    def open_every_dialog(self, menu):
        """An entry that opens a dialog ends with an ellipsis."""
        for part in (menu, *menu.findChildren(QMenu)):
            for action in part.actions():
                if "…" in action.text():
                    action.trigger()
                    self.read()
                    for dialog in self.analyst.window.findChildren(QDialog):
                        dialog.close()

    def english(self):
        plain = (html.unescape(re.sub(r"</?[a-z][^<>]*>", " ", text)).replace("&", "") for text in self.texts)
        return sorted(text for text in plain if set(english_words(text)) - NAMES - DATA)


@pytest.fixture
def reader(qapp, start, monkeypatch, tmp_path):
    monkeypatch.setattr(languages, "_program_language", pseudo_language.install())
    translate_qt()
    reader = Reader(start(), monkeypatch)
    reader.read()
    reader.analyst.window.open(greek_table(tmp_path))
    reader.read()
    yield reader
    languages.set_language("en")
    translate_qt()


def add(analyst, method):
    entry = analyst.document.plugins.catalogue.entries[method]
    if method in COMBINING_METHODS:  # The list would open their dialog.
        analyst.document.add_step(entry.step(), entry.title)
    else:
        analyst.space.recipe.menu.picked.emit(entry)
    analyst.settle()


@pytest.mark.slow
def test_every_tab_menu_and_dialog_is_translated(reader):
    analyst = reader.analyst
    window, space = analyst.window, analyst.space
    for method in ("fill_missing", "smote", "enn", "min_max"):
        add(analyst, method)
    analyst.document.select(analyst.result.last.new.ids[:1])
    assert len(views_of(space)) == space.tabs.count() - 1 + space.plots.count()
    for view in views_of(space):
        analyst.tab(view)
        reader.read_folded_and_unfolded()
    analyst.click(space.evaluation.evaluate)
    reader.read_folded_and_unfolded()
    assert space.evaluation.pages.isVisible()
    for index in range(space.evaluation.pages.tabs.count()):
        space.evaluation.pages.tabs.setCurrentIndex(index)
        reader.read()
    analyst.tab(space.distributions).compare.setChecked(True)
    reader.read()
    analyst.pick(analyst.tab(space.columns).moment, space.columns.moment.itemText(1))
    reader.read()
    analyst.use_step_menu(1, analyst.steps.view_alone.text())
    reader.read()
    analyst.click(space.banner.show_all)
    for opener in space.recipe.buttons.values():
        analyst.click(opener)
        reader.read_method_list()
    for name in ("ηλικία", "πόλη", "ημέρα", "κλάση"):
        space.context_menus.show_for_columns([name], space.pos())
        reader.read()
        space.context_menus.menu.close()
        reader.open_every_dialog(space.context_menus.menu)
    reader.open_every_dialog(window.findChild(QMenuBar))
    assert len(reader.texts) > 500
    assert reader.english() == []


@pytest.mark.slow
def test_the_form_of_every_method_is_translated(reader):
    analyst = reader.analyst
    for method in analyst.document.plugins.catalogue.entries:
        add(analyst, method)
        analyst.click(analyst.steps.options.more)
        reader.read()
        analyst.document.undo()
    assert reader.english() == []
