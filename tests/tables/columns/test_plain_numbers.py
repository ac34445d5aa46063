"""Searching many columns for numbers at once must give what searching each alone gives."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from balancer_gui.numerics import arrow
from balancer_gui.numerics.progress import SILENT
from balancer_gui.tables import table as table_module
from balancer_gui.tables.columns.numbers import parse_numbers
from balancer_gui.tables.columns.plain_numbers import plain_numbers
from balancer_gui.tables.sheet import Cells
from tests.tables.opening import opened, values

SPELLINGS = ["0", "-7", "12", "1.5", "1,5", "1.234", "1,234", "0.10", "2.5e-7", "1.5e20", None]
ODD_SPELLINGS = ["007", "+1", "1e5", "1234567890123456", ".5", "5.", "NA", "$5", "-0", "1.2.3", "١"]


def fields_of(numbers):
    return {
        name: (value.type, value.to_pylist()) if name == "values" else str(value)
        for name, value in vars(numbers).items()
    }


@given(
    st.lists(st.lists(st.sampled_from(3 * SPELLINGS + ODD_SPELLINGS), min_size=3, max_size=3), max_size=12)
)
def test_plain_numbers_are_those_of_the_full_search(columns):
    given = {str(at): Cells(pa.array(cells, arrow.TEXT)) for at, cells in enumerate(columns)}
    for name, numbers in plain_numbers(given, SILENT).items():
        assert fields_of(numbers) == fields_of(parse_numbers(given[name].values, None))


@pytest.mark.parametrize("cells", [["1.234", "2", None], ["3", None, "-4"], ["0.5", "1.5e-7", "2"]])
def test_so_are_those_that_a_workbook_stored(cells):
    text = pa.array(cells, arrow.TEXT)
    stored = np.array([cell is not None for cell in cells])
    assert fields_of(plain_numbers({"x": Cells(text, stored)}, SILENT)["x"]) == fields_of(
        parse_numbers(text, None, stored)
    )


def test_a_wide_table_opens_as_it_does_column_by_column(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    every = [cell or "" for cell in SPELLINGS + ODD_SPELLINGS]
    columns = [rng.choice(rng.choice(every[: 11 if j % 2 else None], 2), 8) for j in range(150)]
    names = ["id", "code", *(f"x{j}" for j in range(148))]
    (path := tmp_path / "t.csv").write_text(
        "\n".join(map(";".join, [names, *zip(*columns, strict=True)])), "utf-8"
    )

    def seen():
        table = opened(path)
        kinds = [(column.kind, column.decimal, column.values.type) for column in table.columns.values()]
        return values(table), kinds, table.roles, [note.text for note in table.notes]

    found = []
    monkeypatch.setattr(
        table_module, "plain_numbers", lambda *given: found.append(plain_numbers(*given)) or found[0]
    )
    quick = seen()
    assert 30 < len(found[0]) < 120
    monkeypatch.setattr(table_module, "plain_numbers", lambda *_: {})
    assert quick == seen()
