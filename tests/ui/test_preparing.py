"""Steps that change the columns, in the window."""

import pandas as pd
from PySide6.QtCore import Qt

from tests.support import GYM


def test_a_ticked_column_is_dropped_and_labels_become_flags(analyst, tmp_path):
    analyst.open(GYM)
    analyst.add("drop col")
    assert "Choose at least one" in analyst.steps.options.problem.text()
    columns = analyst.editor(":columns").list
    columns.setCurrentRow(0)
    analyst.press_key(columns, Qt.Key.Key_Space)
    analyst.add("one-hot")
    analyst.export(tmp_path / "out.csv")
    names = list(pd.read_csv(tmp_path / "out.csv"))
    assert {"member_id", "plan"}.isdisjoint(names)
    assert [name for name in names if name.startswith("plan_")] == [
        f"plan_{label}" for label in sorted(pd.read_csv(GYM)["plan"].unique())
    ]
    assert analyst.tab(analyst.space.table).model.header[2:] == names
