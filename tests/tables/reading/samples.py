"""Small tables and a helper that several tests of reading share."""

from balancer_gui.messages import Refusal

ROWS = [f"part {n},{10 + n * 1.25},{'yes' if n % 3 == 0 else 'no'}" for n in range(12)]
HEADER = "item,fee,left"
XY = {"x": [1.5, 2.5, 4.5], "y": ["a", "b", "a"]}
PLAIN = "x,y\n1.5,a\n2.5,b\n4.5,a\n"


def outcome(read):
    try:
        sheet = read()
    except Refusal as refusal:
        return str(refusal)
    columns = {
        name: (cells.values.to_pylist(), str(cells.stored_numbers), cells.metadata)
        for name, cells in sheet.columns.items()
    }
    return columns, sheet.file_rows.tolist(), [note.text for note in sheet.notes]
