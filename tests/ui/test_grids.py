"""A table of figures copies its selection as text for a spreadsheet."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from balancer_gui.ui.grids import ReadOnlyTable

Held = Qt.KeyboardModifier


@pytest.fixture
def table(qtbot):
    table = ReadOnlyTable("Figures")
    qtbot.addWidget(table)
    table.fill([["Class", "Mean\nvalue", "@n"], ["=1+1", "-2.5", "3"], ['"=A1"', "a\tb", ""]])
    table.resize(500, 200)
    table.show()
    return table


def click(table, row, column, held=Held.NoModifier):
    place = table.visualRect(table.model().index(row, column)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, held, place)


def copied(table):
    QTest.keyClick(table, Qt.Key.Key_C, Held.ControlModifier)
    return QApplication.clipboard().text()


def test_cells_and_ranges_are_copied_without_the_header(table):
    click(table, 0, 0)
    assert copied(table) == "'=1+1"
    click(table, 1, 1, Held.ShiftModifier)
    assert copied(table) == '\'=1+1\t-2.5\n"""=A1"""\t"a\tb"'


def test_scattered_cells_keep_their_places(table):
    click(table, 0, 2)
    click(table, 1, 1, Held.ControlModifier)
    assert copied(table) == '\t3\n"a\tb"\t'


def test_whole_rows_are_copied_with_the_header(table):
    click(table, 0, 1)
    QTest.keyClick(table, Qt.Key.Key_Space, Held.ShiftModifier)
    first_row = "Class\tMean value\t'@n\n'=1+1\t-2.5\t3"
    assert copied(table) == first_row
    QTest.keyClick(table, Qt.Key.Key_A, Held.ControlModifier)
    assert copied(table) == first_row + '\n"""=A1"""\t"a\tb"\t'
