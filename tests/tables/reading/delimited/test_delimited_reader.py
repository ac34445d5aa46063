"""Separators, quotation marks and pasted text."""

import pytest

from balancer_gui.tables.reading import read_pasted
from balancer_gui.tables.settings import Reading, TableSettings
from balancer_gui.tables.table import TableMaker
from tests.support import FAULTS
from tests.tables.opening import note_text, opened, saved_lines, values
from tests.tables.reading.samples import HEADER, ROWS


def test_cells_that_may_be_separated_by_spaces_are_pointed_out(tmp_path):
    path = saved_lines(tmp_path, "name x class", "p 1.5 a", "q 1.6 b", "r 1.7 a")
    assert opened(path).notes[0].remedies[0].flag == "--separator space"
    assert values(opened(path, separator="space"))["x"] == [1.5, 1.6, 1.7]


def test_quote_marks_that_are_text_stay(tmp_path):
    assert any('"Great" he said' in cells for cells in values(opened(FAULTS / "quoted-word.tsv")).values())
    lines = ["size,x", '"a 5\\" disk, old",1', '"plain",2', '"b \\"c\\"",3']
    assert values(opened(saved_lines(tmp_path, *lines)))["size"] == ['a 5" disk, old', "plain", 'b "c"']
    path = saved_lines(tmp_path, "name,x", "'a, b',1", '"c",2')
    assert values(opened(path, quote="single"))["name"] == ["a, b", '"c"']
    assert values(opened(saved_lines(tmp_path, "name,x", '"a",1'), quote="none"))["name"] == ['"a"']


def test_a_file_whose_every_line_is_wrapped_in_quotes(tmp_path):
    clean = values(opened(saved_lines(tmp_path, HEADER, *ROWS)))
    assert values(opened(saved_lines(tmp_path, *(f'"{line}"' for line in [HEADER, *ROWS])))) == clean


def test_pasted_cells_are_not_split_at_their_commas():
    lines = (FAULTS / "pasted-column.txt").read_text().splitlines()
    table = TableMaker(read_pasted("\n".join(lines), Reading())).make(TableSettings())
    assert values(table) == {lines[0]: lines[1:]}


@pytest.mark.parametrize(
    ("text", "width"), [("a,b,c\nAnn,3,Rome\nBob,4\nCy,5,Oslo", 3), ("Smith,John\nDoe,Jo", 1)]
)
def test_pasted_text_is_split_only_where_it_is_plainly_a_table(text, width):
    assert len(read_pasted(text, Reading()).columns) == width


@pytest.mark.parametrize("label", ["a", '"a"'])
def test_rows_keep_their_places_in_a_file_of_many_blocks(saved, monkeypatch, label):
    monkeypatch.setattr("balancer_gui.tables.reading.delimited.splitting.PIECE_BYTES", 256)
    lines = [f"{j}.5" if j == 150 else f"{j}.5,{label}" for j in range(300)]
    table = opened(saved("\r\n".join(["Title", "x,y", *lines])))
    assert values(table) == {"x": [j + 0.5 for j in range(300)], "y": ["a"] * 150 + [None] + ["a"] * 149}
    assert "Row 153 has fewer cells" in note_text(table)


@pytest.mark.parametrize("width", [4, 60])
def test_rows_inside_a_quoted_cell_are_pointed_out_at_any_width(tmp_path, width):
    header, *rows = (",".join(f"{mark}{column}" for column in range(width)) for mark in "x12345678")
    rows[2] = f'"{rows[2]}'
    rows[4] = rows[4].replace(",", '",', 1)
    assert "swallowed_rows" in [note.kind for note in opened(saved_lines(tmp_path, header, *rows)).notes]
