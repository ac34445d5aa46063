"""The Table tab sorts and filters its rows."""

import pytest
from PySide6.QtCore import Qt


@pytest.fixture
def two_classes(analyst):
    analyst.press("Two classes")
    return analyst


def listed(table, position):
    return [table.model.index(row, position).data() for row in range(table.model.rowCount())]


def test_the_table_sorts_and_filters(two_classes):
    table = two_classes.tab(two_classes.space.table)
    two_classes.pick(table.classes, "B")
    two_classes.pick(table.origin, "Real rows")
    two_classes.click_row(table.grid, 0, 3)
    table.grid.horizontalHeader().setSortIndicator(3, Qt.SortOrder.DescendingOrder)
    two_classes.settle()
    assert listed(table, 3) == ["65", "65", "60", "40", "40", "30", "25", "20"]
    two_classes.pick(table.origin, "Added rows")
    assert listed(table, 1) == ["Synthetic"] * 8
