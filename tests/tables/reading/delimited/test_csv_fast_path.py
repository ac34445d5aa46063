"""A large clean file is read by a fast path, which must never change the table or its notes."""

import numpy as np
import pytest

from balancer_gui.api import Refusal
from balancer_gui.tables.reading import read_file
from balancer_gui.tables.reading.delimited import csv_fast_path, splitting
from balancer_gui.tables.settings import TableSettings
from balancer_gui.tables.table import TableMaker
from tests.tables.fuzzing import ODD_ROWS
from tests.tables.opening import opened, values

CHOICES = [{}, {"x": {"kind": "text"}}, {"x": {"decimal": ","}}, {"y": {"kind": "category"}}]


def read_table(path, choices):
    """The sheet, and all that the table holds and says."""
    settings = TableSettings(columns=choices)
    try:
        table = TableMaker(sheet := read_file(path, settings.reading)).make(settings)
    except Refusal as refusal:
        return None, str(refusal)
    kinds = [(column.kind, column.decimal) for column in table.columns.values()]
    return sheet, (values(table), table.notes, table.roles, kinds)


@pytest.fixture
def both_ways(tmp_path, monkeypatch):
    monkeypatch.setattr(splitting, "PIECE_BYTES", 200)
    monkeypatch.setattr(csv_fast_path, "_CACHED_BYTES", 7)

    def read(lines, choices, mark="."):
        (tmp_path / "t.csv").write_text("\r\n".join(lines).replace(".", mark) + "\r\n", "utf-8", newline="")
        found = []
        for size in (2**30, 130):
            monkeypatch.setattr(csv_fast_path, "END_BYTES", size)
            sheet, contents = read_table(tmp_path / "t.csv", choices)
            found.append(contents)
        assert found[0] == found[1]
        return sheet

    return read


def lines():
    rng = np.random.default_rng(0)
    return ["id;x;y;k", *(f"{n};{rng.normal():.4f};{rng.normal() * 100!r};{'ab'[n % 2]}" for n in range(40))]


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("choices", CHOICES)
def test_a_clean_file_takes_the_fast_path(both_ways, choices, mark):
    assert both_ways(lines(), choices, mark).columns["x"].as_saved is not None


@pytest.mark.parametrize("at", [1, 20, 41])
@pytest.mark.parametrize("odd", ODD_ROWS)
def test_an_odd_row_anywhere_is_treated_as_in_a_small_file(both_ways, odd, at):
    rows = lines()
    sheet = both_ways([*rows[:at], odd, *rows[at:]], {})
    assert sheet is None or len(sheet) in (40, 41)


def test_thousands_points_amid_decimal_commas(both_ways, tmp_path):
    both_ways(lines(), {}, ",")
    saved = (tmp_path / "t.csv").read_text().splitlines()
    (tmp_path / "t.csv").write_text("\n".join([*saved[:20], "7;1.234;2,5;a", *saved[20:]]))
    assert values(opened(tmp_path / "t.csv"))["x"][19] == 1234


def test_padded_ids_beside_fractions_keep_the_fast_path(both_ways):
    header, *rows = lines()
    assert both_ways([header, *(f"00{row}" for row in rows)], {}).columns["x"].as_saved is not None
