"""These functions open a table and look at its values and notes."""

from balancer_gui.tables.reading import read_file, sections
from balancer_gui.tables.reading.delimited import splitting
from balancer_gui.tables.settings import Reading, TableSettings
from balancer_gui.tables.table import TableMaker


def opened(path, **reading):
    settings = TableSettings(reading=Reading(**reading))
    return TableMaker(read_file(path, settings.reading)).make(settings)


def values(table):
    return {name: column.values.to_pylist() for name, column in table.columns.items()}


def note_text(table):
    return "\n".join(note.text for note in table.notes)


def small_parts(monkeypatch, part_bytes):
    """A file over this size is then read as one over 32 MB is."""
    monkeypatch.setattr(sections, "PART_BYTES", part_bytes)
    monkeypatch.setattr(splitting, "PIECE_BYTES", part_bytes // 4)


def note_of(table, kind):
    return next(note for note in table.notes if note.kind == kind)


def remedied(path, kind):
    settings = note_of(opened(path), kind).remedies[0].edit(TableSettings())
    return TableMaker(read_file(path, Reading())).make(settings)


def saved_lines(folder, *lines):
    (folder / "t.csv").write_text("\n".join(lines) + "\n", "utf-8")
    return folder / "t.csv"
