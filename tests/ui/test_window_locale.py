"""The window formats numbers and sorts text by the locale."""

import random
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from PySide6.QtCore import QLocale, Qt

from balancer_gui.messages import alphabetical
from balancer_gui.messages.collation import set_collation
from balancer_gui.messages.date_format import set_date_pattern
from balancer_gui.messages.number_format import set_number_format
from balancer_gui.ui.application import use_locale
from balancer_gui.ui.plots.printout import Printout
from balancer_gui.view_data.text_order import alphabetical_keys

TOWNS = ["Ceyhan", "Çanakkale", "çorum", "Denizli", "ığdır", "Isparta", "İzmir", "Ordu", "Ölüdeniz", "Zile"]


@pytest.fixture(autouse=True)
def _no_locale_afterwards(qapp):
    yield
    set_number_format(None)
    set_date_pattern(None)
    set_collation(None)


@pytest.mark.parametrize("locale", [None, "C", "en_GB"])
def test_an_accented_letter_sorts_beside_its_plain_one(locale):
    if locale:
        use_locale(QLocale(locale))
    assert sorted(["zil", "Dal", "çam", "Cuma", "bal"], key=alphabetical) == [
        "bal",
        "çam",
        "Cuma",
        "Dal",
        "zil",
    ]


@pytest.mark.xfail(sys.platform == "win32", reason="Windows skips hyphens, and the keys do not.", strict=True)
@pytest.mark.parametrize("locale", ["C", "tr_TR", "sv_SE"])
@pytest.mark.parametrize("more_letters", ["", "".join(map(chr, range(0x4E00, 0x4F20)))], ids=["few", "many"])
def test_a_column_of_many_values_sorts_as_the_locale_compares(locale, more_letters):
    use_locale(QLocale(locale))
    rng = random.Random(0)
    letters = "aAäbcCçÇıIiİoöÖsşzZ09 -" + more_letters
    texts = list(dict.fromkeys("".join(rng.choices(letters, k=rng.randrange(7))) for _ in range(11_000)))
    assert len(texts) > 5_000
    cells = pa.chunked_array([[None, *texts[:100]], texts[100:]])
    order = pc.array_sort_indices(alphabetical_keys(cells))
    assert cells.take(order).to_pylist() == [*sorted(texts, key=alphabetical), None]


@pytest.fixture
def turkish(analyst, tmp_path):
    use_locale(QLocale("tr_TR"))
    columns = {
        "share": [number / 16 for number in range(10)],
        "pay": [12345.5, 999.25] * 5,
        "year": [2020, 2024] * 5,
        "town": TOWNS[::-1],
        "class": ["a"] * 7 + ["b"] * 3,
    }
    pd.DataFrame(columns).to_csv(tmp_path / "towns.csv", index=False)
    analyst.open(tmp_path / "towns.csv")
    return analyst


def test_the_table_tab_follows_the_locale(turkish):
    table = turkish.tab(turkish.space.table)
    assert [table.model.index(1, position).data() for position in (2, 3, 4)] == ["0,0625", "999,25", "2024"]
    assert table.model.index(0, 3).data() == "12.345,5"
    table.grid.horizontalHeader().setSortIndicator(5, Qt.SortOrder.AscendingOrder)
    turkish.settle()
    assert [table.model.index(row, 5).data() for row in range(10)] == TOWNS


def test_ticks_follow_the_locale_but_a_saved_plot_does_not(turkish):
    view = turkish.tab(turkish.space.distributions)
    turkish.pick(view.column, "share")
    axis = view.figure.plots[1].plotItem.getAxis("bottom")
    assert axis.tickStrings([0.2, 2500], 1, 0.1) == ["0,2", "2.500,0"]
    drawing = Printout(view.figure, "svg").finish().encoded().decode()
    assert ">0.2<" in drawing
    assert ">0,2<" not in drawing
