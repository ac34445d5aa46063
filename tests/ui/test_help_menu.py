"""These tests read the manual and save the example files, from the Help menu."""

import shutil

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QColor, QImage, QTextCursor, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from balancer_gui import languages
from balancer_gui.ui.dialogs import manual_dialog
from balancer_gui.ui.dialogs.manual_dialog import ManualDialog
from tests.support import GYM, ROOT
from tests.ui.analyst import LEFT

NAMES = ["members.csv", "more-members.csv", "new-members.csv", "survey.csv", "visits.csv"]


def open_manual(analyst):
    analyst.menu("Manual")
    return analyst.dialog(ManualDialog)


def click_link(analyst, manual, text):
    found = manual.page.document().find(text, 0, QTextDocument.FindFlag.FindCaseSensitively)
    found.setPosition(found.selectionStart() + 1)
    manual.page.setTextCursor(found)
    QTest.mouseClick(manual.page.viewport(), LEFT, pos=manual.page.cursorRect().center())
    analyst.settle()


def top_line(manual):
    return manual.page.cursorForPosition(QPoint(20, 8)).block().text()


def first_picture(manual):
    found = manual.page.document().find("\N{OBJECT REPLACEMENT CHARACTER}", QTextCursor())
    name = QUrl(found.charFormat().toImageFormat().name())
    return manual.page.document().resource(QTextDocument.ResourceType.ImageResource.value, name)


def test_help_opens_every_page_of_the_manual_under_three_headings(analyst):
    manual = open_manual(analyst)
    items = [manual.contents.item(at) for at in range(manual.contents.count())]
    pages = [item for item in items if item.flags() & Qt.ItemFlag.ItemIsSelectable]
    headings = [item.text() for item in items if not item.flags() & Qt.ItemFlag.ItemIsSelectable]
    assert headings == ["Guide", "Reference", "For plugin authors and contributors"]
    assert len(pages) == len([*ROOT.glob("docs/*.md"), *ROOT.glob("docs/guide/*.md")])
    for item in pages:
        analyst.click_row(manual.contents, manual.contents.row(item))
        assert manual.page.toPlainText().startswith(item.text())
        if "\N{OBJECT REPLACEMENT CHARACTER}" in manual.page.toPlainText():
            assert not first_picture(manual).isNull()


def test_a_link_leads_to_its_heading_in_another_folder_or_on_the_same_page(analyst):
    manual = open_manual(analyst)
    click_link(analyst, manual, "combine tables")
    assert manual.contents.currentItem().text() == "Combine tables"
    click_link(analyst, manual, "Stack files")
    assert top_line(manual) == "Stack files"
    click_link(analyst, manual, "stack the sheets")
    assert manual.contents.currentItem().text() == "Files"
    assert top_line(manual) == "Several files or sheets"


def test_a_translated_guide_is_shown_with_its_own_pictures(analyst, tmp_path, monkeypatch):
    docs = shutil.copytree(ROOT / "docs", tmp_path / "docs")
    (docs / "guide-eo").mkdir()
    (docs / "pictures" / "eo").mkdir()
    picture = QImage(40, 40, QImage.Format.Format_RGB32)
    picture.fill(QColor("red"))
    picture.save(str(docs / "pictures" / "eo" / "window.png"))
    page = "# Ekvilibro\n\n![Bildo](../pictures/eo/window.png)\n\n[Fenestro](../window.md)\n\n## Ŝanĝo\n\n"
    (docs / "guide-eo" / "balance.md").write_text(page + "Teksto\n\n" * 99, "utf-8")
    (docs / "window.md").write_text("# The window\n\n[Back](guide/balance.md#ŝanĝo)\n", "utf-8")
    monkeypatch.setattr(manual_dialog, "manual_folder", lambda: docs)
    monkeypatch.setattr(languages, "_program_language", "eo")
    manual = open_manual(analyst)
    assert [manual.contents.item(at).text() for at in (1, 2)] == ["Ekvilibro", "Find out whether it helped"]
    assert QImage(first_picture(manual)).pixelColor(5, 5) == QColor("red")
    click_link(analyst, manual, "Fenestro")
    assert manual.contents.currentItem().text() == "The window"
    click_link(analyst, manual, "Back")
    assert top_line(manual) == "Ŝanĝo"


def save_examples(analyst, folder):
    analyst.will_choose(folder)
    analyst.menu("Save the example files")


def test_the_example_files_are_saved_where_the_next_table_is_looked_for(analyst, tmp_path):
    save_examples(analyst, tmp_path)
    assert str(tmp_path) in analyst.message()
    assert sorted(path.name for path in tmp_path.iterdir()) == NAMES
    assert (tmp_path / "members.csv").read_bytes() == GYM.read_bytes()
    assert analyst.document.preferences.folder("tables") == tmp_path


@pytest.mark.parametrize("answer", ["Cancel", "Replace"])
def test_a_file_of_the_same_name_is_replaced_only_after_asking(analyst, tmp_path, answer):
    (tmp_path / "survey.csv").write_text("mine")
    save_examples(analyst, tmp_path)
    assert analyst.message(answer) == "'survey.csv' already exists. Replace it?"
    assert ((tmp_path / "survey.csv").read_text() == "mine") == (answer == "Cancel")
    assert (tmp_path / "members.csv").exists() == (answer == "Replace")


def test_no_example_file_is_saved_if_one_cannot_be(analyst, tmp_path):
    (tmp_path / "visits.csv").mkdir()
    save_examples(analyst, tmp_path)
    analyst.message("Replace")
    assert "visits.csv" in analyst.message()
    assert [path.name for path in tmp_path.iterdir()] == ["visits.csv"]


def test_cancelling_the_choice_of_a_folder_saves_nothing(analyst, tmp_path, monkeypatch):
    analyst.will_choose(tmp_path)
    monkeypatch.setattr(QFileDialog, "exec", lambda _: False)
    analyst.menu("Save the example files")
    assert list(tmp_path.iterdir()) == []
