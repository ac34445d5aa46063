"""Jobs from a raw file, done with context menus. Each gives the same file as the command line and pandas."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog, QLineEdit
from scipy.io import arff
from sklearn.impute import SimpleImputer

from balancer_gui.ui.dialogs.apply_dialog import ApplyDialog
from balancer_gui.ui.dialogs.bands_dialog import BandsDialog
from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from balancer_gui.ui.dialogs.merge_dialog import MergeDialog
from balancer_gui.ui.views.columns_model import ColumnField
from tests.support import GYM, real_table
from tests.ui.analyst import LEFT


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_same_files(folder, *endings):
    for ending in endings or [".csv"]:
        assert (folder / f"window{ending}").read_bytes() == (folder / f"command{ending}").read_bytes()


def assert_same(got, wanted):
    pd.testing.assert_frame_equal(
        got.reset_index(drop=True), wanted.reset_index(drop=True), check_dtype=False
    )


def answer(analyst, text):
    analyst.type(analyst.dialog(QInputDialog).findChild(QLineEdit), text)


@pytest.mark.slow
def test_headers_cells_and_the_export_dialog_add_steps(analyst, balancer, tmp_path):
    analyst.open(GYM)
    analyst.add("smote")
    analyst.hold_nothing_out()
    analyst.use_context_menu("joined", then=("Extract a part of the date", "Year"))
    analyst.use_context_menu("spent", then=("Rename…",))
    answer(analyst, "<b>paid")
    analyst.use_context_menu("age", then=("Group into ranges…",))
    analyst.click(analyst.dialog(BandsDialog).ok)
    table = analyst.tab(analyst.space.table)
    cell = table.grid.visualRect(table.model.index(0, table.model.header.index("plan"))).center()
    table.grid.customContextMenuRequested.emit(cell)
    analyst.choose("Remove rows like this")
    header = table.grid.horizontalHeader()
    at = table.model.header.index("age")
    arrow = header.rect().center()
    arrow.setX(header.sectionViewportPosition(at) + header.sectionSize(at) - 12)
    QTest.mouseClick(header.viewport(), LEFT, pos=arrow)
    analyst.choose("Drop age")
    frame = pd.read_csv(GYM)
    assert analyst.sentences()[3:5] == [
        f'Remove {(frame["plan"] == "plus").sum()} rows where plan = "plus"',
        "Drop 'age'",
    ]

    analyst.press("Export…")
    dialog = analyst.dialog(ExportDialog)
    analyst.click(dialog.provenance)
    analyst.press("Make it model-ready", dialog)
    assert not analyst.buttons("Make it model-ready", dialog)
    dialog.file.setText(str(tmp_path / "out.csv"))
    analyst.click(dialog.export)
    out = pd.read_csv("out.csv")
    kept = frame[frame["plan"] != "plus"]
    assert np.isfinite(out.to_numpy(float)).all()
    assert out["joined_year"][: len(kept)].tolist() == pd.to_datetime(kept["joined"]).dt.year.tolist()
    assert out["under_b>paid"][: len(kept)].tolist() == kept["spent"].fillna(kept["spent"].median()).tolist()
    assert (out.filter(like="age_").sum(axis=1) == 1).all()


def test_a_step_whose_column_is_gone_offers_the_remedy(analyst):
    analyst.open(GYM)
    analyst.add("smote")
    analyst.document.add_step(analyst.document.plugins.catalogue.entry("clip").step({}, ("age", "spent")), "")
    analyst.settle()
    columns = analyst.tab(analyst.space.columns)
    analyst.pick(columns.moment, "Before the steps")
    analyst.click_row(columns.grid, 2)
    analyst.press_key(columns.grid, Qt.Key.Key_Delete)
    assert analyst.sentences()[::2] == [
        "Drop 'age'",
        "Clip outliers (winsorise): 'age' and 'spent' (not applied)",
    ]
    assert columns.model.index(2, ColumnField.ROLE).data() == "dropped"
    analyst.click(analyst.steps.lines[2])
    assert "'age' was removed in step 1" in analyst.steps.options.problem.text()
    analyst.press("Leave out the column", analyst.steps.options)
    assert analyst.sentences()[2] == "Clip outliers (winsorise): 'spent'"


@pytest.mark.slow
def test_telco_to_all_numbers_and_next_months_file(analyst, balancer, tmp_path):
    source = real_table("telco_churn.csv")
    raw = pd.read_csv(source, na_values=" ")
    raw[::7].drop(columns="Churn").to_csv("next.csv", index=False)
    analyst.open(source)
    analyst.click(analyst.space.recipe.hold_out.switch)
    analyst.press("Prepare")
    analyst.choose_method("Make it model-ready")
    analyst.export(tmp_path / "window.csv")
    analyst.will_choose(tmp_path / "window.json")
    analyst.menu("Save the recipe")
    analyst.menu("Apply to another file")
    dialog = analyst.dialog(ApplyDialog)
    dialog.recipe.setText(str(tmp_path / "window.json"))
    dialog.output.setText(str(tmp_path / "window-next.csv"))
    analyst.type(dialog.table, tmp_path / "next.csv")

    held_out = ["--test-share", "0.2", "--test-output", "command-test.csv"]
    balancer("run", source, "-o", "command.csv", *held_out, "--model-ready", "--save-recipe", "command.json")
    balancer("apply", "command.json", "next.csv", "-o", "command-next.csv")
    assert_same_files(tmp_path, ".csv", "-test.csv", "-next.csv", ".json")

    balancer("run", source, "-o", "rows.csv", "--test-share", "0.2", "--test-output", "test-rows.csv")
    is_test = raw["customerID"].isin(pd.read_csv("test-rows.csv")["customerID"])
    wanted = raw.drop(columns="customerID").assign(Churn=raw["Churn"] == "Yes")
    wanted[["TotalCharges"]] = (
        SimpleImputer(strategy="median").fit(raw[~is_test][["TotalCharges"]]).transform(raw[["TotalCharges"]])
    )
    wanted = pd.concat([pd.get_dummies(wanted[[name]]) for name in wanted], axis=1).astype(float)
    assert_same(pd.read_csv("window.csv"), wanted[~is_test])
    assert_same(pd.read_csv("window-test.csv"), wanted[is_test])
    assert_same(pd.read_csv("window-next.csv"), wanted[::7].drop(columns="Churn"))


@pytest.mark.slow
def test_pima_with_its_zeros_missing_filled_and_balanced(analyst, balancer, tmp_path):
    source = real_table("pima.csv")
    names = ["glucose", "blood_pressure", "skin_thickness", "insulin", "bmi"]
    analyst.open(source)
    analyst.use_context_menu(*names, then=("Treat a value as missing", "0"))
    analyst.add("smote")
    analyst.hold_nothing_out()
    analyst.use_context_menu(*names, then=("Fill missing values", "With the median"))
    analyst.export(tmp_path / "window.csv")
    missing = [word for name in names for word in ("--missing", f"{name}=0")]
    balancer(
        "run",
        source,
        "-o",
        "command.csv",
        *missing,
        "--step",
        "fill_missing",
        "--step",
        "smote",
        "--provenance",
        "--file-rows",
    )
    assert_same_files(tmp_path)
    wanted = pd.read_csv(source)
    got = pd.read_csv("window.csv").iloc[:, :-4]
    wanted[names] = SimpleImputer(missing_values=0, strategy="median").fit_transform(wanted[names])
    assert_same(got[: len(wanted)], wanted)
    assert got["diabetes"].value_counts().tolist() == [500, 500]
    assert (got[names].min() == wanted[names].min()).all()


@pytest.mark.slow
def test_bank_without_duration_and_with_999_missing(analyst, balancer, tmp_path):
    analyst.open(source := real_table("bank_additional.csv"))
    analyst.use_context_menu("duration", then=("Drop duration",))
    analyst.use_context_menu("pdays", then=("Treat a value as missing", "999"))
    analyst.export(tmp_path / "window.csv")
    steps = ["--missing", "pdays=999", "--step", "drop_columns", "column=duration"]
    balancer("run", source, "-o", "command.csv", "--out-separator", ";", "--for-excel", *steps)
    assert_same_files(tmp_path)
    wanted = pd.read_csv(source, sep=";", na_values={"pdays": [999]}).drop(columns="duration")
    assert_same(pd.read_csv("window.csv", sep=";"), wanted)


@pytest.mark.slow
def test_ecoli_with_its_three_tiny_classes_merged(analyst, balancer, tmp_path):
    analyst.open(source := real_table("ecoli.csv"))
    chart = analyst.space.recipe.classes.chart
    QTest.mouseClick(chart, LEFT, pos=chart.line_of(len(chart.bars) - 1).center().toPoint())
    analyst.choose("Merge or rename classes")
    dialog = analyst.dialog(MergeDialog)
    for at in range(3):
        if dialog.list.item(at).checkState() != Qt.CheckState.Checked:
            dialog.list.setCurrentRow(at)
            QTest.keyClick(dialog.list, Qt.Key.Key_Space)
    analyst.type(dialog.name, "other")
    analyst.export(tmp_path / "window.csv")
    labels = 'labels={"imL": "other", "imS": "other", "omL": "other"}'
    balancer("run", source, "-o", "command.csv", "--step", "recode", "column=site", labels)
    assert_same_files(tmp_path)
    assert_same(pd.read_csv("window.csv"), pd.read_csv(source).replace(["imL", "imS", "omL"], "other"))


@pytest.mark.slow
def test_sick_with_a_target_made_from_age(analyst, balancer, tmp_path):
    analyst.open(source := real_table("sick.arff"))
    analyst.use_context_menu("age", then=("Make a target from this",))
    analyst.type(analyst.editor("formula").builder.rows[0].value, "60")
    analyst.type(analyst.editor("name").line, "old")
    analyst.settle(fully=True)
    analyst.export(tmp_path / "window.csv")
    balancer("run", source, "-o", "command.csv", "--step", "make_target", "name=old", "formula=[age] > 60")
    assert_same_files(tmp_path)
    raw = pd.DataFrame(arff.loadarff(source)[0])
    raw = raw.map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell).replace("?", np.nan)
    wanted = raw.assign(old=(raw["age"] > 60).astype(float).mask(raw["age"].isna())).drop(columns="age")
    assert_same(pd.read_csv("window.csv"), wanted)
