"""Variable labels, scales and encodings, as the analyst sees them."""

import pandas as pd
import pyreadstat
import pytest
from PySide6.QtCore import Qt

from balancer_gui.ui.dialogs.import_dialog import ImportDialog
from balancer_gui.ui.dialogs.order_dialog import OrderDialog
from balancer_gui.ui.views.columns_model import ColumnField
from tests.ordinary.files import frame
from tests.support import DATA

pytestmark = pytest.mark.slow

LIKERT = ["Nei", "Tja", "Ja", "Absolutt"]
"""Neither the alphabet nor any known scale gives this order."""


@pytest.fixture
def survey(analyst, tmp_path):
    pyreadstat.write_sav(
        frame(60, q1=[1, 2, 3, 4], town=["Van", "Ağrı", "Muş"]),
        tmp_path / "survey.sav",
        column_labels={"q1": "I <b>like</b> my work"},
        variable_value_labels={"q1": dict(enumerate(LIKERT, 1))},
        variable_measure={"q1": "ordinal"},
    )
    analyst.open(tmp_path / "survey.sav")
    return analyst


def test_variable_labels_stand_beside_the_names_and_can_be_searched(survey):
    columns = survey.tab(survey.space.columns)
    title = "q1: I <b>like</b> my work"
    survey.search(columns.search, "work")
    name, kind = (columns.model.index(0, field) for field in (ColumnField.NAME, ColumnField.KIND))
    assert [columns.model.rowCount(), name.data(), kind.data()] == [1, title, "ordinal"]
    assert "&lt;b&gt;" in name.data(Qt.ItemDataRole.ToolTipRole)
    assert survey.tab(survey.space.table).model.labels[2] == "I <b>like</b> my work"


def test_a_scale_is_drawn_and_sorted_in_its_own_order(survey):
    scatter = survey.space.scatter
    survey.pick(scatter.x_axis, "q1: I <b>like</b> my work")
    survey.pick(scatter.y_axis, "spent")
    assert scatter.figure.plots[1].picture.axes[0].ticks == tuple(LIKERT)
    points = survey.points()
    assert sorted(points[points[:, 0] > 2.5, 1]) == pytest.approx(sorted(frame(60)["spent"][3::4]))
    table = survey.tab(survey.space.table)
    table.grid.horizontalHeader().setSortIndicator(2, Qt.SortOrder.AscendingOrder)
    survey.settle()
    assert [table.model.index(row, 2).data() for row in range(0, 60, 15)] == LIKERT


def test_the_analyst_gives_labels_an_order(survey, tmp_path):
    survey.use_context_menu("town", then=["Type", "Ordinal"])
    dialog = survey.dialog(OrderDialog)
    survey.click_row(dialog.editor.list, 2)
    survey.click(dialog.editor.up)
    survey.click(dialog.use)
    survey.use_context_menu("town", then=["Encode as numbers", "Ordinal"])
    survey.export(tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["town"][:3].tolist() == [1, 0, 2]  # Ağrı, Van, Muş.


@pytest.mark.parametrize(
    ("name", "entry", "column"),
    [
        ("legacy-bytes-1250.csv", "Łódź – Central European (Windows-1250)", "miejscowość"),
        ("legacy-bytes-mac.csv", "région – Western (Mac Roman)", "région"),
        ("stat-encoding.dta", "Şırnak – Turkish (Windows-1254)", "il"),
    ],
)
def test_the_import_settings_show_a_word_in_each_encoding(analyst, name, entry, column):
    analyst.open(DATA / "ordinary" / name)
    if "mac" in name:
        assert "Choose another encoding" in analyst.message("Import settings…")
        analyst.settle()
    else:
        analyst.menu("Import settings…")
    dialog = analyst.dialog(ImportDialog)
    assert dialog.encoding.isEnabled()
    analyst.pick(dialog.encoding, entry)
    analyst.click(dialog.open_button)
    assert next(iter(analyst.result.opened.columns)) == column
