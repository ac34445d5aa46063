"""All the views show names as plain text, can be used by keyboard, and fit a small screen."""

import xml.etree.ElementTree as ET

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QScrollArea, QToolTip, QWidget

from tests.support import GYM, blobs
from tests.ui.analyst import spin, views_of


def plots(analyst):
    return analyst.space.scatter.figure.plots


@pytest.mark.slow
def test_markup_in_names_stays_text_in_the_window_pictures_and_report(analyst, tmp_path):
    frame = blobs([30, 10]).rename(columns={"x0": "<b>x</b>"}).replace({"b": "<script>", "a": "R&D"})
    frame.to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    assert "'<script>' has 10 rows" in analyst.notes()
    analyst.add("smote")
    after = plots(analyst)[1]
    assert after.plotItem.getAxis("bottom").label.toPlainText().strip() == "<b>x</b>"
    for text in analyst.window.findChildren(QLabel):
        assert "<" not in text.text() or text.textFormat() == Qt.TextFormat.PlainText
    assert [entry.text for entry in analyst.space.scatter.figure.legend.entries.values()][:2] == [
        "R&D",
        "<script>",
    ]
    spin(0.03)
    QTest.mouseMove(after.viewport(), analyst.pixel(*frame[frame["label"] == "<script>"].iloc[0, :2]))
    spin(0.03)
    hovered = QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()
    assert "<b>x</b>" in hovered
    assert "<script>" in hovered

    analyst.save_plot(tmp_path / "p.svg")
    analyst.save_plot(tmp_path / "p.png")
    analyst.will_choose(tmp_path / "r.html")
    analyst.save_report()
    assert {"<b>x</b>", "<script>", "R&D"} <= {
        text.strip() for text in ET.parse(tmp_path / "p.svg").getroot().itertext()
    }
    analyst.menu("Copy the plot")
    assert QImage(tmp_path / "p.png").size() == QApplication.clipboard().image().size()
    report = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in report
    assert "&lt;script&gt;" in report
    assert "<script" not in report


@pytest.mark.slow
def test_every_control_has_a_name_and_is_reached_by_tab(two_classes):
    space = two_classes.space
    for view in views_of(space):
        two_classes.tab(view)
        two_classes.unfold_all()
        reached = set()
        for _ in range(70):
            two_classes.window.focusNextChild()
            reached.add(two_classes.window.focusWidget())
        for widget in space.findChildren(QWidget):
            inner = (
                widget.objectName().startswith("qt_")
                or widget.focusProxy()
                or widget.parent().focusProxy() is widget
            )
            if (
                widget.isVisible()
                and widget.isEnabled()
                and widget.focusPolicy() != Qt.FocusPolicy.NoFocus
                and not inner
            ):
                if isinstance(widget, QLabel) or widget.parent().inherits("QGraphicsView"):
                    continue
                assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), (
                    widget
                )
                has_nothing_to_scroll = (
                    isinstance(widget, QScrollArea) and not widget.verticalScrollBar().maximum()
                )
                assert widget in reached or has_nothing_to_scroll, widget.accessibleName()


def test_it_fits_a_small_screen(analyst):
    analyst.open(GYM)
    analyst.add("smote")
    least = analyst.window.minimumSizeHint()
    assert least.width() <= 1280
    assert least.height() <= 680
    assert analyst.buttons("Export…")[0].window().menuWidget().height() < 50
