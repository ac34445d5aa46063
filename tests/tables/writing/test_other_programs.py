"""Exports as Weka and a spreadsheet want them."""

import datetime
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow.parquet
import pytest
import xlsxwriter

from balancer_gui.tables.reading import read_file
from balancer_gui.tables.settings import Reading
from tests.release.pinned import RELEASE
from tests.support import FAULTS
from tests.tables.opening import opened, saved_lines, small_parts, values

WEKA = Path("/usr/share/java/weka.jar")
LIRA = '#,##0.00 "₺"'


def header(path):
    return [line for line in path.read_text("utf-8").splitlines() if line.startswith("@attribute")]


def test_training_test_and_applied_files_have_one_header(balancer, tmp_path, monkeypatch):
    train, test, applied, recipe = (tmp_path / name for name in ("a.arff", "b.arff", "c.arff", "r.json"))
    split = ["--test-share", 0.3, "--test-output", test, "--step", "smote", "--save-recipe", recipe]
    balancer("run", FAULTS / "rare-label.csv", "-o", train, *split, "--weights")
    assert header(train) == [
        "@attribute age numeric",
        "@attribute town {island,north,south}",
        "@attribute left {no,yes}",
    ]
    assert header(test) == header(train)
    assert re.fullmatch(r"\d+,\w+,\w+,\{[\d.]+\}", train.read_text().splitlines()[-1])
    small_parts(monkeypatch, 100)
    for lines in (["age,town,left", ",south,no"], ["town,age", *["north,31"] * 50]):
        balancer("apply", recipe, saved_lines(tmp_path, *lines), "-o", applied)
        assert header(applied) == header(train)
    ran = balancer("apply", recipe, saved_lines(tmp_path, "age,town,left", "30,east,no"), "-o", applied)
    assert "'east', which was not in the training table" in ran.err
    assert values(opened(applied))["town"] == ["east"]


@pytest.mark.slow
@pytest.mark.skipif(
    not (WEKA.exists() and shutil.which("java")), reason="Java or Debian's weka is not installed"
)
def test_weka_trains_on_one_file_and_scores_the_other(balancer, tmp_path):
    train = tmp_path / "a.arff"
    test = tmp_path / "b.arff"
    balancer(
        "run", FAULTS / "rare-label.csv", "-o", train, "--test-share", 0.3, "--test-output", test, "--weights"
    )
    command = ["java", "-cp", WEKA, "weka.classifiers.trees.J48", "-t", train, "-T", test]
    assert "Error on test data" in subprocess.run(command, capture_output=True, text=True).stdout


def test_a_recipe_in_format_1_says_that_it_holds_no_header(balancer, tmp_path):
    source = RELEASE / "tables/trees.csv"
    recipe = RELEASE / "cases/smote-defaults/recipe.json"
    assert "Weka may reject" in balancer("apply", recipe, source, "-o", tmp_path / "a.arff").err


def test_dates_and_provenance_are_declared_alike(balancer, tmp_path):
    rows = [f"{13 if n == 0 else 1 + n % 9:02}/02/2020,{n}.5,{'aab'[n % 3]}" for n in range(30)]
    split = ["--test-share", 0.2, "--test-output", tmp_path / "b.arff", "--step", "smote", "--provenance"]
    balancer("run", saved_lines(tmp_path, "day,x,class", *rows), "-o", tmp_path / "a.arff", *split)
    assert header(tmp_path / "a.arff") == header(tmp_path / "b.arff")
    assert header(tmp_path / "b.arff")[0] == "@attribute day date yyyy-MM-dd"


def test_declared_labels_keep_their_order(balancer, tmp_path):
    balancer("run", FAULTS / "label-order.arff", "-o", tmp_path / "t.parquet")
    balancer("run", tmp_path / "t.parquet", "-o", tmp_path / "t.arff")
    assert header(tmp_path / "t.arff") == header(FAULTS / "label-order.arff")
    balancer("run", FAULTS / "ordered-labels.parquet", "-o", tmp_path / "t.parquet")
    before, after = (
        pd.read_parquet(path) for path in (FAULTS / "ordered-labels.parquet", tmp_path / "t.parquet")
    )
    ranked = [name for name, kind in before.dtypes.items() if kind == "category"]
    assert ranked
    pd.testing.assert_frame_equal(after[ranked], before[ranked].reset_index(drop=True))
    assert pyarrow.parquet.read_table(tmp_path / "t.parquet").num_rows == len(before)


@pytest.fixture
def office(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "office.xlsx") as book:
        sheet = book.add_worksheet()
        styles = [book.add_format({"num_format": code}) for code in (LIRA, 10, "dd.mm.yyyy", "0.0")]
        sheet.write_row(0, 0, ["income", "rate", "day", "size", "left"])
        for n in range(1, 31):
            for j, value in enumerate([1234567.8 * n, n / 40, datetime.date(2024, 1, n), n * 1.5]):
                sheet.write(n, j, value, styles[j])
            sheet.write(n, 4, "yes" if n % 3 == 0 else "no")
    return path


def formats(path, sheet=None):
    return [cells.metadata.number_format for cells in read_file(path, Reading(sheet=sheet)).columns.values()]


def test_a_workbook_keeps_the_formats_of_columns_in_their_units(balancer, office, tmp_path):
    steps = ["--step", "smote", "--step", "min_max", "column=size", "--step", "clip", "column=income"]
    balancer(
        "run",
        office,
        "-o",
        out := tmp_path / "o.xlsx",
        *steps,
        "--test-share",
        0.2,
        "--one-workbook",
        "--provenance",
    )
    for sheet in ("Training", "Test"):
        assert formats(out, sheet)[:5] == [LIRA, "0.00%", "dd.mm.yyyy", "", ""]
    assert [len(opened(out, sheet=name)) for name in ("Training", "Test")] == [32, 6]
    assert opened(out).source.sheets == ("Training", "Test", "Steps")
    done = values(opened(out, sheet="Steps", keep_all_rows=True))["What was done"]
    assert done[:3] == ["Open 'office.xlsx'", "Use 6 rows as the test set", "SMOTE: add 8 rows"]
    xml = zipfile.ZipFile(out).read("xl/worksheets/sheet1.xml").decode()
    assert 'state="frozen"' in xml
    assert float(re.search(r'<col min="1" max="1" width="([\d.]+)', xml)[1]) > len("37,037,034.00 ₺")


def test_signs_in_a_text_file_become_formats(balancer, tmp_path):
    balancer("run", saved_lines(tmp_path, "fee,rate", "$5.50,12%", "$7.25,3.5%"), "-o", tmp_path / "o.xlsx")
    assert formats(tmp_path / "o.xlsx") == ['"$"#,##0.00', "0.0%"]


def test_only_a_workbook_has_sheets(balancer, office, tmp_path):
    assert ".xlsx" in balancer("run", office, "-o", tmp_path / "o.csv", "--one-workbook", status=1).err


def test_times_and_durations_go_back_into_a_workbook_as_such(balancer, tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["start", "stay"])
        sheet.write(1, 0, 0.375, book.add_format({"num_format": "hh:mm"}))
        sheet.write(1, 1, 1.5, book.add_format({"num_format": "[h]:mm"}))
    balancer("run", source, "-o", out := tmp_path / "o.xlsx")
    assert values(opened(out)) == values(opened(source)) == {"start": ["09:00:00"], "stay": ["36:00:00"]}
    assert formats(out) == ["hh:mm", "[h]:mm"]
