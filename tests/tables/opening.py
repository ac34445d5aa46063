"""Short ways to open a table and look at it."""

from balancer_gui.tables.reading import read_file
from balancer_gui.tables.settings import Reading, TableSettings
from balancer_gui.tables.table import TableMaker


def opened(path, **reading):
    settings = TableSettings(reading=Reading(**reading))
    return TableMaker(read_file(path, settings.reading)).make(settings)


def values(table):
    return {name: column.values.to_pylist() for name, column in table.columns.items()}


def said(table):
    return "\n".join(note.text for note in table.notes)
